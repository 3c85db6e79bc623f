"""Scores as one HTML file: ranked within comparable groups, each with its history."""

from collections.abc import Iterator, Sequence
from datetime import date
from importlib.resources import files
from typing import NamedTuple

from fetcher.ledger import Ledger, Version
from fetcher.output.html_page import UNKNOWN, Tag, html_page
from fetcher.output.terminal import duplicate_tick
from fetcher.run.context import Context, Unknown
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.state import ScoreVersion, lineage
from fetcher.scores.views import score_words
from fetcher.scores.views.score_words import COLOURS, benchmark_title, row_of, shared_setup
from policies.scores.observations import format_value
from policies.scores.ranking import Rank

_STATUSES = {status: Tag(status, status.capitalize(), colour) for status, colour in COLOURS.items()}
_MISSING = Tag("missing", "Missing", "yellow")
_REVISED = Tag("revised", "Revised", "grey", needs_action=False)
_CURRENT = Tag("current", "Current", "green", needs_action=False)
_TAGS = (*_STATUSES.values(), _MISSING, UNKNOWN, _REVISED, _CURRENT)
Versions = tuple[Version[ScoreVersion], ...]  # newest first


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
    versions: Versions
    plot: Plot | None


class Group(NamedTuple):
    title: str
    about: str
    rows: list[Row]
    bars: dict[float, float]


def render(context: Context, report: ScoreReport) -> str:
    history_of, unread = _histories(context, report), score_words.unread_in_words(report)

    def row(score: FlaggedScore, rank: Rank | None) -> Row:
        return _row(score, rank, history_of.get(score.facts.id, ()), unread, report.as_of)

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
    score: FlaggedScore, rank: Rank | None, versions: Versions, unread: list[Unknown], as_of: date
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
        list(_tags(score, versions, doubts)),
        rank,
        why,
        doubts,
        score_words.advice(score) if why else "",
        versions,
        _plot(score, versions, as_of),
    )


def _tags(score: FlaggedScore, versions: Versions, doubts: Sequence[str]) -> Iterator[Tag]:
    if status := _STATUSES.get(score.verdict.status):
        yield status
    if score.is_missing:
        yield _MISSING
    if doubts:
        yield UNKNOWN
    if not (status or score.is_missing or doubts):
        yield _CURRENT
    if versions[1:]:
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
        _bar_lengths({claim.value for claim in claims if claim.value is not None}),
    )


def _histories(context: Context, report: ScoreReport) -> dict[str, Versions]:
    """By id. A score that was given as bare facts has none."""
    scores = {each.facts.id: each.recorded for each in report.scores if each.recorded}
    if not scores:
        return {}
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        return {name: lineage(ledger, each) for name, each in scores.items()}


def _plot(score: FlaggedScore, versions: Versions, as_of: date) -> Plot | None:
    if not versions:
        return None
    unit = versions[0].value.observation.claim.unit
    # A number in another unit has no place on this axis, so it leaves a gap, as a blank does.
    history = [
        (version.day, claim.value if claim.unit == unit else None)
        for version in reversed(versions)
        for claim in [version.value.observation.claim]
    ]
    values = [value for _, value in (*history, *score.our_runs) if value is not None]
    if not values:
        return None
    first_day = min(day for day, _ in (*history, *score.our_runs))
    low, high = min(values), max(values)

    def x(day: date) -> float:
        return _placed(day.toordinal(), first_day.toordinal(), as_of.toordinal(), 4, 96)

    def y(value: float) -> float:
        return _placed(value, low, high, 84, 20)

    ends = [*history[1:], (max(score.facts.observed_at, history[-1][0]), None)]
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
    runs = [Point(x(day), y(value), day, value) for day, value in score.our_runs]
    return Plot(steps, runs, [(y(value), value) for value in sorted({low, high})], first_day)


def _bar_lengths(values: set[float]) -> dict[float, float]:
    """Bars start at zero, so a group with a negative value gets none."""
    if min(values, default=0) < 0 or not any(values):
        return {}
    longest = max(values)
    return {value: _placed(value, 0, longest, 0, 100) for value in values}


def _placed(value: float, low: float, high: float, start: int, end: int) -> float:
    # Halved, as the distance between two finite numbers need not be finite.
    span = high / 2 - low / 2
    share = (value / 2 - low / 2) / span if span else 0.5
    return round(start + share * (end - start), 1)
