"""Reads the `[[leaderboard]]` tables that share one name, each row as a score."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import astuple, replace

from fetcher.base.errors import FetchFailed, MappingError
from fetcher.documents import numbers
from fetcher.documents.base import MISALIGNED, Table, UnexpectedDocument
from fetcher.scores.leaderboards.formats import request_for
from fetcher.scores.leaderboards.index_files import FILE, read_files
from fetcher.scores.leaderboards.rows import Row, as_text, reshaped, rows_of
from fetcher.scores.leaderboards.tables import Layout, layout_change, table_in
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
    unreadable: dict[str, str]  # the id of a row that is there, or a file -> why it gave no score
    upstreams: dict[str, str]  # a score's id -> its `upstream`, where cells give that
    layouts: dict[str, Layout]  # by the digest of the `[[leaderboard]]`
    doubtful: set[str]  # those of `unreadable` that may stand for any score

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.unreadable.values()))


class NotANumber(Exception):
    """The value's cell holds text that is no number, and no known way to say that there is none."""


def usual_cost(boards: Sequence[Leaderboard]) -> int:
    return sum(1 + request.is_page for request in set(map(request_of, boards)))


async def read_tables(
    boards: Sequence[Leaderboard],
    get: Get,
    earlier: Mapping[str, Layout],
    read_before: Sequence[str] = (),
) -> BoardReading:
    whole = BoardReading({}, {}, {}, {}, set())
    for board in boards:
        part = await _read(board, get, read_before)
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
        whole.doubtful.update(part.doubtful)
        whole.upstreams.update(part.upstreams)
        whole.layouts.update(part.layouts)
    return whole


def request_of(board: Leaderboard) -> Request:
    return request_for(board.url, None if board.files else board.format)


async def _read(board: Leaderboard, get: Get, read_before: Sequence[str]) -> BoardReading:
    if not board.files:
        return await get(request_of(board), partial(read_one, board), is_slow=True)
    index, table, unread = await read_files(board, get, read_before)
    try:
        reading = _scores_in(board, table, Layout(), index)
    except UnexpectedDocument as error:
        raise FetchFailed(board.url, str(error)) from error
    reading.unreadable.update(unread)
    reading.doubtful.update(unread)
    return reading


def read_one(board: Leaderboard, response: Response) -> BoardReading:
    table, layout = table_in(response, board)
    if not table.rows:
        raise UnexpectedDocument("the document holds no rows")
    return _scores_in(board, table, layout, response)


def _scores_in(board: Leaderboard, table: Table, layout: Layout, source: Response) -> BoardReading:
    table = reshaped(board, table)
    values = (cells.get(name, "") for cells in table.rows for name in columns_in(board.value))
    is_blank = len(table.rows) > 1 and all(map(numbers.says_no_value, values))
    layouts = {digest(board.digested): replace(layout, is_blank=is_blank)}
    reading = BoardReading({}, {}, {}, layouts, set())
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows_of(board, table):
        name = score_id(row)
        if problem := row.cells.get(MISALIGNED):
            reading.unreadable[name] = f"{problem}, so its cells cannot be placed"
            reading.doubtful.add(name)
        else:
            groups[name].append(row)
    for name, rows in groups.items():
        if columns_in(board.upstream):
            reading.upstreams[name] = rows[-1].known_text(board.upstream) or ""
        if board.mean_over and name in reading.doubtful:
            continue
        try:
            read = _mean_score if board.mean_over else _only_score
            reading.scores[name] = read(rows, name, source)
        except NotANumber as error:
            reading.unreadable[name] = str(error)
    if reading.unreadable and not reading.scores:
        raise MappingError(reading.problems[0])
    return reading


def _only_score(rows: Sequence[Row], name: str, source: Response) -> ScoreObservation:
    """A row may be repeated, if it says the same."""

    def said(row: Row) -> str | None:
        try:
            return _observation(row, name, source, _value(row)).fingerprint
        except NotANumber:
            return None

    first = rows[0]
    if other := next((row for row in rows[1:] if said(row) != said(first)), None):
        raise MappingError(_duplicate_rows(first, other))
    return _observation(first, name, source, _value(first))


def _mean_score(rows: Sequence[Row], name: str, source: Response) -> ScoreObservation:
    first, board = rows[0], rows[0].board
    shared = [n for each in (board.unit, *astuple(board.setup)) for n in columns_in(each)]
    for row in rows:
        if any(row.cells.get(column) != first.cells.get(column) for column in shared):
            raise MappingError(_duplicate_rows(first, row))
    value, count = _mean(rows, board.mean_over)
    return _observation(first, name, source, value, count or None)


def _mean(rows: Sequence[Row], over: Sequence[str]) -> tuple[Decimal | None, int]:
    """Over the first column, then those means over the second. Also counts the numbers in it."""
    if not over:
        if other := next((row for row in rows[1:] if _value(row) != _value(rows[0])), None):
            raise MappingError(_duplicate_rows(rows[0], other))
        value = _value(rows[0])
        return value, value is not None
    groups = defaultdict(list)
    for row in rows:
        groups[row.cells.get(over[-1], "")].append(row)
    parts = [_mean(group, over[:-1]) for group in groups.values()]
    known = [value for value, _ in parts if value is not None]
    # A blank is left out, but without a whole group it would be another mean.
    if not known or (len(over) > 1 and len(known) < len(parts)):
        return None, 0
    return sum(known, Decimal()) / len(known), sum(count for _, count in parts)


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


def _observation(
    row: Row, name: str, response: Response, value: Decimal | None, count: int | None = None
) -> ScoreObservation:
    board = row.board
    compared: dict[str, Any] = {
        "benchmark": _benchmark(row),
        "value": None if value is None else float(value),
        "unit": row.text(board.unit) or UNKNOWN,
        "reported_by": row.text(board.reported_by),
        "setup": _setup(row),
        "sample_size": count or _count(row, board.sample_size),
    }
    source = {
        "ref": board.url,
        "retrieved_at": timestamp(response.retrieved_at),
        "published_at": row.known_text(board.published_at) or "",
        "content_sha256": response.sha256,
    }
    whole = compared | {"subject": _subject(row), "source": source, "method": _method(row)}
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


def _method(row: Row) -> str:
    board = row.board
    _, note = numbers.split_note(row.text(board.value), row.text(board.unit))
    said = [row.text(board.method)]
    if board.mean_over:
        said.append(f"The mean over {', then '.join(board.mean_over)}.")
    else:
        said.append(note and f"Noted beside the number: {note}.")
        said.append(f"Read from {row.cells[FILE]}." if board.files else "")
    return " ".join(filter(None, said)) or _NO_METHOD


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


def _value(row: Row) -> Decimal | None:
    board = row.board
    text, unit = row.text(board.value), row.text(board.unit)
    figure, _ = numbers.split_note(text, unit)
    nulls = {as_text(spelling).lower() for spelling in board.null_values}
    if numbers.says_no_value(figure) or text.lower() in nulls:
        return None
    number = row.number(board.value, re.escape(unit), figure)
    if number is None:
        raise NotANumber(
            f"{text[:60]!r}, the value of {row.subject!r}, is not a number; if it means that "
            "there is none, add it to null_values; if it holds one, cut that out with `columns`"
        )
    if number in {numbers.number(spelling, ".") for spelling in nulls}:
        return None
    return number * Decimal(str(board.scale))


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
