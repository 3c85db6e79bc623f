"""Reads the `[[leaderboard]]` tables that share one name, each row as a score."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, MappingError
from fetcher.documents import numbers
from fetcher.documents.base import MISALIGNED, UnexpectedDocument
from fetcher.scores.leaderboards.rows import Row, as_text, reshaped, rows_of
from fetcher.scores.leaderboards.tables import Layout, layout_change, request_for, table_in
from fetcher.settings.leaderboard import Leaderboard, columns_in
from fetcher.sources.base import Get
from fetcher.web.messages import Request, Response
from policies.base.digests import digest
from policies.base.records import fitted, timestamp
from policies.scores.comparability import UNKNOWN
from policies.scores.observations import ID_LENGTH, ScoreObservation
from policies.scores.records import Claim

_NO_METHOD = "Not stated by the source."


class BoardReading(NamedTuple):
    scores: dict[str, ScoreObservation]
    unreadable: dict[str, str]  # the id of a row that is there -> why it gave no score
    upstreams: dict[str, str]  # a score's id -> its `upstream`, where cells give that
    layouts: dict[str, Layout]  # by the digest of the `[[leaderboard]]`


class NotANumber(Exception):
    """The value's cell holds text that is no number, and no known way to say that there is none."""


def usual_cost(boards: Sequence[Leaderboard]) -> int:
    return sum(1 + request.is_page for request in set(map(request_of, boards)))


async def read_tables(
    boards: Sequence[Leaderboard], get: Get, earlier: Mapping[str, Layout]
) -> BoardReading:
    whole = BoardReading({}, {}, {}, {})
    for board in boards:
        request = request_of(board)
        part = await get(request, partial(read_one, board), is_slow=request.is_page)
        for table, layout in part.layouts.items():
            if table in earlier and (problem := layout_change(earlier[table], layout)):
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
            raise MappingError(_duplicate_rows(first, row))
        if score:
            reading.scores.setdefault(name, score)
        if columns_in(board.upstream):
            reading.upstreams[name] = row.known_text(board.upstream) or ""
    if reading.unreadable and not reading.scores:
        raise MappingError(next(iter(reading.unreadable.values())))
    return reading


def _duplicate_rows(one: Row, other: Row) -> str:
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


def score_id(row: Row) -> str:
    benchmark, subject = _benchmark(row), _subject(row)
    return digest(
        [
            row.board.title,
            [benchmark[part] for part in ("name", "version", "split", "metric")],
            [subject["name"], subject["exact_version"]],
            [cell for _, cell in _key(row)],
        ]
    )[:ID_LENGTH]


def observation_of(row: Row, name: str, retrieved_at: int, content_sha256: str) -> ScoreObservation:
    board = row.board
    compared: dict[str, Any] = {
        "benchmark": _benchmark(row),
        "value": _value(row),
        "unit": row.text(board.unit) or UNKNOWN,
        "reported_by": row.text(board.reported_by),
        "setup": _setup(row),
        "sample_size": _count(row, board.sample_size),
    }
    source = {
        "ref": board.url,
        "retrieved_at": timestamp(retrieved_at),
        "published_at": row.known_text(board.published_at) or "",
        "content_sha256": content_sha256,
    }
    method = row.text(board.method) or _NO_METHOD
    whole = compared | {"subject": _subject(row), "source": source, "method": method}
    try:
        claim = msgspec.convert(fitted(whole, Claim), Claim)
    except msgspec.ValidationError as error:
        raise MappingError(f"the row of {row.subject!r} gives no valid score: {error}") from error
    return ScoreObservation(
        id=name,
        leaderboard=board.title,
        key=_key(row),
        claim=claim,
        fingerprint=digest([compared, board.url]),
    )


def _key(row: Row) -> tuple[tuple[str, str], ...]:
    return tuple((column, row.cells.get(column, "")) for column in sorted(row.board.key))


def _benchmark(row: Row) -> dict[str, str]:
    templates = row.board.benchmark
    return {
        "name": row.text(templates.name) or UNKNOWN,
        "version": row.text(templates.version) or UNKNOWN,
        "split": row.text(templates.split),
        "metric": row.text(templates.metric) or UNKNOWN,
        "direction": row.text(templates.direction).lower(),
    }


def _subject(row: Row) -> dict[str, str]:
    return {
        "name": row.subject,
        "exact_version": row.known_text(row.board.subject_version) or row.subject,
        "kind": row.text(row.board.subject_kind),
    }


def _value(row: Row) -> float | None:
    board = row.board
    if problem := row.cells.get(MISALIGNED):
        raise NotANumber(f"the row of {row.subject!r} {problem}, so its cells cannot be placed")
    text = row.text(board.value)
    nulls = {as_text(spelling).lower() for spelling in board.null_values}
    if numbers.says_no_value(text) or text.lower() in nulls:
        return None
    number = row.number(board.value, re.escape(row.text(board.unit)))
    if number is None:
        raise NotANumber(
            f"{text[:60]!r}, the value of {row.subject!r}, is not a number; if it means that "
            "there is none, add it to null_values; if it holds one, cut that out with `columns`"
        )
    if number in {numbers.number(spelling, ".") for spelling in nulls}:
        return None
    return float(number * Decimal(str(board.scale)))


def _setup(row: Row) -> dict[str, object]:
    templates = row.board.setup
    texts = ("hardware", "cpu", "os", "precision", "harness")
    figures: dict[str, float | None] = {"batch_size": _count(row, templates.batch_size)}
    for name in ("accelerator_memory_gb", "ram_gb"):
        size = row.number(getattr(templates, name), unit="(?i:gi?b)")
        figures[name] = None if size is None else float(size)
    # What is no number (`auto`) still tells one setup from another.
    others = [
        (name, text)
        for name, figure in figures.items()
        if figure is None and (text := row.known_text(getattr(templates, name)))
    ]
    settings = [row.known_text(templates.settings), *(f"{k}={v}" for k, v in (*_key(row), *others))]
    return {
        **{name: row.known_text(getattr(templates, name)) for name in texts},
        **figures,
        "settings": "; ".join(filter(None, settings)) or None,
    }


def _count(row: Row, template: object) -> int | None:
    number = row.number(template)
    return int(number) if number and 1 <= number < 2**53 and number == int(number) else None
