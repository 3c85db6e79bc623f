"""A page's rows, each cell with the kind of its column. "Key: value" lines make a row too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from fetcher.documents.outline import Grid, Paragraph, Text, row_text
from fetcher.notices.dates import DateParser
from fetcher.notices.names import only_names
from fetcher.notices.sections import Page, depth_of
from fetcher.notices.vocabulary import column_templates, says

LONGEST_CELL = 1500

_BLANK_CELL = re.compile(r"(?i)\W*(?:n/?a|none|null|false|no|tbd|tba|coming soon|not? .*)?\W*")
_MOST_FOOTNOTES = 10
_SIGN = r"\[\^\w{1,4}]|\^\w|\*{1,3}|[†‡]|⚠\ufe0f?"
_MARK = re.compile(rf"(?:{_SIGN})$")
_FOOTNOTE = re.compile(rf"(?m)^({_SIGN}):? ?(.+)")
_NEXT_FIELD = re.compile(r"\n| [/|·] (?=[A-Z][A-Za-z ()-]{1,40}: )")
_VERSIONS_AND_DATE = re.compile(r"(?m)^(v\d[\d.x]*(?:, v\d[\d.x]*)*+)[,:] (.+)")
_FIELD = re.compile(r"([A-Za-z][A-Za-z ()/-]{1,40}):\s+(\S.{0,300})")
_A_RELEASE = re.compile(r"v?\d+\.[\d.x]+(?: \(\w+\))?")
DATED = ("removal", "support_end", "since")
LIFECYCLE = frozenset({*DATED, "floor", "status", "replacement"})
NAMING = frozenset({"name", "id", "version"})

_LONGEST_HEADER = 120
_ROWS_SAMPLED = 20
_RELEASE_HEADER = r"(?:release|^ga|availab\w+|introduced|launched|published)(?: since| from| on)?$"
_PART_HEADER = r"^(?:<ending> )?(?:parameter|field|feature)$"
_NOT_A_NAME = r"^(?:v?\d|n/a|<any_ending>$|\w+ 20\d\d$)"


class Cell(NamedTuple):
    kind: str | None
    header: str
    text: Text


@dataclass(frozen=True)
class Row:
    at: int  # the block that it is in
    cells: list[Cell]
    quote: str
    divider: Text | None = None  # the last row above that spans the table
    is_unmarked: bool = False  # its cell is empty in a column that marks other rows as ending
    columns: tuple[tuple[str, str], ...] = ()  # each quoted cell, after its column's name

    @cached_property
    def lowered(self) -> str:
        """The text of all its cells, to tell quickly that a name is in none."""
        return "\n".join(cell.text.plain.lower() for cell in self.cells)

    @cached_property
    def has_version(self) -> bool:
        return bool(self.under("version"))

    def under(self, *kinds: str | None) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind in kinds]

    def texts(self, *kinds: str | None) -> list[str]:
        return [cell.text.plain for cell in self.under(*kinds)]


def is_blank(text: str) -> bool:
    return len(text) < LONGEST_CELL and _BLANK_CELL.fullmatch(text) is not None


def rows_of(page: Page) -> Iterator[Row]:
    done = -1
    for at, block in enumerate(page.blocks):
        if isinstance(block, Grid):
            yield from _grid_rows(page, at, block)
        elif isinstance(block, Paragraph) and at > done and (fields := _fields_from(page, at)):
            done = max(fields)
            yield from _field_row(page, at, block.text, list(chain(*fields.values())))


def _grid_rows(page: Page, at: int, grid: Grid) -> Iterator[Row]:
    titles = []
    if _is_transposed(grid):
        rows = [list(map(Text, grid.header)), *(r for r in grid.rows if len(r) == len(grid.header))]
        keys, *columns = map(list, zip(*rows, strict=True))
        grid = Grid([key.plain for key in keys], columns)
        titles = [Cell("id", "", title) for title in page.headings(at)[:1] if len(columns) == 1]
    footnotes = _footnotes(page, at)
    kinds = _column_kinds(grid)
    marking = [at for at, kind in enumerate(kinds) if kind in LIFECYCLE and _holds_marks(grid, at)]
    divider = None
    for row in grid.rows:
        if len(row) == 1 < len(kinds):
            divider = row[0]
        else:
            is_unmarked = any(n < len(row) and is_blank(row[n].plain) for n in marking)
            cells = [*map(Cell, kinds, grid.header, row), *titles]
            marks = (_MARK.search(cell.text.plain[-8:]) for cell in cells if cell.kind in NAMING)
            notes = [footnotes[m[0]] for m in marks if m and m[0] in footnotes]
            quote = " … ".join([row_text(row), *(note.plain for note in notes)])
            named = zip(grid.header, row, strict=False)
            quoted = tuple((name, row_text([cell])) for name, cell in named if cell.plain)
            for each in _for_each_version([*cells, *(Cell("other", "", note) for note in notes)]):
                yield Row(at, each, quote, divider, is_unmarked, quoted)


def _footnotes(page: Page, at: int) -> dict[str, Text]:
    """Those below a table that speak of an ending, by their marks."""
    notes = {}
    for block in islice(page.after(at), _MOST_FOOTNOTES):
        if not isinstance(block, Paragraph):
            break
        for mark, note in _FOOTNOTE.findall(block.text.plain[:LONGEST_CELL]):
            if says("<any_ending>", note):
                notes[mark] = Text(note, block.text.marked)
    return notes


def _for_each_version(cells: list[Cell]) -> list[list[Cell]]:
    """A cell such as "v8.0, 1 May 2031" gives the end of that version alone."""
    for cell in (cell for cell in cells if cell.kind in DATED):
        if lines := _VERSIONS_AND_DATE.findall(cell.text.plain[:LONGEST_CELL]):
            others = [each for each in cells if each is not cell and each.kind != "version"]
            return [
                [*others, Cell("version", "", Text(versions)), cell._replace(text=Text(day))]
                for versions, day in lines
            ]
    return [cells]


def _holds_marks(grid: Grid, column: int) -> bool:
    cells = (row[column].plain for row in grid.rows if len(row) > column)
    return any(len(cell) < 30 and says(r"^\W*(?:<ending>|<yes>)\W*$", cell) for cell in cells)


def _is_transposed(grid: Grid) -> bool:
    """The first column holds the headings, as on a card that describes one model."""
    if LIFECYCLE & set(map(column_kind, grid.header)) or len(grid.rows) > 50:
        return False
    rows = [row for row in grid.rows if len(row) == len(grid.header) > 1]
    is_dated = any(
        column_kind(row[0].plain) in DATED and DateParser().find(row[1].plain) for row in rows
    )
    has_status = any(column_kind(row[0].plain) == "status" for row in rows)
    return (is_dated or has_status) and not any(re.search(r"\d", row[0].plain) for row in rows)


def _fields_from(page: Page, start: int) -> dict[int, list[Cell]]:
    """The run of "Key: value" lines that starts here, until a key comes round again."""
    fields: dict[int, list[Cell]] = {}
    keys: set[str] = set()
    first, first_key = page.blocks[start], ""
    for at, block in enumerate([first, *islice(page.after(start), 20)], start):
        if not isinstance(block, Paragraph) or block.depth < depth_of(first):
            break
        found = list(filter(None, map(_FIELD.fullmatch, _NEXT_FIELD.split(block.text.plain))))
        # In an item of its own, a model may have dates for each group of regions.
        again = keys & {line[1] for line in found}
        is_next = first_key in again or any(column_kind(key) in ("name", "id") for key in again)
        if not found or is_next or (again and depth_of(first) < 2):
            break
        keys |= {line[1] for line in found}
        first_key = first_key or found[0][1]
        marked = block.text.marked
        fields[at] = [Cell(column_kind(line[1]), line[1], Text(line[2], marked)) for line in found]
    return fields


def _field_row(page: Page, at: int, text: Text, cells: list[Cell]) -> Iterator[Row]:
    kinds = {cell.kind for cell in cells}
    # "Deprecated: the old parser is gone" is a changelog's label, and no field.
    found = (page.date_parser(at).find(cell.text.plain) for cell in cells if cell.kind in DATED)
    has_date = any(dates and dates[0].start < 20 for dates in found)
    if not (has_date or "status" in kinds):
        return
    lines = [f"{cell.header}: {cell.text.plain}" for cell in cells]
    if _A_RELEASE.fullmatch(page.heading(at).plain):
        cells = [Cell("version", "", page.heading(at)), *cells]
    elif not kinds & {"name", "id"}:
        own_line = Text(text.plain.partition("\n")[0], text.marked)
        titles = [] if _FIELD.fullmatch(own_line.plain) else [own_line]
        titles += [*islice(page.leads(at), 1), *page.headings(at)[:1]]
        cells = [*(Cell("id", "", title) for title in titles), *cells]
    yield Row(at, cells, " ".join(lines))


@lru_cache(maxsize=1024)
def column_kind(header: str) -> str | None:
    """What a column holds, as one of the `[columns]` of vocabulary.toml."""
    header = header[:_LONGEST_HEADER]
    is_a_minimum = says("<not_firm>|earliest|minimum|guaranteed", header)
    if is_a_minimum and says("<any_ending>|until", header):
        return "floor"  # a promise that it stays until then
    header = re.sub(r"\^.*|\(.*?\)|[*?:]", "", header).strip()
    return next((kind for kind, words in column_templates().items() if says(words, header)), None)


def _column_kinds(grid: Grid) -> list[str | None]:
    kinds = [_kind_by_cells(grid, at, column_kind(header)) for at, header in enumerate(grid.header)]
    # Beside anything but a version, "Supported" is about a feature.
    for at, header in enumerate(grid.header) if kinds[:1] == ["version"] else ():
        kinds[at] = "status" if says("^<is_supported>$", header) else kinds[at]
    if "extended" in kinds and not {"removal", "support_end"} & set(kinds):
        # With no other end, what a project calls extended support is its ordinary support.
        kinds[kinds.index("extended")] = "support_end"
    if any(says("<offer>", header) for header in grid.header):
        for at, header in enumerate(grid.header):
            kinds[at] = "other" if says(r"expir\w+", header) else kinds[at]
    if NAMING.isdisjoint(kinds) and {None, "other"} & set(kinds):
        kinds[kinds.index(None if None in kinds else "other")] = "id"
    naming = [at for at, kind in enumerate(kinds) if kind in ("name", "id")]
    if any(says(_PART_HEADER, header) for header in grid.header[1:]) and kinds[0] == "id":
        kinds[0] = None  # the row ends a part, and the first column only says of what
    for at in naming[1:]:
        kinds[at] = _second_name_kind(grid.header[naming[0]], grid.header[at], kinds[at])
    return kinds


def _kind_by_cells(grid: Grid, at: int, kind: str | None) -> str | None:
    """ "Deprecated" may head dates, marks or the things themselves."""
    cells = [row[at] for row in grid.rows[:_ROWS_SAMPLED] if len(row) > at and row[at].plain]
    if at > 0 and kind in ("id", "version", None) and says(_RELEASE_HEADER, grid.header[at]):
        dated = [cell for cell in cells if DateParser().find(cell.plain[:40])]
        return "released" if len(dated) * 2 > len(cells) else kind
    if kind not in DATED or says("dates?|time", grid.header[at]):
        return kind
    has_names = all(
        len(cell.plain) < 200 and only_names(cell) and not says(_NOT_A_NAME, cell.plain)
        for cell in cells
    )
    return "name" if cells and has_names and not DateParser().find(cells[0].plain) else kind


def _second_name_kind(first: str, header: str, kind: str | None) -> str | None:
    """A second column of names spells the same thing another way, or holds another thing."""
    if says("^<part>$", first):
        return "other"
    if kind == "name" or says(r"^(?:(?:<thing>|<name_word>|<maker>)\W*)+(?:\(.*\)|\^.*)?$", header):
        return kind
    return "replacement" if says("current|fallback|to use|upgrade|next", header) else None
