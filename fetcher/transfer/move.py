"""`freshness ledger export` and `import`."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct

from fetcher.base.errors import Blocked
from fetcher.ledger import PATH, Ledger, lease
from fetcher.ledger.history import Histories
from fetcher.run.context import Context
from fetcher.transfer import export_file
from fetcher.transfer.merge_checks import CheckMerge
from fetcher.transfer.merge_versions import VersionMerge


class Imported(Struct, frozen=True, kw_only=True):
    """How much of the files the ledger lacked."""

    as_of: date
    versions: int
    checks: int
    bodies: int


def require_ledger(context: Context) -> None:
    if not (context.root / PATH).exists():
        raise Blocked(f"{PATH}: there is no ledger here; run `freshness check`, or give -C DIR")


def without_leases(histories: Histories) -> Histories:
    """Leases are local state. An earlier release, which does not know that, exports them."""
    return {subject: each for subject, each in histories.items() if subject[0] != lease.KIND}


def export(context: Context) -> str:
    require_ledger(context)
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        histories = {subject: ledger.history(*subject) for subject in ledger.subjects()}
        bodies = (ledger.body(sha256) or b"" for sha256 in ledger.body_digests())
        return export_file.text_of(without_leases(histories), bodies)


def import_files(context: Context, paths: Sequence[Path]) -> Imported:
    exports = [export_file.read(context.root / path, str(path)) for path in paths]
    versions = checks = 0
    with Ledger.open(context.root) as ledger, ledger.transaction():
        bodies_before = len(ledger.body_digests())
        # So that the order of the arguments decides no version's number.
        for each in sorted(exports, key=lambda each: each.sha256):
            merge = VersionMerge(ledger, each)
            for (kind, name), history in without_leases(each.histories).items():
                numbers = merge.numbers_here(kind, name)
                rows = [row._replace(version=numbers[row.version - 1]) for row in history.checks]
                checks += CheckMerge(ledger, kind, merge.name_here(kind, name)).add(rows)
            versions += merge.added
            for body in each.bodies:
                ledger.keep_body(body)
        bodies = len(ledger.body_digests()) - bodies_before
    return Imported(as_of=context.as_of, versions=versions, checks=checks, bodies=bodies)
