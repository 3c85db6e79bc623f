"""`scores collect` and `refresh`: read the boards, and record what is new or changed."""

from collections.abc import Awaitable, Iterable
from datetime import date
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, MappingError
from fetcher.ledger import Check, Ledger
from fetcher.run.context import Context, guard_date
from fetcher.run.dry_run import DryRun, Probe, dry_run
from fetcher.run.loop import Queue, RunKind, Writer, run_queue
from fetcher.scores import state
from fetcher.scores.flag import flag_boards, reproduce_worked_example
from fetcher.scores.leaderboards.board import BoardReading, read_tables, usual_cost
from fetcher.scores.report import ScoreReport
from fetcher.scores.state import BOARD, SCORE, BoardState, Listed, Recorded
from fetcher.scores.watched_boards import Board, watched_boards
from fetcher.settings import FILE_NAME
from fetcher.settings.leaderboard import Leaderboard
from fetcher.sources.base import Get, Reading, no_older_than
from fetcher.sources.reader_version import reader_version
from fetcher.web.addresses import Addresses
from fetcher.web.messages import Fetch
from fetcher.web.options import FetchOptions
from fetcher.web.run import Job, Limits
from policies.base.digests import digest
from policies.base.schedules import DAILY_REFRESH
from policies.items.item import Place
from policies.scores import observations
from policies.scores.observations import Change, ScoreObservation


class Mode(NamedTuple):
    """How `collect` and `refresh` differ: their limits, and the changes that they record."""

    limits: Limits
    records: tuple[Change, ...]


COLLECT = Mode(Limits(max_fetches=20, deadline=1200), ("new", "superseded"))
REFRESH = Mode(Limits(max_fetches=40, deadline=1800), ("new", "superseded", "confirmed", "missing"))
# Atomic, so that a wrong mapping on any board records no score.
_RUN = RunKind("refresh", BOARD, BoardState, DAILY_REFRESH, is_atomic=True)


def read_boards(
    context: Context, options: FetchOptions, mode: Mode, in_window: bool = False
) -> ScoreReport:
    reproduce_worked_example()
    watched = watched_boards(context)
    with Ledger.open(context.root) as ledger:
        writer = Writer(context, ledger, _RUN, in_window)
        refresher = _Refresher(writer, mode)
        tally = run_queue(refresher.queue(watched.boards, options), context.as_of, writer)
        report = flag_boards(context, watched, ledger, tally.deferred)
    untouched = {
        name: each for name, each in report.listed.items() if name not in refresher.changes
    }
    return replace(
        report.with_moves(untouched | refresher.before),
        changes=refresher.changes,
        window=writer.claim.window,
        fetches=tally.fetches,
        fetches_to_finish=tally.fetches_to_finish,
    )


def preview(context: Context, options: FetchOptions, mode: Mode, in_window: bool) -> DryRun:
    boards = watched_boards(context).boards
    with Ledger.open(context.root) as ledger:
        writer = Writer(context, ledger, _RUN, in_window)
        queue = _Refresher(writer, mode).queue(boards, options)
        last = {board.name: writer.last(board.name) for board in boards}
    by_name = {board.name: board for board in boards}
    probes = [_probe(by_name[job.name], last[job.name]) for job in queue.jobs]
    return dry_run(queue, probes, context.as_of, writer.claim.window)


def _probe(board: Board, last: Check[BoardState] | None) -> Probe:
    def read(table: Leaderboard, fetch: Fetch) -> Awaitable[BoardReading]:
        return read_tables([table], Get(fetch), {})

    # Only an index leads to other addresses, and nothing is reserved for them.
    has_index = any(table.files for table in board.tables)
    earlier = last.version.value.evidence if last and has_index else ()
    return Probe(board.name, 0, [partial(read, table) for table in board.tables], earlier)


