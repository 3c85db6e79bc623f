"""CSV as rows. The header is the line that names the wanted columns, whatever stands above it."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from unicodedata import normalize

from fetcher.base.errors import MappingError
from fetcher.base.validation import MAX_VALUES
from fetcher.documents import base
from fetcher.documents.base import Table, UnexpectedDocument

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50


def table_of(text: str, wanted: Collection[str]) -> Table:
    """Finds the separator and the header by the `wanted` column names."""
    base.refuse_web_page(text, "CSV")
    # Blank lines hold no cell, and one line is split whole before its cells are counted.
    if max(map(text.count, f"{_SEPARATORS}\r\n")) > MAX_VALUES:
        raise UnexpectedDocument(f"more than the limit of {MAX_VALUES:,} lines or separators")
    separator, position = _find_header(text, wanted)
    records = _records(text, separator)
    try:
        _, header = next(islice(records, position, None))
        named = _width(header)
        names, header = sorted(header), _named(header, wanted)
        if twice := [name for name in wanted if header.count(name) > 1]:
            first = f"{twice[0]} #{header.index(twice[0]) + 1}"
            raise MappingError(f"the header has the column {twice[0]!r} twice; one is {first!r}")
        rows: list[dict[str, str]] = []
        widths: list[int] = []
        long_lines: list[int] = []
        for line, cells in records:
            if sorted(cells) == names:  # the header again, perhaps in another order
                header = _named(cells, wanted)
                continue
            if len(cells) == 1 and (other := _other_separator(cells[0], separator, len(header))):
                problem = f"is parted by {other!r}, and the header by {separator!r}; use one"
                raise UnexpectedDocument(f"line {line} {problem}")
            if not any(cells) or len(cells) == 1 < len(header):  # a blank line or a footnote
                continue
            row = {"_index": str(len(rows)), **dict(zip(header, cells, strict=False))}
            if any(extra := cells[len(header) :]):
                row[base.MISALIGNED] = f"has {len(cells)} cells under {named} columns"
                row["_extra"] = separator.join(extra)  # its subject may have been pushed there
                long_lines.append(line)
            rows.append(row)
            widths.append(len(cells))
            base.refuse_too_many(len(rows) * len(header))
        # With so many, it is the header or the separator that is wrong.
        if 2 * len(long_lines) > len(rows):
            problem = f"has more cells than the header; quote those that hold {separator!r}"
            raise UnexpectedDocument(f"line {long_lines[0]} {problem}")
        *others, last = [min(width, len(header)) for width in widths] or [0]
        if others and last < min(others) and not text.endswith(("\n", "\r")):
            raise UnexpectedDocument("the last line is cut short")
    except csv.Error as error:
        raise UnexpectedDocument(f"not valid CSV: {error}") from error
    _mark_short_rows(rows, widths, named)
    unnamed = frozenset(name for name in header if name[:1] == "#") - frozenset(names)
    mark = "," if separator == ";" else "."
    return Table([*header, "_index"], rows, mark, parts=unnamed)


def _width(cells: list[str]) -> int:
    return max((position for position, cell in enumerate(cells, 1) if cell), default=0)


def _named(header: list[str], wanted: Collection[str]) -> list[str]:
    """A column goes by its position if its heading is blank, as pandas' index is, or repeated."""
    uses = Counter(header)
    names = []
    for position, name in enumerate(header, 1):
        placed = f"{name} #{position}".strip()
        is_repeated = uses[name] > 1 and (placed in wanted or not wanted)
        names.append(placed if is_repeated or not name else name)
    return names


def _fullness(cells: list[str]) -> int:
    """A header may leave some of its columns blank, but not most."""
    filled = sum(map(bool, cells))
    if 2 * filled > len(cells):
        return len(cells)
    return _width(cells) if 2 * filled >= _width(cells) else filled


def _other_separator(line: str, separator: str, width: int) -> str | None:
    """Of a row that was pasted in from elsewhere. In a footnote, a space follows a comma."""
    bare = line.replace(", ", "").replace("; ", "")
    fitting = (each for each in _SEPARATORS if each != separator and bare.count(each) == width - 1)
    return next(fitting, None) if width > 1 else None


def _mark_short_rows(rows: list[dict[str, str]], widths: list[int], named: int) -> None:
    enough = min(base.usual_width(widths), named)
    for row, width in zip(rows, widths, strict=True):
        if width < enough:
            row[base.MISALIGNED] = f"has {width} cells under {named} columns"


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    for cells in reader:
        yield reader.line_num, [normalize("NFC", cell.strip()) for cell in cells]


def _find_header(text: str, wanted: Collection[str]) -> tuple[str, int]:
    folded = {name.casefold() for name in wanted}
    candidates = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            for position, (_, cells) in enumerate(
                islice(_records(text, separator), _LINES_ABOVE_HEADER)
            ):
                named = len(folded & {cell.casefold() for cell in cells})
                # The first line that names most columns or, if none names any, the fullest.
                rank = named, 0 if named else _fullness(cells), -position
                candidates.append((rank, separator, position))
    if not candidates:
        raise UnexpectedDocument("the document holds no rows")
    return max(candidates, key=lambda each: each[0])[1:]
