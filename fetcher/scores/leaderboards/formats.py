"""Which format a leaderboard is in, and how to ask for it."""

import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from fetcher.documents.base import UnexpectedDocument
from fetcher.documents.page_tables import PageTable, tables_in
from fetcher.documents.pages import Task, read_outline
from fetcher.settings.leaderboard import PAGE_FORMATS, Format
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


def request_for(url: str, declared: Format | None) -> Request:
    # An address that does not say it is data may be a web page.
    return Request(url, is_page=(declared or _of_address(url)) in (None, *PAGE_FORMATS))


def format_of(url: str, response: Response) -> Format | None:
    subtype = response.media_type.rpartition("/")[2].rpartition("+")[2].removeprefix("x-")
    said, named = _BY_ENDING.get(subtype), _of_address(url)
    # A page in the place of a data file is a sign-in or an error, which the file's reader reports.
    return named if said == "html" and named not in (None, *PAGE_FORMATS) else said or named


def page_tables(response: Response, form: Format) -> list[PageTable]:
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
