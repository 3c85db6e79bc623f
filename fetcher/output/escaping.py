"""Upstream's and users' text, kept as text in Markdown and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fetcher.output.terminal import plain
from policies.items.item import WORD_JOINER

_OUR_COMMAND = r"(?<!`)(`(?:freshness|scores) [a-z -]+`)(?!`)"
_MOST_ROWS = 100  # a pull-request comment holds 65,536 characters


class WithCommand(NamedTuple):
    """A cell whose text has a command of our own making in backticks, to be shown as code."""

    text: str
    command: str


def markdown(text: object) -> str:
    """Only a command of ours in backticks, which holds no markup, is shown as code."""
    pieces = re.split(_OUR_COMMAND, plain(str(text)))
    pieces[::2] = map(_escaped, pieces[::2])
    return "".join(pieces)


def markdown_code(text: str) -> str:
    """It can be copied as it is, and an @ in it notifies nobody."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " * (len(fence) > 1)
    return f"{fence}{pad}{plain(text)}{pad}{fence}"


def _escaped(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~$#!]", r"\\\g<0>", text)
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub notifies whoever an @ names, however it is escaped.
    return re.sub(r"(?<!\w)@", f"@{WORD_JOINER}", escaped)


def markdown_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], show_all: bool
) -> Iterator[str]:
    shown = rows if show_all else rows[:_MOST_ROWS]
    yield ""
    for row in (header, ["---"] * len(header), *shown):
        yield f"| {' | '.join(map(_markdown_cell, row))} |"
    yield ""
    if len(shown) < len(rows):
        yield f"And {len(rows) - len(shown):,} more; `--all` lists them.\n"


def _markdown_cell(cell: object) -> str:
    if isinstance(cell, WithCommand):
        code = markdown_code(cell.command).replace("|", r"\|")
        return code.join(map(markdown, cell.text.split(f"`{cell.command}`")))
    return "" if cell is None else markdown(cell)


def csv_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output).writerows([header, *(map(_cell, row) for row in rows)])
    return output.getvalue()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    # A spreadsheet runs what starts like a formula, and may take a semicolon for a cell's edge.
    return re.sub(r"(^|;)(?=\s*[=+@-])", r"\1'", plain(value))
