"""What every format for people says of a scan as a whole."""

from collections import Counter
from collections.abc import Iterator

from fetcher.items.scan import Scan, ScannedItem
from fetcher.items.views.findings import is_ending_soon
from fetcher.output.terminal import TRY_DOCTOR, count, duplicate_tick, spent
from policies.items.coverage import COUNTED

HEADINGS = {
    "tombstone": ("TOMBSTONE", "do not use these versions", "red"),
    "replace": ("REPLACE", "deprecated, with a successor", "red"),
    "ask_owner": ("ASK OWNER", "someone has to decide", "yellow"),
    "refresh": ("REFRESH", "newer releases are out", "cyan"),
}
NO_NOTICE = "Their pages of notices do not name them, and nothing shows that they exist."
IN_DEVELOPMENT = "these fail a run only with --include-development"
_MUTED_BY = {
    "ignore": "Ignored",
    "baseline": "Known from the baseline",
    "earlier_version": "Known from the version that it replaces",
    "min_severity": "Below the least severity",
    "min_release_age_days": "In the cooldown",
}


def with_findings(scan: Scan) -> list[ScannedItem]:
    return [
        each
        for each in scan.items
        if set(each.verdict.reasons) - {"older_than_max_age"} and not each.effect.is_quiet
    ]


def up_to_date(scan: Scan) -> list[ScannedItem]:
    return [each for each in scan.items if each.is_up_to_date]


def without_notice(scan: Scan) -> list[ScannedItem]:
    return [each for each in scan.items if each.has_no_notice]


def in_development(scan: Scan) -> list[ScannedItem]:
    """Models with findings that only tests and examples name."""
    return [e for e in scan.items if any(why.by == "development" for why in e.effect.muted)]


def ending_soon(scan: Scan) -> list[ScannedItem]:
    """Soonest first."""
    ending = (each for each in scan.items if is_ending_soon(each) and not each.effect.is_quiet)
    return sorted(ending, key=lambda each: str(each.verdict.ends_on))


def headline(scan: Scan) -> str:
    unread = sum(each.may_have_changed for each in scan.items)
    items = count(len(scan.items) - unread, "item" if scan.unchanged is None else "changed item")
    items += f", {unread:,} not read" if unread else ""
    found = f"{len(with_findings(scan)):,} with findings"
    counts = [f"{scan.coverage[kind]:,} {kind}" for kind in COUNTED if scan.coverage[kind]]
    not_covered = f"; not covered: {', '.join(counts)}" if counts else ""
    return f"Freshness as of {scan.as_of}: {items}, {found}{spent(scan.fetches)}{not_covered}"


def notes(scan: Scan) -> Iterator[str]:
    muted = Counter(by for each in scan.items for by in {why.by for why in each.effect.muted})
    for by in sorted(muted.keys() & _MUTED_BY.keys()):
        yield f"{_MUTED_BY[by]}: {count(muted[by], 'item')}."
    if scan.unchanged:
        yield f"Unchanged, and left out: {count(scan.unchanged, 'item')}."
    if scan.skipped:
        reasons = Counter(each.why.text for each in scan.skipped)
        why = "; ".join(f"{reason}: {number:,}" for reason, number in reasons.most_common())
        yield f"Skipped ({why}). See `freshness list`."
    if any(each.has_failed_built_in_source for each in scan.items):
        yield TRY_DOCTOR
    if sum(each.kind == "not_covered" for each in scan.unchecked) > 1:
        yield f"To go without every file that is not checked, set {scan.excluding_line}"
    if scan.window and scan.window.is_duplicate:
        yield duplicate_tick(scan.window)
    yield from (f"Warning: {warning.item}: {warning.reason}" for warning in scan.warnings)
