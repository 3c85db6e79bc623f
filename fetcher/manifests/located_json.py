"""JSON whose objects know the line that they open on."""

import re
from collections.abc import Iterator
from typing import Any

from fetcher.validation import parse_json

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|([{}\n])')


class Located(dict[str, Any]):
    line: int


def parse_located(text: str, name: str) -> Any:
    lines = _opening_lines(text)

    def locate(pairs: list[tuple[str, Any]]) -> Located:
        located = Located(pairs)
        located.line = next(lines)
        return located

    return parse_json(text, name, object_pairs_hook=locate)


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
