"""Scores as one HTML file: ranked within comparable groups, each with its history."""

from collections.abc import Iterator, Sequence
from datetime import date
from importlib.resources import files
from typing import NamedTuple

from fetcher.output.html_page import UNKNOWN, Tag, html_page
from fetcher.output.terminal import duplicate_tick
from fetcher.run.context import Context, Unknown
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.views.score_plot import Plot, Timeline, bar_lengths, plot, timelines
from fetcher.scores.views.score_words import (
    COLOURS,
    advice,
    benchmark_title,
    headline,
    reasons,
    row_of,
    shared_setup,
    unread_in_words,
)
from policies.scores.observations import format_value
from policies.scores.ranking import Rank

_STATUSES = {status: Tag(status, status.capitalize(), colour) for status, colour in COLOURS.items()}
_MISSING = Tag("missing", "Missing", "yellow")
_REVISED = Tag("revised", "Revised", "grey", needs_action=False)
_CURRENT = Tag("current", "Current", "green", needs_action=False)
_TAGS = (*_STATUSES.values(), _MISSING, UNKNOWN, _REVISED, _CURRENT)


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
    timeline_of, unread = timelines(context, report), unread_in_words(report)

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
        headline=headline(report),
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
    why = list(reasons(score))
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
        advice(score) if why else "",
        timeline,
        plot(timeline, score.facts.observed_at, as_of),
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
        bar_lengths(claim.value for claim in claims if claim.value is not None),
    )
