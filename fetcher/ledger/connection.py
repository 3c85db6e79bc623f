"""The ledger's file: its tables, opening it, waiting for its lock, and SQLite's errors."""

import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fetcher.base.errors import FREE_SPACE, MAKE_WRITABLE, LedgerError, WriteError

PATH = ".freshness/ledger.sqlite"
_WAIT_FOR_LOCK_SECONDS = 30
_BUSY_TIMEOUT = 0.1  # seconds; short, as SQLite ignores Ctrl-C while it waits

_FIXES = {
    sqlite3.SQLITE_FULL: FREE_SPACE,
    sqlite3.SQLITE_IOERR: f"the disk may be full: {FREE_SPACE}",
    sqlite3.SQLITE_READONLY: MAKE_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: f"{MAKE_WRITABLE}, and see that the disk has room",
    sqlite3.SQLITE_BUSY: "wait for the process that has it open, or stop it",
}

# A released format never changes: a new one needs a migration.
FORMAT = 1
APPLICATION_ID = 0x46525348  # "FRSH"

_TABLES = {
    # Anything with a history. A new kind of record is a new `kind`, not a new table.
    "subjects": """(
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        UNIQUE (kind, name))""",
    # Canonical JSON, stored once however many versions have it.
    "contents": """(
        id INTEGER PRIMARY KEY,
        sha256 BLOB NOT NULL UNIQUE,
        json BLOB NOT NULL)""",
    "versions": """(
        subject INTEGER NOT NULL REFERENCES subjects,
        version INTEGER NOT NULL,
        day INTEGER NOT NULL,
        content INTEGER NOT NULL REFERENCES contents,
        PRIMARY KEY (subject, version)) WITHOUT ROWID""",
    # A row carries all that a scan needs of the rows before it, so a scan reads one per subject.
    "checks": """(
        subject INTEGER NOT NULL,
        day INTEGER NOT NULL,
        turn INTEGER NOT NULL,
        version INTEGER NOT NULL,
        answered_day INTEGER,
        failures INTEGER NOT NULL,
        retrieved BLOB NOT NULL,
        PRIMARY KEY (subject, day, turn),
        FOREIGN KEY (subject, version) REFERENCES versions) WITHOUT ROWID""",
    "bodies": """(
        sha256 BLOB PRIMARY KEY,
        zlib BLOB NOT NULL)""",
}


def connect(path: Path) -> sqlite3.Connection:
    # The default rollback journal keeps the ledger one file, which a reader leaves untouched.
    connection = sqlite3.connect(path, timeout=_BUSY_TIMEOUT, isolation_level=None)
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


def create(path: Path) -> sqlite3.Connection:
    ignore = path.with_name(".gitignore")
    try:
        path.parent.mkdir(exist_ok=True)
        if not (ignore.exists() and ignore.stat().st_size):
            ignore.write_text("*\n")
    except OSError as error:
        raise WriteError(PATH, error) from error
    return connect(path)


def execute(connection: sqlite3.Connection, sql: str, values: Sequence[object] = ()) -> list[Any]:
    gives_up_at = None
    while True:
        try:
            return connection.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            gives_up_at = gives_up_at or time.monotonic() + _WAIT_FOR_LOCK_SECONDS
            if _cause(error) != sqlite3.SQLITE_BUSY or time.monotonic() > gives_up_at:
                raise


def explained(error: sqlite3.Error) -> LedgerError:
    """SQLite's error as ours, with what to do about it."""
    if type(error) is sqlite3.DatabaseError:
        return damaged(str(error))
    problem = str(error)
    if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY_ROLLBACK:
        problem = "a killed run's last commit has to be rolled back"
    fix = _FIXES.get(_cause(error), "run `freshness ledger verify`")
    return LedgerError(f"{PATH}: {problem}; what it held is kept; {fix}")


def damaged(problem: str) -> LedgerError:
    return LedgerError(f"{PATH}: {problem}; restore a copy, or move it away")


def _cause(error: sqlite3.Error) -> int:
    """The primary result code. An error that Python's module raises itself has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_set_up(connection: sqlite3.Connection) -> bool:
    """False for an empty file. Raises for one that this release must not touch."""
    application, version, tables = execute(
        connection,
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version",
    )[0]
    if not tables:
        return False
    if application != APPLICATION_ID:
        raise LedgerError(f"{PATH}: not a Freshness ledger; move it away to start a new one")
    if version > FORMAT:
        raise LedgerError(
            f"{PATH}: a newer Freshness wrote it (format {version}, and this one reads up to "
            f"{FORMAT}); upgrade Freshness"
        )
    return True


def set_up(connection: sqlite3.Connection) -> None:
    for table, definition in _TABLES.items():
        connection.execute(f"CREATE TABLE {table} {definition}")
        for change in ("UPDATE", "DELETE"):
            connection.execute(
                f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table}"
                " BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
            )
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")
