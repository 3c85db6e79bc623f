"""Every table that a document holds, with the keys that select it."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from fetcher.documents import archives, delimited, scripts, trees
from fetcher.documents.base import Table, UnexpectedDocument
from fetcher.scores.leaderboards import formats
from fetcher.scores.leaderboards.tables import data_members, member_as_response, page_tables, tree
from fetcher.settings.leaderboard import PAGE_FORMATS, Format
from fetcher.web.messages import Response

_MOST_LISTS = 60
_DEEPEST_LIST = 6
_VERSIONED = re.compile(r"[A-Za-z][- ]?\d[\d.]*[-A-Za-z ]|[A-Za-z][- ]\d")
_NAMING_FIELDS = ("name", "id", "title")


class FoundTable(NamedTuple):
    heading: str
    locator: dict[str, int | str]  # the keys of a `[[leaderboard]]` that select it
    table: Table


def survey(response: Response) -> tuple[str, list[FoundTable]]:
    if formats.is_zip(response):
        return "zip", _in_zip(response)
    formats.refuse_unread(response)
    held = formats.guessed(response)
    form = formats.stated(response) or held or "csv"
    # A file may have the wrong ending, but a page in the place of data is an error.
    if held in ("json", "jsonl", "parquet") and form in ("csv", "javascript", "html"):
        form = held
    return form, _within({"format": form}, "", _in_document(response, form))


def _within(keys: dict[str, int | str], name: str, found: list[FoundTable]) -> list[FoundTable]:
    return [
        FoundTable(" ".join(filter(None, (name, each.heading))), keys | each.locator, each.table)
        for each in found
    ]


def _in_zip(response: Response) -> list[FoundTable]:
    names = data_members(response)
    found, problems = [], []
    for name, body in zip(names, archives.unpacked(response.body, names), strict=True):
        member = member_as_response(response, name, body)
        try:
            formats.refuse_unread(member)
            inner = _in_document(member, formats.stated(member) or "csv")
        except (UnexpectedDocument, UnicodeError) as problem:
            problems.append(f"{name}: {problem}")
        else:
            found += _within({"member": name}, name, inner)
    if not found:
        raise UnexpectedDocument(problems[0])
    return found


def _in_document(response: Response, form: Format) -> list[FoundTable]:
    if form == "csv":
        return [FoundTable("", {}, delimited.table_of(response.exact_text(), ()))]
    if form == "javascript":
        if not (found := _in_scripts(response, is_page=False)):
            raise UnexpectedDocument("this is JavaScript, and it spells out no list of records")
        return found
    if form not in PAGE_FORMATS:
        document = tree(response, form)
        return _in_tree(document) or [_at(document, "[@]")]
    embedded = _in_scripts(response, is_page=True) if form == "html" else []
    try:
        return _in_page(response, form) + embedded
    except UnexpectedDocument:
        if not embedded:
            raise
        return embedded


def _in_page(response: Response, form: Format) -> list[FoundTable]:
    tables = page_tables(response, form)
    uses = Counter(each.heading.casefold() for each in tables)
    found = []
    for number, each in enumerate(tables):
        # A heading outlasts a new table above it, unless it holds a date or the like.
        lasts = each.heading and not re.search(r"\b20\d\d\b", each.heading)
        is_named = lasts and uses[each.heading.casefold()] == 1
        locator: int | str = each.heading if is_named else number
        found.append(FoundTable(each.heading, {"table": locator}, each.table))
    return found


def _in_scripts(response: Response, is_page: bool) -> list[FoundTable]:
    found = []
    for name, (value, *others) in scripts.data_in(response.text(), is_page).items():
        with suppress(UnexpectedDocument):
            found += [] if others else _within({"embedded": name}, name, _in_tree(value))
    return found[:_MOST_LISTS]


def _in_tree(document: Any) -> list[FoundTable]:
    return [_at(document, path) for path in islice(_lists(document, "", 0), _MOST_LISTS)]


def _at(document: Any, path: str) -> FoundTable:
    return FoundTable(path, {"rows": path} if path else {}, trees.table_of(document, path, ()))


def _lists(value: Any, path: str, depth: int) -> Iterator[str]:
    """JMESPath to each list or object of records that does not merely group other lists."""
    if not isinstance(value, dict | list) or not value or depth > _DEEPEST_LIST:
        return
    if trees.split_records(value):
        yield path
        return
    members = list(value.values() if isinstance(value, dict) else value)
    are_records = all(isinstance(member, dict) for member in members)
    is_table = are_records and not (_groups_lists(members) or _groups_models(value))
    if is_table and (isinstance(value, list) or len(value) > 1):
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


def _groups_models(value: dict[str, Any] | list[Any]) -> bool:
    """`{category: {model: scores}}`, and not the reverse: a model's name has a version or size."""

    def versioned(names: Collection[str]) -> float:
        return sum(bool(_VERSIONED.search(str(name))) for name in names) / max(len(names), 1)

    if not isinstance(value, dict):
        return False
    inner = {name for member in value.values() for name in member}
    return len(inner) > 2 and versioned(inner) > 0.5 > versioned(value)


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
