"""setup.py, as far as its requirements are literals. It is never run."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.ecosystems.python import python_requirement
from fetcher.ecosystems.python.installer import default_skip_reason
from fetcher.ecosystems.python.setup_cfg import OPTIONS
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, first_reason, skip
from policies.items.coverage import Reason
from policies.items.item import Place

_COMPUTED = Reason("unsupported", "its requirements are computed by code, which is not run")


def read(path: Path, project: Project) -> Iterator[Found]:
    file, text = project.read(path, errors="replace")
    limit_lines(text, file, mebibytes=1)
    nodes = list(ast.walk(_parsed(text, file)))
    given = [node for node in nodes if isinstance(node, ast.keyword)]
    constants = _constants(nodes)
    links = (each.value for each in given if each.arg == "dependency_links")
    urls = (url or "a computed address" for e in links for url, _ in _texts(e, constants))
    of_links = (project.indexes["pypi"].skip_reason(url, file, True) for url in urls)
    of_index = first_reason([*of_links, project.once(default_skip_reason, path.parent)])
    is_whole = any(each.arg == "install_requires" for each in given)
    lists = [each for each in given if each.arg in (*OPTIONS, "extras_require")]
    # What the product needs goes first, since a variable that two lists share counts once.
    for keyword in sorted(lists, key=lambda each: OPTIONS.get(each.arg or "", False)):
        development = OPTIONS.get(keyword.arg or "", False)
        for entry, line in _texts(keyword.value, constants):
            place = Place(file, line)
            if entry is None:
                is_whole = False
            elif entry := entry.partition(" #")[0].strip():
                required = python_requirement.parse(entry, place)
                yield required.found(project, place, None, of_index, development=development)
    if not is_whole:
        yield skip(file, _COMPUTED, Place(file, 1))


def _parsed(text: str, file: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise FileError(Place(file, getattr(error, "lineno", None)), "not Python 3") from error


def _constants(nodes: list[ast.AST]) -> dict[str, ast.expr]:
    """The variables that are set once, and that no method or subscript may change."""
    changes: Counter[str] = Counter()
    values = {}
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                values[name] = value
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name))
                | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
            ):
                changes[name] += 1
    return {name: value for name, value in values.items() if changes[name] == 1}


def _texts(node: ast.expr, constants: dict[str, ast.expr]) -> Iterator[tuple[str | None, int]]:
    """Each with its line. None stands for what is computed. A variable is followed only once."""
    match node:
        case ast.Constant(value=str(text)):
            yield from ((each, node.lineno) for each in text.split("\n") if each.strip()[:1] != "#")
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts):
            for part in parts:
                yield from _texts(part, constants)
        case ast.BinOp(op=ast.Add()) if not any(
            isinstance(each, ast.Constant) for each in (node.left, node.right)
        ):
            yield from _texts(node.left, constants)
            yield from _texts(node.right, constants)
        case ast.Name(id=name) if name in constants:
            value, constants[name] = constants[name], ast.List([])
            yield from _texts(value, constants)
        case _:
            yield None, node.lineno
