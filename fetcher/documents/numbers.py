"""The numbers in a table's cells, as people write them."""

import re
from collections.abc import Iterable
from decimal import Decimal

NO_VALUE = frozenset(
    {"", "-", "--", "---", "\u2013", "\u2014", "?", "n/a", "na", "n.a.", "#n/a", "nan", "null"}
    | {"none", "unknown", "oom", "tbd", "/", "\u2212", "\u2015"}
)
# Footnote signs, arrows, and the emoji that mark the best.
_SIGNS = r"[\s*\u2217†‡§¶↑↓⭐\ufe0f\U0001f300-\U0001faff]*"
_AMOUNT = r"\s*[\d.,]+(?:[eE][-+]?\d+)?\s*%?\s*"
_SPREAD = rf"± ?\?|(?:±|\+/?-){_AMOUNT}|\+{_AMOUNT}/\s*[-\u2212]{_AMOUNT}"
_DECORATED = re.compile(
    rf"{_SIGNS}[$€£]?\s*(.*?)\s*[%$€£]?{_SIGNS}"
    rf"(?:(?:{_SPREAD}|\((?:{_SPREAD}|[-+\u2212↑↓]{_AMOUNT}|(?i:sota|best))\)){_SIGNS})?",
    re.DOTALL,
)
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_PATTERNS = {
    point: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+)(?:\{point}\d*)?|\{point}\d+)"
        r"(?:[eE][-+]?\d{1,2})?",
        re.ASCII,
    )
    for point, group in ((".", ","), (",", "."))
}
# What Markdown's formulas put around a number. `$` is passed over anyway, as a currency.
_TEX = re.compile(r"\\(?:mathbf|textbf|bf|boldsymbol|underline)\s*\{([^{}]*)}")
_TEX_SPREAD = re.compile(r"\$?\\pm\$?")
_LONGEST_NUMBER = 100
_NOTED = re.compile(r"([^()\[\]]+?) ?(\([^()]+\)|\[[^\[\]]+\])")
# These say what the number means, so it cannot stand without them.
_SCALE = re.compile(r"(?i)[mµun]?s|sec|min|h|[kmgt]i?b|[kmb]|[x\u00d7] ?10.*")


class AmbiguousNumber(ValueError):
    """`1,234` in a table that shows nowhere which mark is the decimal one."""


def _bare(cell: str) -> str:
    cell = " ".join(cell.split())  # the pattern is slow on runs of spaces
    if len(cell) > _LONGEST_NUMBER:
        return ""
    if "\\" in cell:
        cell = _TEX_SPREAD.sub("±", _TEX.sub(r"\1", cell)).removesuffix("$")
    match = _DECORATED.fullmatch(cell)
    return _SPACED_THOUSANDS.sub("", match[1]).replace("\u2212", "-") if match else ""


def _marks(bare: str) -> list[str]:
    """The decimal marks with which it is a number."""
    return [point for point, pattern in _PATTERNS.items() if pattern.fullmatch(bare)]


def without_unit(cell: str, unit: str) -> str:
    """`unit` is a pattern. It may follow the number, its spread, or both."""
    return re.sub(rf"(?<=\d) ?(?:{unit})(?=$| ?±)", "", cell) if unit else cell


def split_note(cell: str, unit: str) -> tuple[str, str]:
    """`71.5 (0.3)` as the figure and its note. Any other cell has no note."""
    found = _NOTED.fullmatch(cell) if len(cell) <= _LONGEST_NUMBER else None
    if not found or is_number(without_unit(cell, re.escape(unit))):
        return cell, ""
    figure, note = found[1], found[2][1:-1].strip()
    # In `356 (71.2%)`, the note is the percentage.
    is_the_share = unit == "%" and note.endswith("%") and figure.isdigit()
    if is_the_share or (note != unit and _SCALE.fullmatch(note)):
        return cell, ""
    return figure, note


def says_no_value(cell: str) -> bool:
    return (cell.lower().rstrip("*†‡ ") or cell) in NO_VALUE


def is_number(cell: str) -> bool:
    """With either mark as the decimal one."""
    return bool(_marks(_bare(cell)))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells show to be the decimal one, if they agree."""
    readable = (_marks(_bare(cell)) for cell in set(cells))
    shown = {marks[0] for marks in readable if len(marks) == 1}
    return shown.pop() if len(shown) == 1 else None


def number(cell: str, mark: str | None) -> Decimal | None:
    """None if the cell is no number."""
    bare = _bare(cell)
    marks = [point for point in _marks(bare) if mark in (point, None)]
    if len(marks) > 1 and "," in bare:
        raise AmbiguousNumber(cell)
    thousands = "," if "." in marks else "."
    return Decimal(bare.replace(thousands, "").replace(",", ".")) if marks else None
