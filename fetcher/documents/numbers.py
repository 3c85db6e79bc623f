"""The numbers in a table's cells, as people write them."""

import re
from collections.abc import Iterable
from decimal import Decimal

NO_VALUE = frozenset(
    {"", "-", "--", "---", "\u2013", "\u2014", "?", "n/a", "na", "n.a.", "#n/a", "nan", "null"}
    | {"none", "unknown", "oom", "tbd"}
)
_DECORATED = re.compile(r"[$€£]?\s*(.*?)\s*[%$€£]?\s*(?:(?:±|\+/-).*)?", re.DOTALL)
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_PATTERNS = {
    point: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+)(?:\{point}\d*)?|\{point}\d+)"
        r"(?:[eE][-+]?\d{1,2})?",
        re.ASCII,
    )
    for point, group in ((".", ","), (",", "."))
}
_LONGEST_NUMBER = 100


class AmbiguousNumber(ValueError):
    """`1,234` in a table that shows nowhere which mark is the decimal one."""


def _bare(cell: str) -> str:
    match = _DECORATED.fullmatch(cell) if len(cell) <= _LONGEST_NUMBER else None
    return _SPACED_THOUSANDS.sub("", match[1]).replace("\u2212", "-") if match else ""


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells show to be the decimal one, if they agree."""
    shown = set()
    for cell in set(cells):
        bare = _bare(cell)
        readable = [point for point, pattern in _PATTERNS.items() if pattern.fullmatch(bare)]
        if len(readable) == 1:
            shown.add(readable[0])
    return shown.pop() if len(shown) == 1 else None


def number(cell: str, mark: str | None) -> Decimal | None:
    """None if the cell is no number."""
    bare = _bare(cell)
    readings = {
        point: Decimal(bare.replace("," if point == "." else ".", "").replace(",", "."))
        for point, pattern in _PATTERNS.items()
        if pattern.fullmatch(bare) and mark in (point, None)
    }
    if len(readings) > 1 and "," in bare:
        raise AmbiguousNumber(cell)
    return next(iter(readings.values()), None)