class _Refresher:
    """Makes the job that reads a board, and records what is new or changed on it."""

    def __init__(self, writer: Writer[BoardState], mode: Mode) -> None:
        self._writer, self._ledger, self._as_of = writer, writer.ledger, writer.context.as_of
        self._limits, self._records = mode
        self.changes: dict[str, Change] = {}
        self.before: dict[str, ScoreObservation] = {}  # the rows that the boards listed

    def queue(self, boards: Iterable[Board], options: FetchOptions) -> Queue:
        """The board that answered longest ago comes first."""
        writer, settings, claim = self._writer, self._writer.context.settings, self._writer.claim
        guard_date(writer.context, self._ledger, BOARD, options.progress)
        every = [] if claim.is_duplicate else sorted(boards, key=self._last_answered)
        due = [board for board in every if not writer.has_read(board.name)]
        queued = due[: claim.room(len(every) - len(due))]
        why = f"a window reads {_RUN.schedule.per_window.max_sources} sources"
        cap = settings.scores.max_fetches
        return Queue(
            [Job(each.name, usual_cost(each.tables), partial(self._read, each)) for each in queued],
            Addresses((table.url for table in settings.leaderboard), settings.mirrors),
            claim.limited(options, cap),
            Limits(cap or self._limits.max_fetches, self._limits.deadline),
            {board.name: why for board in due[len(queued) :]},
        )

    def _last_answered(self, board: Board) -> date:
        last = self._writer.last(board.name)
        return (last and last.answered_day) or date.min

    async def _read(self, board: Board, fetch: Fetch) -> None:
        last = self._writer.last(board.name)
        earlier = last.version.value if last else BoardState()
        if last:
            fetch = no_older_than(earlier.evidence, last.retrieved, bool(last.failures), fetch)
        get = Get(fetch)
        try:
            if earlier.reuse_key == _reuse_key(board) and await get.confirms(earlier.evidence):
                scores = _still_listed(state.recorded_scores(self._ledger, last))
                reading = BoardReading(scores, {}, earlier.upstreams, earlier.layouts, set())
            else:
                urls = [each.request.url for each in earlier.evidence]
                reading = await read_tables(board.tables, get, earlier.layouts, urls)
        except FetchFailed as failure:
            write = partial(self._record_failure, board.name, str(failure))
        except MappingError as error:
            # A mapping that worked before is not the user's mistake: the board has changed.
            if earlier.mapping != _mapping(board):
                place = Place(FILE_NAME, board.line)
                raise MappingError(f"{place}: leaderboard {board.name!r}: {error}") from error
            write = partial(self._record_failure, board.name, f"the board has changed: {error}")
        else:
            write = partial(self._record, board, reading, get.evidence)
        self._writer.stage(board.name, write)

    def _record_failure(self, name: str, problem: str) -> None:
        last = self._writer.last(name)
        earlier, retrieved = (last.version.value, last.retrieved) if last else (BoardState(), ())
        now = replace(earlier, problem=problem, unreadable=())
        self._ledger.add_check(
            BOARD, name, self._as_of, now, after=last, answered=False, retrieved=retrieved
        )

    def _record(self, board: Board, reading: BoardReading, evidence: dict[Reading, int]) -> None:
        last = self._writer.last(board.name)
        recorded = state.recorded_scores(self._ledger, last)
        # A file or a row that could not be placed may hold any score that was not seen.
        is_partial = bool(reading.doubtful - (recorded.keys() - reading.scores.keys()))
        unread = (recorded if is_partial else reading.unreadable).keys() - reading.scores.keys()
        listed = {
            name: entry
            for name in recorded | reading.scores
            if (entry := self._listed(board, name, recorded.get(name), reading, name in unread))
        }
        self.before |= _still_listed(recorded)
        # The same bodies can stand for this reading only if it was recorded in full.
        is_whole = "confirmed" in self._records and not reading.unreadable
        now = BoardState(
            scores=listed,
            unreadable=reading.problems,
            evidence=tuple(evidence),
            mapping=_mapping(board),
            reuse_key=_reuse_key(board) if is_whole else "",
            upstreams=(last.version.value.upstreams if last else {}) | reading.upstreams,
            layouts=reading.layouts,
            is_narrowed=any(each.wanted for each in board.interests),
        )
        retrieved = tuple(evidence.values())
        self._ledger.add_check(
            BOARD, board.name, self._as_of, now, after=last, answered=True, retrieved=retrieved
        )

    def _listed(
        self, board: Board, name: str, old: Recorded | None, reading: BoardReading, is_unread: bool
    ) -> Listed | None:
        """A score's place on the board after this reading; None if it has none."""
        seen = reading.scores.get(name)
        before = old.observation if old else None
        change = observations.change(before, seen)
        either = seen or before
        is_watched = either and board.covers(either.claim) and not is_unread
        applies = bool(is_watched) and change in self._records
        if applies:
            self.changes[name] = change
        if applies and seen:
            is_same = change == "confirmed"
            return Listed(version=old.version if old and is_same else self._append(seen, old))
        if not old:
            return None
        is_missing = not seen and (applies or old.missing)
        return Listed(version=old.version, seen=old.observed_at, missing=is_missing)

    def _append(self, seen: ScoreObservation, old: Recorded | None) -> int:
        record = state.ScoreVersion(
            observation=seen,
            supersedes=old.version if old else None,
            why=observations.difference(old.observation.claim, seen.claim) if old else "",
        )
        head = self._ledger.head(SCORE, seen.id)
        return self._ledger.append(SCORE, seen.id, record, self._as_of, expected=head)


def _still_listed(recorded: dict[str, Recorded]) -> dict[str, ScoreObservation]:
    return {name: each.observation for name, each in recorded.items() if not each.missing}


def _mapping(board: Board) -> str:
    return digest([table.digested for table in board.tables])


def _reuse_key(board: Board) -> str:
    return digest([board.interests, reader_version()])
