"""How a value may pass from one file to another. It goes by names alone."""

import re
from collections.abc import Iterator
from keyword import iskeyword
from typing import NamedTuple

from fetcher.manifests.base import Project
from fetcher.manifests.outlines.base import Entry, Group
from fetcher.manifests.outlines.languages import CONFIGURATION, language_of
from fetcher.models.in_source.hub_names import LOADERS, UPLOADS
from fetcher.models.in_source.variables import Variables, function_name

_KEEPS_ITS_ARGUMENTS = re.compile(rf"{LOADERS[0].name}|load_dataset|{UPLOADS.pattern}")
_IMPORT = re.compile(r"\b(?:import|require|from)\b(?:[^\n(]{0,200}+\([^)]{0,2000}+|[^\n]{0,200}+)")


class Source(NamedTuple):
    name: str
    text: str
    outline: Group
    variables: Variables


class Input(NamedTuple):
    """A name through which another file may supply a value."""

    name: str
    is_function: bool = False  # its callers do, and not whatever assigns to the name
    parameter: tuple[str, int] | None = None  # of that function, if the others do not count
    is_option: bool = False  # of the file's own command line, so that no other program does


def plain(name: str) -> str:
    """`--model-id` and `MODEL_ID` may both set `model_id`."""
    return name.lower().replace("-", "_").lstrip("_")


def input_of(name: str, variables: Variables) -> Input | None:
    last = variables.imported(name).rpartition(".")[2]
    if not last.isidentifier() or iskeyword(last):
        return None
    return Input(plain(last), is_option=variables.is_option(name))


def is_of_the_hub(call: Group) -> bool:
    """Whether it is a library's call that neither returns an id nor stores one."""
    return bool(_KEEPS_ITS_ARGUMENTS.fullmatch(call.name.rpartition(".")[2]))


def suppliers(inputs: set[Input], file: Source, project: Project) -> Iterator[Entry]:
    is_code = language_of(file.name) not in CONFIGURATION
    names = {e.name for e in inputs if not e.is_function and not (e.is_option and is_code)}
    functions = [each for each in inputs if each.is_function]
    for entry in file.outline.walk():
        is_named = plain(entry.key.rpartition(".")[2]) in names
        is_read = is_named and not (is_code and _stays_in(file, entry, project))
        if is_read or names.intersection(map(plain, _other_names(entry))):
            yield entry
        for call in (each for each in entry.groups if each.kind == "call"):
            called = plain(call.name.rpartition(".")[2])
            yield from (e for each in functions if each.name == called for e in _given(each, call))


def _other_names(entry: Entry) -> list[str]:
    if entry.group.kind == "call":  # a command's option
        return entry.group.entries[0].texts if entry.key == "default" else []
    is_result = "return" in entry.parts[:1]
    return [function_name(each.group) for each in entry.outward()] if is_result else []


def _given(function: Input, call: Group) -> list[Entry]:
    if not function.parameter:
        return call.entries
    name, position = function.parameter
    unnamed = [each for each in call.entries if not each.key]
    keyed = [each for each in call.entries if each.key == name]
    return keyed or unnamed[position : position + 1] or call.entries


def _stays_in(file: Source, entry: Entry, project: Project) -> bool:
    """Whether no other file can read it under its name."""
    if "." in entry.key or is_of_the_hub(entry.group):
        return "." not in entry.key
    scopes = (each.group.kind for each in entry.outward() if each.group.kind != "branch")
    if (scope := next(scopes, "")) != "file":
        return scope == "function" or bool(function_taking(entry))
    module = file.name.rpartition("/")[2].partition(".")[0]
    if module in ("__init__", "index") or not file.variables.uses(entry):
        return False
    return module not in project.once(_imported_words)


def _imported_words(project: Project) -> set[str]:
    code = (name for name in project.files if language_of(name) not in (None, *CONFIGURATION))
    statements = (each for _, text in project.readable(code) for each in _IMPORT.findall(text))
    return {word for each in statements for word in re.findall(r"[\w-]+", each)}


def function_taking(entry: Entry) -> str:
    """The name by which others call the function that has this entry as a parameter."""
    header = entry.group.owner
    if not (header and any(function_name(e) == entry.group.name != "" for e in header.groups)):
        return ""
    if entry.group.name in ("__init__", "constructor") and (holder := header.group.owner):
        names = (*holder.names, *(each.name for each in holder.groups))
        return next((each for each in names if each not in ("class", "export", "default")), "")
    return entry.group.name


def parameter_of(entry: Entry) -> tuple[str, int]:
    """Its name, and its position among a caller's arguments."""
    entries = entry.group.entries
    has_self = entries[0].names in (["self"], ["cls"])
    return entry.key or "".join(entry.names[-1:]), entries.index(entry) - has_self
