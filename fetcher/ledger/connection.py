"""The ledger's file: opening it, waiting for its lock, and what to do when SQLite fails."""

import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fetcher.base.errors import FREE_SPACE, MAKE_WRITABLE, LedgerError, WriteError

PATH = ".freshness/ledger.sqlite"
_WAIT_FOR_LOCK_SECONDS = 30
_DEAF_SECONDS = 0.1  # while SQLite itself waits, Ctrl-C is not heard

_FIXES = {
    sqlite3.SQLITE_FULL: FREE_SPACE,
    sqlite3.SQLITE_IOERR: f"the disk may be full: {FREE_SPACE}",
    sqlite3.SQLITE_READONLY: MAKE_WRITABLE,
    sqlite3.SQLITE_CANTOPEN: f"{MAKE_WRITABLE}, and see that the disk has room",
    sqlite3.SQLITE_BUSY: "wait for the process that has it open, or stop it",
}


def connect(path: Path) -> sqlite3.Connection:
    # The default rollback journal keeps the ledger one file, which a reader leaves untouched.
    connection = sqlite3.connect(path, timeout=_DEAF_SECONDS, isolation_level=None)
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
