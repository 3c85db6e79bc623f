"""Reads a user's file into a type, or says where it is wrong and how to fix it."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import tomli
from msgspec import inspect

from fetcher.base.errors import FileError

if TYPE_CHECKING:
    from policies.items.item import Place

T = TypeVar("T")

MAX_FILE_BYTES = 64 * 2**20
MAX_TYPED_BYTES = 2**20  # settings that only people write
MAX_GENERATED_BYTES = 256 * 2**20  # lockfiles, bills of materials and tools' logs
# A size in bytes does not bound the work: a value can be as short as `1,`.
MAX_VALUES = 5_000_000
MAX_JSON_VALUES = 10_000_000  # a real bill of materials takes over 20 bytes a value
_UP_TO_A_VALUE = r'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+")*+[,\[{]'
# tomli's time and memory grow with the square of a key's parts.
_DEEP_KEY = re.compile(
    r"""[\n{,][ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}"""
)
_TOML_PART = r"""[\w-]+|"[^"\n]*"|'[^'\n]*'"""
_TOML_KEY = rf"(?:{_TOML_PART})(?:[ \t]*\.[ \t]*(?:{_TOML_PART}))*+"
_TOML_START = (
    rf"^[ \t]*\[\[?[ \t]*(?P<table>{_TOML_KEY})[ \t]*]]?[ \t]*(?=[#\r]|$)"
    rf"|^[ \t]*(?P<key>{_TOML_KEY})[ \t]*="
)
# With the rows of an inline list that follow, which are most of a lockfile.
_TOML_LINE = re.compile(rf"(?:{_TOML_START}|.).*(?:\n[ \t]*+[{{\]].*)*+", re.MULTILINE)
_TOML_TOKEN = re.compile(
    _TOML_START + r'''|#[^\n]*|"""(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}'''
    r"""|(?P<text>"(?:[^"\\\n]|\\.)*+"|'[^'\n]*')""",
    re.MULTILINE | re.DOTALL,
)
_SLIPS = {
    "```": "remove the Markdown fence",
    r"/[/*]|#": "remove the comment",
    r"[]}]": "look for a stray comma or a missing value before the bracket",
    "[\u2018\u2019\u201c\u201d]": "use straight quotes",
    r"[^\S \t\r\n]|[\u200b\ufeff]": "remove the invisible character there",
    "<<<<<<<": "a merge conflict is not resolved",
}
_PLAIN_WORDS = {
    "`str`": "text",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
}


def read_text(path: Path, name: str, errors: str = "strict", limit: int = MAX_FILE_BYTES) -> str:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe does not say how long it is.
            data = b"" if size > limit else file.read(-1 if path.is_file() else limit + 1)
    except OSError as error:
        raise FileError(name, f"cannot be read: {error.strerror}") from error
    if max(size, len(data)) > limit:
        raise FileError(name, f"larger than the limit of {limit >> 20} MiB")
    return decode(data, name, errors)


