"""All that users can rely on, as lines of `place: name name …`.

To write surface.txt anew: python -m tests.compatibility.surface
"""

import inspect
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import click
import msgspec

import policies
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.settings import fail_on, file
from tests.compatibility.tour import commands, project_in, tour
from tests.support.project import REPOSITORY

PINNED = Path(__file__).with_name("surface.txt")
_HEAD = """\
# The public surface. Names may be added, and are never removed or renamed.
# After an addition: python -m tests.compatibility.surface
# A number is a position. After an option, `=` means that it takes a value; in Python, a default.
"""
_SAME_SHAPE = {
    "freshness ask": "freshness check",
    "freshness list": "freshness check",
    "freshness scan": "freshness check",
    "scores collect": "scores refresh",
    "scores flag": "scores refresh",
    "scores import": "scores refresh",
    "scores submit": "scores evaluator",
}


def surface(printed):
    """Pairs of a place and a name."""
    return {*_commands(), *_fail_on(), *_settings(), *_python(), *_schemas(), *_json(printed)}


def pinned():
    lines = (line for line in PINNED.read_text().splitlines() if line and line[0] != "#")
    parts = (line.partition(": ") for line in lines)
    return {(place, name) for place, _, names in parts for name in names.split()}


def as_text(pairs):
    names = defaultdict(list)
    for place, name in sorted(pairs):
        names[place].append(name)
    return "".join(f"{place}: {' '.join(listed)}\n" for place, listed in names.items())


def _commands():
    for words, command in commands():
        place = f"command {words}"
        yield from ((place, name) for name in getattr(command, "commands", ()))
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        for number, argument in enumerate(arguments, 1):
            shape = "ARG" + "..." * (argument.nargs < 0)
            yield place, f"{number}:{shape if argument.required else f'[{shape}]'}"
        for option in command.params:
            for flag in () if option in arguments else (*option.opts, *option.secondary_opts):
                yield place, flag + "=" * (not option.is_flag)
                yield from ((f"{place} {flag}", c) for c in getattr(option.type, "choices", ()))


def _fail_on():
    for name, gate in vars(fail_on).items():
        if isinstance(gate, fail_on.FailOn):
            for known in {*gate.known, *gate.default}:
                yield f"fail-on {name.lower()}", known
            yield from ((f"fail-on {name.lower()}, by default", each) for each in gate.default)


def _settings():
    document = msgspec.json.schema(file._Keys)
    yield from _described("freshness.toml ", "", document, document)
    for table in ("indexes", "index_aliases"):
        yield from ((f"freshness.toml .{table} keys is one of", name) for name in ECOSYSTEMS)


def _python():
    for name in policies.__all__:
        yield "python policies", name
        export = getattr(policies, name)
        for number, each in enumerate(inspect.signature(export).parameters.values(), 1):
            position = "" if each.kind is each.KEYWORD_ONLY else f"{number}:"
            yield f"python {name}", position + each.name + "=" * (each.default is not each.empty)
        for attribute, _ in inspect.getmembers(export, lambda value: isinstance(value, property)):
            if not attribute.startswith("_"):
                yield f"python {name}", f".{attribute}"


def _schemas():
    for path in (REPOSITORY / "docs/schemas").glob("*.schema.json"):
        document = json.loads(path.read_text())
        yield from _described(f"schema {path.name.partition('.')[0]} ", "", document, document)


def _described(label, path, schema, document):
    """The fields and the listed values of a JSON Schema, by their path in the data."""
    if not isinstance(schema, dict):
        return
    place = label + (path or ".")
    for value in schema.get("enum", ()):
        yield f"{place} is one of", str(value).replace(" ", "_") if value else json.dumps(value)
    yield from (
        (place, name) for name in (*schema.get("properties", ()), *schema.get("required", ()))
    )
    inner = [(f".{name}", each) for name, each in schema.get("properties", {}).items()]
    inner += [("[]", schema.get("items")), (".*", schema.get("additionalProperties"))]
    inner += [(" keys", schema.get("propertyNames")), ("", schema.get("then"))]
    inner += [("", each) for key in ("oneOf", "anyOf", "allOf") for each in schema.get(key, ())]
    if reference := schema.get("$ref"):
        target = document
        for key in reference.split("/")[1:]:
            target = target[key]
        inner.append(("", target))
    for step, each in inner:
        yield from _described(label, path + step, each, document)


def _json(printed):
    names = [words for words, _ in commands()]
    for line, text in printed.items():
        command = max(filter(line.startswith, names), key=len)
        shape = "scores evaluator" if "evaluator" in command else _SAME_SHAPE.get(command, command)
        shape = next((flag for flag in ("--dry-run", "--format receipt") if flag in line), shape)
        for value in [text] if "--format json" in line else text.splitlines():
            yield from _fields(f"json {shape} ", "", json.loads(value))


def _fields(label, path, value):
    if isinstance(value, list):
        for each in value:
            yield from _fields(label, f"{path}[]", each)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield label + (path or "."), name.replace(" ", "_")
            # What the ledger stores has a test of its own.
            if (label, name) != ("json freshness ledger export ", "value"):
                yield from _fields(label, f"{path}.{name}", each)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        now = surface(tour(project_in(Path(folder) / "project")))
    if gone := pinned() - now:
        print(f"No longer there, which breaks users unless it was never released:\n{as_text(gone)}")
    PINNED.write_text(f"{_HEAD}\n{as_text(now)}")
