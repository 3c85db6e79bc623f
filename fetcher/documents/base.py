"""What the document readers share."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

MAX_CELLS = 2_000_000
MAX_DEPTH = 100
MAX_YAML_MEBIBYTES = 32
MISALIGNED = "_misaligned"  # in a row whose cells may be under the wrong columns: why


class UnexpectedDocument(ValueError):
    """Upstream answered 200 with something else than the document: a login page, half a file."""


class Table(NamedTuple):
    columns: list[str]
    rows: list[dict[str, str]]
    likely_mark: str = "."  # the decimal mark that goes with the format
    parts: frozenset[str] = frozenset()  # columns that we named: a part of another, or a blank


def refuse_web_page(text: str, expected: str) -> None:
    if text.lstrip()[:1] == "<":
        raise UnexpectedDocument(f"a web page came back, not {expected}")


def refuse_too_many(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UnexpectedDocument(f"more than the limit of {MAX_CELLS:,} cells")


def undecodable(error: Exception) -> str:
    """The message for a body that is not valid text."""
    if not isinstance(error, UnicodeDecodeError):
        return f"the text cannot be decoded: {error}"
    line = error.object.count(b"\n", 0, error.start) + 1
    fix = "its publisher has to save it as UTF-8"
    return f"line {line} is not {error.encoding.upper()} text; {fix}"


def size_of(yaml_event: object) -> int:
    """A long text counts as many values, because an alias can repeat it too."""
    return 1 + len(getattr(yaml_event, "value", "")) // 200


def rows_by_column(rows: Iterable[dict[str, str]]) -> defaultdict[str, list[dict[str, str]]]:
    """Where each row has columns of its own, asking every row for every column takes too long."""
    found = defaultdict(list)
    for row in rows:
        for name in row:
            found[name].append(row)
    return found


def usual_width(widths: Iterable[int]) -> int:
    """How many cells most rows have. A row with fewer may have lost any one of them."""
    counts = Counter(width for width in widths if width > 1)
    return max(counts, key=lambda width: (counts[width], width), default=0)
