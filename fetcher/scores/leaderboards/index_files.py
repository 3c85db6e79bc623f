"""A board whose address is an index, which names a file for each model."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import urljoin

from fetcher.base.errors import Deferred, FetchFailed, MappingError
from fetcher.documents import trees
from fetcher.documents.base import MAX_CELLS, Table, UnexpectedDocument
from fetcher.scores.leaderboards import formats
from fetcher.scores.leaderboards.tables import table_in, tree
from fetcher.settings.leaderboard import Leaderboard
from fetcher.sources.base import Get
from fetcher.web.addresses import origin
from fetcher.web.messages import Response

FILE = "_file"
MAX_FILES = 1000


class Files(NamedTuple):
    source: Response  # the index
    table: Table  # the rows of every file that was read
    unread: dict[str, str]  # a file's name -> why


async def read_files(board: Leaderboard, get: Get, read_before: Sequence[str]) -> Files:
    """`read_before` has the addresses that the last run read, in its order."""
    index, names = await get(formats.request_for(board.url, None), partial(_listed, board))
    rows: list[dict[str, str]] = []
    unread: dict[str, str] = {}
    cells, mark = 0, "."
    for position, name in enumerate(_in_turn(board.url, names, read_before)):
        try:
            request = formats.request_for(_address(board.url, name), board.format)
            table = await get(request, partial(_table, board), is_slow=True)
        except FetchFailed as failure:
            # Any file may hold a part of any mean.
            if board.mean_over:
                raise
            unread[name] = f"{name} was not read: {failure.reason}"
        except Deferred as reason:
            if board.mean_over or not rows:
                raise
            unread[name] = (
                f"{len(names) - position} of its {len(names)} files were not read: {reason}; "
                "each takes a fetch, so raise the cap, or run again to go on with them"
            )
            break
        else:
            rows += (row | {FILE: name} for row in table.rows)
            mark = table.likely_mark
            if (cells := cells + sum(map(len, table.rows))) > MAX_CELLS:
                raise FetchFailed(board.url, f"its files pass the limit of {MAX_CELLS:,} cells")
    if not rows:
        raise FetchFailed(board.url, next(iter(unread.values())))
    places = {name: place for place, name in enumerate(names)}
    rows.sort(key=lambda row: places[row[FILE]])
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return Files(index, Table(columns, rows, mark), unread)


def _in_turn(index: str, names: list[str], read_before: Sequence[str]) -> list[str]:
    """From where the last run stopped, so that a small cap still reaches every file."""
    following = {}
    for place, name in enumerate(names, 1):
        with suppress(FetchFailed):
            following[_address(index, name)] = place
    start = next((following[url] for url in reversed(read_before) if url in following), 0)
    return names[start:] + names[:start]


def _listed(board: Leaderboard, index: Response) -> tuple[Response, list[str]]:
    names = trees.pick(tree(index, formats.stated(index) or "json"), "files", board.files)
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise MappingError(f"files = {board.files!r} must give a list of addresses")
    if not names:
        raise UnexpectedDocument("the index names no file")
    if len(names) > MAX_FILES:
        raise UnexpectedDocument(f"the index names more than the limit of {MAX_FILES:,} files")
    return index, list(dict.fromkeys(name.encode(errors="replace").decode() for name in names))


def _address(index: str, name: str) -> str:
    try:
        url = urljoin(index, name)
        is_beside = origin(url) == origin(index)
    except ValueError:
        is_beside = False
    if not is_beside or not name.isprintable():
        raise FetchFailed(index, "it is not an address on the index's own host")
    return url


def _table(board: Leaderboard, response: Response) -> Table:
    try:
        table, _ = table_in(response, board)
    except MappingError as error:  # one odd file is no fault of the mapping
        raise UnexpectedDocument(str(error)) from error
    if not table.rows:
        raise UnexpectedDocument("the document holds no rows")
    return table
