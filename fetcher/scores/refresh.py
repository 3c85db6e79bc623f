"""collect-scores and refresh-scores: read the boards, and record what is new or changed."""

from collections.abc import Awaitable, Iterable
from datetime import date
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.run.context import Context, guard_date
from fetcher.run.dry_run import DryRun, Probe, planned
from fetcher.run.guard import Guard
from fetcher.run.window import WindowClaim
from fetcher.scores.flag import ScoreReport, flag_boards, reproduce_worked_example
from fetcher.scores.leaderboards import board as leaderboards
from fetcher.scores.leaderboards.board import BoardReading
from fetcher.scores.refresher import Refresher
from fetcher.scores.state import BOARD, BoardState
from fetcher.scores.watched_boards import Board, watched_boards
from fetcher.settings.leaderboard import Leaderboard
from fetcher.sources.base import Get
from fetcher.web.addresses import Addresses
from fetcher.web.messages import Fetch
from fetcher.web.options import FetchOptions
from fetcher.web.run import Limits, fetch_all
from policies.base.schedules import DAILY_REFRESH
from policies.scores.observations import Change


class Verb(NamedTuple):
    limits: Limits
    records: tuple[Change, ...]


COLLECT = Verb(Limits(max_fetches=20, deadline=1200), ("new", "superseded"))
REFRESH = Verb(Limits(max_fetches=40, deadline=1800), ("new", "superseded", "confirmed", "missing"))


class _Queue(NamedTuple):
    boards: list[Board]
    left_out: dict[str, str]  # a name -> why the window has no room for it
    turn: WindowClaim
    options: FetchOptions
    limits: Limits
    addresses: Addresses


def read_boards(
    context: Context, options: FetchOptions, verb: Verb, in_window: bool = False
) -> ScoreReport:
    reproduce_worked_example()
    watched = watched_boards(context)
    with Ledger.open(context.root) as ledger:
        queue = _queue(context, options, verb, in_window, watched.boards, ledger)
        refresher = Refresher(ledger, context.as_of, verb.records)
        with Guard(ledger, context, "refresh", BOARD, BoardState, queue.turn) as guard:
            # One commit at the end, so that a wrong mapping on any board records no score.
            try:
                tally = fetch_all(
                    list(map(refresher.job, queue.boards)),
                    queue.addresses,
                    queue.options,
                    queue.limits,
                    context.as_of,
                    begin=guard.begin,
                )
                refresher.commit(guard)
            except KeyboardInterrupt:
                refresher.commit(guard)
                raise
            guard.finish(tally)
        left_out = {} if queue.turn.is_duplicate else queue.left_out
        report = flag_boards(context, watched, ledger, tally.deferred | left_out)
    return replace(
        report,
        changes=refresher.changes,
        window=queue.turn.window,
        warnings=(*report.warnings, *refresher.warnings),
        fetches=tally.fetches,
        fetches_to_finish=tally.fetches_to_finish,
    )


def preview(context: Context, options: FetchOptions, verb: Verb, in_window: bool) -> DryRun:
    boards = watched_boards(context).boards
    with Ledger.open(context.root) as ledger:
        queue = _queue(context, options, verb, in_window, boards, ledger)
    cap = queue.limits.under(queue.options).max_fetches
    items = planned(list(map(_probe, queue.boards)), queue.addresses, cap, queue.left_out)
    return DryRun(context.as_of, cap, items, queue.turn.window)


def _probe(board: Board) -> Probe:
    def read(table: Leaderboard, fetch: Fetch) -> Awaitable[BoardReading]:
        return leaderboards.read([table], Get(fetch), {})

    # No answer leads to another address, so nothing is reserved for one.
    return Probe(board.name, 0, [partial(read, table) for table in board.tables], ())


def _queue(
    context: Context,
    options: FetchOptions,
    verb: Verb,
    in_window: bool,
    boards: Iterable[Board],
    ledger: Ledger,
) -> _Queue:
    settings = context.settings
    guard_date(context, ledger, BOARD, options.progress)
    turn = WindowClaim(context, ledger, DAILY_REFRESH if in_window else None)
    last_answered = partial(_last_answered, ledger, context.as_of)
    every = [] if turn.is_duplicate else sorted(boards, key=last_answered)
    due = [board for board in every if not turn.has_read(BOARD, board.name, BoardState)]
    room = DAILY_REFRESH.per_window.max_sources if in_window else None
    most = max(0, room - (len(every) - len(due))) if room else len(due)
    return _Queue(
        due[:most],
        {board.name: f"a window reads {room} sources" for board in due[most:]},
        turn,
        turn.limited(options, settings.scores.max_fetches),
        verb.limits._replace(max_fetches=settings.scores.max_fetches or verb.limits.max_fetches),
        Addresses((table.url for table in settings.leaderboard), settings.mirrors),
    )


def _last_answered(ledger: Ledger, as_of: date, board: Board) -> date:
    last = ledger.last_check(BOARD, board.name, as_of, BoardState)
    return (last and last.answered_day) or date.min
