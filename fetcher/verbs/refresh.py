"""collect-scores and refresh-scores: read the boards, and record what is new or changed."""

from collections.abc import Awaitable, Iterable
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.errors import FetchFailed, MappingError
from fetcher.ledger import Check, Ledger
from fetcher.settings import FILE_NAME
from fetcher.settings.leaderboard import Leaderboard
from fetcher.sources.base import Get, Reading
from fetcher.sources.leaderboards import board as leaderboards
from fetcher.sources.leaderboards.board import BoardReading
from fetcher.sources.reader_version import reader_version
from fetcher.verbs.board_state import (
    BOARD,
    SCORE,
    BoardState,
    Listed,
    Recorded,
    ScoreVersion,
    recorded_scores,
)
from fetcher.verbs.common import Context, Unknown, guard_date
from fetcher.verbs.dry_run import DryRun, Probe, planned
from fetcher.verbs.flag import ScoreReport, flag_boards, reproduce_worked_example
from fetcher.verbs.guard import Guard
from fetcher.verbs.watched_boards import Board, watched_boards
from fetcher.verbs.window import Turn
from fetcher.web.addresses import Addresses
from fetcher.web.messages import Fetch
from fetcher.web.options import FetchOptions
from fetcher.web.run import Job, Limits, fetch_all
from policies import sightings
from policies.digests import digest
from policies.items import Place
from policies.schedules import DAILY_REFRESH
from policies.sightings import Change, Sighting


class Verb(NamedTuple):
    limits: Limits
    records: tuple[Change, ...]


COLLECT = Verb(Limits(max_fetches=20, deadline=1200), ("new", "superseded"))
REFRESH = Verb(Limits(max_fetches=40, deadline=1800), ("new", "superseded", "confirmed", "missing"))


class _Result(NamedTuple):
    board: Board
    reading: BoardReading | None  # None if the board could not be read
    evidence: dict[Reading, int]
    problem: str = ""


class _Queue(NamedTuple):
    boards: list[Board]
    left_out: dict[str, str]  # a name -> why the window has no room for it
    turn: Turn
    options: FetchOptions
    limits: Limits
    addresses: Addresses


def read_boards(
    context: Context, options: FetchOptions, verb: Verb, in_window: bool = False
) -> ScoreReport:
    reproduce_worked_example()
    watched = watched_boards(context)
    with Ledger.open(context.root) as ledger:
        run = _Run(ledger, context, verb)
        queue = run.queue(watched.boards, options, in_window)
        jobs = [
            Job(board.name, leaderboards.usual_cost(board.tables), partial(run.read, board))
            for board in queue.boards
        ]
        with Guard(ledger, context, "refresh", BOARD, BoardState, queue.turn) as guard:
            # One commit at the end, so that a wrong mapping on any board records no score.
            try:
                tally = fetch_all(
                    jobs,
                    queue.addresses,
                    queue.options,
                    queue.limits,
                    context.as_of,
                    begin=guard.begin,
                )
            except KeyboardInterrupt:
                run.commit(guard)
                raise
            changes = run.commit(guard)
        left_out = {} if queue.turn.is_duplicate else queue.left_out
        report = flag_boards(context, watched, ledger, tally.deferred | left_out)
    return replace(
        report,
        changes=changes,
        window=queue.turn.window,
        remarks=(*report.remarks, *run.warnings),
        fetches=tally.fetches,
        fetches_to_finish=tally.fetches_to_finish,
    )


def preview(context: Context, options: FetchOptions, verb: Verb, in_window: bool) -> DryRun:
    boards = watched_boards(context).boards
    with Ledger.open(context.root) as ledger:
        queue = _Run(ledger, context, verb).queue(boards, options, in_window)
    cap = queue.limits.under(queue.options).max_fetches
    items = planned(list(map(_probe, queue.boards)), queue.addresses, cap, queue.left_out)
    return DryRun(context.as_of, cap, items, queue.turn.window)


def _probe(board: Board) -> Probe:
    def read(table: Leaderboard, fetch: Fetch) -> Awaitable[BoardReading]:
        return leaderboards.read([table], Get(fetch), {})

    # No answer leads to another address, so nothing is reserved for one.
    return Probe(board.name, 0, [partial(read, table) for table in board.tables], ())


