"""Every table that a document holds, for someone who has no mapping for it yet."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from fetcher.documents import delimited, trees
from fetcher.documents.base import Table
from fetcher.scores.leaderboards.formats import format_of, page_tables
from fetcher.settings.leaderboard import PAGE_FORMATS, Format
from fetcher.web.messages import Response

_MOST_LISTS = 30
_DEEPEST_LIST = 5
_NAMING_FIELDS = ("name", "id", "title")


class Found(NamedTuple):
    heading: str
    locator: dict[str, int | str]  # the keys of a `[[leaderboard]]` that select it
    table: Table


def survey(url: str, response: Response) -> tuple[Format, list[Found]]:
    form = format_of(url, response) or _by_look(response.text())
    if form in PAGE_FORMATS:
        tables = page_tables(response, form)
        uses = Counter(each.heading.casefold() for each in tables)
        found = []
        for number, each in enumerate(tables):
            # A heading outlasts a new table above it, unless it holds a date or the like.
            lasts = each.heading and not re.search(r"\b20\d\d\b", each.heading)
            is_named = lasts and uses[each.heading.casefold()] == 1
            locator: int | str = each.heading if is_named else number
            found.append(Found(each.heading, {"table": locator}, each.table))
        return form, found
    if form == "csv":
        return form, [Found("", {}, delimited.table_of(response.text(), ()))]
    document = (trees.parse_json if form == "json" else trees.parse_yaml)(response.text())
    paths = list(islice(_lists(document, "", 0), _MOST_LISTS))
    return form, [
        Found(path, {"rows": path} if path else {}, trees.table_of(document, path, ()))
        for path in paths or ["[@]"]
    ]


def _by_look(text: str) -> Format:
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
