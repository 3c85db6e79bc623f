"""Reads boards, and records what is new or changed on them."""

from datetime import date
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.base import interrupts
from fetcher.base.errors import FetchFailed, MappingError
from fetcher.ledger import Check, Ledger
from fetcher.run.context import Unknown
from fetcher.run.guard import Guard
from fetcher.scores.leaderboards import board as leaderboards
from fetcher.scores.leaderboards.board import BoardReading
from fetcher.scores.state import (
    BOARD,
    SCORE,
    BoardState,
    Listed,
    Recorded,
    ScoreVersion,
    recorded_scores,
)
from fetcher.scores.watched_boards import Board
from fetcher.settings import FILE_NAME
from fetcher.sources.base import Get, Reading
from fetcher.sources.reader_version import reader_version
from fetcher.web.messages import Fetch
from fetcher.web.run import Job
from policies.base.digests import digest
from policies.items.item import Place
from policies.scores import observations
from policies.scores.observations import Change, ScoreObservation


class _Result(NamedTuple):
    board: Board
    reading: BoardReading | None  # None if the board could not be read
    evidence: dict[Reading, int]
    problem: str = ""


class Refresher:
    def __init__(self, ledger: Ledger, as_of: date, records: tuple[Change, ...]) -> None:
        self._ledger = ledger
        self._as_of = as_of
        self._records = records
        self._results: list[_Result] = []
        self.changes: dict[str, Change] = {}
        self.warnings: list[Unknown] = []

    def job(self, board: Board) -> Job:
        return Job(board.name, leaderboards.usual_cost(board.tables), partial(self._read, board))

    async def _read(self, board: Board, fetch: Fetch) -> None:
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

    def commit(self, guard: Guard) -> None:
        with interrupts.postponed():
            results, self._results = self._results, []
            if results:
                with guard.batch([result.board.name for result in results]):
                    for result in sorted(results, key=lambda result: result.board.name):
                        self._record(result)

    def _as_recorded(self, last: Check[BoardState] | None, state: BoardState) -> BoardReading:
        recorded = recorded_scores(self._ledger, last).items()
        scores = {name: each.record.observation for name, each in recorded if not each.missing}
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
            before = (each.record.observation for each in recorded.values() if not each.missing)
            self.warnings += [
                Unknown(board.name, w) for w in observations.shifts(before, reading.scores)
            ]
            # The same bodies can stand for this reading only if it was recorded in full.
            is_whole = "confirmed" in self._records and not reading.unreadable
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
        before = old.record.observation if old else None
        change = observations.change(before, seen)
        either = seen or before
        is_watched = either and board.covers(either.claim) and name not in reading.unreadable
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
        record = ScoreVersion(
            observation=seen,
            supersedes=old.version if old else None,
            why=observations.difference(old.record.observation.claim, seen.claim) if old else "",
        )
        head = self._ledger.head(SCORE, seen.id)
        return self._ledger.append(SCORE, seen.id, record, self._as_of, expected=head)

    def _last(self, board: Board) -> Check[BoardState] | None:
        return self._ledger.last_check(BOARD, board.name, self._as_of, BoardState)


def _question(board: Board) -> str:
    return digest([board.interests, reader_version()])
