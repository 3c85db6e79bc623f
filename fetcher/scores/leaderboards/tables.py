"""The table that a mapping names in a leaderboard's document."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from fetcher.base.errors import MappingError
from fetcher.base.validation import suggest
from fetcher.documents import archives, delimited, parquet, scripts, trees
from fetcher.documents.base import Table, UnexpectedDocument
from fetcher.documents.page_tables import PageTable, tables_in
from fetcher.documents.pages import Task, read_outline
from fetcher.scores.leaderboards import formats
from fetcher.settings.leaderboard import PAGE_FORMATS, Format, Leaderboard
from fetcher.web.messages import Response

_CELL_OR_END = re.compile(r"(?i)<(t[dh][\s>]|/table|/body|/html)")
_MOST_TABLES_NAMED = 12


class Layout(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What tells a table from its neighbours. Part of the ledger's format."""

    heading: str = ""
    alike: int = 1  # the tables of the page that have the mapped columns
    alike_under_heading: int = 1
    is_blank: bool = False  # the value's column has only blanks, dashes and the like


def page_tables(response: Response, form: Format) -> list[PageTable]:
    tags = _CELL_OR_END.findall(text := response.text())
    if form == "html" and tags and not tags[-1].startswith("/"):
        raise UnexpectedDocument("the page is cut short inside a table")
    task = Task(text, f"text/{form}", for_figures=True)
    tables = tables_in(read_outline(task), only_elements=form == "html")
    if not any(each.table.rows for each in tables):
        raise UnexpectedDocument(
            "a web page with no table came back; if a script draws one, name the file that it "
            "loads, or the page's own data with `embedded`"
        )
    return tables


def layout_change(before: Layout, now: Layout) -> str | None:
    """Why numbers that still fit the mapping may not be the same numbers."""
    if now.is_blank and not before.is_blank:
        return "the value's column is now blank in every row"
    if now.heading != before.heading and max(now.alike, before.alike) > 1:
        return (
            f"the table stood under {before.heading!r}, and the one in its place is under "
            f"{now.heading!r}; set `table` again"
        )
    if now.alike_under_heading != before.alike_under_heading:
        return "tables with the same columns were added or removed beside it; set `table` again"
    return None


def table_in(response: Response, board: Leaderboard) -> tuple[Table, Layout]:
    if formats.is_zip(response):
        response = _member(response, board.member)
    elif board.member:
        held = formats.NAMES[formats.guessed(response) or "csv"]
        raise UnexpectedDocument(f"`member` is for a zip, and this looks like {held}")
    formats.refuse_unread(response)
    form = board.format or formats.stated(response)
    if form == "csv":  # nearly any text parses as CSV
        _refuse_other_format(response, form, ("json", "jsonl"))
    try:
        return _table_as(form, response, board)
    except (UnexpectedDocument, UnicodeError):
        if form and form not in PAGE_FORMATS:
            _refuse_other_format(response, form, ("json", "jsonl", "parquet", "javascript"))
        raise


def _refuse_other_format(response: Response, form: Format, among: Sequence[Format]) -> None:
    real = formats.guessed(response)
    if real and real != form and real in among:
        names = f"{formats.NAMES[real]}, not {formats.NAMES[form]}"
        raise UnexpectedDocument(f'this is {names}; set format = "{real}"')


def _table_as(form: Format | None, response: Response, board: Leaderboard) -> tuple[Table, Layout]:
    if board.embedded or form == "javascript":
        is_page = (form or formats.guessed(response)) in PAGE_FORMATS
        document = _embedded(response, board.embedded, is_page)
    elif form in PAGE_FORMATS and board.rows:
        raise UnexpectedDocument("a web page came back, and `rows` is for JSON and YAML")
    elif form in PAGE_FORMATS or (form is None and board.table is not None):
        return _chosen(board, page_tables(response, form or "markdown"))
    elif form is None:
        likely = formats.guessed(response) or "csv"
        raise MappingError(
            f"the answer does not say its format, and looks like {formats.NAMES[likely]}; "
            f'set format = "{likely}"'
        )
    elif board.table is not None:
        raise MappingError(f"`table` is for HTML and Markdown, and this is {formats.NAMES[form]}")
    elif form == "csv":
        return delimited.table_of(response.exact_text(), board.source_columns), Layout()
    else:
        document = tree(response, form)
    # A file of one model is one row.
    is_one_row = board.files and not board.rows and isinstance(document, dict)
    rows = "[@]" if is_one_row else board.rows
    return trees.table_of(document, rows, board.source_columns), Layout()


