"""`scores inspect`: what a source holds, and a `[[leaderboard]]` that was tried on it."""

import json
import re
from datetime import date
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, FileError, InputError, MappingError
from fetcher.documents.base import UnexpectedDocument, undecodable
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count
from fetcher.run.context import Context, Unknown
from fetcher.scores.leaderboards.board import read_one
from fetcher.scores.leaderboards.columns import columns_of
from fetcher.scores.leaderboards.formats import request_for
from fetcher.scores.leaderboards.starter import likeliest_first, mapping_for
from fetcher.scores.leaderboards.survey import FoundTable, survey
from fetcher.settings import Leaderboard
from fetcher.settings.base import check_url
from fetcher.settings.leaderboard import presets
from fetcher.sources.base import Get
from fetcher.web.addresses import Addresses
from fetcher.web.messages import MAX_BODY_BYTES, Fetch, Response
from fetcher.web.options import Fetches, FetchOptions
from fetcher.web.run import Job, Limits, fetch_all
from policies.base.records import cut
from policies.scores.observations import ScoreObservation, format_value

_LIMITS = Limits(max_fetches=20, deadline=120)
_GENERIC_NAME = re.compile(r"(?i)readme|index|main|master|gh-pages|blob|raw|results?|data|docs?")
_MOST_COLUMNS = 12
_EXAMPLES = 3
_LONGEST_EXAMPLE = 24
_COMMENTS = {
    "name": "Part of each score's id: choose it now, and keep it.",
    "where": "Narrowed, as rows differ in unit and direction. A list keeps more.",
    "benchmark": "Guessed: check the direction and the unit, and add the version.",
    "mean_over": "Each subject has many rows, so its score is their mean.",
    "null_values": "Taken to mean that there is no number.",
}
_UNPUBLISHED = "https://board.example/"  # a board is watched at an address, and a file has none
_BY_POSITION = "Nothing but their position tells some rows apart. Prefer `subjects` or `where`."


class Starter(Struct, frozen=True):
    """A proposed `[[leaderboard]]`, with the scores that it gives."""

    table: int
    keys: dict[str, Any]
    scores: tuple[ScoreObservation, ...]
    unreadable: tuple[str, ...]


class Inspection(Struct, frozen=True, kw_only=True):
    as_of: date
    url: str
    fetches: Fetches | None = None
    format: str | None = None
    tables: tuple[FoundTable, ...] = ()
    starter: Starter | None = None
    preset: str | None = None  # one that reads this address
    problem: str = ""  # why there is no starter
    is_unreachable: bool = False

    @property
    def is_local(self) -> bool:
        return "://" not in self.url


def inspect_source(
    context: Context, options: FetchOptions, url: str, table: int | None
) -> Inspection:
    result = Inspection(as_of=context.as_of, url=url)
    if result.is_local:
        return _inspect_file(result, context.root / url, table)
    try:
        check_url("the URL", url)
    except ValueError as error:
        raise InputError(str(error)) from error

    async def read(fetch: Fetch) -> None:
        nonlocal result
        try:
            look = partial(_inspection, result, table)
            result = await Get(fetch)(request_for(url, None), look, is_slow=True)
        except FetchFailed as failure:
            result = replace(result, problem=failure.reason, is_unreachable=True)

    addresses = Addresses([url], context.settings.mirrors)
    tally = fetch_all([Job(url, 2, read)], addresses, options, _LIMITS, context.as_of)
    if tally.deferred:
        result = replace(result, problem=f"deferred: {tally.deferred[url]}")
    preset = next((name for name, keys in presets().items() if keys["url"] == url), None)
    return replace(result, fetches=tally.fetches, preset=preset)


def _inspect_file(blank: Inspection, path: Path, wanted: int | None) -> Inspection:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BODY_BYTES + 1)
    except OSError as error:
        problem = f"cannot be read: {error.strerror}; give a file or an https:// address"
        raise FileError(blank.url, problem) from error
    if len(body) > MAX_BODY_BYTES:
        raise FileError(blank.url, f"larger than the limit of {MAX_BODY_BYTES >> 20} MiB")
    try:
        url = _UNPUBLISHED + quote(path.name, errors="replace")
        return _inspection(blank, wanted, Response(url, 200, {}, body, 0))
    except UnexpectedDocument as error:
        return replace(blank, problem=str(error))
    except UnicodeError as error:
        return replace(blank, problem=undecodable(error))
    except RecursionError:
        return replace(blank, problem="the document is nested too deep")


