"""A scan as Markdown, for a job summary or a pull-request comment."""

from collections.abc import Iterator

from fetcher.items.scan import Scan, ScannedItem
from fetcher.items.views import findings, summary
from fetcher.output.escaping import markdown, markdown_table
from fetcher.output.terminal import Layout, count, label, places


def render(scan: Scan, layout: Layout) -> str:
    return "\n".join(_lines(scan, layout.show_all)).rstrip("\n") + "\n"


def _lines(scan: Scan, show_all: bool) -> Iterator[str]:
    yield f"## {markdown(summary.headline(scan))}\n"
    loud = [each for each in scan.items if not each.effect.is_quiet]
    if scan.since:
        yield f"### Changed since {scan.since}"
        rows = [(label(each.item), "; ".join(each.changes)) for each in scan.items]
        yield from markdown_table(("Item", "Change"), rows, show_all)
    found = findings.with_findings(scan)
    for action, (name, meaning, _) in findings.HEADINGS.items():
        if advised := [_finding(each) for each in found if each.verdict.action == action]:
            yield f"### {name.capitalize()} ({len(advised):,}): {meaning}"
            yield from markdown_table(("Item", "Where", "Why", "What to do"), advised, show_all)
    if ending := findings.ending_soon(scan):
        yield f"### Ending soon ({len(ending):,})"
        rows = [(label(each.item), findings.end_of_support(each)) for each in ending]
        yield from markdown_table(("Item", "Support"), rows, show_all)
    unsure = [
        *((str(each.place), each.reason) for each in scan.unchecked),
        *((label(e.item), findings.doubts(e)) for e in loud if e.is_incomplete or e.unknowns),
    ]
    if unsure:
        yield f"### Could not tell ({len(unsure):,})"
        yield from markdown_table(("Item", "Why"), unsure, show_all)
    if group := findings.in_development(scan):
        yield f"### Only in tests and examples ({len(group):,}): {findings.IN_DEVELOPMENT}"
        states = [(label(e.item), places(e.item.used_in), findings.gist(e)) for e in group]
        yield from markdown_table(("Item", "Where", "State"), states, show_all)
    if unnamed := findings.without_notice(scan):
        yield f"- No notice: {count(len(unnamed), 'item')}. {findings.NO_NOTICE}"
    yield f"- Up to date: {count(len(findings.up_to_date(scan)), 'item')}."
    yield from (f"- {markdown(note)}" for note in summary.notes(scan))


def _finding(scanned: ScannedItem) -> tuple[str, ...]:
    why = " ".join(findings.reasons(scanned))
    return findings.title(scanned), places(scanned.item.used_in), why, findings.advice(scanned)
