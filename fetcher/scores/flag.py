"""flag-stale: the staleness policy applied to recorded scores. It writes nothing."""

from collections.abc import Mapping
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import Blocked
from fetcher.ledger import Ledger
from fetcher.run.context import Context, Unknown
from fetcher.run.window import Window
from fetcher.scores.board_state import BOARD, BoardState, Recorded, recorded_scores
from fetcher.scores.current_versions import CurrentVersions
from fetcher.scores.flag_results import judged_results, related
from fetcher.scores.flagged_score import FlaggedScore, judged
from fetcher.scores.watched_boards import Board, WatchedBoards, watched_boards
from fetcher.settings import FILE_NAME
from fetcher.web.options import Fetches
from policies.items.coverage import UnknownKind
from policies.scores import ranking, worked_example
from policies.scores.observations import Change
from policies.scores.records import Benchmark


class ScoreReport(Struct, frozen=True, kw_only=True):
    as_of: date
    scores: tuple[FlaggedScore, ...]
    unread: tuple[Unknown, ...] = ()  # these make the run incomplete
    remarks: tuple[Unknown, ...] = ()  # these do not
    changes: Mapping[str, Change] | None = None
    fetches: Fetches | None = None
    fetches_to_finish: int = 0  # a cap under which the same command would defer nothing
    definitions: tuple[Benchmark, ...] = ()
    since: date | None = None
    ranked_among: tuple[FlaggedScore, ...] = ()  # all scores, where `scores` has only the changed
    window: Window | None = None
    has_failed_preset: bool = False

    @property
    def ranks(self) -> dict[str, ranking.Rank]:
        recorded = (each.recorded for each in self.ranked_among or self.scores if each.recorded)
        listed = (each.record.observation for each in recorded if not each.missing)
        return ranking.ranks(listed, self.definitions)

    @property
    def findings(self) -> set[str]:
        """The names that `--fail-on` can ask for, and that hold here."""
        found: set[str] = {n for s in self.scores for n in (s.verdict.status, *s.verdict.flags)}
        return found | {"incomplete"} if self.unread else found


def incomplete_if_empty(report: ScoreReport) -> ScoreReport:
    """A run in the wrong folder, or with a lost ledger, must not pass."""
    if report.scores or report.ranked_among or report.unread:
        return report
    reason = "nothing is watched; add a [[leaderboard]], or run `scores import`"
    return replace(report, unread=(Unknown(FILE_NAME, reason, "nothing_watched"),))


def reproduce_worked_example() -> None:
    if wrong := worked_example.not_reproduced():
        raise Blocked(
            f"the staleness policy does not reproduce its worked example "
            f"({', '.join(wrong)}), so its flags cannot be trusted; reinstall Freshness"
        )


def flag(context: Context) -> ScoreReport:
    reproduce_worked_example()
    watched = watched_boards(context)
    with Ledger.open(context.root) as ledger:
        return flag_boards(context, watched, ledger, deferred={})


def flag_boards(
    context: Context, watched: WatchedBoards, ledger: Ledger, deferred: Mapping[str, str]
) -> ScoreReport:
    scores: list[FlaggedScore] = []
    unread = list(watched.unmatched)
    current = CurrentVersions(context, ledger)
    has_failed_preset = False
    with ledger.snapshot():
        for board in watched.boards:
            check = ledger.last_check(BOARD, board.name, context.as_of, BoardState)
            recorded = {
                name: each
                for name, each in recorded_scores(ledger, check).items()
                if board.covers(each.record.observation.claim)
            }
            upstreams = check.version.value.upstreams if check else {}
            scores += judged(context, recorded, current, board, upstreams)
            kind: UnknownKind = "missing"
            if board.name in deferred:
                kind, problems = "deferred", [f"deferred: {deferred[board.name]}"]
            elif check is None:
                problems = ["never read; run `scores refresh`"]
            elif (state := check.version.value).problem:
                kind, problems = "unreachable", [f"source_unreachable: {state.problem}"]
                has_failed_preset |= any(table.preset for table in board.tables)
            else:
                problems = list(state.unreadable)
                unread += _watched_without_a_score(board, recorded)
            unread += [Unknown(board.name, problem, kind) for problem in problems]
        scores += judged_results(context, ledger, current)
        scores = list(related(context, ledger, scores))
    return ScoreReport(
        as_of=context.as_of,
        scores=tuple(scores),
        unread=(*unread, *current.unknowns),
        definitions=context.settings.benchmark,
        has_failed_preset=has_failed_preset,
    )


def _watched_without_a_score(board: Board, recorded: dict[str, Recorded]) -> list[Unknown]:
    claims = [each.record.observation.claim for each in recorded.values()]
    unknowns = []
    for interest in board.interests:
        found = {claim.subject.name for claim in claims if interest.covers(claim)}
        reason = f"no row of {board.name} has given a score for exactly this name"
        unknowns += [Unknown(name, reason) for name in interest.subjects if name not in found]
        if not (found or interest.subjects):
            metric = interest.table.benchmark.metric
            reason = f"no score of {metric!r} is recorded; run `scores refresh`"
            unknowns.append(Unknown(board.name, reason))
    return list(dict.fromkeys(unknowns))
