"""A scan as one HTML file, which opens on what needs action."""

from calendar import month_abbr
from collections.abc import Iterable, Iterator, Set
from datetime import date
from importlib.resources import files
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.items.scan import Scan, ScannedItem
from fetcher.items.views import findings, summary
from fetcher.output.html_page import UNKNOWN, Tag, html_page
from fetcher.output.terminal import Layout, label, places

_ACTIONS = {
    action: Tag(action, name.capitalize(), colour)
    for action, (name, _, colour) in findings.HEADINGS.items()
}
_ENDING = Tag("ending", "Ending soon", "yellow")
_MUTED = Tag("muted", "Muted", "grey", needs_action=False)
_NO_NOTICE = Tag("unnamed", "No notice", "grey", needs_action=False)
_CURRENT = Tag("current", "Up to date", "green", needs_action=False)
_TAGS = (*_ACTIONS.values(), _ENDING, UNKNOWN, _MUTED, _NO_NOTICE, _CURRENT)
_SHORTEST, _LONGEST = 90, 1095  # days; one far end must not squeeze the near ones together
_MOST_TICKS = 6
_COLOURS = ((90, "red"), (365, "yellow"))


class Row(NamedTuple):
    scanned: ScannedItem
    tags: list[Tag]
    reasons: list[str]
    doubts: str
    advice: str


def render(scan: Scan, layout: Layout) -> str:
    found = {each.item.id for each in findings.with_findings(scan)}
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
        headline=summary.headline(scan),
        unread=[each.unknown for each in scan.unchecked],
        # What was skipped has a list of its own.
        notes=list(summary.notes(replace(scan, skipped=()) if scan.items else scan)),
        rows=rows,
        anchors={row.scanned.item.id: f"item-{n}" for n, row in enumerate(rows, 1)},
        timeline=_timeline(scan.items, scan.as_of),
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


class Retirement(NamedTuple):
    scanned: ScannedItem
    days_left: int
    position: float
    is_beyond: bool
    colour: str


class Timeline(NamedTuple):
    """Where coming retirements fall on a calendar. Positions are percentages of its width."""

    retirements: list[Retirement]
    start: str
    ticks: list[tuple[float, str]]


def _timeline(items: Iterable[ScannedItem], as_of: date) -> Timeline:
    dated = [((e.verdict.ends_on - as_of).days, e) for e in items if e.verdict.ends_on]
    coming = sorted((pair for pair in dated if pair[0] > 0), key=lambda pair: pair[0])
    span = min(max(round(coming[-1][0] * 1.1) if coming else 0, _SHORTEST), _LONGEST)
    retirements = [
        Retirement(each, days, _position(days, span), days > span, _colour(each, days))
        for days, each in coming
    ]
    return Timeline(retirements, f"{month_abbr[as_of.month]} {as_of.day}", _ticks(as_of, span))


def _position(days: int, span: int) -> float:
    return round(100 * min(days / span, 1), 1)


def _colour(scanned: ScannedItem, days: int) -> str:
    if scanned.effect.is_quiet:
        return "grey"
    return next((colour for within, colour in _COLOURS if days <= within), "cyan")


def _ticks(as_of: date, span: int) -> list[tuple[float, str]]:
    step = next(months for months in (1, 2, 3, 6, 12) if span <= 31 * months * _MOST_TICKS)
    start = as_of.toordinal()
    days = map(date.fromordinal, range(start, min(start + span, date.max.toordinal())))
    return [
        (position, str(day.year) if day.month == 1 else month_abbr[day.month])
        for day in days
        if day.day == 1 and (day.month - 1) % step == 0
        # Nearer the edges, a label would run into the start's or off the page.
        if 15 < (position := _position((day - as_of).days, span)) < 96
    ]
