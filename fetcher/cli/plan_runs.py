"""What the `freshness plan` commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fetcher.base.errors import InputError
from fetcher.cli.app import INCOMPLETE

if TYPE_CHECKING:
    from fetcher.cli.invocation import Invocation
    from policies.receipts.envelope import Task


def invocation(given: dict[str, Any], *inputs: Path) -> "Invocation":
    from fetcher.cli.invocation import Invocation

    run = Invocation(given)
    if (output := run.path("output")) and output.exists():
        if given["output_format"] == "outcomes":
            raise InputError(f"--output: {output} exists, and may be filled in; name a new file")
        if any(output.resolve() == (run.context.root / each).resolve() for each in inputs):
            raise InputError(f"--output: {output} is also read; name another file")
    return run


def exit_code(tasks: Iterable["Task"]) -> int:
    return INCOMPLETE if any(each.unknowns or each.failed for each in tasks) else 0
