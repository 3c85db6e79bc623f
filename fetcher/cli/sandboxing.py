"""The options of the commands that run a user's program."""

from typing import TYPE_CHECKING, Any

import click

from fetcher.cli.options import F

if TYPE_CHECKING:
    from fetcher.sandbox.run import Access

_OPTIONS = (
    click.option("--gpu", is_flag=True, help="Open the GPUs."),
    click.option("--ro-bind", multiple=True, metavar="PATH", help="Also show PATH, read-only."),
    click.option(
        "--env", multiple=True, metavar="NAME[=VALUE]", help="Pass on, or set, a variable."
    ),
    click.option("--no-sandbox", is_flag=True, help="Run without bubblewrap; the record shows it."),
)


def options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def access(given: dict[str, Any]) -> "Access":
    from fetcher.sandbox.run import Access

    opened = {name: given[name] for name in ("gpu", "ro_bind", "env")}
    return Access(sandboxed=not given["no_sandbox"], **opened)
