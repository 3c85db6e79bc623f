"""`freshness ledger …`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetcher.cli import options
from fetcher.cli.app import FINDINGS, INCOMPLETE, Group

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation
    from fetcher.transfer.kinds import Kinds


@click.group(cls=Group)
def ledger() -> None:
    """Move, merge or audit the ledger, offline.

    \b
    Example:
      freshness ledger export --output ledger.jsonl
    """


@ledger.command()
@click.option("--output", type=options.FILE, metavar="FILE", help="Write the export to FILE.")
@options.directory
def export(run: "Invocation") -> None:
    """Print the whole ledger as JSON Lines, in a stable order.

    \b
    Example:
      freshness ledger export --output ledger.jsonl
    """
    from fetcher.transfer.move import export

    run.write(export(run.context))


@ledger.command("import")
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@options.printing_as()
def import_files(run: "Invocation", files: tuple[Path, ...]) -> None:
    """Merge exports into the ledger: all of them, or nothing.

    Importing a file again changes nothing.

    \b
    Example:
      freshness ledger import laptop.jsonl ci.jsonl
    """
    from fetcher.transfer import move

    run.report(move.import_files(run.context, files, _kinds()), move.as_table, move.as_json)


@ledger.command()
@options.printing_as()
def verify(run: "Invocation") -> int:
    """Check every digest, and every notice's quote against its stored body.

    It exits 1 on damage, and 3 if a quote could not be checked.

    \b
    Example:
      freshness ledger verify
    """
    from fetcher.transfer.move import as_json
    from fetcher.transfer.verify import as_table, verify

    result = verify(run.context, _kinds())
    run.report(result, as_table, as_json)
    return FINDINGS if result.damage else INCOMPLETE if result.unknowns else 0


def _kinds() -> "Kinds":
    from fetcher.evaluators import ledger_kinds as evaluators
    from fetcher.items import ledger_kinds as items
    from fetcher.plans.patterns import USES
    from fetcher.scores import ledger_kinds as scores
    from fetcher.transfer.kinds import Kinds

    return Kinds(*items.KINDS, *scores.KINDS, *evaluators.KINDS, USES)
