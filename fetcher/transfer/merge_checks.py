"""Adds another ledger's checks of one subject, so that each day ends with what both know."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from fetcher.items.item_state import ItemState
from fetcher.ledger import Ledger
from fetcher.ledger.history import Row, Stored
from fetcher.scores.result_state import COMPARISON
from fetcher.transfer.shapes import decoded
from fetcher.transfer.standing import Replay, Standing
from policies.base.digests import canonical


class CheckMerge:
    def __init__(self, ledger: Ledger, kind: str, name: str) -> None:
        self._ledger = ledger
        self._kind, self._name = kind, name
        self._versions, self._ours = ledger.history(kind, name)
        self._values = [decoded(kind, each.json) for each in self._versions]

    def add(self, theirs: list[Row]) -> int:
        """`theirs` have this ledger's version numbers. Returns how many of them were new."""
        if set(theirs) <= set(self._ours):
            return 0
        ours_on, theirs_on = _by_day(self._ours), _by_day(theirs)
        days = {
            day: self._in_order(ours_on[day], theirs_on[day])
            for day in sorted({*ours_on, *theirs_on})
        }
        # A ledger that has all of ours has worked out what stands. Trials carry nothing over.
        is_settled = set(self._ours) <= set(theirs) or self._kind == COMPARISON
        replay, added = Replay(self._ledger), 0
        for day, rows in days.items():
            ours = ours_on[day]
            last = rows[-1] if is_settled else self._standing_after(rows, replay)
            # Rows cannot be put between others, and only a day's last is ever judged.
            older = rows.index(ours[0]) if ours else 0
            new = [(n, row) for n, row in enumerate(rows) if row not in ours]
            before = [row for n, row in new if n < older or (ours and ours[-1] == last)]
            after = [row for _, row in new if row not in before]
            if (ours + after)[-1] != last and not (ours and self._kind == COMPARISON):
                after.append(last)
            for row in reversed(before):
                self._ledger.put_check(self._kind, self._name, row, first=True)
            for row in after:
                self._ledger.put_check(self._kind, self._name, row)
            added += len(new)
        return added

    def _in_order(self, ours: list[Row], theirs: list[Row]) -> list[Row]:
        """One day's checks, in the same order whichever ledger is imported into the other."""
        if set(theirs) <= set(ours):
            return ours
        if set(ours) <= set(theirs):
            return theirs
        return list(dict.fromkeys(heapq.merge(ours, theirs, key=self._lateness)))

    def _lateness(self, row: Row) -> tuple[date, int, int, int, bytes]:
        """A failure has no time of its own. Where nothing tells, a notice has the last word."""
        value = self._values[row.version - 1]
        facts = value.facts if isinstance(value, ItemState) else None
        weight = len(facts.notices) + len(facts.advisories or ()) if facts else 0
        content = self._versions[row.version - 1].json
        retrieved = max(row.retrieved, default=0)
        return row.answered_day or date.min, retrieved, row.failures, weight, content

    def _standing_after(self, rows: list[Row], replay: Replay) -> Row:
        for row in rows:
            now = replay.after(Standing(row, self._values[row.version - 1]))
        return now.row._replace(version=self._version_of(now))

    def _version_of(self, now: Standing) -> int:
        if self._values[now.row.version - 1] == now.value:
            return now.row.version
        if now.value not in self._values:
            self._values.append(now.value)
            self._versions.append(Stored(now.row.day, canonical(now.value)))
            self._ledger.put_version(self._kind, self._name, len(self._values), self._versions[-1])
        return self._values.index(now.value) + 1


def _by_day(rows: Iterable[Row]) -> dict[date, list[Row]]:
    days = defaultdict(list)
    for row in rows:
        days[row.day].append(row)
    return days
