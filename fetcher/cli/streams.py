"""Writing to stdout and stderr, either of which may be a closed pipe or a file on a full disk."""

import os
import sys
from typing import TextIO

import click

from fetcher.base.errors import WriteError


def print_report(text: str) -> None:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    rest = memoryview((text if coloured else click.unstyle(text)).encode())
    try:
        while rest:  # under PYTHONUNBUFFERED a write may take only a part, and raise nothing
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        _discard(sys.stdout)
        raise WriteError("stdout", error) from error


def say(line: str) -> None:
    """That nobody listens is no reason to stop."""
    try:
        click.echo(line, file=sys.stderr)  # as it is now: a progress bar stands in for it
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Or Python would try again on its way out, and exit 120."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
