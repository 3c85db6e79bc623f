"""What a source holds, and a `[[leaderboard]]` that was tried on it. It records nothing."""

import re
from datetime import date
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, InputError, MappingError
from fetcher.documents.base import UnexpectedDocument
from fetcher.run.context import Context, Unknown
from fetcher.scores.leaderboards.board import read_one
from fetcher.scores.leaderboards.columns import Column, columns_of
from fetcher.scores.leaderboards.formats import request_for
from fetcher.scores.leaderboards.starter import mapping_for
from fetcher.scores.leaderboards.survey import Found, survey
from fetcher.settings import Leaderboard
from fetcher.settings.base import check_url
from fetcher.settings.presets import presets
from fetcher.sources.base import Get
from fetcher.web.addresses import Addresses
from fetcher.web.messages import Fetch, Response
from fetcher.web.options import Fetches, FetchOptions
from fetcher.web.run import Job, Limits, fetch_all
from policies.scores.observations import ScoreObservation

_LIMITS = Limits(max_fetches=20, deadline=120)
_SAYS_NOTHING = re.compile(r"(?i)readme|index|main|master|gh-pages|blob|raw|results?|data|docs?")


class SeenTable(Struct, frozen=True):
    heading: str
    rows: int
    columns: tuple[Column, ...]


class Starter(Struct, frozen=True):
    table: int
    keys: dict[str, Any]
    scores: tuple[ScoreObservation, ...]
    unreadable: tuple[str, ...]


class Inspection(Struct, frozen=True, kw_only=True):
    as_of: date
    url: str
    fetches: Fetches | None = None
    format: str | None = None
    tables: tuple[SeenTable, ...] = ()
    starter: Starter | None = None
    preset: str | None = None  # one that reads this address
    unknowns: tuple[Unknown, ...] = ()


def inspect_source(
    context: Context, options: FetchOptions, url: str, table: int | None
) -> Inspection:
    try:
        check_url("the URL", url)
    except ValueError as error:
        raise InputError(str(error)) from error
    result = Inspection(as_of=context.as_of, url=url)

    async def read(fetch: Fetch) -> None:
        nonlocal result
        try:
            look = partial(_inspection, result, table)
            result = await Get(fetch)(request_for(url, None), look, is_slow=True)
        except FetchFailed as failure:
            result = _untold(result, f"source_unreachable: {failure.reason}")

    addresses = Addresses([url], context.settings.mirrors)
    tally = fetch_all([Job(url, 2, read)], addresses, options, _LIMITS, context.as_of)
    if tally.deferred:
        result = _untold(result, f"deferred: {tally.deferred[url]}")
    preset = next((name for name, keys in presets().items() if keys["url"] == url), None)
    return replace(result, fetches=tally.fetches, preset=preset)


def _untold(inspection: Inspection, reason: str) -> Inspection:
    return replace(inspection, unknowns=(Unknown(inspection.url, reason),))


def _inspection(blank: Inspection, wanted: int | None, response: Response) -> Inspection:
    form, found = survey(blank.url, response)
    if wanted is not None and wanted >= len(found):
        raise InputError(f"--table {wanted}: the last table of this source is {len(found) - 1}")
    tables = [SeenTable(f.heading, len(f.table.rows), tuple(columns_of(f.table))) for f in found]
    result = replace(blank, format=form, tables=tuple(tables))
    by_promise = sorted(range(len(found)), key=lambda number: -_figures(tables[number]))
    problems = []
    for number in by_promise if wanted is None else [wanted]:
        try:
            starter = _tried(number, found[number], blank.url, form, response)
        except (MappingError, UnexpectedDocument, msgspec.ValidationError) as problem:
            problems.append(f"no [[leaderboard]] could be made for table {number}: {problem}")
        else:
            return replace(result, starter=starter)
    return _untold(result, problems[0])


def _figures(table: SeenTable) -> int:
    return sum(len(c.cells) for c in table.columns if c.holds_numbers and c.name != "_index")


def _tried(number: int, found: Found, url: str, form: str, response: Response) -> Starter:
    source = _name_of(url)
    title = found.heading if found.heading and "table" in found.locator else source
    keys = {
        "name": f"{source}-{number}" if number else source,
        "url": url,
        "format": form,
        **found.locator,
        **{key: value for key, value in mapping_for(found.table, title).items() if value},
    }
    reading = read_one(msgspec.convert(keys, Leaderboard), response)
    return Starter(number, keys, tuple(reading.scores.values()), tuple(reading.unreadable.values()))


def _name_of(url: str) -> str:
    parts = urlsplit(url)
    path = PurePosixPath(unquote(parts.path))
    names = (path.stem, *(parent.name for parent in path.parents))
    telling = (name for name in names if name and not _SAYS_NOTHING.fullmatch(name))
    return next(telling, parts.hostname or url)
