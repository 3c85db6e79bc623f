"""The tables in a leaderboard's document: all of them, or the one that a mapping names."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct

from fetcher.base.errors import MappingError
from fetcher.base.validation import suggest
from fetcher.documents import delimited, trees
from fetcher.documents.base import Table, UnexpectedDocument
from fetcher.documents.page_tables import PageTable, tables_in
from fetcher.documents.pages import Task, read_outline
from fetcher.settings.leaderboard import PAGE_FORMATS, Format, Leaderboard
from fetcher.web.messages import Request, Response

_BY_ENDING: dict[str, Format] = {
    "json": "json",
    "yaml": "yaml",
    "yml": "yaml",
    "csv": "csv",
    "tsv": "csv",
    "tab-separated-values": "csv",
    "html": "html",
    "htm": "html",
    "md": "markdown",
    "mdx": "markdown",
    "markdown": "markdown",
}
_CELL_OR_END = re.compile(r"(?i)<(t[dh][\s>]|/table|/body|/html)")
_MOST_TABLES_NAMED = 12
_MOST_LISTS = 30
_DEEPEST_LIST = 5
_NAMING_FIELDS = ("name", "id", "title")


class Layout(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What tells a table from its neighbours. Part of the ledger's format."""

    heading: str = ""
    alike: int = 1  # the tables of the page that have the mapped columns
    alike_under_heading: int = 1
    is_blank: bool = False  # the value's column has only blanks, dashes and the like


class FoundTable(NamedTuple):
    heading: str
    locator: dict[str, int | str]  # the keys of a `[[leaderboard]]` that select it
    table: Table


def request_for(url: str, declared: Format | None) -> Request:
    # An address that does not say it is data may be a web page.
    return Request(url, is_page=(declared or _of_address(url)) in (None, *PAGE_FORMATS))


def _format_of(url: str, response: Response) -> Format | None:
    subtype = response.media_type.rpartition("/")[2].rpartition("+")[2].removeprefix("x-")
    said, named = _BY_ENDING.get(subtype), _of_address(url)
    # A page in the place of a data file is a sign-in or an error, which the file's reader reports.
    return named if said == "html" and named not in (None, *PAGE_FORMATS) else said or named


def _page_tables(response: Response, form: Format) -> list[PageTable]:
    tags = _CELL_OR_END.findall(text := response.text())
    if form == "html" and tags and not tags[-1].startswith("/"):
        raise UnexpectedDocument("the page is cut short inside a table")
    task = Task(text, f"text/{form}", for_figures=True)
    tables = tables_in(read_outline(task), only_elements=form == "html")
    if not any(each.table.rows for each in tables):
        raise UnexpectedDocument(
            "a web page with no table came back; if a script draws one, name the file that it loads"
        )
    return tables


def _of_address(url: str) -> Format | None:
    return _BY_ENDING.get(PurePosixPath(urlsplit(url).path).suffix[1:].lower())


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
    form = board.format or _format_of(board.url, response)
    if form in PAGE_FORMATS and board.rows:
        raise UnexpectedDocument("a web page came back, and `rows` is for JSON and YAML")
    if form in PAGE_FORMATS or (form is None and board.table is not None):
        return _chosen(board, _page_tables(response, form or "markdown"))
    if form is None:
        raise MappingError(
            'the answer does not say its format; set format = "json", "yaml", "csv", "html" or '
            '"markdown"'
        )
    if board.table is not None:
        raise MappingError(f"`table` is for HTML and Markdown, and this is {form.upper()}")
    if form == "csv":
        return delimited.table_of(response.exact_text(), board.source_columns), Layout()
    return trees.table_of(_tree(response, form), board.rows, board.source_columns), Layout()


def _tree(response: Response, form: Format) -> Any:
    return (trees.parse_json if form == "json" else trees.parse_yaml)(response.exact_text())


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


def survey(url: str, response: Response) -> tuple[Format, list[FoundTable]]:
    form = _format_of(url, response) or _guess_format(response.text())
    if form in PAGE_FORMATS:
        tables = _page_tables(response, form)
        uses = Counter(each.heading.casefold() for each in tables)
        found = []
        for number, each in enumerate(tables):
            # A heading outlasts a new table above it, unless it holds a date or the like.
            lasts = each.heading and not re.search(r"\b20\d\d\b", each.heading)
            is_named = lasts and uses[each.heading.casefold()] == 1
            locator: int | str = each.heading if is_named else number
            found.append(FoundTable(each.heading, {"table": locator}, each.table))
        return form, found
    if form == "csv":
        return form, [FoundTable("", {}, delimited.table_of(response.exact_text(), ()))]
    document = _tree(response, form)
    paths = list(islice(_lists(document, "", 0), _MOST_LISTS))
    return form, [
        FoundTable(path, {"rows": path} if path else {}, trees.table_of(document, path, ()))
        for path in paths or ["[@]"]
    ]


def _guess_format(text: str) -> Format:
    if re.match(r'\s*(?:\{|\[\s*[{"\[])', text):
        return "json"
    if re.search(r"(?im)<table\b|^[ |:]*-[- :]*\|[- |:]*\r?$", text):
        return "markdown"
    return "yaml" if re.match(r"(?:#.*\n|\s)*(?:---|- |[\w-]+:\s)", text) else "csv"


def _lists(value: Any, path: str, depth: int) -> Iterator[str]:
    """JMESPath to each list or object of records that does not merely group other lists."""
    if not isinstance(value, dict | list) or not value or depth > _DEEPEST_LIST:
        return
    members = list(value.values() if isinstance(value, dict) else value)
    are_records = all(isinstance(member, dict) for member in members)
    if are_records and (isinstance(value, list) or len(value) > 1) and not _groups_lists(members):
        yield path
        return
    for step, member in _steps(value):
        yield from _lists(member, (path + step).removeprefix("."), depth + 1)
    if isinstance(value, dict) and len(value) > 1 and all(map(_is_figure, members)):
        yield path


def _is_figure(value: Any) -> bool:
    return not isinstance(value, dict | list | str | bool)


def _groups_lists(records: list[dict[str, Any]]) -> bool:
    return all(
        any(isinstance(f, list) and f[1:] and isinstance(f[0], dict) for f in record.values())
        and not any(field is not None and _is_figure(field) for field in record.values())
        for record in records
    )


def _steps(value: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, member in value.items():
            is_plain = re.fullmatch(r"[A-Za-z_]\w*", str(key), re.ASCII)
            yield f".{key if is_plain else json.dumps(str(key))}", member
        return
    # By name where there is one, as a position may come to mean another list.
    for field in _NAMING_FIELDS:
        names = [member.get(field) if isinstance(member, dict) else None for member in value]
        are_plain = all(isinstance(n, str) and re.fullmatch(r"[\w .+/-]+", n) for n in names)
        if are_plain and len(set(names)) == len(names):
            yield from ((f"[?{field} == '{member[field]}'] | [0]", member) for member in value)
            return
    yield from ((f"[{position}]", member) for position, member in enumerate(value))
