"""Finds a `[[leaderboard]]`'s table in its document, and notices when the document is rebuilt."""

from collections.abc import Sequence

from msgspec import Struct

from fetcher.base.errors import MappingError
from fetcher.base.validation import suggest
from fetcher.documents import delimited, trees
from fetcher.documents.base import Table, UnexpectedDocument
from fetcher.documents.page_tables import PageTable
from fetcher.scores.leaderboards.formats import format_of, page_tables
from fetcher.settings.leaderboard import PAGE_FORMATS, Leaderboard
from fetcher.web.messages import Response

_MOST_TABLES_NAMED = 12


class Layout(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What tells a table from its neighbours. Part of the ledger's format."""

    heading: str = ""
    alike: int = 1  # the tables of the page that have the mapped columns
    alike_under_heading: int = 1
    is_blank: bool = False  # the value's column has only blanks, dashes and the like


def redesign(before: Layout, now: Layout) -> str | None:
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
    form = board.format or format_of(board.url, response)
    if form in PAGE_FORMATS and board.rows:
        raise UnexpectedDocument("a web page came back, and `rows` is for JSON and YAML")
    if form in PAGE_FORMATS or (form is None and board.table is not None):
        return _chosen(board, page_tables(response, form or "markdown"))
    if form is None:
        raise MappingError(
            'the answer does not say its format; set format = "json", "yaml", "csv", "html" or '
            '"markdown"'
        )
    if board.table is not None:
        raise MappingError(f"`table` is for HTML and Markdown, and this is {form.upper()}")
    if form == "csv":
        return delimited.table_of(response.text(), board.source_columns), Layout()
    parse = trees.parse_json if form == "json" else trees.parse_yaml
    return trees.table_of(parse(response.text()), board.rows, board.source_columns), Layout()


def named_by(wanted: int | str | None, tables: Sequence[PageTable]) -> list[int]:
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
    named = named_by(board.table, tables)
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
