"""`--dry-run`, which `check`, `collect` and `refresh` share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation
    from fetcher.run.dry_run import DryRun
    from fetcher.web.options import FetchOptions

option = click.option(
    "--dry-run", is_flag=True, help="List the URLs and what would be deferred; send nothing."
)


def report(
    run: "Invocation", given: dict[str, Any], preview: Callable[["FetchOptions"], "DryRun"]
) -> int:
    from fetcher.output import dry_run

    if given["output_format"] not in ("table", "json"):
        raise click.UsageError(
            f"--dry-run has no findings to print as {given['output_format']}; "
            "use --format table or json"
        )
    with run.fetching() as fetching:
        run.report(preview(fetching), dry_run.table, dry_run.as_json)
    return 0
