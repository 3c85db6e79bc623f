"""JSON whose objects know the line that they open on."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

from fetcher.base.errors import FileError
from fetcher.base.validation import convert, parse_json
from policies.items.item import Place

T = TypeVar("T")

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|([{}\n])')


class Located(dict[str, Any]):
    __slots__ = ("line",)

    line: int


def parse_located(text: str, name: str) -> dict[str, Any]:
    lines = _opening_lines(text)

    def locate(pairs: list[tuple[str, Any]]) -> Located:
        located = Located(pairs)
        located.line = next(lines)
        return located

    document = parse_json(text, name, object_pairs_hook=locate)
    if not isinstance(document, dict):
        raise FileError(name, "holds no JSON object")
    return document


def entries_of(table: object, entry_type: type[T], file: str) -> dict[str, tuple[T, Place]]:
    """A lockfile's table of packages."""
    if not isinstance(table, dict):
        raise FileError(file, "has no table of packages; have its tool write it again")
    places = {key: Place(file, getattr(value, "line", None)) for key, value in table.items()}
    return {k: (convert(table[k], entry_type, at, entry=k), at) for k, at in places.items()}


def _opening_lines(text: str) -> Iterator[int]:
    """In the order in which the objects close, which is when the parser hands them over."""
    line, open_objects = 1, []
    for match in _TOKEN.finditer(text):
        if match[1] == "\n":
            line += 1
        elif match[1] == "{":
            open_objects.append(line)
        elif match[1] == "}":
            yield open_objects.pop()
