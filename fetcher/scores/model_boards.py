"""The watched leaderboards as last recorded, for the comparison of `freshness replacements`."""

from collections.abc import Iterator

from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.run.context import Context
from fetcher.scores.flag import flag_boards
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.state import BOARD, BoardState, Recorded
from fetcher.scores.views.score_words import benchmark_title
from fetcher.scores.watched_boards import watched_boards
from policies.items.comparison import Board, BoardRow
from policies.scores.retirement import model_label

_DOUBTS = {
    "contradicted_by_our_run": "our own run contradicts it",
    "benchmark_changed": "the benchmark has changed since",
    "subject_changed": "it is of an earlier version",
}


def recorded_boards(context: Context, ledger: Ledger) -> Iterator[Board]:
    context = replace(context, watch_file=None)  # that one lists items
    watched = watched_boards(context)
    if not watched.boards:
        return
    report = flag_boards(context, watched, ledger, deferred={})
    for board in watched.boards:
        problems = [each.reason for each in report.unread if each.item == board.name]
        if any(table.subjects for table in board.tables):
            problems.append("only its `subjects` are recorded")
        last = ledger.last_check(BOARD, board.name, context.as_of, BoardState)
        if last and last.version.value.is_narrowed:
            problems.append("it was last read with --watch; run `scores refresh` without")
        empty = Board(name=board.name, problem=next(iter(problems), ""))
        metrics: dict[Board, list[BoardRow]] = {}
        for score in report.scores:
            recorded = score.recorded
            if recorded and not score.is_result and recorded.observation.leaderboard == board.name:
                claim = recorded.observation.claim
                title, direction = benchmark_title(claim), claim.benchmark.direction
                metric = replace(empty, benchmark=title, direction=direction)
                metrics.setdefault(metric, []).append(_row(score, recorded))
        yield from [replace(each, rows=tuple(rows)) for each, rows in metrics.items()] or [empty]


def _row(score: FlaggedScore, recorded: Recorded) -> BoardRow:
    observation, claim = recorded.observation, recorded.observation.claim
    setting = [each for each in (claim.setup.harness, claim.setup.settings) if each]
    keys = [f"{column}={cell}" for column, cell in observation.key if cell]
    setting += [key for key in keys if key not in (claim.setup.settings or "")]
    doubts = [_DOUBTS[flag] for flag in score.verdict.flags if flag in _DOUBTS]
    if recorded.missing:
        doubts.append("it has left the board")
    return BoardRow(
        id=observation.id,
        label=model_label(claim.subject),
        value=claim.value,
        unit=claim.unit,
        setting=", ".join(setting),
        source_url=claim.source.ref,
        published_at=claim.source.published_at,
        read_on=recorded.observed_at,
        doubt="; ".join(doubts),
    )
