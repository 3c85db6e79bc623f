"""Scores as one HTML file: ranked within comparable groups, each with its history."""

from collections.abc import Iterator, Sequence
from datetime import date
from importlib.resources import files
from typing import NamedTuple

from fetcher.ledger import Ledger, Version
from fetcher.output.html_page import UNKNOWN, Tag, html_page
from fetcher.output.terminal import duplicate_tick
from fetcher.run.context import Context, Unknown
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from fetcher.scores.state import ScoreVersion, lineage
from fetcher.scores.views import score_words
from fetcher.scores.views.move_words import MOST_MOVES, changes_in_words, what_moved
from fetcher.scores.views.score_words import COLOURS, benchmark_title, row_of, shared_setup
from policies.scores.observations import change_in_words, format_value, rounded
from policies.scores.ranking import Rank

_STATUSES = {status: Tag(status, status.capitalize(), colour) for status, colour in COLOURS.items()}
_MISSING = Tag("missing", "Missing", "yellow")
_REVISED = Tag("revised", "Revised", "grey", needs_action=False)
_CURRENT = Tag("current", "Current", "green", needs_action=False)
_RETIRED = Tag("retired", "Model retired", "red")
_RETIRING = Tag("retiring", "Model retiring", "yellow")
_LISTED = Tag("listed", "Listed", "green", needs_action=False)  # unverified, and needs no hardware
_MOVED = {
    "leader": Tag("leader", "New leader", "cyan", needs_action=False),
    "new": Tag("new", "New", "cyan", needs_action=False),
}
_TAGS = (
    *(*_STATUSES.values(), _RETIRED, _RETIRING, _MISSING, UNKNOWN),
    *(*_MOVED.values(), _REVISED, _CURRENT, _LISTED),
)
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
    changes: tuple[str, ...]
    gist: str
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
    changes, moved = changes_in_words(report), {(m.kind, m.score.id) for m in report.moves or ()}

    def row(score: FlaggedScore, rank: Rank | None) -> Row:
        name = score.facts.id
        move_tags = [tag for kind, tag in _MOVED.items() if (kind, name) in moved]
        versions = history_of.get(name, ())
        return _row(score, rank, versions, changes[name], move_tags, unread, report.as_of)

    groups = [_ranked([row(each, rank) for rank, each in g]) for g in report.ranked_groups()]
    ranked = {each.score.facts.id for group in groups for each in group.rows}
    if unranked := [row(each, None) for each in report.scores if each.facts.id not in ranked]:
        why = "No number, no longer listed, or nothing to compare with"
        groups.append(Group("Not ranked", why, unranked, {}))
    notes = [f"Could not tell: {each.item}: {each.reason}" for each in report.warnings]
    notes += score_words.quiet_in_words(report)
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
        rounded=rounded,
        format_value=format_value,
        change_in_words=change_in_words,
        moved=what_moved(report),
        most_moves=MOST_MOVES,
    )


def _row(
    score: FlaggedScore,
    rank: Rank | None,
    versions: Versions,
    changes: tuple[str, ...],
    move_tags: list[Tag],
    unread: list[Unknown],
    as_of: date,
) -> Row:
    name, value, _ = row_of(score)
    board = score.recorded.observation.leaderboard if score.recorded else None
    doubts = [f"{board}: {each.reason}" for each in unread if each.item == board]
    if score.facts.value is None:
        doubts.append("The source gives no number.")
    why = list(score_words.reasons(score))
    if score.is_missing:
        why.append("It has left its board.")
    claims = [each.value.observation.claim for each in versions[:2]]
    revised = [change_in_words(claims[1], claims[0])] if claims[1:] else []
    # Unknown hardware is true of a whole board, so it must not hide what is news of one row.
    is_news = score.is_missing or score.retirement or set(score.flags_to_act_on) - {"missing_setup"}
    said = [*why, *doubts, *revised] if is_news else [*doubts, *revised, *why]
    if score.is_missing:
        said.insert(0, f"It has left its board; last seen on {score.facts.observed_at}.")
    return Row(
        score=score,
        name=name,
        value=value,
        tags=[*_tags(score, versions, doubts), *move_tags],
        rank=rank,
        changes=changes,
        gist="; ".join(changes) or next(iter(said), f"Reported by {score.facts.reported_by}"),
        reasons=why,
        doubts=doubts,
        advice=score_words.advice(score),
        versions=versions,
        plot=_plot(score, versions, as_of),
    )


def _tags(score: FlaggedScore, versions: Versions, doubts: Sequence[str]) -> Iterator[Tag]:
    if score.flags_to_act_on:
        yield _STATUSES[score.verdict.status]
    if score.retirement:
        yield _RETIRED if score.retirement.has_ended else _RETIRING
    if score.is_missing:
        yield _MISSING
    if doubts:
        yield UNKNOWN
    if not (score.flags_to_act_on or score.retirement or score.is_missing or doubts):
        yield _CURRENT if score.verdict.status == "current" else _LISTED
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
        return _scaled(day.toordinal(), first_day.toordinal(), as_of.toordinal(), 4, 96)

    def y(value: float) -> float:
        return _scaled(value, low, high, 84, 20)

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
    return {value: _scaled(value, 0, longest, 0, 100) for value in values}


def _scaled(value: float, low: float, high: float, start: int, end: int) -> float:
    # Halved, as the distance between two finite numbers need not be finite.
    span = high / 2 - low / 2
    share = (value / 2 - low / 2) / span if span else 0.5
    return round(start + share * (end - start), 1)
