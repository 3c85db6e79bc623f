"""JSON and YAML as tables. Nested fields get dotted names, and numbers stay as written."""

import json
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

import jmespath
import yaml

from fetcher.base.errors import MappingError
from fetcher.base.validation import MAX_VALUES, has_more_values
from fetcher.documents import base
from fetcher.documents.base import Table, UnexpectedDocument, size_of
from fetcher.documents.outline import Block, Grid, Heading, Paragraph, Text

_ROOT = "_root"
_LONGEST_PREFIX = 1000  # each field below repeats it
_ERROR_KEYS = frozenset({"error", "errors", "message", "detail"})


class _TextLoader(yaml.CSafeLoader):
    """PyYAML would read `3.10` as 3.1, `1:30` as 90 and `no` as false."""


for _tag in ("int", "float", "bool", "timestamp", "value"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


class _Fraction(float):
    """A float to `rows`, so that it equals the same number there; as text, `3.10` stays whole."""

    __slots__ = ("_written",)

    def __init__(self, text: str) -> None:
        self._written = str(Decimal(text))

    def __str__(self) -> str:
        return self._written


_Fraction.__name__ = "float"  # JMESPath's functions know a number by the name of its type
_JSON = json.JSONDecoder(parse_float=_Fraction, parse_constant=str)


def parse_json(text: str) -> Any:
    base.refuse_web_page(text, "JSON")
    _refuse_many_values(text)
    try:
        return _JSON.decode(text)
    except (ValueError, ArithmeticError) as error:
        raise UnexpectedDocument(f"not valid JSON: {error}") from error


def parse_json_lines(text: str) -> list[Any]:
    base.refuse_web_page(text, "JSON Lines")
    base.refuse_too_many(text.count("\n"))
    _refuse_many_values(text)
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            records += [_JSON.decode(line)] if line.strip() else []
        except (ValueError, ArithmeticError) as error:
            raise UnexpectedDocument(f"line {number} is not valid JSON") from error
    return records


def _refuse_many_values(text: str) -> None:
    if has_more_values(text, MAX_VALUES):
        raise UnexpectedDocument(f"more than the limit of {MAX_VALUES:,} values")


def parse_yaml(text: str) -> Any:
    base.refuse_web_page(text, "YAML")
    if len(text) > base.MAX_YAML_MEBIBYTES * 2**20:
        raise UnexpectedDocument(f"larger than the limit of {base.MAX_YAML_MEBIBYTES} MiB for YAML")
    try:
        _check_size(text)
        return yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        raise UnexpectedDocument(f"not valid YAML: {' '.join(str(error).split())}") from error


def _check_size(text: str) -> None:
    """Before anything is built: deep nesting crashes libyaml, and aliases multiply."""
    nodes = 0
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _TextLoader):
        nodes += (
            sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else size_of(event)
        )
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = size_of(event)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = nodes - before
        _within_limits(nodes // 2, len(open_nodes))


def _within_limits(cells: int, depth: int) -> None:
    base.refuse_too_many(cells)
    if depth > base.MAX_DEPTH:
        raise UnexpectedDocument(f"nested deeper than the limit of {base.MAX_DEPTH}")


def pick(document: Any, key: str, expression: str | None) -> dict[str, Any] | list[Any]:
    """What the JMESPath expression in the mapping's `key` gives."""
    if not isinstance(document, dict | list) or not document:
        raise UnexpectedDocument("the document holds no rows")
    if isinstance(document, dict):
        said = [value for name, value in document.items() if name in _ERROR_KEYS and value]
        others = (value for name, value in document.items() if name not in _ERROR_KEYS)
        if said and not any(isinstance(value, dict | list) for value in others):
            raise UnexpectedDocument(f"an error came back: {_text(said[0])[:200]}")
    try:
        found = jmespath.search(expression, document) if expression else document
    except (ValueError, TypeError, ArithmeticError) as error:
        raise MappingError(f"{key} = {expression!r} cannot be applied: {error}") from error
    if not isinstance(found, dict | list):
        top = ", ".join(map(str, list(document)[:20])) if isinstance(document, dict) else "a list"
        problem = f"gives no list or object; the document has {top}"
        raise MappingError(f"{key} = {expression!r} {problem}")
    return found


def split_records(value: Any) -> list[dict[str, Any]] | None:
    """The rows of a table that has its header apart, as pandas and Gradio write one."""
    if not isinstance(value, dict):
        return None
    header, data = value.get("columns") or value.get("headers"), value.get("data")
    if not (isinstance(header, list) and isinstance(data, list)):
        return None
    if not all(isinstance(row, list) and len(row) == len(header) for row in data):
        return None
    return [dict(zip(map(_text, header), row, strict=True)) for row in data]


def table_of(document: Any, rows: str | None, wanted: Collection[str]) -> Table:
    """`rows` is a JMESPath expression that picks the records."""
    picked = pick(document, "rows", rows)
    found: Any = split_records(picked) or picked
    base.refuse_too_many(len(found))
    of_root: dict[str, str] = {}
    if any(name.startswith(f"{_ROOT}.") for name in wanted):
        _flatten(document, _ROOT, of_root, 0)
        of_root = {name: of_root[name] for name in wanted if name in of_root}
    label, keys = ("_key", found) if isinstance(found, dict) else ("_index", range(len(found)))
    table, cells = [], 0
    for key in keys:
        row = {label: _text(key), **of_root}
        _flatten(found[key], "", row, 0)
        base.refuse_too_many(cells := cells + len(row))
        table.append(row)
    return Table(list(dict.fromkeys(name for row in table for name in row)), table)


def _flatten(value: Any, name: str, row: dict[str, str], depth: int) -> None:
    _within_limits(len(row), depth)
    if not isinstance(value, dict | list):
        row[name or "_value"] = _text(value)
        return
    if len(name) > _LONGEST_PREFIX:
        raise UnexpectedDocument(
            f"a name is longer than the limit of {_LONGEST_PREFIX:,} characters"
        )
    if name and isinstance(value, list) and not any(isinstance(v, dict | list) for v in value):
        row[name] = ", ".join(map(_text, value))
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        _flatten(inner, f"{name}.{_text(key)}" if name else _text(key), row, depth + 1)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # JSON can spell half a surrogate pair, which no output could hold.
    return "" if value is None else str(value).encode(errors="replace").decode().strip()


def blocks_of_json(value: Any, level: int = 1) -> Iterator[Block]:
    """Each list of records is a table, under headings made of the keys above it."""
    inner = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(inner, list):
        yield Paragraph(Text(str(value)))
    elif inner and all(isinstance(each, dict) and _is_record(each) for each in inner):
        yield _grid(value)
    elif isinstance(value, list):
        for each in value:
            if isinstance(each, str):
                yield Paragraph(Text(each, (each,)), depth=1, opens_item=True)
            else:
                yield from blocks_of_json(each, level)
    else:
        plain = {key: each for key, each in value.items() if not isinstance(each, dict | list)}
        if plain:
            yield _grid([plain])
        for key in (key for key in value if key not in plain):
            yield Heading(level, Text(_words(key)))
            yield from blocks_of_json(value[key], level + 1)


def _is_record(fields: dict[str, Any]) -> bool:
    """It has a value of its own, and no list of further records."""
    lists = (each for each in fields.values() if isinstance(each, list))
    has_value = any(not isinstance(each, dict | list) for each in fields.values())
    return has_value and not any(isinstance(each, dict) for inner in lists for each in inner)


def _grid(records: Any) -> Grid:
    table = table_of(records, None, ())
    columns = [name for name in table.columns if name != "_index"]
    rows = [[Text(row.get(name, "")) for name in columns] for row in table.rows]
    return Grid(list(map(_words, columns)), rows)


def _words(key: str) -> str:
    """`shutdownDate` and `shutdown_date` are both "shutdown date". An id stays as it is."""
    if re.search(r"\d", key):
        return key
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", key).lower().split())
