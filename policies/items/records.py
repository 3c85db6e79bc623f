"""The templates of the freshness-checks spec."""

from typing import Annotated, Literal

from msgspec import Meta

from policies.base.records import Dated, MaxAge, Record, Sha256, Text40, Text120, Text300, Text400

Kind = Literal["package", "repository", "api", "model", "dataset", "page", "tool"]
Flag = Literal[
    "older_than_max_age",
    "newer_upstream_version",
    "deprecated_upstream",
    "end_of_life",
    "license_changed",
    "source_unreachable",
]
Action = Literal["tombstone", "replace", "ask_owner", "refresh", "none"]  # worst first


class Upstream(Record, frozen=True, kw_only=True, omit_defaults=True):
    kind: Kind
    identity: Text300
    release_feed: Annotated[str, Meta(max_length=400)] = ""
    deprecation_page: Annotated[str, Meta(max_length=400)] = ""


class WatchItem(Record, frozen=True, kw_only=True):
    noun_ref: Text300
    upstream: Upstream
    pinned_version: Text120
    check_method: Text300
    max_age_days: MaxAge
    last_checked: Dated


class DeprecationNotice(Record, frozen=True, kw_only=True, omit_defaults=True):
    upstream_identity: Text300
    what: Text400
    since: Text40
    removal_date: Annotated[str, Meta(max_length=40)] = ""
    replacement: Text300
    # The spec says https. A user's own settings may name a plain-http source, and evidence
    # has to give the address that was really read.
    source_url: Annotated[str, Meta(pattern="^https?://", max_length=400)]
    read_at: Dated
    content_sha256: Sha256 | None = None


class FreshnessEntry(Record, frozen=True, kw_only=True, omit_defaults=True):
    watch_ref: Text300
    flags: Annotated[tuple[Flag, ...], Meta(max_length=6)]
    action: Action
    note: Annotated[str, Meta(max_length=300)] = ""


class FreshnessReport(Record, frozen=True, kw_only=True):
    as_of: Dated
    items: Annotated[tuple[FreshnessEntry, ...], Meta(min_length=1, max_length=500)]


class Tombstone(Record, frozen=True, kw_only=True):
    subject: Text300
    version: Text120
    reason: Literal["deprecated", "end_of_life", "security_advisory", "license_changed", "broken"]
    evidence: Annotated[tuple[Text400, ...], Meta(min_length=1, max_length=10)]
    replacement: Text300
    recorded_at: Dated
