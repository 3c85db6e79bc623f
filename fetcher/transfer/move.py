"""`freshness ledger export` and `import`."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from fetcher.base.errors import Blocked
from fetcher.ledger import PATH, Ledger, lease
from fetcher.ledger.store import Histories
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count
from fetcher.run.context import Context
from fetcher.transfer import export_file
from fetcher.transfer.kinds import Kinds
from fetcher.transfer.merge import CheckMerge, VersionMerge


class Totals(Struct, frozen=True, kw_only=True):
    """How many records were imported or verified."""

    as_of: date
    versions: int
    checks: int
    bodies: int

    def __str__(self) -> str:
        versions, checks = count(self.versions, "version"), count(self.checks, "check")
        return f"{versions}, {checks} and {count(self.bodies, 'body', 'bodies')}"


def require_ledger(context: Context) -> None:
    if not (context.root / PATH).exists():
        raise Blocked(f"{PATH}: there is no ledger here; run `freshness check`, or give -C DIR")


def without_leases(histories: Histories) -> Histories:
    """A lease means nothing on another machine."""
    return {subject: each for subject, each in histories.items() if subject[0] != lease.KIND}


def export(context: Context) -> str:
    require_ledger(context)
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        histories = {subject: ledger.history(*subject) for subject in ledger.subjects()}
        bodies = (ledger.body(sha256) or b"" for sha256 in ledger.body_digests())
        return export_file.text_of(without_leases(histories), bodies)


def import_files(context: Context, paths: Sequence[Path], kinds: Kinds) -> Totals:
    exports = [export_file.read(context.root / path, str(path), kinds) for path in paths]
    versions = checks = 0
    with Ledger.open(context.root) as ledger, ledger.transaction():
        bodies_before = len(ledger.body_digests())
        # So that the order of the arguments decides no version's number.
        for each in sorted(exports, key=lambda each: each.sha256):
            merge = VersionMerge(ledger, each, kinds)
            for (kind, name), history in each.histories.items():
                numbers = merge.numbers_here(kind, name)
                rows = [row._replace(version=numbers[row.version - 1]) for row in history.checks]
                here = kinds[kind].name_here(name, merge)
                checks += CheckMerge(ledger, kinds[kind], here).add(rows)
            versions += merge.added
            for body in each.bodies:
                ledger.keep_body(body)
        bodies = len(ledger.body_digests()) - bodies_before
    return Totals(as_of=context.as_of, versions=versions, checks=checks, bodies=bodies)


def as_table(result: Totals, layout: Layout) -> str:
    page = Page(layout)
    is_new = result.versions or result.checks or result.bodies
    page.text(f"Imported {result}." if is_new else "Nothing new: the ledger had it all.")
    return str(page)


def as_json(result: Totals) -> str:
    return document(**asdict(result))
