"""The code of a Jupyter notebook, without its outputs and its Markdown."""

import json
import re

_TOKEN = re.compile(r'(?<!\\)("(?:[^"\\\n]++|\\.)*+")(\s*+:)?|[{}]')
_CELL_DEPTH = 2
_NOT_CODE = ("%%markdown", "%%html", "%%latex")


def code_cells(notebook: str) -> tuple[str, list[int]]:
    """The code, and each line's number in the file, which a JSON parser would not give."""
    code: list[tuple[str, int]] = []
    cell: dict[str, list[tuple[str, int]]] = {}
    depth, key, line, counted_to = 0, "", 1, 0
    for token in _TOKEN.finditer(notebook):
        if token[1] is None:
            if token[0] == "}" and depth == _CELL_DEPTH:
                code += _lines_of(cell)
                cell = {}
            depth += 1 if token[0] == "{" else -1
        elif depth == _CELL_DEPTH and token[2]:
            key = token[1][1:-1]
        elif depth == _CELL_DEPTH and key in ("cell_type", "source"):
            line += notebook.count("\n", counted_to, token.start())
            counted_to = token.start()
            cell.setdefault(key, []).append((_decoded(token[1]), line))
    return "\n".join(text for text, _ in code), [line for _, line in code]


def _lines_of(cell: dict[str, list[tuple[str, int]]]) -> list[tuple[str, int]]:
    is_code = any(kind == "code" for kind, _ in cell.get("cell_type", ()))
    source = cell.get("source", [])
    if not (is_code and source) or source[0][0].startswith(_NOT_CODE):
        return []
    return [(text, line) for piece, line in source for text in piece.splitlines()]


def _decoded(string: str) -> str:
    try:
        return str(json.loads(string, strict=False))
    except ValueError:
        return string[1:-1]
