"""Reads the `[[leaderboard]]` tables that share one name."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, MappingError
from fetcher.documents import numbers
from fetcher.documents.base import UnexpectedDocument
from fetcher.scores.leaderboards.formats import request_for
from fetcher.scores.leaderboards.layout import Layout, redesign, table_in
from fetcher.scores.leaderboards.rows import Row, reshaped, rows_of
from fetcher.scores.leaderboards.scores import NotANumber, observation_of, score_id
from fetcher.settings.leaderboard import Leaderboard, columns_in
from fetcher.sources.base import Get
from fetcher.web.messages import Request, Response
from policies.base.digests import digest
from policies.scores.observations import ScoreObservation


class BoardReading(NamedTuple):
    scores: dict[str, ScoreObservation]
    unreadable: dict[str, str]  # the id of a row that is there -> why it gave no score
    upstreams: dict[str, str]  # a score's id -> its `upstream`, where cells give that
    layouts: dict[str, Layout]  # by the digest of the `[[leaderboard]]`


def usual_cost(boards: Sequence[Leaderboard]) -> int:
    return sum(1 + request.is_page for request in set(map(request_of, boards)))


async def read(
    boards: Sequence[Leaderboard], get: Get, earlier: Mapping[str, Layout]
) -> BoardReading:
    whole = BoardReading({}, {}, {}, {})
    for board in boards:
        request = request_of(board)
        part = await get(request, partial(read_one, board), is_slow=request.is_page)
        for table, layout in part.layouts.items():
            if table in earlier and (problem := redesign(earlier[table], layout)):
                raise FetchFailed(board.url, f"the board has changed: {problem}")
        for name, score in part.scores.items():
            if whole.scores.setdefault(name, score).fingerprint != score.fingerprint:
                raise MappingError(
                    f"two tables of this name give {score.claim.subject.name!r} different scores "
                    "under one identity; give each its own name"
                )
        whole.unreadable.update(part.unreadable)
        whole.upstreams.update(part.upstreams)
        whole.layouts.update(part.layouts)
    return whole


def request_of(board: Leaderboard) -> Request:
    return request_for(board.url, board.format)


def read_one(board: Leaderboard, response: Response) -> BoardReading:
    table, layout = table_in(response, board)
    if not table.rows:
        raise UnexpectedDocument("the document holds no rows")
    table = reshaped(board, table)
    values = (cells.get(name, "") for cells in table.rows for name in columns_in(board.value))
    is_blank = len(table.rows) > 1 and all(map(numbers.says_no_value, values))
    layout = replace(layout, is_blank=is_blank)
    reading = BoardReading({}, {}, {}, {digest(board): layout})
    first_rows: dict[str, Row] = {}
    content_sha256 = response.sha256
    for row in rows_of(board, table):
        name = score_id(row)
        try:
            score = observation_of(row, name, response.retrieved_at, content_sha256)
        except NotANumber as problem:
            reading.unreadable[name] = str(problem)
            score = None
        first = first_rows.setdefault(name, row)
        known = reading.scores.get(name)
        if first is not row and (known and known.fingerprint) != (score and score.fingerprint):
            raise MappingError(_twins(first, row))
        if score:
            reading.scores.setdefault(name, score)
        if columns_in(board.upstream):
            reading.upstreams[name] = row.known_text(board.upstream) or ""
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