def tree(response: Response, form: Format) -> Any:
    if form == "parquet":
        return trees.parse_json_lines(parquet.json_lines_of(response.body))
    parsers = {"yaml": trees.parse_yaml, "jsonl": trees.parse_json_lines}
    return parsers.get(form, trees.parse_json)(response.exact_text())


def _embedded(response: Response, name: str | None, is_page: bool) -> Any:
    found = scripts.data_in(response.text() if is_page else response.exact_text(), is_page)
    if not found:
        raise UnexpectedDocument("no script spells out a list or an object, and none is ever run")
    if name not in found:
        problem = f"no plain data is named {name!r}" if name else "set `embedded` to a variable"
        raise MappingError(f"{problem}; {suggest(name or '', found)}")
    if len(found[name]) > 1:
        raise MappingError(f"embedded = {name!r} is set more than once, and no script is run")
    return found[name][0]


def data_members(response: Response) -> list[str]:
    names = archives.member_names(response.body)
    if "xl/workbook.xml" in names:
        raise UnexpectedDocument("this is an Excel workbook, which is not read as a board")
    data = [name for name in names if formats.of_name(name) not in (None, *PAGE_FORMATS)]
    if not data:
        raise UnexpectedDocument("this is a zip with no file of data in it")
    return data


def member_as_response(response: Response, name: str, body: bytes) -> Response:
    return Response(quote(name), response.status, {}, body, response.retrieved_at)


def _member(response: Response, wanted: str | None) -> Response:
    names = archives.member_names(response.body) if wanted else data_members(response)
    # The folder at the top of a zip is often named after a version.
    fitting = [name for name in names if not wanted or name.endswith(f"/{wanted}")]
    fitting = [wanted] if wanted in names else fitting
    if not fitting:
        raise MappingError(f"the zip has no member {wanted!r}; {suggest(wanted or '', names)}")
    if len(fitting) > 1:
        choices = ", ".join(fitting[:_MOST_TABLES_NAMED])
        raise MappingError(f"this is a zip; set `member` to one of its files: {choices}")
    (body,) = archives.unpacked(response.body, fitting)
    return member_as_response(response, fitting[0], body)


def _named_by(wanted: int | str | None, tables: Sequence[PageTable]) -> list[int]:
    """The positions of the tables that a `table` key can mean."""
    if isinstance(wanted, int):
        if wanted >= len(tables):
            raise MappingError(f"table = {wanted}, but the last of the page is {len(tables) - 1}")
        return [wanted]
    if wanted is None:
        return list(range(len(tables)))
    folded = " ".join(wanted.split()).casefold()
    nearest = [n for n, each in enumerate(tables) if each.heading.casefold() == folded]
    below = [n for n, each in enumerate(tables) if folded in map(str.casefold, each.headings)]
    if not below:
        headings = dict.fromkeys(heading for each in tables for heading in each.headings)
        hint = suggest(wanted, headings) if headings else "give the table's number"
        raise MappingError(f"no table is under the heading {wanted!r}; {hint}")
    return nearest or below


def _chosen(board: Leaderboard, tables: Sequence[PageTable]) -> tuple[Table, Layout]:
    wanted = {name.casefold() for name in board.source_columns}
    lacking = [len(wanted - set(map(str.casefold, each.table.columns))) for each in tables]
    alike = [n for n, each in enumerate(tables) if each.table.rows and not lacking[n]]
    named = _named_by(board.table, tables)
    fitting = [n for n in named if n in alike]
    if alike and len(fitting) != 1:
        shown = (fitting or alike)[:_MOST_TABLES_NAMED]
        choices = ", ".join(f"{n} ({tables[n].heading or 'no heading'})" for n in shown)
        problem = "several tables have" if fitting else f"table = {board.table!r} does not have"
        raise MappingError(f"{problem} the mapped columns; set `table` to one that has: {choices}")
    # If none fits, the closest one goes on, to be refused with the name of what it lacks.
    closest = min(named, key=lambda n: (not tables[n].table.rows, lacking[n]))
    chosen = tables[fitting[0] if fitting else closest]
    beside = sum(tables[n].heading == chosen.heading for n in alike)
    return chosen.table, Layout(
        heading=chosen.heading, alike=len(alike), alike_under_heading=beside
    )
