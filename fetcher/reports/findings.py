"""An item's verdict in words: why it is flagged, and what to do."""

from collections.abc import Iterator

from fetcher.reports.page import count
from fetcher.verbs.scan import ScannedItem
from policies.facts import Advisory, Notice
from policies.records.base import cut
from policies.versions import is_lower

_NOTE_LIMIT = 300
_QUOTE_LIMIT = 400


def reasons(scanned: ScannedItem) -> Iterator[str]:
    """Worst first."""
    facts, verdict = scanned.facts, scanned.verdict
    yield from map(_advisory, facts.advisories or ())
    yield from map(_notice, verdict.notices)
    if "license_changed" in verdict.flags:
        change = f"from {verdict.recorded_license} to {facts.latest_license}"
        yield f"The licence changed {change} as of {facts.license_changed_in or facts.latest}."
    if "source_unreachable" in verdict.flags:
        yield f"The source failed on {scanned.failures_in_a_row} checks in a row."
    if facts.newer:
        yield f"The newest release is {facts.latest}."
    if "older_than_max_age" in verdict.flags:
        limit = count(verdict.max_age_days, "day")
        checked = scanned.last_checked
        yield f"Last checked on {checked}, over {limit} ago." if checked else "Never checked."


def advice(scanned: ScannedItem) -> str:
    facts, verdict = scanned.facts, scanned.verdict
    upgrade = f"upgrade to {facts.latest}"
    relicensed = "license_changed" in verdict.flags
    if verdict.action == "tombstone":
        if not facts.newer:
            return "Stop using this version; no newer release is out."
        unfixed = any(
            all(is_lower(facts.latest or "", fixed) for fixed in advisory.fixed_in)
            for advisory in facts.advisories or ()
        )
        caveat = ", though it is not known to fix every advisory" if unfixed else ""
        return f"Stop using this version: {upgrade}{caveat}."
    if verdict.action == "replace":
        return f"Try {verdict.notices[0].replacement} in its place."
    if relicensed:
        return "Have the new licence approved" + (" before you upgrade." if facts.newer else ".")
    if verdict.notices and not (facts.newer and verdict.notices[0].scope == "release"):
        if verdict.notices[0].scope == "release" and facts.latest:
            return f"Decide whether to go back to {facts.latest}; no newer release is out."
        return "Decide whether to keep it; the notice gives no clear replacement."
    if verdict.action == "ask_owner":
        return "Find out whether the source has moved or is gone."
    return f"Upgrade to {facts.latest}." if facts.newer else "Run `freshness check`."


def note(scanned: ScannedItem) -> str:
    said = list(reasons(scanned))
    if not said:
        return ""
    what_to_do = cut(advice(scanned), _NOTE_LIMIT // 2)
    return f"{cut(' '.join(said), _NOTE_LIMIT - len(what_to_do) - 1)} {what_to_do}"


def _advisory(advisory: Advisory) -> str:
    cve = next((f" ({alias})" for alias in advisory.aliases if alias.startswith("CVE-")), "")
    fix = f"fixed in {', '.join(advisory.fixed_in)}" if advisory.fixed_in else "no fix named"
    summary = f': "{advisory.summary}"' if advisory.summary else "."
    return f"Advisory {advisory.id}{cve}, {fix}{summary}"


def _notice(notice: Notice) -> str:
    subject = (
        "This release"
        if notice.scope == "release" or notice.state == "unpublished"
        else "The project"
    )
    quote = "." if notice.what == notice.state else f': "{cut(notice.what, _QUOTE_LIMIT)}"'
    return f"{subject} is {notice.state}{quote}"
