"""What a board's past readings in the ledger say: that it moved as a whole, or has gone quiet."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from itertools import pairwise

from fetcher.ledger import Check, Ledger
from fetcher.run.context import Unknown
from fetcher.scores.state import BOARD, SCORE, BoardState, Recorded, ScoreVersion
from fetcher.scores.watched_boards import Board
from policies.scores import moves
from policies.scores.records import Claim


class BoardHistory:
    def __init__(
        self, ledger: Ledger, board: Board, recorded: Mapping[str, Recorded], as_of: date
    ) -> None:
        self._ledger, self._board, self._recorded = ledger, board, recorded
        versions = ledger.versions(BOARD, board.name, as_of, BoardState)
        # A merge numbers another machine's readings after ours, whatever their days.
        self._readings = sorted((v for v in versions if v.value.scores), key=lambda v: v.day)
        self._claim = cache(self._read_claim)

    def shifts(self, start: date) -> Iterator[Unknown]:
        """From `start` on. Rows that have left do not count, so a new benchmark.version ends it."""
        listed = [name for name, each in self._recorded.items() if not each.missing]
        for earlier, later in pairwise(self._readings):
            if later.day < start:
                continue
            old, new = earlier.value.scores, later.value.scores
            pairs = (
                (self._claim(name, old[name].version), self._claim(name, new[name].version))
                for name in listed
                if name in old and name in new and not (old[name].missing or new[name].missing)
            )
            for metric, moved, of in moves.shifts(pairs):
                yield Unknown(
                    self._board.name,
                    f"{moved:,} of {of:,} numbers of {metric} moved at once on {later.day}, so the "
                    "benchmark has probably changed; do not compare them with earlier ones, and "
                    "check benchmark.version",
                )

    def quiet(self, last: Check[BoardState] | None) -> moves.QuietBoard | None:
        """None also where a new row could have gone unrecorded."""
        is_selective = any(each.subjects for each in self._board.interests)
        if is_selective or not (last and last.answered_day and self._readings):
            return None
        if last.version.value.unreadable or last.version.value.is_narrowed:
            return None
        seen = {name: each.day for each in reversed(self._readings) for name in each.value.scores}
        rows = ((each.observation.claim, seen[name]) for name, each in self._recorded.items())
        return moves.quiet_board(self._board.name, rows, self._readings[0].day, last.answered_day)

    def _read_claim(self, name: str, version: int) -> Claim:
        if version == self._recorded[name].version:
            return self._recorded[name].observation.claim
        return self._ledger.version(SCORE, name, version, ScoreVersion).value.observation.claim