def _inspection(blank: Inspection, wanted: int | None, response: Response) -> Inspection:
    form, found = survey(response)
    if wanted is not None and wanted >= len(found):
        raise InputError(f"--table {wanted}: the last table of this source is {len(found) - 1}")
    result = replace(blank, format=form, tables=tuple(found))
    problems = []
    for number in likeliest_first(found) if wanted is None else [wanted]:
        try:
            starter = _starter(number, found[number], response)
        except (MappingError, UnexpectedDocument, msgspec.ValidationError) as problem:
            problems.append(f"no [[leaderboard]] could be made for table {number}: {problem}")
        else:
            return replace(result, starter=starter)
    return replace(result, problem=problems[0])


def _starter(number: int, found: FoundTable, response: Response) -> Starter:
    url = response.url
    source = _name_of(str(found.locator.get("member", url)))
    title = found.heading if found.heading and "table" in found.locator else source
    keys = {
        "name": f"{source}-{number}" if number else source,
        "url": url,
        **found.locator,
        **{key: value for key, value in mapping_for(found.table, title).items() if value},
    }
    reading = read_one(msgspec.convert(keys, Leaderboard), response)
    return Starter(number, keys, tuple(reading.scores.values()), reading.problems)


def _name_of(url: str) -> str:
    parts = urlsplit(url)
    path = PurePosixPath(unquote(parts.path))
    names = (path.stem, *(parent.name for parent in path.parents))
    specific = (name for name in names if name and not _GENERIC_NAME.fullmatch(name))
    return next(specific, parts.hostname or url)


def inspection_text(result: Inspection, layout: Layout) -> str:
    page = Page(layout)
    held = f": {result.format}, {count(len(result.tables), 'table')}" if result.format else ""
    page.heading(result.url + held)
    for number, table in enumerate(result.tables):
        _table(page, number, table)
    if result.problem:
        page.heading("COULD NOT TELL", "magenta")
        prefix = "not read: " if result.is_unreachable else ""
        page.text(prefix + result.problem, indent=2, hang=2)
    if result.preset:
        page.heading(f'preset = "{result.preset}" is a ready mapping for this address.', "green")
    if not (starter := result.starter):
        return str(page)
    page.heading(f"From table {starter.table}, this gives {count(len(starter.scores), 'score')}:")
    claims = (score.claim for score in starter.scores[:_EXAMPLES])
    page.columns((c.subject.name, format_value(c.value, c.unit)) for c in claims)
    if starter.unreadable:
        unread = f"{count(len(starter.unreadable), 'row')} cannot be read: {starter.unreadable[0]}"
        page.text(unread, indent=2, hang=2)
    other = " --table N makes one for another table." if result.tables[1:] else ""
    page.heading(f"Add it to freshness.toml, then run `scores refresh`.{other}")
    return f"{page}\n{toml_of(starter, result.is_local)}"


def _table(page: Page, number: int, found: FoundTable) -> None:
    table, title = found.table, f": {found.heading}" if found.heading else ""
    page.heading(f"Table {number}{title} ({count(len(table.rows), 'row')})")
    columns = [column for column in columns_of(table) if table.rows and column.name != "_index"]
    shown = columns if page.layout.show_all else columns[:_MOST_COLUMNS]
    page.columns(
        (
            column.name,
            "number" if column.holds_numbers else "text" if column.cells else "blank",
            cut(next(iter(column.cells), ""), _LONGEST_EXAMPLE),
        )
        for column in shown
    )
    if rest := [column.name for column in columns[len(shown) :]]:
        page.text(cut("Also: " + " | ".join(rest), 1500), indent=2, hang=2)


def toml_of(starter: Starter, is_local: bool) -> str:
    lines = ["[[leaderboard]]"]
    for key, value in starter.keys.items():
        if remark := _BY_POSITION if value == ["_index"] else _COMMENTS.get(key):
            lines.append(f"# {remark}")
        if key == "url" and is_local:
            lines.append("# Replace it with the address where this file is published.")
        lines.append(f"{key} = {_literal(value)}")
    return "\n".join(lines) + "\n"


def _literal(value: object) -> str:
    if isinstance(value, dict):
        pairs = (
            f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _literal(key)} = {_literal(inner)}"
            for key, inner in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    # TOML reads JSON's lists and texts. What a terminal would obey is escaped too.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)


def inspection_json(result: Inspection) -> str:
    tables = [
        {"index": number, "heading": heading, "rows": len(table.rows), "columns": table.columns}
        for number, (heading, _, table) in enumerate(result.tables)
    ]
    starter = result.starter
    prefix = "source_unreachable: " if result.is_unreachable else ""
    reasons = starter.unreadable if starter else [prefix + result.problem]
    return document(
        result.as_of,
        fetches=result.fetches,
        url=result.url,
        format=result.format,
        tables=tables,
        preset=result.preset,
        leaderboard=toml_of(starter, result.is_local) if starter else None,
        unknowns=[Unknown(result.url, reason) for reason in reasons],
    )