def decode(data: bytes, name: str, errors: str = "strict") -> str:
    """The one place where a user's bytes become text: UTF-8, 16 or 32, with or without a mark."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(name, "not UTF-8 text; save the file as UTF-8", line) from error


def limit_size(text: str, name: str, mebibytes: int, syntax: str) -> None:
    if len(text) > mebibytes * 2**20:
        raise FileError(name, f"larger than the limit of {mebibytes} MiB for {syntax}")


def limit_values(text: str, name: str, most: int = MAX_VALUES) -> None:
    """Before parsing, so the marks within strings count too."""
    if len(text) > most and sum(map(text.count, "\n,[{=")) > most:
        raise FileError(name, f"more than the limit of {most:,} lines and values")


def limit_lines(text: str, name: str, mebibytes: int = 16, most: int = 500_000) -> None:
    """For a file that is read line by line in Python, which takes far longer."""
    limit_size(text, name, mebibytes, "this kind of file")
    limit_values(text, name, most)


def has_more_values(json_text: str, most: int) -> bool:
    """Each `,`, `[` and `{` outside a string counts. Nothing is built."""
    if len(json_text) <= most or sum(map(json_text.count, ",[{")) <= most:
        return False
    return bool(re.match(f"(?:{_UP_TO_A_VALUE}){{{most + 1}}}+", json_text))


def parse_toml(text: str, name: str) -> dict[str, Any]:
    limit_values(text, name)
    try:
        if _DEEP_KEY.search(f"\n{text}"):
            raise RecursionError
        return tomli.loads(text)
    except RecursionError as error:
        raise FileError(name, "nested too deep") from error
    except ValueError as error:
        at = re.search(r"\(at line (\d+), column (\d+)\)$", str(error))
        rest = text.split("\n", int(at[1]))[int(at[1]) - 1][int(at[2]) - 1 :] if at else ""
        raise FileError(name, f"not valid TOML: {error}{_slip_at(rest)}") from error


def parse_json(text: str, name: str, **hooks: Any) -> Any:
    if has_more_values(text, MAX_JSON_VALUES):
        raise FileError(name, f"more than the limit of {MAX_JSON_VALUES:,} values")
    try:
        return json.loads(text, **hooks)
    except json.JSONDecodeError as error:
        slip = _slip_at(text[error.pos : error.pos + 7]) if text.strip() else "; the file is empty"
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        raise FileError(
            name, f"not valid JSON: {problem}{slip}", error.lineno, error.colno
        ) from error
    except RecursionError as error:
        raise FileError(name, "nested too deep") from error
    except ValueError as error:
        raise FileError(name, f"not valid JSON: {error}") from error


def _slip_at(rest: str) -> str:
    """Parsers say what they expected, and not what stands there."""
    return next((f"; {slip}" for start, slip in _SLIPS.items() if re.match(start, rest)), "")


def read_json(path: Path) -> Any:
    data = parse_json(read_text(path, str(path)), str(path))
    require_text(data, str(path))
    return data


def convert(
    data: object, target: type[T], name: "str | Place", toml: str = "", entry: str = ""
) -> T:
    """With the file's `toml` text, the message can give the line. `entry` names a part of it."""
    try:
        return msgspec.convert(data, target)
    except (msgspec.ValidationError, UnicodeError) as error:
        problem, _, where = str(error).partition(" - at ")
        path = where.rpartition("$")[2].strip(".`")
        expected = _type_at(inspect.type_info(target), path)
        key = path.rpartition(".")[2].partition("[")[0]
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
            key = unknown[1]
            problem = f"unknown key {key!r}; {suggest(key, _choices(expected))}"
            if toml and path and key in _choices(inspect.type_info(target)):
                problem = f"unknown key {key!r}; move its line above the first [table]"
        elif unknown := re.fullmatch(r"Invalid enum value '(.*)'", problem):
            problem = f"unknown value {unknown[1]!r}; {suggest(unknown[1], _choices(expected))}"
        else:
            problem = _reword(problem)
        problem = ": ".join(filter(None, [entry, path, problem]))
        raise FileError(name, problem, *_lines_of(key, path, toml)[:1]) from error


def printable(text: str) -> str:
    """A file's name need not be UTF-8, and a report must be."""
    return text.encode(errors="backslashreplace").decode()


def require_text(value: object, name: str) -> None:
    """JSON and command lines can hold half a surrogate pair, which no record could."""
    try:
        msgspec.json.encode(value, enc_hook=str)
    except UnicodeError as error:
        raise FileError(name, "it holds text that is not valid Unicode") from error


def nearest(wrong: str, known: Iterable[str]) -> str | None:
    by_lower = {name.lower(): name for name in known}
    return next((by_lower[name] for name in get_close_matches(wrong.lower(), by_lower, n=1)), None)


def suggest(wrong: str, known: Iterable[str]) -> str:
    names = list(known)
    if name := nearest(wrong, names):
        return f"did you mean {name!r}?"
    return "choose from " + ", ".join(names[:40]) + (", …" if names[40:] else "")


