"""A scan as Markdown, for a job summary or a pull-request comment."""

from collections.abc import Iterator, Sequence

from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.views import findings, first, summary
from fetcher.items.views.sections import Doubts, Outline, Section, more, totals
from fetcher.output.escaping import WithCommand, markdown, markdown_code, markdown_table
from fetcher.output.terminal import Layout, label, places

_ROWS_IF_LONG = 20


def render(scan: Scan, layout: Layout) -> str:
    return "\n".join(_lines(scan, layout.show_all)).rstrip("\n") + "\n"


def _lines(scan: Scan, show_all: bool) -> Iterator[str]:
    outline = Outline(scan, show_all, _ROWS_IF_LONG)
    yield f"## {markdown(summary.headline(scan))}\n"
    if outcome := summary.outcome(scan):
        yield f"{markdown(outcome)}\n"
    if outline.actions:
        yield f"### {first.TITLE}\n"
        yield from map(_action, outline.actions)
        yield ""
    if scan.since:
        yield f"### Changed since {scan.since}"
        rows = [(label(each.item), "; ".join(each.changes)) for each in scan.by_priority]
        yield from markdown_table(("Item", "Change"), rows, show_all)
    for section in outline.sections:
        yield from _section(outline, section, show_all)
    if scan.unchecked:
        yield f"### Not checked ({len(scan.unchecked):,})"
        rows = [(str(each.place), each.reason) for each in scan.unchecked]
        yield from markdown_table(("File", "Why"), rows, show_all)
    yield from _could_not_tell(outline, show_all)
    if group := outline.in_development:
        yield f"### Only in tests and examples ({len(group):,}): {findings.IN_DEVELOPMENT}"
        shown = outline.shown_in_development
        if states := [(label(e.item), places(e.item.used_in), findings.gist(e)) for e in shown]:
            yield from markdown_table(("Item", "Where", "State"), states, show_all)
        if rest := outline.rest_in_development:
            yield f"{rest}\n"
    for name, total in totals(outline):
        yield f"- {total}"
        if show_all and name == "muted":
            notes = (f"{label(e.item)}: {e.effect.muted[0].note}" for e in outline.groups[name])
            yield from (f"  - {markdown(note)}" for note in notes)
    yield from (f"- {markdown(note)}" for note in summary.notes(scan))


def _action(action: first.Action) -> str:
    why = markdown("; ".join(filter(None, (action.why, action.where))))
    command = f": {markdown_code(action.command)}" if action.command else ""
    return f"{action.step.priority}. {markdown(action.what)} ({why}){command}"


def _section(outline: Outline, section: Section, show_all: bool) -> Iterator[str]:
    yield f"### {section.name} {section.counted}"
    if rows := [_finding(each, outline) for each in section.rows]:
        yield from markdown_table(("Item", "Where", "Why", "What to do"), rows, show_all)
    if section.rest:
        yield f"{section.rest}\n"


def _finding(scanned: ScannedItem, outline: Outline) -> tuple[object, ...]:
    why = [f"{first.state(scanned).capitalize()}."]
    if not outline.is_brief:
        why += findings.reasons(scanned)
    if outline.is_in_full(scanned):
        why += (f"Could not tell: {unknown}" for unknown in scanned.unknowns)
    where = places(scanned.item.used_in)
    advice, command = findings.advice(scanned), scanned.fix and scanned.fix.command
    what_to_do = WithCommand(advice, command) if command else advice
    return findings.title(scanned), where, " ".join(why), what_to_do


def _could_not_tell(outline: Outline, show_all: bool) -> Iterator[str]:
    if unknown := outline.groups["unknown"]:
        yield f"### Could not tell ({len(unknown):,})"
    unread = [
        Doubts(items, tuple(dict.fromkeys(map(findings.doubts, items))))
        for items in outline.unread.values()
        if items
    ]
    own, others = outline.doubts(is_of_unknown=True), outline.doubts(is_of_unknown=False)
    (own if unknown else others)[:0] = unread
    yield from _doubts(outline, own, show_all)
    if others:
        yield "### Could not tell, of items that are counted elsewhere"
        yield from _doubts(outline, others, show_all)


def _doubts(outline: Outline, groups: Sequence[Doubts], show_all: bool) -> Iterator[str]:
    names = ", ".join if show_all else first.some
    shown = groups if show_all else groups[: outline.room]
    if rows := [(names([label(e.item) for e in items]), "; ".join(why)) for items, why in shown]:
        yield from markdown_table(("Item", "Why"), rows, show_all)
    if rest := sum(len(each.items) for each in groups[len(shown) :]):
        yield f"{more(rest)}\n"
