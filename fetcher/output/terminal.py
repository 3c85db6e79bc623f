"""Lines for a terminal: wrapped, readable without colour, and safe whatever upstream wrote."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple, TypeVar

import click

from fetcher.run.window import Window
from fetcher.web.options import Fetches
from policies.items.item import Item, Place, spelt

TRY_DOCTOR = "A built-in source failed. `freshness doctor` tells whether it has moved."
# Control codes, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff]")
_COMMAND = re.compile("`[^`]{1,40}`")


class Layout(NamedTuple):
    width: int = 80
    show_all: bool = False
    command: str = ""  # as it was typed, without its limits
    root: Path = Path()  # the project's folder, from which a report's paths start


T = TypeVar("T")
View = Callable[[T, Layout], str]


def plain(text: str) -> str:
    """With control codes spelt out, so that text cannot steer a terminal."""
    return _UNSAFE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def spent(fetches: Fetches | None) -> str:
    """The end of a headline."""
    return f", {fetches.made:,} of {fetches.max:,} fetches" if fetches else ""


def duplicate_tick(window: Window) -> str:
    return f"The window of {window.start:%Y-%m-%d %H:%M} UTC has run, so nothing was read."


def label(item: Item) -> str:
    return spelt(item.id)


def places(used_in: Sequence[Place]) -> str:
    """The first place, and how many more there are."""
    more = f" (+{len(used_in) - 1})" if used_in[1:] else ""
    return f"{used_in[0]}{more}" if used_in else ""


def _runs(rows: Iterable[list[str]], room: int) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Rows that fit in the same columns, with their widths. One that fits in none widens none."""
    widths: list[int] = []
    run: list[list[str]] = []
    for row in rows:
        if len("  ".join(row)) <= room:
            own = list(map(len, row))
            widened = list(map(max, own, widths or own))
            if sum(widened) + 2 * (len(row) - 1) > room:
                yield widths, run
                widened, run = own, []
            widths = widened
        run.append(row)
    yield widths, run


class Page:
    """Collects the lines of a report."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._lines: list[str] = []

    def text(self, text: str, indent: int = 0, hang: int = 0, colour: str | None = None) -> None:
        for line in self._wrapped(text, " " * indent, indent + hang):
            self._lines.append(click.style(line, fg=colour, bold=True) if colour else line)

    def _wrapped(self, text: str, lead: str, indent: int) -> list[str]:
        """An id, a path, an address or a command in backticks stays whole, so it can be copied."""
        lines = textwrap.wrap(
            _COMMAND.sub(lambda found: found[0].replace(" ", "\0"), plain(text)),
            self.layout.width,
            initial_indent=lead,
            subsequent_indent=" " * indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [line.replace("\0", " ") for line in lines]

    def line(self, text: str, indent: int = 0) -> None:
        """Never wrapped, so that an address can be copied."""
        self._lines.append(" " * indent + plain(text))

    def heading(self, text: str, colour: str = "reset") -> None:
        self.gap()
        self.text(text, colour=colour)

    def section(self, heading: str, entries: Sequence[str], colour: str = "reset") -> None:
        """A list under its heading; nothing if it is empty."""
        if entries:
            self.heading(heading, colour)
        for entry in entries:
            self.text(entry, indent=2, hang=2)

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def command(self, command: str, indent: int = 2) -> None:
        """On a line of its own, and wrapped the way a shell reads it, so that it can be copied."""
        text = plain(command)
        # Inside quotes, the end of a line would become part of the word.
        unbroken = re.sub("'[^']*'", lambda found: found[0].replace(" ", "\0"), text)
        width = self.layout.width - indent - 4
        lines = textwrap.wrap(unbroken, width, break_long_words=False, break_on_hyphens=False)
        joined = f" \\\n{' ' * (indent + 2)}".join(lines).replace("\0", " ")
        self._lines += (" " * indent + joined).split("\n")

    def columns(self, rows: Iterable[Sequence[str]], indent: int = 2) -> None:
        """Cells in line with each other, for as many rows at a time as the width allows."""
        table = [[plain(cell) for cell in row] for row in rows]
        used = [any(column) for column in zip(*table, strict=True)]
        room = self.layout.width - indent
        for widths, run in _runs((list(compress(row, used)) for row in table), room):
            for row in run:
                line = "  ".join(map(str.ljust, row, widths or [0] * len(row))).rstrip()
                if len(line) <= room:
                    self._lines.append(" " * indent + line)
                else:
                    self._long_row(list(filter(None, row)), indent)

    def _long_row(self, cells: Sequence[str], indent: int) -> None:
        """Broken between its cells, and inside one only if that is longer than a line."""
        self.text(cells[0], indent, hang=4)
        for cell in cells[1:]:
            if len(self._lines[-1]) + len(cell) + 2 <= self.layout.width:
                self._lines[-1] += f"  {cell}"
            else:
                self.text(cell, indent + 4)

    def fields(self, fields: Iterable[tuple[str, object]], indent: int = 2) -> None:
        """A list has a line for each of its values."""
        known = [(name, value) for name, value in fields if value not in (None, "", [])]
        width = max((len(name) for name, _ in known), default=0) + 2
        for name, value in known:
            for position, each in enumerate(value if isinstance(value, list) else [value]):
                lead = " " * indent + plain("" if position else name).ljust(width)
                self._lines += self._wrapped(str(each), lead, len(lead))

    def __str__(self) -> str:
        return "\n".join(self._lines) + "\n"