def _reword(problem: str) -> str:
    if "[0-9]{4}" in problem or "RFC3339" in problem:
        return "not a real date; write it as YYYY-MM-DD"
    problem = problem.replace("Object missing required field", "add the missing key")
    problem = problem.replace(" | null`", "`")
    if re.fullmatch(r"Expected `str`, got `(int|float|date|bool)`", problem):
        return "expected text; put the value in quotes"
    for term, words in _PLAIN_WORDS.items():
        problem = problem.replace(term, words)
    return problem[0].lower() + problem[1:]


def _type_at(found: inspect.Type, path: str) -> inspect.Type:
    for step in [*re.findall(r"\[[^]]*]|[^.[]+", path), ""]:
        if isinstance(found, inspect.UnionType):
            found = found.types[0]
        if isinstance(found, inspect.StructType):
            found = next((f.type for f in found.fields if f.encode_name == step), found)
        elif isinstance(found, inspect.CollectionType) and step:
            found = found.item_type
        elif isinstance(found, inspect.DictType):
            found = found.value_type if step else found.key_type
    return found


def _choices(expected: inspect.Type) -> list[str]:
    if isinstance(expected, inspect.StructType):
        return [field.encode_name for field in expected.fields]
    return list(map(str, expected.values)) if isinstance(expected, inspect.LiteralType) else []


def _lines_of(key: str, path: str, toml: str) -> list[int]:
    """Those of each `key =` at or after the table that the path starts in."""
    start = 1
    if table := re.match(r"(\w+)(?:\[(\d+)])?", path):
        starts, position = table_lines(toml, table[1]), int(table[2] or 0)
        start = starts[position] if position < len(starts) else 1
    assigned = re.compile(rf"[^#]*?\b{re.escape(key)}\b['\"]? *[]=]")
    lines = enumerate(toml.split("\n")[start - 1 :], start)
    return [number for number, line in lines if key and assigned.match(line)]


def _located(toml: str, with_values: bool = False) -> Iterator[tuple[tuple[str, ...], int, bool]]:
    """The path of each table, key and quoted value, its line, and whether it is a table."""
    table: tuple[str, ...] = ()
    path, line, position = table, 1, 0
    # Only inside a string of several lines can a line look like a key and be none.
    is_by_line = not (with_values or '"""' in toml or "'''" in toml)
    for token in (_TOML_LINE if is_by_line else _TOML_TOKEN).finditer(toml):
        if not token.lastgroup:
            continue
        line += toml.count("\n", position, token.start())
        position = token.start()
        if token.lastgroup == "text":
            yield (*path, token["text"][1:-1].replace('\\"', '"')), line, False
        elif key := token["table"] or token["key"]:
            path = _parts_of(key)
            table, path = (path, path) if token["table"] else (table, table + path)
            yield path, line, token.lastgroup == "table"


@lru_cache(maxsize=256)  # a lockfile repeats a few keys thousands of times
def _parts_of(key: str) -> tuple[str, ...]:
    return tuple(part.strip("\"'") for part in re.findall(_TOML_PART, key))


def table_lines(toml: str, table: str) -> list[int]:
    """The line of each `[[table]]`, which the parser does not tell."""
    return [line for path, line, is_table in _located(toml) if is_table and path == (table,)]


def name_lines(toml: str, table: str) -> Iterator[int]:
    """The line of `name` in each `[[table]]`."""
    return (line for path, line, _ in _located(toml) if path == (table, "name"))


class TomlLines:
    """The first line of each key and quoted value in a valid TOML text."""

    def __init__(self, toml: str) -> None:
        self._lines = {path: line for path, line, _ in reversed([*_located(toml, True)])}

    def of(self, *path: str) -> int | None:
        """A key, or a text in its value; failing that, the nearest key above."""
        return self._lines.get(path) or (self.of(*path[:-1]) if path else None)
