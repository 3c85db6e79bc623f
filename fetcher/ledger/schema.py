"""The ledger's tables. A released format never changes: a new one needs a migration."""

import sqlite3

from fetcher.base.errors import LedgerError
from fetcher.ledger.connection import PATH, execute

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
