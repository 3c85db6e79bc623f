"""Scores as one HTML file: ranked within comparable groups, each with its history."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from fetcher.output.html_page import UNKNOWN, Tag, html_page
from fetcher.output.terminal import Layout, duplicate_tick
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.views.score_plot import Plot, Trail, TrailedReport, bar_lengths, plot
from fetcher.scores.views.score_words import (
    COLOURS,
    advice,
    benchmark_title,
    headline,
    in_words,
    reasons,
    row_of,
    shared_setup,
)
from policies.scores.observations import spelt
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
    trail: Trail
    plot: Plot | None


class Group(NamedTuple):
    title: str
    about: str
    rows: list[Row]
    bars: dict[float, float]


def render(report: TrailedReport, layout: Layout) -> str:
    ranks = report.ranks
    by_group: dict[str | None, list[Row]] = defaultdict(list)
    for each in report.scores:
        rank = ranks.get(each.facts.id)
        rank = rank if rank and rank.of > 1 else None
        by_group[rank.group if rank else None].append(_row(report, each, rank))
    unranked = by_group.pop(None, [])
    groups = [_ranked(rows) for rows in sorted(by_group.values(), key=len, reverse=True)]
    if unranked:
        why = "No number, no longer listed, or nothing to compare with"
        groups.append(Group("Not ranked", why, unranked, {}))
    notes = [f"Could not tell: {each.item}: {each.reason}" for each in report.remarks]
    if report.window and report.window.is_duplicate:
        notes.append(duplicate_tick(report.window))
    return html_page(
        files(__package__) / "scores.html",
        _TAGS,
        [row.tags for group in groups for row in group.rows],
        as_of=report.as_of,
        headline=headline(report),
        unread=in_words(report.unread),
        notes=notes,
        since=report.since,
        groups=groups,
        benchmark_title=benchmark_title,
        shared_setup=shared_setup,
        spelt=spelt,
    )


def _row(report: TrailedReport, score: FlaggedScore, rank: Rank | None) -> Row:
    name, value, _ = row_of(score)
    trail = report.trails.get(score.facts.id, Trail())
    board = score.recorded.record.observation.leaderboard if score.recorded else None
    unread = in_words(each for each in report.unread if each.item == board)
    doubts = [f"{board}: {each.reason}" for each in unread]
    if score.facts.value is None:
        doubts.append("The source gives no number.")
    why = list(reasons(score))
    if is_missing := bool(score.recorded and score.recorded.missing):
        why.append("It has left its board.")
    return Row(
        score,
        name,
        value,
        list(_tags(score, trail, is_missing, doubts)),
        rank,
        why,
        doubts,
        advice(score) if why else "",
        trail,
        plot(trail, score.facts.observed_at, report.as_of),
    )


def _tags(
    score: FlaggedScore, trail: Trail, is_missing: bool, doubts: Sequence[str]
) -> Iterator[Tag]:
    if status := _STATUSES.get(score.verdict.status):
        yield status
    if is_missing:
        yield _MISSING
    if doubts:
        yield UNKNOWN
    if not (status or is_missing or doubts):
        yield _CURRENT
    if trail.versions[1:]:
        yield _REVISED


def _ranked(rows: list[Row]) -> Group:
    observed = [row.score.recorded.record.observation for row in rows if row.score.recorded]
    claims = [each.claim for each in observed]
    about = (
        ", ".join(sorted({each.leaderboard for each in observed})),
        f"{claims[0].benchmark.direction} is better",
        f"setup: {shared_setup(claims)}",
    )
    return Group(
        benchmark_title(claims[0]),
        " · ".join(about),
        sorted(rows, key=lambda row: row.rank.position if row.rank else 0),
        bar_lengths(claim.value for claim in claims if claim.value is not None),
    )
