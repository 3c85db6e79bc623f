"""What a scan gives: each item with its verdict, and the whole with its counts and its steps."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from fetcher.items.item_state import Outcome
from fetcher.run.context import Evidence, Unchecked, Unknown
from fetcher.run.window import Window
from fetcher.web.options import Fetches
from policies.items.coverage import COUNTED, Skipped, UnknownKind, is_incomplete
from policies.items.facts import (
    Advisory,
    Facts,
    Successor,
    as_judged,
)
from policies.items.fail_rules import (
    INCOMPLETE,
    RunEffect,
)
from policies.items.fixes import Distance, Fix, behind
from policies.items.freshness import ItemVerdict
from policies.items.item import Item
from policies.items.priority import FIRST_PLACES, Tier, Urgency, advisory_tier
from policies.items.records import DeprecationNotice, Tombstone

CheckStatus = Outcome | Literal["deferred", "never"]
# Each item is in one, the first that fits, so that a report's counts add up.
Group = Literal[
    "tombstone",
    "replace",
    "ask_owner",
    "refresh",
    "ending",
    "unknown",
    "muted",
    "no_notice",
    "up_to_date",
]
GROUPS: tuple[Group, ...] = get_args(Group)
WITH_FINDINGS = GROUPS[:4]


class ScannedItem(Struct, frozen=True, kw_only=True):
    """One watched item with its recorded facts, its verdict and its effect on the exit code."""

    as_of: date
    item: Item
    check: CheckStatus
    deferred: str | None  # why this run did not read it
    last_checked: date | None
    failures_in_a_row: int
    times_limited: int = 0
    facts: Facts
    verdict: ItemVerdict
    notices: tuple[DeprecationNotice, ...]
    evidence: tuple[Evidence, ...]
    named_by: tuple[str, ...]
    unknowns: tuple[str, ...]
    unknown_kinds: tuple[UnknownKind, ...]  # that of each
    has_source: bool
    tombstone: Tombstone | None
    effect: RunEffect
    fix: Fix | None = None
    too_new_until: date | None = None  # a routine upgrade has no fix before that day
    urgency: Urgency | None = None
    priority: int | None = None  # from 1; items that one action clears share theirs
    changes: tuple[str, ...] = ()
    may_have_changed: bool = False  # it is among the changes only because it was not read

    @property
    def judged(self) -> Item:
        return as_judged(self.item, self.facts)

    @property
    def via(self) -> tuple[str, ...]:
        """The ids on a shortest path from a direct pin down to its parent."""
        return () if self.item.direct else self.item.via

    @property
    def behind(self) -> Distance | None:
        return behind(self.item, self.facts)

    @property
    def age_days(self) -> int | None:
        """Since the pin came out."""
        released_on = self.facts.released_on
        return max(0, (self.as_of - released_on).days) if released_on else None

    @property
    def advisories(self) -> list[Advisory]:
        """The most urgent first, and those that are muted last."""
        muted = {each.advisory for each in self.effect.muted}
        return sorted(
            self.facts.advisories or (),
            key=lambda e: (e.id in muted, not self.facts.is_exploited(e), advisory_tier(e)),
        )

    @property
    def group(self) -> Group:
        """By its findings that are not muted."""
        actions = {f.action for f in self.effect.findings if f.reason != "older_than_max_age"}
        if found := next((group for group in WITH_FINDINGS if group in actions), None):
            return found
        if self.urgency:
            return "ending"
        if self.effect.is_quiet:
            return "muted"
        return (
            "up_to_date" if self.is_up_to_date else "no_notice" if self.has_no_notice else "unknown"
        )

    @property
    def is_incomplete(self) -> bool:
        return is_incomplete(self.check, self.verdict.flags)

    @property
    def is_up_to_date(self) -> bool:
        """A source names it, and nothing that could hold a notice for it went unread."""
        is_vouched_for = bool(self.named_by) and (self.facts.listed or not self.facts.remarks)
        return self._is_clear and is_vouched_for

    @property
    def has_no_notice(self) -> bool:
        """Its page was read and does not name it, which is less than being up to date."""
        return self._is_clear and not (self.named_by or self.unknowns)

    @property
    def _is_clear(self) -> bool:
        return not (self.is_incomplete or self.verdict.reasons or self.effect.is_quiet)

    @property
    def has_failed_built_in_source(self) -> bool:
        item = self.item
        is_users = item.release_feed or item.deprecation_page or item.url or item.has_own_pages
        has_failed = self.check == "source_unreachable" or (
            self.is_incomplete and self.facts.unread
        )
        return bool(has_failed and not is_users)

    @property
    def successor(self) -> Successor | None:
        """The first live replacement that a notice leads to."""
        found = (notice.successor(self.as_of) for notice in self.verdict.notices)
        return next(filter(None, found), None)


class Step(NamedTuple):
    """One action, with the items that it clears, the most urgent first."""

    priority: int
    tier: Tier
    items: tuple[ScannedItem, ...]


class Scan(Struct, frozen=True, kw_only=True):
    as_of: date
    items: tuple[ScannedItem, ...]
    skipped: tuple[Skipped, ...]
    unchecked: tuple[Unchecked, ...]  # files that went unchecked, which makes the run incomplete
    warnings: tuple[Unknown, ...]  # on manifests that were read
    fetches: Fetches | None = None
    fetches_to_finish: int = 0  # a cap under which the same command would defer nothing
    since: date | None = None
    unchanged: int | None = None  # the items that a report of changes leaves out
    window: Window | None = None
    # The ids that a check set out to read, each with what upstream had said of it before.
    queued: Mapping[str, Facts | None] = {}
    fails_if_incomplete: bool = False
    patched: frozenset[str] = frozenset()  # the items of `first` that `freshness fix` moves
    excluding_line: str = ""  # of settings, to go without every file that is not covered

    @property
    def by_priority(self) -> list[ScannedItem]:
        """Every item: the most urgent first, and last those with nothing to be done."""
        return sorted(self.items, key=lambda e: (e.priority is None, e.priority, e.urgency))

    @property
    def groups(self) -> dict[Group, list[ScannedItem]]:
        """Every group, in the order of priority. All of a report's counts come from here."""
        groups: dict[Group, list[ScannedItem]] = {group: [] for group in GROUPS}
        for each in self.by_priority:
            groups[each.group].append(each)
        return groups

    @property
    def counts(self) -> dict[Group, int]:
        return {group: len(items) for group, items in self.groups.items()}

    @property
    def steps(self) -> list[Step]:
        """All that is to be done, in order."""
        cleared: dict[int, tuple[Tier, list[ScannedItem]]] = {}
        for each in self.by_priority:
            if each.priority and each.urgency:
                cleared.setdefault(each.priority, (each.urgency.tier, []))[1].append(each)
        return [Step(number, tier, tuple(items)) for number, (tier, items) in cleared.items()]

    @property
    def first(self) -> list[Step]:
        """The steps of "Do these first". A routine upgrade is one only if it fails the run."""
        pressing = (
            step
            for step in self.steps
            if step.tier < Tier.ROUTINE or any(e.effect.fails_on_finding for e in step.items)
        )
        return list(pressing)[:FIRST_PLACES]

    @property
    def has_failed_source(self) -> bool:
        """A built-in one. An index that answers for other packages lacks only that name."""
        answering = {each.item.purl_type for each in self.items if each.check == "ok"} - {None}
        failed = (each for each in self.items if each.has_failed_built_in_source)
        return any(
            e.check != "source_unreachable" or e.item.purl_type not in answering for e in failed
        )

    @property
    def unreadable(self) -> list[Unknown]:
        return [each.unknown for each in self.unchecked if each.kind == "unreadable"]

    @property
    def unknowns(self) -> list[Unknown]:
        """Those of the run as a whole; each item has its own."""
        return [*(each.unknown for each in self.unchecked), *self.warnings]

    @property
    def coverage(self) -> dict[str, int]:
        kinds = Counter(each.kind for each in self.skipped)
        return {"watched": len(self.items) + (self.unchanged or 0)} | {k: kinds[k] for k in COUNTED}

    @property
    def failures(self) -> set[str]:
        names = {name for each in self.items for name in each.effect.fails}
        return names | {INCOMPLETE} if self.unchecked and self.fails_if_incomplete else names
