"""Where a score's versions and our runs fall on a plot. Positions are percentages of its size."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from fetcher.scores.score_trails import Trail


class Point(NamedTuple):
    x: float
    y: float
    day: date
    value: float


class Step(NamedTuple):
    start: Point
    until: float  # the x at which it was superseded, or last seen
    is_superseded: bool
    next_y: float | None  # None where no number follows it


class Plot(NamedTuple):
    steps: list[Step]
    runs: list[Point]
    levels: list[tuple[float, float]]  # the y of the least and of the greatest value, with each
    first_day: date


def plot(trail: Trail, last_seen: date, as_of: date) -> Plot | None:
    if not trail.versions:
        return None
    unit = trail.versions[0].value.observation.claim.unit
    # A number in another unit has no place on this axis, so it leaves a gap, as a blank does.
    history = [
        (version.day, claim.value if claim.unit == unit else None)
        for version in reversed(trail.versions)
        for claim in [version.value.observation.claim]
    ]
    values = [value for _, value in (*history, *trail.our_runs) if value is not None]
    if not values:
        return None
    first_day = min(day for day, _ in (*history, *trail.our_runs))
    low, high = min(values), max(values)

    def x(day: date) -> float:
        return _placed(day.toordinal(), first_day.toordinal(), as_of.toordinal(), 4, 96)

    def y(value: float) -> float:
        return _placed(value, low, high, 84, 20)

    ends = [*history[1:], (max(last_seen, history[-1][0]), None)]
    steps = [
        Step(
            Point(x(day), y(value), day, value),
            x(end),
            is_superseded=number < len(history),
            next_y=None if successor is None else y(successor),
        )
        for number, ((day, value), (end, successor)) in enumerate(
            zip(history, ends, strict=True), 1
        )
        if value is not None
    ]
    runs = [Point(x(day), y(value), day, value) for day, value in trail.our_runs]
    return Plot(steps, runs, [(y(value), value) for value in sorted({low, high})], first_day)


def bar_lengths(values: Iterable[float]) -> dict[float, float]:
    """Bars start at zero, so a group with a negative value gets none."""
    distinct = set(values)
    if min(distinct, default=0) < 0 or not any(distinct):
        return {}
    longest = max(distinct)
    return {value: _placed(value, 0, longest, 0, 100) for value in distinct}


def _placed(value: float, low: float, high: float, start: int, end: int) -> float:
    # Halved, as the distance between two finite numbers need not be finite.
    span = high / 2 - low / 2
    share = (value / 2 - low / 2) / span if span else 0.5
    return round(start + share * (end - start), 1)
