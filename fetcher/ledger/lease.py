"""A run's lease. The ledger has its last holder; a file lock shows if that is still running."""

import os
import platform
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path

from msgspec import Struct

from fetcher.base.errors import Blocked
from fetcher.ledger.connection import PATH
from fetcher.ledger.store import Ledger, Version
from policies.base.records import timestamp

KIND = "lease"  # a version's number is the epoch


class Holder(Struct, frozen=True):
    process: int
    host: str
    since: float  # seconds since 1970
    deadline: float  # seconds after that

    def __str__(self) -> str:
        return f"process {self.process} on {self.host}, since {timestamp(int(self.since))}"


def newest(ledger: Ledger, name: str) -> Version[Holder] | None:
    epoch = ledger.head(KIND, name)
    return ledger.version(KIND, name, epoch, Holder) if epoch else None


def is_live(ledger: Ledger, name: str, lease: Version[Holder]) -> bool:
    ends_at = lease.value.since + lease.value.deadline
    return time.time() < ends_at and _is_locked(_lock_file(ledger, name, lease))


@contextmanager
def held(ledger: Ledger, name: str, day: date, deadline: float) -> Iterator[Version[Holder]]:
    """Enter it inside a transaction, so that runs take turns at it. Leaving it writes nothing."""
    last = newest(ledger, name)
    if last and is_live(ledger, name, last):
        raise Blocked(
            f"{PATH}: another run holds the {name} lease: {last.value}, for at most "
            f"{last.value.deadline:g} s; wait for it, or stop it"
        )
    # Not only the last holder's: a run may have been killed before it could commit its lease.
    for file in ledger.path.parent.glob(f"{name}-*.lock"):
        _remove(file)
    epoch = last.number if last else 0
    ours = Holder(os.getpid(), platform.node(), round(time.time(), 3), deadline)
    lease = Version(ledger.append(KIND, name, ours, day, expected=epoch), day, ours)
    try:
        with _locked(_lock_file(ledger, name, lease)):
            yield lease
    finally:
        _remove(_lock_file(ledger, name, lease))


def _lock_file(ledger: Ledger, name: str, lease: Version[Holder]) -> Path:
    """One for each holder, as a hung one keeps its lock when its lease is taken over."""
    return ledger.path.with_name(f"{name}-{lease.number}-{lease.value.process}.lock")


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    """The system frees SQLite's lock however its process ends, and no copy of the file has it."""
    with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = MEMORY")
        connection.execute("BEGIN EXCLUSIVE")
        yield


def _is_locked(file: Path) -> bool:
    try:
        if file.exists():
            with _locked(file):
                pass
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
