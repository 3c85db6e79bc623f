"""A table's rows as a `[[leaderboard]]` sees them: derived, filtered, and ready for templates."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import pairwise

from fetcher.base.errors import MappingError
from fetcher.base.validation import suggest
from fetcher.documents import numbers
from fetcher.documents.base import MISALIGNED, Table, refuse_too_many
from fetcher.settings.leaderboard import PLACEHOLDER, Cell, Leaderboard, columns_in


class _DecimalMarks:
    """Which mark is the decimal one: as set, else as the column shows, else as the table does."""

    def __init__(self, board: Leaderboard, table: Table) -> None:
        self._declared = board.decimal
        self._table = table._replace(rows=[row for row in table.rows if MISALIGNED not in row])
        self._found: dict[str, str | None] = {}

    def of(self, template: str, unit: str) -> str | None:
        if not self._declared and template not in self._found:
            self._found[template] = self._shown(columns_in(template), unit)
        return self._declared or self._found[template]

    def _shown(self, columns: list[str], unit: str) -> str | None:
        rows = self._table.rows
        figures = (numbers.split_note(row.get(n, ""), "")[0] for n in columns for row in rows)
        own = [numbers.without_unit(figure, unit) for figure in figures]
        if mark := numbers.decimal_mark(own):
            # One slip such as 8.725.725 would make thousands of all the decimals around it.
            points = Counter(min(cell.count("."), 2) for cell in own)
            is_one_slip = points[2] == 1 and points[1] > 1
            has_comma = self._table.likely_mark == "," or any("," in cell for cell in own)
            if mark == "," and is_one_slip and not has_comma:
                raise numbers.AmbiguousNumber
            return mark
        # Other columns may hold versions or lists, so they only confirm what the format suggests.
        mark = numbers.decimal_mark(cell for row in rows for cell in row.values())
        return mark if mark == self._table.likely_mark else None


class Row:
    def __init__(self, board: Leaderboard, cells: dict[str, str], marks: _DecimalMarks) -> None:
        self.board = board
        self.cells = cells
        self._marks = marks
        self.subject = self.text(board.subject)

    def text(self, template: object) -> str:
        """Empty if the template names columns and all their cells are blank."""
        columns = columns_in(template)
        if columns and not any(self.cells.get(name) for name in columns):
            return ""
        filled = PLACEHOLDER.sub(
            lambda found: self.cells.get(found[1], "") if found[1] else found[0][0], str(template)
        )
        return " ".join(filled.split())

    def known_text(self, template: object) -> str | None:
        """None where the cells only say, in some way, that they do not know."""
        cells = [self.cells.get(name, "") for name in columns_in(template)] or [str(template)]
        return (
            None if all(cell.lower() in numbers.NO_VALUE for cell in cells) else self.text(template)
        )

    def number(self, template: object, unit: str = "", figure: str = "") -> Decimal | None:
        """`unit` is a pattern for what may follow it. `figure` is the text without its note."""
        text = numbers.without_unit(figure or self.text(template), unit)
        has_mark = columns_in(template) and ("," in text or "." in text)
        try:
            return numbers.number(text, self._marks.of(str(template), unit) if has_mark else ".")
        except numbers.AmbiguousNumber:
            raise MappingError(
                f"{text!r}, in the row of {self.subject!r}, may have a decimal comma or a "
                'thousands separator; set decimal = "," or decimal = "."'
            ) from None


def reshaped(board: Leaderboard, table: Table) -> Table:
    """The table with every column that the mapping names, one row for each score."""
    for name in board.source_columns:
        if name not in table.columns:
            _alias(name, table)
    for name in board.fill_down:
        for above, cells in pairwise(table.rows):
            cells[name] = cells.get(name) or above.get(name, "")
    for cells in table.rows:
        if MISALIGNED in cells:
            # Named now, as `transpose` makes many rows of it.
            texts = (cell for name, cell in cells.items() if name[:1] != "_")
            label = next((text for text in texts if not numbers.is_number(text) and text), "")
            cells[MISALIGNED] = f"the row of {label[:60]!r} {cells[MISALIGNED]}"
    if board.transpose:
        table = transposed(table, [*board.transpose, *board.source_columns])
    for name, column in board.columns.items():
        for cells in table.rows:
            found = re.search(column.regex, cells.get(column.source, ""))
            text = (found[min(1, found.re.groups)] or "").strip() if found else ""
            cells[name] = text if column.map is None else column.map.get(text, "")
    return table


def transposed(table: Table, labels: Iterable[str]) -> Table:
    """One row for each cell that is not in a label's column."""
    folded = {label.casefold() for label in labels}
    spread = dict.fromkeys(
        name
        for name in table.columns
        if not (name.casefold() in folded or name in table.parts or name.startswith("_"))
    )
    rows = []
    for cells in table.rows:
        kept = {name: cell for name, cell in cells.items() if name not in spread}
        names = spread if MISALIGNED in cells else [name for name in spread if name in cells]
        rows += [kept | {"_column": name, "_value": cells.get(name, "")} for name in names]
        refuse_too_many(len(rows) * len(kept))
    if not rows:
        raise MappingError("every column is a label, so `transpose` leaves none for the subjects")
    columns = [name for name in table.columns if name not in spread]
    return table._replace(columns=[*columns, "_column", "_value"], rows=rows)


def rows_of(board: Leaderboard, table: Table) -> Iterator[Row]:
    kept = table.rows
    for name, wanted in board.where.items():
        texts = [as_text(each) for each in (wanted if isinstance(wanted, tuple) else [wanted])]
        present = dict.fromkeys(cells.get(name, "") for cells in kept if MISALIGNED not in cells)
        has_match = any(cells.get(name, "") in texts for cells in kept)
        # A misaligned row may be a wanted one, unless this cell is like those of the other rows.
        others = present.keys() - texts
        kept = [cells for cells in kept if cells.get(name, "") not in others]
        if not has_match:
            hint = suggest(" ".join(texts), present)
            raise MappingError(f"where: no row has {name} = {', '.join(texts)!r}; {hint}")
    marks = _DecimalMarks(board, table)
    every = (Row(board, cells, marks) for cells in kept)
    rows = [row for row in every if row.subject or MISALIGNED in row.cells]
    if not rows:
        raise MappingError(f"subject = {board.subject!r} is blank in every row")
    subjects = set(board.subjects or ())
    return (row for row in rows if not subjects or _may_be_among(row, subjects))


def _may_be_among(row: Row, subjects: set[str]) -> bool:
    """In a misaligned row, the name may be in any cell, or cut in two by a separator."""
    if MISALIGNED not in row.cells:
        return row.subject in subjects
    held = set().union(*map(_pieces, (row.subject, *row.cells.values())))
    return any(_pieces(subject) <= held for subject in subjects)


def _pieces(text: str) -> set[str]:
    return {piece.strip() for piece in re.split("[,;|\t]", text)}


def _alias(name: str, table: Table) -> None:
    """A spreadsheet may change the case of a header, which matters only if two then match."""
    alike = [column for column in table.columns if column.casefold() == name.casefold()]
    if len(alike) != 1:
        raise MappingError(f"no row has the column {name!r}; {suggest(name, table.columns)}")
    for cells in table.rows:
        cells[name] = cells.get(alike[0], "")


def as_text(cell: Cell) -> str:
    return str(cell).lower() if isinstance(cell, bool) else str(cell).strip()
