"""The Lambda runtimes in CloudFormation and SAM templates, and in Serverless Framework's files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.manifests.base import Project
from fetcher.manifests.found import UNRESOLVED, Found, skip
from fetcher.manifests.hosted import lambda_runtime
from fetcher.manifests.syntax.located_json import parse_commented
from fetcher.manifests.syntax.located_yaml import TaggedList, TaggedText, parse_mappings
from policies.items.coverage import Reason
from policies.items.item import Place

_LARGEST_TEMPLATE = 2**20  # CloudFormation takes no more
_MOST_DEPTH = 6
_SAM_FUNCTION = "AWS::Serverless::Function"
_FUNCTION = re.compile(r"""Type["']?\s*:\s*["']?AWS::(?:Serverless|Lambda)::Function\b""")
_RESOURCES = re.compile(r"""(?m)^["']?Resources["']? *:|"Resources"\s*:""")
_VARIABLE = re.compile(r"\$\{([^{}]*)}")
_IN_CODE = re.compile(r"""^[^/*]*\bruntime["']?\s*:\s*(?:["'`]([\w.-]+)["'`])?""")

# A value, and its line. The value is None if the file does not hold it.
_Value = tuple[str | None, int | None]


def is_a_template(path: Path, project: Project) -> bool:
    if not path.is_file() or path.stat().st_size > _LARGEST_TEMPLATE:
        return False
    text = project.read(path, errors="replace")[1]
    return "::Function" in text and bool(_FUNCTION.search(text) and _RESOURCES.search(text))


def read_template(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    try:
        is_json = text.lstrip().startswith("{")
        documents: list[Any] = (
            [parse_commented(text, name)] if is_json else parse_mappings(text, name)
        )
    except FileError:
        if not re.search(r"\{\{(?!resolve:)|\{%|<%", text):
            raise
        yield skip(name, Reason("unresolved", "a template of a template"), Place(name, 1))
        return
    for template in documents:
        yield from _functions(template, name)


def _functions(template: Any, file: str) -> Iterator[Found]:
    for name, resource in _table(template, "Resources").items():
        holder, its_type = _table(resource, "Properties"), _table(resource).get("Type")
        if its_type == _SAM_FUNCTION and not {"Runtime", "ImageUri"} & holder.keys():
            is_an_image = holder.get("PackageType") == "Image"
            holder = {} if is_an_image else _table(template, "Globals", "Function")
        if its_type in (_SAM_FUNCTION, "AWS::Lambda::Function") and "Runtime" in holder:
            for value in _evaluated(*_entry(holder, "Runtime"), template):
                yield _found(value, name, file)


def _evaluated(value: Any, line: int | None, template: Any, depth: int = 0) -> list[_Value]:
    """Follows `Ref` to a parameter's default, `If` both ways, `FindInMap` and `Sub`."""

    def further(value: Any, at: int | None = line) -> list[_Value]:
        return _evaluated(value, at, template, depth + 1) if depth < _MOST_DEPTH else [(None, line)]

    def one(value: Any) -> str | None:
        return found[0][0] if len(found := further(value)) == 1 else None

    function = ""
    if isinstance(value, TaggedText | TaggedList):
        function = value.tag[1:]
    elif isinstance(value, dict) and len(value) == 1:
        ((function, value),) = value.items()
    match function.removeprefix("Fn::"), value:
        case "", str():
            return [(value, line)]
        case "Ref", "AWS::NoValue":
            return []
        case "Ref", str() if "Default" in (parameter := _table(template, "Parameters", value)):
            return further(*_entry(parameter, "Default"))
        case "If", [_, yes, no]:
            return [*further(yes), *further(no)]
        case "FindInMap", [name, row, key]:
            holder = _table(template, "Mappings", one(name), one(row))
            if (column := one(key) or "") in holder:
                return further(*_entry(holder, column))
        case "Sub", str():
            parts = _VARIABLE.split(value)
            defaults = (_table(template, "Parameters", e).get("Default") for e in parts[1::2])
            parts[1::2] = [each if isinstance(each, str) else "$" for each in defaults]
            return [("".join(parts), line)]
    return [(None, line)]


def read_serverless(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    for file in parse_mappings(text, name):
        provider = _table(file, "provider")
        if provider.get("name", file.get("provider")) != "aws":
            if "provider" in file:
                reason = Reason("unresolved", "does not name AWS as its provider")
                yield skip(name, reason, Place(name, file.key_lines["provider"]))
            continue
        for label, holder in (("provider", provider), *_table(file, "functions").items()):
            if "runtime" in _table(holder):
                written, line = _entry(holder, "runtime")
                yield _found((_filled(written, file), line), label, name)
        yield from _functions(file.get("resources"), name)


def _filled(written: Any, file: dict[str, Any]) -> str | None:
    """Serverless's variables, as `${self:custom.runtime}` or `${opt:runtime, 'python3.13'}`."""

    def value_of(variable: re.Match[str]) -> str:
        for term in map(str.strip, variable[1].split(",")):
            *path, key = term.removeprefix("self:").split(".")
            if term.startswith(("'", '"')):
                return term[1:-1]
            if term.startswith("self:") and isinstance(own := _table(file, *path).get(key), str):
                return own
            if not term.startswith(("opt:", "env:")):  # these two are unset unless a run sets them
                break
        return "$"

    for _ in range(_MOST_DEPTH):
        if not isinstance(written, str) or len(written) > 200:
            return None
        written = _VARIABLE.sub(value_of, written)
    return str(written)


def read_serverless_code(path: Path, project: Project) -> Iterator[Found]:
    """The same settings as JavaScript or JSON. It is not run, so only a literal is read."""
    name, text = project.read(path, errors="replace")
    if re.search(r"""\bname["']?\s*:\s*["']aws["']""", text):
        limit_lines(text, name, mebibytes=1)
        for number, line in enumerate(text.split("\n"), 1):
            if match := _IN_CODE.match(line):
                yield _found((match[1], number), "a function", name)


def _found(value: _Value, function: str, file: str) -> Found:
    text, line = value
    if text is None or "$" in text:
        return skip(f"the runtime of {function}", UNRESOLVED, Place(file, line))
    return lambda_runtime(str(text), Place(file, line))


def _table(value: Any, *keys: str | None) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _entry(table: Any, key: str) -> tuple[Any, int | None]:
    return table[key], table.key_lines.get(key)
