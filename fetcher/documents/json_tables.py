"""JSON as an outline: each list of records is a table, under headings made of the keys above it."""

import re
from collections.abc import Iterator
from typing import Any

from fetcher.documents.outline import Block, Grid, Heading, Paragraph, Text
from fetcher.documents.trees import table_of


def blocks_of_json(value: Any, level: int = 1) -> Iterator[Block]:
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
