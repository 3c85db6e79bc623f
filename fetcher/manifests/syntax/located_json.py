"""JSON whose objects know the line that they open on."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from fetcher.base.errors import FileError
from fetcher.base.validation import convert, limit_values, parse_json
from policies.items.item import Place

T = TypeVar("T")

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|([{}\n])')
_COMMENTED_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|//.*|/\*(?s:.*?)\*/|[{}:\n]')


class Located(dict[str, Any]):
    __slots__ = ("key_lines", "line")

    line: int
    key_lines: dict[str, int]  # only from `parse_commented`


def parse_located(text: str, name: str) -> dict[str, Any]:
    limit_values(text, name)
    lines = _opening_lines(text)

    def locate(pairs: list[tuple[str, Any]]) -> Located:
        located = Located(pairs)
        located.line = next(lines)
        return located

    document = parse_json(text, name, object_pairs_hook=locate)
    if not isinstance(document, dict):
        raise FileError(name, "holds no JSON object")
    return document


def parse_commented(text: str, name: str) -> Located:
    """JSON with comments and trailing commas. Each object knows the lines of its keys too."""
    import rapidjson

    limit_values(text, name)
    lines = _lines_of_objects(text)

    def locate(table: dict[str, Any]) -> Located:
        located = Located(table)
        located.line, located.key_lines = next(lines)
        return located

    try:
        mode = rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS
        document = rapidjson.loads(text, object_hook=locate, parse_mode=mode)
    except RecursionError as error:
        raise FileError(name, "nested too deep") from error
    except ValueError as error:
        at = re.fullmatch(r"Parse error at offset (\d+): (.*?)\.?", str(error))
        line = text.encode().count(b"\n", 0, int(at[1]) if at else 0) + 1
        raise FileError(name, f"not valid JSON: {at[2] if at else error}", line) from error
    if not isinstance(document, Located):
        raise FileError(name, "holds no JSON object")
    return document


def entries_of(table: object, entry_type: type[T], file: str) -> dict[str, tuple[T, Place]]:
    """A lockfile's table of packages."""
    if not isinstance(table, dict):
        raise FileError(file, "has no table of packages; have its tool write it again")
    places = {key: Place(file, getattr(value, "line", None)) for key, value in table.items()}
    return {k: (convert(table[k], entry_type, at, entry=k), at) for k, at in places.items()}


def key_line(text: str, table: str, key: str) -> int | None:
    """For a key whose value is no object, in a table that has a name of its own."""
    opening = re.search(rf'"{re.escape(table)}"\s*:\s*{{', text)
    written = re.escape(key).replace("/", r"\\?/")
    found = opening and re.compile(rf'"{written}"\s*:').search(text, opening.end())
    return text.count("\n", 0, found.start()) + 1 if found else None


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


def _lines_of_objects(text: str) -> Iterator[tuple[int, dict[str, int]]]:
    """The same, with the lines of each one's keys."""
    line, key = 1, ('""', 1)
    open_objects: list[tuple[int, dict[str, int]]] = []
    for match in _COMMENTED_TOKEN.finditer(text):
        token = match[0]
        if token[0] == '"':
            key = token, line
        elif token == ":":
            open_objects[-1][1][json.loads(key[0])] = key[1]
        elif token == "{":
            open_objects.append((line, {}))
        elif token == "}":
            yield open_objects.pop()
        else:
            line += token.count("\n")
