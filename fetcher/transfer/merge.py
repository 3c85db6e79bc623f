"""Merges an export into the ledger. Each kind of record says how (`kinds.py`)."""

import heapq
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from fetcher.base.errors import InputError
from fetcher.ledger import Ledger
from fetcher.ledger.store import Row, Stored
from fetcher.transfer.export_file import Export
from fetcher.transfer.kinds import Checked, Kinds, RecordKind, Retrieval
from policies.base.digests import canonical


class VersionMerge:
    """Gives an export's versions their numbers here, and appends those that the ledger lacks."""

    def __init__(self, ledger: Ledger, export: Export, kinds: Kinds) -> None:
        self._ledger, self._file, self._kinds = ledger, export.name, kinds
        self._numbers: dict[tuple[str, str], list[int]] = {}
        self.theirs = export.histories
        self.renamed: dict[str, str] = {}
        self.added = 0

    def numbers_here(self, kind: str, name: str) -> list[int]:
        if (kind, name) not in self._numbers:
            numbers = self._numbers[kind, name] = []
            self._merge(self._kinds[kind], name, numbers)
        return self._numbers[kind, name]

    def _merge(self, kind: RecordKind[Any], name: str, numbers: list[int]) -> None:
        here = kind.name_here(name, self)
        ours = self._ledger.history(kind.name, here).versions
        theirs = self.theirs[kind.name, name].versions
        for number, (mine, other) in enumerate(zip(ours, theirs, strict=False), 1):
            if problem := kind.conflict(here, number, mine, other):
                raise InputError(
                    f"{self._file}: {problem}; nothing was imported. What is frozen cannot be "
                    "merged, so import this file into a folder of its own"
                )
        unmatched = defaultdict(list)
        for number, each in enumerate(ours, 1):
            unmatched[kind.identity(each)].append(number)
        for version in theirs:
            value = json.loads(version.json)
            kind.renumber_references(name, value, self)
            if copies := unmatched[kind.identity(Stored(version.day, canonical(value)))]:
                number = copies.pop(0)
            elif ours and kind.is_overtaken(version, ours[-1]):
                number = len(ours)
            else:
                number = len(ours) + 1
            kind.take_number(here, value, number, self)
            if number > len(ours):
                ours.append(Stored(version.day, canonical(value)))
                self._ledger.put_version(kind.name, here, number, ours[-1])
                self.added += 1
            numbers.append(number)


class CheckMerge:
    """Adds an export's checks of one subject, so that each day ends with what both know."""

    def __init__(self, ledger: Ledger, kind: RecordKind[Any], name: str) -> None:
        self._ledger, self._kind, self._subject = ledger, kind, (kind.name, name)
        self._versions, self._ours = ledger.history(*self._subject)
        self._values = [kind.decode(each) for each in self._versions]

    def add(self, theirs: list[Row]) -> int:
        """`theirs` have this ledger's version numbers. Returns how many of them were new."""
        if set(theirs) <= set(self._ours):
            return 0
        ours_on, theirs_on = _by_day(self._ours), _by_day(theirs)
        days = {
            day: self._in_order(ours_on[day], theirs_on[day])
            for day in sorted({*ours_on, *theirs_on})
        }
        independent = self._kind.checks_are_independent
        # A ledger that has all of our checks has merged them already.
        is_settled = independent or set(self._ours) <= set(theirs)
        merged, added = self._replay(days.values()), 0
        for day, rows in days.items():
            ours = ours_on[day]
            last = rows[-1] if is_settled else next(merged)
            # Rows cannot be put between others, and only a day's last is ever judged.
            older = rows.index(ours[0]) if ours else 0
            new = [(n, row) for n, row in enumerate(rows) if row not in ours]
            before = [row for n, row in new if n < older or (ours and ours[-1] == last)]
            after = [row for _, row in new if row not in before]
            if (ours + after)[-1] != last and not (ours and independent):
                after.append(last)
            for row in reversed(before):
                self._ledger.put_check(*self._subject, row, first=True)
            for row in after:
                self._ledger.put_check(*self._subject, row)
            added += len(new)
        return added

    def _in_order(self, ours: list[Row], theirs: list[Row]) -> list[Row]:
        """One day's checks, in the same order whichever ledger is imported into the other."""
        if set(theirs) <= set(ours):
            return ours
        if set(ours) <= set(theirs):
            return theirs
        return list(dict.fromkeys(heapq.merge(ours, theirs, key=self._recency)))

    def _recency(self, row: Row) -> tuple[date, int, int, int, bytes]:
        """A failure has no time of its own."""
        precedence = self._kind.precedence(self._values[row.version - 1])
        content = self._versions[row.version - 1].json
        retrieved = max(row.retrieved, default=0)
        return row.answered_day or date.min, retrieved, row.failures, precedence, content

    def _replay(self, days: Iterable[list[Row]]) -> Iterator[Row]:
        """Each day's last check, as it would be if one ledger had recorded them all."""
        now: Checked[Any] | None = None
        failed_on: set[date] = set()  # since the last answer
        seen: set[Retrieval] = set()
        for rows in days:
            for row in rows:
                failed_on = failed_on | {row.day} if row.failures else set()
                if now and row.failures:
                    # A machine's own count holds only if no other has had an answer since.
                    own = row.failures if row.answered_day == now.row.answered_day else 0
                    failures = max(own, now.row.failures, len(failed_on))
                    row = row._replace(answered_day=now.row.answered_day, failures=failures)
                check = Checked(row, self._values[row.version - 1])
                now = self._kind.merge_check(now, check, seen, self._ledger) if now else check
                if not row.failures:
                    seen.update(self._kind.retrievals(check))
            if now:
                yield now.row._replace(version=self._version_of(now))

    def _version_of(self, now: Checked[Any]) -> int:
        if self._values[now.row.version - 1] == now.value:
            return now.row.version
        if now.value not in self._values:
            self._values.append(now.value)
            self._versions.append(Stored(now.row.day, canonical(now.value)))
            self._ledger.put_version(*self._subject, len(self._values), self._versions[-1])
        return self._values.index(now.value) + 1


def _by_day(rows: Iterable[Row]) -> dict[date, list[Row]]:
    days = defaultdict(list)
    for row in rows:
        days[row.day].append(row)
    return days
