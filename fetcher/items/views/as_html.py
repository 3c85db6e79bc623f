"""A scan as one HTML file, which opens on what needs action."""

from collections.abc import Iterator, Set
from importlib.resources import files
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.items.scan import Scan, ScannedItem
from fetcher.items.views import findings
from fetcher.items.views.scan_summary import HEADINGS, headline, notes, with_findings
from fetcher.items.views.timeline import timeline
from fetcher.output.html_page import UNKNOWN, Tag, html_page
from fetcher.output.terminal import Layout, label, places

_ACTIONS = {
    action: Tag(action, name.capitalize(), colour) for action, (name, _, colour) in HEADINGS.items()
}
_ENDING = Tag("ending", "Ending soon", "yellow")
_MUTED = Tag("muted", "Muted", "grey", needs_action=False)
_NO_NOTICE = Tag("unnamed", "No notice", "grey", needs_action=False)
_CURRENT = Tag("current", "Up to date", "green", needs_action=False)
_TAGS = (*_ACTIONS.values(), _ENDING, UNKNOWN, _MUTED, _NO_NOTICE, _CURRENT)


class Row(NamedTuple):
    scanned: ScannedItem
    tags: list[Tag]
    reasons: list[str]
    doubts: str
    advice: str


def render(scan: Scan, layout: Layout) -> str:
    found = {each.item.id for each in with_findings(scan)}
    rows = sorted(
        (_row(each, found) for each in scan.items),
        key=lambda row: (_TAGS.index(row.tags[0]), not row.scanned.item.direct),
    )
    return html_page(
        files(__package__) / "items.html",
        _TAGS,
        [row.tags for row in rows],
        scan=scan,
        as_of=scan.as_of,
        since=scan.since,
        headline=headline(scan),
        unread=[each.unknown for each in scan.unchecked],
        # What was skipped has a list of its own.
        notes=list(notes(replace(scan, skipped=()) if scan.items else scan)),
        rows=rows,
        anchors={row.scanned.item.id: f"item-{n}" for n, row in enumerate(rows, 1)},
        timeline=timeline(scan.items, scan.as_of),
        label=label,
        places=places,
    )


def _row(scanned: ScannedItem, found: Set[str]) -> Row:
    reasons = list(findings.reasons(scanned))
    return Row(
        scanned,
        list(_tags(scanned, found)) or [_CURRENT],
        reasons,
        findings.doubts(scanned) if scanned.is_incomplete or scanned.unknowns else "",
        findings.advice(scanned) if reasons else "",
    )


def _tags(scanned: ScannedItem, found: Set[str]) -> Iterator[Tag]:
    if scanned.item.id in found:
        yield _ACTIONS[scanned.verdict.action]
    if not scanned.effect.is_quiet:
        if findings.is_ending_soon(scanned):
            yield _ENDING
        if scanned.is_incomplete or scanned.unknowns:
            yield UNKNOWN
    if scanned.effect.muted:
        yield _MUTED
    if scanned.has_no_notice:
        yield _NO_NOTICE
