"""The ledger: append-only versions and checks in one SQLite file (docs/reference/ledger.md)."""

from fetcher.ledger.connection import PATH
from fetcher.ledger.store import Check, Ledger, Version

__all__ = ["PATH", "Check", "Ledger", "Version"]
