"""The first line of a report and the lines at its foot, for every format."""

from collections import Counter
from collections.abc import Iterator

from fetcher.items.scanned import WITH_FINDINGS, Scan, ScannedItem
from fetcher.output.terminal import TRY_DOCTOR, count, duplicate_tick, spent
from policies.items.coverage import COUNTED

_MUTED_BY = {
    "ignore": "Ignored",
    "baseline": "Known from the baseline",
    "earlier_version": "Known from the version that it replaces",
    "min_severity": "Below the least severity",
    "min_release_age_days": "In the cooldown",
}


def headline(scan: Scan) -> str:
    unread = sum(each.may_have_changed for each in scan.items)
    items = count(len(scan.items) - unread, "item" if scan.unchanged is None else "changed item")
    items += f", {unread:,} not read" if unread else ""
    found = f"{sum(each.group in WITH_FINDINGS for each in scan.items):,} with findings"
    counts = [f"{scan.coverage[kind]:,} {kind}" for kind in COUNTED if scan.coverage[kind]]
    not_covered = f"; not covered: {', '.join(counts)}" if counts else ""
    return f"Freshness as of {scan.as_of}: {items}, {found}{spent(scan.fetches)}{not_covered}"


def notes(scan: Scan) -> Iterator[str]:
    """The lines at the foot of a report."""
    muted = Counter(by for each in scan.items for by in {why.by for why in each.effect.muted})
    for by in sorted(muted.keys() & _MUTED_BY.keys()):
        yield f"{_MUTED_BY[by]}: {count(muted[by], 'item')}."
    if unmarked := sum(_lacks_the_list(each) for each in scan.items):
        items = count(unmarked, "item")
        yield f"CISA's list of exploited vulnerabilities was not read for {items} with a CVE."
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


def _lacks_the_list(scanned: ScannedItem) -> bool:
    return any(e.cves and scanned.facts.is_exploited(e) is None for e in scanned.advisories)