class _Run:
    def __init__(self, ledger: Ledger, context: Context, verb: Verb) -> None:
        self._ledger = ledger
        self._context = context
        self._as_of = context.as_of
        self._verb = verb
        self._results: list[_Result] = []
        self._changes: dict[str, Change] = {}
        self.warnings: list[Unknown] = []

    def queue(self, boards: Iterable[Board], options: FetchOptions, in_window: bool) -> _Queue:
        settings, limits = self._context.settings, self._verb.limits
        guard_date(self._context, self._ledger, BOARD, options.progress)
        turn = Turn(self._context, self._ledger, DAILY_REFRESH if in_window else None)
        due = [] if turn.is_duplicate else sorted(boards, key=self._last_answered)
        most = DAILY_REFRESH.per_window.max_sources if in_window else len(due)
        return _Queue(
            due[:most],
            {board.name: f"a window reads {most} sources" for board in due[most:]},
            turn,
            turn.limited(options, settings.scores.max_fetches),
            limits._replace(max_fetches=settings.scores.max_fetches or limits.max_fetches),
            Addresses((table.url for table in settings.leaderboard), settings.mirrors),
        )

    def _last_answered(self, board: Board) -> int:
        last = self._last(board)
        return last.answered_day.toordinal() if last and last.answered_day else 0

    async def read(self, board: Board, fetch: Fetch) -> None:
        get = Get(fetch)
        last = self._last(board)
        state = last.version.value if last else BoardState()
        try:
            if state.question == _question(board) and await get.confirms(state.evidence):
                reading = self._as_recorded(last, state)
            else:
                reading = await leaderboards.read(board.tables, get, state.layouts)
        except FetchFailed as failure:
            self._results.append(_Result(board, None, {}, str(failure)))
        except MappingError as error:
            # A mapping that worked before is not the user's mistake: the board has changed.
            if state.mapping != digest(board.tables):
                place = Place(FILE_NAME, board.line)
                raise MappingError(f"{place}: leaderboard {board.name!r}: {error}") from error
            self._results.append(_Result(board, None, {}, f"the board has changed: {error}"))
        else:
            self._results.append(_Result(board, reading, get.evidence))

    def commit(self, guard: Guard) -> dict[str, Change]:
        if self._results:
            with guard.batch([result.board.name for result in self._results]):
                for result in sorted(self._results, key=lambda result: result.board.name):
                    self._record(result)
        return self._changes

    def _as_recorded(self, last: Check[BoardState] | None, state: BoardState) -> BoardReading:
        recorded = recorded_scores(self._ledger, last).items()
        scores = {name: each.record.sighting for name, each in recorded if not each.missing}
        return BoardReading(scores, {}, state.upstreams, state.layouts)

    def _record(self, result: _Result) -> None:
        board, reading = result.board, result.reading
        last = self._last(board)
        earlier = last.version.value if last else BoardState()
        if reading is None:
            state = replace(earlier, problem=result.problem, unreadable=())
            retrieved = last.retrieved if last else ()
        else:
            recorded = recorded_scores(self._ledger, last)
            listed = {
                name: entry
                for name in recorded | reading.scores
                if (entry := self._listed(board, name, recorded.get(name), reading))
            }
            before = (each.record.sighting for each in recorded.values() if not each.missing)
            self.warnings += [
                Unknown(board.name, w) for w in sightings.shifts(before, reading.scores)
            ]
            # The same bodies can stand for this reading only if it was recorded in full.
            is_whole = self._verb is REFRESH and not reading.unreadable
            state = BoardState(
                scores=listed,
                unreadable=tuple(reading.unreadable.values()),
                evidence=tuple(result.evidence),
                mapping=digest(board.tables),
                question=_question(board) if is_whole else "",
                upstreams=earlier.upstreams | reading.upstreams,
                layouts=reading.layouts,
            )
            retrieved = tuple(result.evidence.values())
        self._ledger.add_check(
            BOARD,
            board.name,
            self._as_of,
            state,
            after=last,
            answered=reading is not None,
            retrieved=retrieved,
        )

    def _listed(
        self, board: Board, name: str, old: Recorded | None, reading: BoardReading
    ) -> Listed | None:
        """A score's place on the board after this reading; None if it has none."""
        seen = reading.scores.get(name)
        before = old.record.sighting if old else None
        change = sightings.change(before, seen)
        either = seen or before
        is_watched = either and board.covers(either.claim) and name not in reading.unreadable
        applies = bool(is_watched) and change in self._verb.records
        if applies:
            self._changes[name] = change
        if applies and seen:
            is_same = change == "confirmed"
            return Listed(version=old.version if old and is_same else self._append(seen, old))
        if not old:
            return None
        is_missing = not seen and (applies or old.missing)
        return Listed(version=old.version, seen=old.observed_at, missing=is_missing)

    def _append(self, seen: Sighting, old: Recorded | None) -> int:
        record = ScoreVersion(
            sighting=seen,
            supersedes=old.version if old else None,
            why=sightings.difference(old.record.sighting.claim, seen.claim) if old else "",
        )
        head = self._ledger.head(SCORE, seen.id)
        return self._ledger.append(SCORE, seen.id, record, self._as_of, expected=head)

    def _last(self, board: Board) -> Check[BoardState] | None:
        return self._ledger.last_check(BOARD, board.name, self._as_of, BoardState)


def _question(board: Board) -> str:
    return digest([board.interests, reader_version()])
