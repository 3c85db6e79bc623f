"""A score's versions and our runs, and where they fall on a plot, in percent of its size."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from fetcher.ledger import Ledger, Version
from fetcher.run.context import Context
from fetcher.scores.board_state import Recorded, ScoreVersion
from fetcher.scores.flag import ScoreReport
from fetcher.scores.result_state import lineage, recorded_results
from policies.scores.relations import our_values


class Timeline(Struct, frozen=True):
    """A score's versions and our runs of it, both newest first."""

    versions: tuple[Version[ScoreVersion], ...] = ()
    our_runs: tuple[tuple[date, float], ...] = ()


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


def timelines(context: Context, report: ScoreReport) -> dict[str, Timeline]:
    """By id. A score that was given as bare facts has none."""
    scores = {each.facts.id: each.recorded for each in report.scores if each.recorded}
    if not scores:
        return {}
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        ours = defaultdict(list)
        # The report may leave out runs of ours that bear on its scores.
        known = {e.facts.id: e.recorded for e in report.ranked_among if e.recorded} | scores
        for each in (recorded_results(ledger, report.as_of) | known).values():
            if each.entry.is_ours:
                ours[each.entry.topic].append(each)
        return {
            name: Timeline(lineage(ledger, each), _our_runs(each, ours[each.entry.topic]))
            for name, each in scores.items()
        }


def _our_runs(claim: Recorded, ours: list[Recorded]) -> tuple[tuple[date, float], ...]:
    runs = ((e.observed_at, value) for e in ours for value in our_values(claim.entry, e.entry))
    return tuple(sorted(runs, reverse=True))


def plot(timeline: Timeline, last_seen: date, as_of: date) -> Plot | None:
    if not timeline.versions:
        return None
    unit = timeline.versions[0].value.observation.claim.unit
    # A number in another unit has no place on this axis, so it leaves a gap, as a blank does.
    history = [
        (version.day, claim.value if claim.unit == unit else None)
        for version in reversed(timeline.versions)
        for claim in [version.value.observation.claim]
    ]
    values = [value for _, value in (*history, *timeline.our_runs) if value is not None]
    if not values:
        return None
    first_day = min(day for day, _ in (*history, *timeline.our_runs))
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
    runs = [Point(x(day), y(value), day, value) for day, value in timeline.our_runs]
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
