"""Reading and appending to the ledger."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from fetcher.base.errors import Conflict
from fetcher.ledger import connection
from fetcher.ledger.connection import PATH, damaged, execute
from policies.base.digests import canonical

T = TypeVar("T")

_VERSIONS = """
    SELECT v.version, v.day, t.sha256, t.json FROM subjects s
    JOIN versions v ON v.subject = s.id JOIN contents t ON t.id = v.content
    WHERE s.kind = ? AND s.name = ?"""
_CHECKS = """
    SELECT c.day, c.answered_day, c.failures, c.retrieved, v.version, v.day, t.sha256, t.json
    FROM checks c JOIN versions v USING (subject, version) JOIN contents t ON t.id = v.content
    WHERE c.subject = (SELECT id FROM subjects WHERE kind = ? AND name = ?) AND c.day <= ?
    ORDER BY c.day DESC, c.turn DESC"""
_ROWS = """
    SELECT day, version, answered_day, failures, retrieved FROM checks
    WHERE subject = (SELECT id FROM subjects WHERE kind = ? AND name = ?) ORDER BY day, turn"""


class Stored(NamedTuple):
    """A version as it is stored, whatever its kind."""

    day: date
    json: bytes


class Row(NamedTuple):
    """A check as it is stored. `Check` explains the fields."""

    day: date
    version: int
    answered_day: date | None
    failures: int
    retrieved: tuple[int, ...]


class History(NamedTuple):
    versions: list[Stored]  # version 1 first
    checks: list[Row]  # oldest first


Histories = dict[tuple[str, str], History]  # by kind and name


class Version(Struct, Generic[T], frozen=True):
    number: int
    day: date
    value: T


class Check(Struct, Generic[T], frozen=True):
    day: date
    answered_day: date | None  # of the latest check, up to this one, that upstream answered
    failures: int  # in a row, up to and including this one
    retrieved: tuple[int, ...]  # when each piece of the version's evidence was read
    version: Version[T]


class Ledger:
    """Reading never creates or changes the file. Writing happens inside `transaction`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._database: sqlite3.Connection | None = None
        self._is_set_up = False

    @classmethod
    @contextmanager
    def open(cls, root: Path) -> Iterator["Ledger"]:
        ledger = cls(root / PATH)
        try:
            if ledger.path.exists():
                ledger._database = connection.connect(ledger.path)
                ledger._is_set_up = connection.is_set_up(ledger._database)
            yield ledger
        except sqlite3.Error as error:
            raise connection.explained(error) from error
        finally:
            if ledger._database:
                ledger._database.close()

    @classmethod
    @contextmanager
    def in_memory(cls) -> Iterator["Ledger"]:
        """An empty one, which is gone afterwards."""
        ledger = cls(Path(":memory:"))
        with closing(connection.connect(ledger.path)) as ledger._database:
            yield ledger

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that see one state of the ledger, whoever else is writing."""
        self._query("BEGIN")
        try:
            yield
        finally:
            if self._database:
                self._database.rollback()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and one writer at a time: what is read inside cannot go out of date."""
        database = self._database = self._database or connection.create(self.path)
        try:
            execute(database, "BEGIN IMMEDIATE")
            if not connection.is_set_up(database):
                connection.set_up(database)
            self._is_set_up = True
            yield
            execute(database, "COMMIT")
        finally:
            database.rollback()

    def head(self, kind: str, name: str) -> int:
        """The number of a subject's newest version; 0 if it has none."""
        rows = self._query(f"{_VERSIONS} ORDER BY v.version DESC LIMIT 1", kind, name)
        return int(rows[0][0]) if rows else 0

    def version(self, kind: str, name: str, number: int, of: type[T]) -> Version[T]:
        rows = self._query(f"{_VERSIONS} AND v.version = ?", kind, name, number)
        if not rows:
            raise damaged(f"version {number} of {name} is missing")
        return _version(name, of, *rows[0])

    def names(self, kind: str) -> list[str]:
        rows = self._query("SELECT name FROM subjects WHERE kind = ? ORDER BY name", kind)
        return [name for (name,) in rows]

    def versions(self, kind: str, name: str, as_of: date, of: type[T]) -> list[Version[T]]:
        """Those dated on or before `as_of`, oldest first."""
        query = f"{_VERSIONS} AND v.day <= ? ORDER BY v.version"
        return [_version(name, of, *r) for r in self._query(query, kind, name, as_of.toordinal())]

    def checks(
        self, kind: str, name: str, as_of: date, of: type[T], most: int = -1
    ) -> list[Check[T]]:
        """Those dated on or before `as_of`, newest first."""
        rows = self._query(f"{_CHECKS} LIMIT ?", kind, name, as_of.toordinal(), most)
        return [
            Check(
                date.fromordinal(day),
                date.fromordinal(answered) if answered else None,
                failures,
                tuple(msgspec.msgpack.decode(retrieved)),
                _version(name, of, *version),
            )
            for day, answered, failures, retrieved, *version in rows
        ]

    def last_check(self, kind: str, name: str, as_of: date, of: type[T]) -> Check[T] | None:
        return next(iter(self.checks(kind, name, as_of, of, most=1)), None)

    def check_counts(self, kind: str, names: Sequence[str]) -> dict[str, int]:
        """Whoever records or imports a check of a subject raises its count, whatever the day."""
        query = (
            "SELECT name, (SELECT count(*) FROM checks WHERE subject = s.id) FROM subjects s"
            " WHERE kind = ? AND name IN (SELECT value FROM json_each(?))"
        )
        return dict(self._query(query, kind, msgspec.json.encode(names).decode()))

    def newest_check_day(self, kind: str) -> date | None:
        rows = self._query(
            "SELECT max((SELECT max(day) FROM checks WHERE subject = s.id))"
            " FROM subjects s WHERE kind = ?",
            kind,
        )
        return date.fromordinal(rows[0][0]) if rows and rows[0][0] else None

    def append(self, kind: str, name: str, value: object, day: date, expected: int) -> int:
        """Compare and set: write the next version only if the newest is still `expected`."""
        if (head := self.head(kind, name)) != expected:
            raise Conflict(f"{PATH}: {name} is at version {head}, not {expected}; run again")
        return self.put_version(kind, name, expected + 1, Stored(day, canonical(value)))

    def put_version(self, kind: str, name: str, number: int, version: Stored) -> int:
        day, content = version
        sha256 = hashlib.sha256(content).digest()
        self._query("INSERT OR IGNORE INTO subjects (kind, name) VALUES (?, ?)", kind, name)
        self._query("INSERT OR IGNORE INTO contents (sha256, json) VALUES (?, ?)", sha256, content)
        self._query(
            "INSERT INTO versions SELECT s.id, ?, ?, t.id FROM subjects s, contents t"
            " WHERE s.kind = ? AND s.name = ? AND t.sha256 = ?",
            *(number, day.toordinal(), kind, name, sha256),
        )
        return number

    def add_check(
        self,
        kind: str,
        name: str,
        day: date,
        state: T,
        *,
        after: Check[T] | None,
        answered: bool,
        retrieved: tuple[int, ...] = (),
    ) -> None:
        """Record a check. Its state becomes a new version only if it differs from the last."""
        if after and after.version.value == state:
            version = after.version.number
        else:
            version = self.append(kind, name, state, day, expected=self.head(kind, name))
        answered_day = day if answered else after.answered_day if after else None
        failures = 0 if answered else 1 + (after.failures if after else 0)
        self.put_check(kind, name, Row(day, version, answered_day, failures, retrieved))

    def put_check(self, kind: str, name: str, row: Row, *, first: bool = False) -> None:
        """As the last check of its day, or as the first."""
        turn = "coalesce(min(turn), 1) - 1" if first else "count(*)"
        day, answered = row.day.toordinal(), row.answered_day and row.answered_day.toordinal()
        self._query(
            "INSERT INTO checks SELECT s.id, ?,"
            f" (SELECT {turn} FROM checks WHERE subject = s.id AND day = ?), ?, ?, ?, ?"
            " FROM subjects s WHERE kind = ? AND name = ?",
            *(day, day, row.version, answered, row.failures),
            *(msgspec.msgpack.encode(row.retrieved), kind, name),
        )

    def subjects(self) -> list[tuple[str, str]]:
        return self._query("SELECT kind, name FROM subjects ORDER BY kind, name")

    def history(self, kind: str, name: str) -> History:
        versions = self._query(f"{_VERSIONS} ORDER BY v.version", kind, name)
        for expected, (number, _, sha256, json) in enumerate(versions, 1):
            if number != expected:
                raise damaged(f"version {expected} of {name} is missing")
            _version(name, msgspec.Raw, number, 1, sha256, json)
        try:
            return History(
                [Stored(date.fromordinal(day), json) for _, day, _, json in versions],
                [_row(*row) for row in self._query(_ROWS, kind, name)],
            )
        except (ValueError, TypeError, OverflowError, msgspec.DecodeError) as error:
            raise damaged(f"a row of {name} cannot be read ({error})") from error

    def body_digests(self) -> list[str]:
        return [each for (each,) in self._query("SELECT lower(hex(sha256)) FROM bodies ORDER BY 1")]

    def faults(self) -> list[str]:
        """What SQLite itself finds wrong with the file."""
        pages = [said for (said,) in self._query("PRAGMA integrity_check") if said != "ok"]
        links = {(row[0], row[2]) for row in self._query("PRAGMA foreign_key_check")}
        return pages + [f"{table} refer to lost {parent}" for table, parent in sorted(links)]

    def keep_body(self, body: bytes) -> None:
        sha256 = hashlib.sha256(body).digest()
        if not self._query("SELECT 1 FROM bodies WHERE sha256 = ?", sha256):
            self._query("INSERT INTO bodies VALUES (?, ?)", sha256, zlib.compress(body))

    def body(self, sha256: str) -> bytes | None:
        rows = self._query("SELECT zlib FROM bodies WHERE sha256 = ?", bytes.fromhex(sha256))
        if not rows:
            return None
        with suppress(zlib.error, TypeError):
            if hashlib.sha256(body := zlib.decompress(rows[0][0])).hexdigest() == sha256:
                return body
        raise damaged(f"the stored body {sha256[:12]} does not match its digest")

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        if not (self._database and self._is_set_up):
            return []
        return execute(self._database, sql, parameters)


def _version(
    name: str, of: type[T], number: int, day: int, sha256: bytes, json: bytes
) -> Version[T]:
    if not isinstance(json, bytes) or hashlib.sha256(json).digest() != sha256:
        raise damaged(f"version {number} of {name} does not match its digest")
    try:
        return Version(number, date.fromordinal(day), msgspec.json.decode(json, type=of))
    except msgspec.DecodeError as error:
        raise damaged(f"version {number} of {name} cannot be read ({error})") from error


def _row(day: int, version: int, answered: int | None, failures: int, retrieved: bytes) -> Row:
    times = msgspec.msgpack.decode(retrieved, type=tuple[int, ...])
    answered_day = date.fromordinal(answered) if answered else None
    return Row(date.fromordinal(day), int(version), answered_day, int(failures), times)
