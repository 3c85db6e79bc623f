"""Scores as one HTML file: ranked within comparable groups, each with its history."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from importlib.resources import files
from typing import NamedTuple

from msgspec import Struct

from fetcher.ledger import Ledger, Version
from fetcher.output.html_page import UNKNOWN, Tag, html_page
from fetcher.output.terminal import duplicate_tick
from fetcher.run.context import Context, Unknown
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.state import Recorded, ScoreVersion, lineage, recorded_results
from fetcher.scores.views import score_words
from fetcher.scores.views.score_words import COLOURS, benchmark_title, row_of, shared_setup
from policies.scores.observations import format_value
from policies.scores.ranking import Rank
from policies.scores.relations import our_values

_STATUSES = {status: Tag(status, status.capitalize(), colour) for status, colour in COLOURS.items()}
_MISSING = Tag("missing", "Missing", "yellow")
_REVISED = Tag("revised", "Revised", "grey", needs_action=False)
_CURRENT = Tag("current", "Current", "green", needs_action=False)
_TAGS = (*_STATUSES.values(), _MISSING, UNKNOWN, _REVISED, _CURRENT)


class Timeline(Struct, frozen=True):
    """A score's versions and our runs of it, both newest first."""

    versions: tuple[Version[ScoreVersion], ...] = ()
    our_runs: tuple[tuple[date, float], ...] = ()


class Point(NamedTuple):
    """`x` and `y` are percentages of the plot's size."""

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


class Row(NamedTuple):
    score: FlaggedScore
    name: str
    value: str
    tags: list[Tag]
    rank: Rank | None
    reasons: list[str]
    doubts: list[str]
    advice: str
    timeline: Timeline
    plot: Plot | None


class Group(NamedTuple):
    title: str
    about: str
    rows: list[Row]
    bars: dict[float, float]


def render(context: Context, report: ScoreReport) -> str:
    timeline_of, unread = _timelines(context, report), score_words.unread_in_words(report)

    def row(score: FlaggedScore, rank: Rank | None) -> Row:
        return _row(score, rank, timeline_of.get(score.facts.id, Timeline()), unread, report.as_of)

    groups = [_ranked([row(each, rank) for rank, each in g]) for g in report.ranked_groups()]
    ranked = {each.score.facts.id for group in groups for each in group.rows}
    if unranked := [row(each, None) for each in report.scores if each.facts.id not in ranked]:
        why = "No number, no longer listed, or nothing to compare with"
        groups.append(Group("Not ranked", why, unranked, {}))
    notes = [f"Could not tell: {each.item}: {each.reason}" for each in report.warnings]
    if report.window and report.window.is_duplicate:
        notes.append(duplicate_tick(report.window))
    return html_page(
        files(__package__) / "scores.html",
        _TAGS,
        [row.tags for group in groups for row in group.rows],
        as_of=report.as_of,
        headline=score_words.headline(report),
        unread=unread,
        notes=notes,
        since=report.since,
        groups=groups,
        benchmark_title=benchmark_title,
        shared_setup=shared_setup,
        format_value=format_value,
    )


def _row(
    score: FlaggedScore, rank: Rank | None, timeline: Timeline, unread: list[Unknown], as_of: date
) -> Row:
    name, value, _ = row_of(score)
    board = score.recorded.observation.leaderboard if score.recorded else None
    doubts = [f"{board}: {each.reason}" for each in unread if each.item == board]
    if score.facts.value is None:
        doubts.append("The source gives no number.")
    why = list(score_words.reasons(score))
    if score.is_missing:
        why.append("It has left its board.")
    return Row(
        score,
        name,
        value,
        list(_tags(score, timeline, doubts)),
        rank,
        why,
        doubts,
        score_words.advice(score) if why else "",
        timeline,
        _plot(timeline, score.facts.observed_at, as_of),
    )


def _tags(score: FlaggedScore, timeline: Timeline, doubts: Sequence[str]) -> Iterator[Tag]:
    if status := _STATUSES.get(score.verdict.status):
        yield status
    if score.is_missing:
        yield _MISSING
    if doubts:
        yield UNKNOWN
    if not (status or score.is_missing or doubts):
        yield _CURRENT
    if timeline.versions[1:]:
        yield _REVISED


def _ranked(rows: list[Row]) -> Group:
    observed = [row.score.recorded.observation for row in rows if row.score.recorded]
    claims = [each.claim for each in observed]
    about = (
        ", ".join(sorted({each.leaderboard for each in observed})),
        f"{claims[0].benchmark.direction} is better",
        f"setup: {shared_setup(claims)}",
    )
    return Group(
        benchmark_title(claims[0]),
        " · ".join(about),
        rows,
        _bar_lengths(claim.value for claim in claims if claim.value is not None),
    )


def _timelines(context: Context, report: ScoreReport) -> dict[str, Timeline]:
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


def _plot(timeline: Timeline, last_seen: date, as_of: date) -> Plot | None:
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


def _bar_lengths(values: Iterable[float]) -> dict[float, float]:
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
