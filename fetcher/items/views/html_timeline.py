"""Where the HTML report's timeline draws each coming retirement."""

from calendar import month_abbr
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from fetcher.items.scanned import ScannedItem
from policies.items.freshness import WARNING_DAYS
from policies.items.priority import SOON_DAYS

_SHORTEST, _LONGEST = 90, 1095  # days; one far end must not squeeze the near ones together
_MOST_TICKS = 6
_COLOURS = ((SOON_DAYS, "red"), (WARNING_DAYS, "yellow"))


class Retirement(NamedTuple):
    scanned: ScannedItem
    days_left: int
    position: float
    is_beyond: bool
    colour: str


class Timeline(NamedTuple):
    """Where coming retirements fall on a calendar. Positions are percentages of its width."""

    retirements: list[Retirement]
    ticks: list[tuple[float, str]]


def timeline(items: Iterable[ScannedItem], as_of: date) -> Timeline:
    dated = [((e.verdict.ends_on - as_of).days, e) for e in items if e.verdict.ends_on]
    coming = sorted((pair for pair in dated if pair[0] > 0), key=lambda pair: pair[0])
    span = min(max(round(coming[-1][0] * 1.1) if coming else 0, _SHORTEST), _LONGEST)
    retirements = [
        Retirement(each, days, _position(days, span), days > span, _colour(each, days))
        for days, each in coming
    ]
    return Timeline(retirements, _ticks(as_of, span))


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
        (position, month_abbr[day.month] + f" {day.year}" * (day.month == 1))
        for day in days
        if day.day == 1 and (day.month - 1) % step == 0
        # Nearer the edges, a label would run off the page.
        if 6 < (position := _position((day - as_of).days, span)) < 95
    ]
