"""`freshness ledger …`."""

from pathlib import Path
from typing import Any

import click

from fetcher.cli import options
from fetcher.cli.app import FINDINGS, INCOMPLETE


@click.group()
def ledger() -> None:
    """Move, merge or audit the ledger, offline.

    \b
    Example:
      freshness ledger export --output ledger.jsonl
    """


@ledger.command()
@click.option("--output", type=options.FILE, metavar="FILE", help="Write the export to FILE.")
@options.directory
def export(**given: Any) -> None:
    """Print the whole ledger as JSON Lines, in a stable order.

    \b
    Example:
      freshness ledger export --output ledger.jsonl
    """
    from fetcher.cli.invocation import Invocation
    from fetcher.transfer.move import export

    run = Invocation(given)
    run.write(export(run.context))


@ledger.command("import")
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@options.printing_as()
def import_files(files: tuple[Path, ...], **given: Any) -> None:
    """Merge exports into the ledger: all of them, or nothing.

    Importing a file again changes nothing.

    \b
    Example:
      freshness ledger import laptop.jsonl ci.jsonl
    """
    from fetcher.cli.invocation import Invocation
    from fetcher.transfer import views
    from fetcher.transfer.move import import_files

    run = Invocation(given)
    run.report(import_files(run.context, files), views.imported, views.as_json)


@ledger.command()
@options.printing_as()
def verify(**given: Any) -> int:
    """Check every digest, and every notice's quote against its stored body.

    It exits 1 on damage, and 3 if a quote could not be checked.

    \b
    Example:
      freshness ledger verify
    """
    from fetcher.cli.invocation import Invocation
    from fetcher.transfer import views
    from fetcher.transfer.verify import verify

    run = Invocation(given)
    result = verify(run.context)
    run.report(result, views.verified, views.as_json)
    return FINDINGS if result.damage else INCOMPLETE if result.unknowns else 0
