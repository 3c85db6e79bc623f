"""The first line of a report and the lines at its foot, for every format."""

from collections import Counter
from collections.abc import Iterator

from fetcher.items.scanned import WITH_FINDINGS, Scan, ScannedItem
from fetcher.output.terminal import TRY_DOCTOR, count, duplicate_tick, spent
from fetcher.web.budget import OUT_OF_FETCHES
from policies.items.coverage import COUNTED
from policies.items.fail_rules import INCOMPLETE
from policies.items.item import Item

MEND_OR_EXCLUDE = "Mend each, or add it to `exclude_paths` in freshness.toml."
_MOST_REASONS = 2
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
    if scan.fetches_to_finish and not any(each.deferred == OUT_OF_FETCHES for each in scan.items):
        option = f"--max-fetches {scan.fetches_to_finish}"
        yield f"The fetch cap left some details unread. To read them, give {option}."
    if scan.unchanged:
        yield f"Unchanged, and left out: {count(scan.unchanged, 'item')}."
    if scan.skipped:
        reasons = Counter(each.why.text for each in scan.skipped).most_common()
        why = ", ".join(f"{number:,} ({reason})" for reason, number in reasons)
        said = skipped_by_kind(scan) if reasons[_MOST_REASONS:] else why
        yield f"Skipped: {said}. See `freshness list`."
    yield from on_unreadable(scan)
    if scan.has_failed_source:
        yield TRY_DOCTOR
    if sum(each.kind == "not_covered" for each in scan.unchecked) > 1:
        yield f"To go without every file that is not checked, set {scan.excluding_line}"
    if scan.window and scan.window.is_duplicate:
        yield duplicate_tick(scan.window)
    yield from warnings(scan)


def outcome(scan: Scan) -> str:
    """What fails the run, as most findings do not. Empty if there is nothing to tell apart."""
    causes = []
    if failing := sum(each.effect.fails_on_finding for each in scan.items):
        rules = ", ".join(sorted(scan.failures - {INCOMPLETE}))
        causes.append(f"findings on {count(failing, 'item')} ({rules})")
    if INCOMPLETE in scan.failures:
        unread = {
            "item": sum(INCOMPLETE in each.effect.fails for each in scan.items),
            "file": sum(each.kind != "nothing_watched" for each in scan.unchecked),
        }
        what = " and ".join(count(number, noun) for noun, number in unread.items() if number)
        causes.append("an incomplete check" + f" of {what}" * bool(what))
    if causes:
        return f"Fails the run: {', and '.join(causes)}."
    has_findings = any(each.group in WITH_FINDINGS for each in scan.items)
    return "No finding fails the run; --fail-on chooses which do." * has_findings


def warnings(scan: Scan) -> Iterator[str]:
    return (f"Warning: {warning.item}: {warning.reason}" for warning in scan.warnings)


def on_unreadable(scan: Scan) -> Iterator[str]:
    if unreadable := scan.unreadable:
        yield f"{count(len(unreadable), 'file')} could not be read. {MEND_OR_EXCLUDE}"


def skipped_by_kind(scan: Scan) -> str:
    kinds = Counter(each.kind for each in scan.skipped).most_common()
    return ", ".join(f"{n:,} {'of your own' if kind == 'own' else kind}" for kind, n in kinds)


def ecosystem(item: Item) -> str:
    return item.kind if item.purl_type in (None, "generic") else str(item.purl_type)


def _lacks_the_list(scanned: ScannedItem) -> bool:
    return any(e.cves and scanned.facts.is_exploited(e) is None for e in scanned.advisories)
