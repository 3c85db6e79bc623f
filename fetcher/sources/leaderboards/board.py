"""Reads the `[[leaderboard]]` tables that share one name."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

from fetcher.documents import delimited, trees
from fetcher.documents.base import Table, UnexpectedDocument
from fetcher.errors import MappingError
from fetcher.settings.leaderboard import Format, Leaderboard
from fetcher.sources.base import Get
from fetcher.sources.leaderboards.rows import Row, rows_of
from fetcher.sources.leaderboards.scores import NotANumber, score_id, sighting_of
from fetcher.web.messages import Request, Response
from policies.sightings import Sighting

_BY_SUFFIX: dict[str, Format] = {
    "json": "json",
    "yaml": "yaml",
    "yml": "yaml",
    "csv": "csv",
    "tsv": "csv",
    "tab-separated-values": "csv",
}


class BoardReading(NamedTuple):
    scores: dict[str, Sighting]
    unreadable: dict[str, str]  # the id of a row that is there -> why it gave no score


def usual_cost(boards: Sequence[Leaderboard]) -> int:
    return sum(1 + request.is_page for request in set(map(_request, boards)))


async def read(boards: Sequence[Leaderboard], get: Get) -> BoardReading:
    whole = BoardReading({}, {})
    for board in boards:
        part = await get(_request(board), partial(_read_one, board))
        for name, score in part.scores.items():
            if whole.scores.setdefault(name, score).fingerprint != score.fingerprint:
                raise MappingError(
                    f"two tables of this name give {score.claim.subject.name!r} different scores "
                    "under one identity; give each its own name"
                )
        whole.unreadable.update(part.unreadable)
    return whole


def _request(board: Leaderboard) -> Request:
    # An address that does not say it is data may be a web page.
    return Request(board.url, is_page=_declared_format(board) is None)


def _declared_format(board: Leaderboard) -> Format | None:
    return board.format or _BY_SUFFIX.get(
        PurePosixPath(urlsplit(board.url).path).suffix[1:].lower()
    )


def _table(board: Leaderboard, response: Response) -> Table:
    subtype = response.media_type.rpartition("/")[2].rpartition("+")[2].removeprefix("x-")
    form = board.format or _BY_SUFFIX.get(subtype) or _declared_format(board)
    if form == "csv":
        return delimited.table_of(response.text(), board.source_columns)
    if form:
        parse = trees.parse_json if form == "json" else trees.parse_yaml
        return trees.table_of(parse(response.text()), board.rows, board.source_columns)
    if "html" in subtype:
        raise UnexpectedDocument("a web page came back, not JSON, YAML or CSV")
    raise MappingError('the answer does not say its format; set format = "json", "yaml" or "csv"')


def _read_one(board: Leaderboard, response: Response) -> BoardReading:
    table = _table(board, response)
    if not table.rows:
        raise UnexpectedDocument("the document holds no rows")
    reading = BoardReading({}, {})
    first_rows: dict[str, Row] = {}
    digest = response.sha256
    for row in rows_of(board, table):
        name = score_id(row)
        try:
            score = sighting_of(row, name, response.retrieved_at, digest)
        except NotANumber as problem:
            reading.unreadable[name] = str(problem)
            score = None
        first = first_rows.setdefault(name, row)
        known = reading.scores.get(name)
        if first is not row and (known and known.fingerprint) != (score and score.fingerprint):
            raise MappingError(_twins(first, row))
        if score:
            reading.scores.setdefault(name, score)
    if reading.unreadable and not reading.scores:
        raise MappingError(next(iter(reading.unreadable.values())))
    return reading


def _twins(one: Row, other: Row) -> str:
    def is_text(name: str) -> bool:
        return any(char.isalpha() for row in (one, other) for char in row.cells.get(name, ""))

    differing = [n for n in one.cells | other.cells if one.cells.get(n) != other.cells.get(n)]
    named = ", ".join(
        sorted(differing, key=lambda name: (name == "_index", not is_text(name)))[:12]
    )
    return (
        f"two rows are both {one.subject!r}; add to `key` or `where` a column that tells them "
        f"apart: {named}"
    )
