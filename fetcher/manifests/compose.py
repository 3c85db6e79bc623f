"""Compose files: each service's image, in the file and in those that it includes or extends."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import FileError
from fetcher.base.validation import convert, limit_lines
from fetcher.manifests import build_arguments
from fetcher.manifests.base import Project
from fetcher.manifests.dockerfile import expand
from fetcher.manifests.found import Found, shown, skip
from fetcher.manifests.images import BUILT_HERE
from fetcher.manifests.pins import image
from fetcher.manifests.syntax.located_yaml import Table, Text, parse_documents
from policies.items.item import Item, Place

_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*["']?([^\s"']*)""")
# A script fills it in before Compose reads the file. YAML would take it for a mapping.
_TEMPLATE = re.compile(r"(?m)^([ \t]*image:[ \t]+)(\{[{$%].*)")
_SECTIONS = frozenset(
    {"services", "include", "version", "name", "networks", "volumes", "configs", "secrets"}
)


class _Service(Struct):
    image: Text | None = None
    build: Any = None
    pull_policy: str = ""
    extends: Any = None


class _File(Struct):
    services: dict[str, _Service] = field(default_factory=dict)
    include: list[Any] = field(default_factory=list)


def read(path: Path, project: Project) -> Iterator[Found]:
    values = _dot_env(path.with_name(".env"), project)
    used: list[tuple[str, str | None, Place]] = []
    built = set()
    waiting, seen = [path], {path.resolve()}
    for current in waiting:
        name, text = project.read(current)
        text = _TEMPLATE.sub(lambda found: found[1] + json.dumps(found[2]), text)
        for file in (_typed(document, name) for document in parse_documents(text, name)):
            for service in file.services.values():
                if isinstance(service.build, Table):
                    chosen = build_arguments.of_service(
                        service.build, values, current.parent, project
                    )
                    used += ((text, filled, Place(name, at)) for text, filled, at in chosen)
                if service.image:
                    reference = expand(service.image, values)
                    used.append((service.image, reference, Place(name, service.image.line)))
                    if _is_built(service, reference or ""):
                        built.add(_tagged(reference))
            for written in _other_files(file):
                place, target = Place(name, written.line), expand(written, values)
                if target is None or re.match(r"\w+://|git@", target):
                    project.unread[place] = f"{shown(written)} is not at hand, and is not read"
                elif (other := project.included(current.parent / target, place)) not in seen:
                    seen.add(other)
                    waiting.append(other)
    for text, reference, place in used:
        found = image(text, reference, place)
        if reference and _tagged(reference) in built:
            item = found if isinstance(found, Item) else None
            found = replace(skip(reference, BUILT_HERE, place), item=item)
        yield found


def _typed(document: dict[str, Any], name: str) -> _File:
    if _SECTIONS.isdisjoint(document):  # the first format had its services at the top
        services = {key: value for key, value in document.items() if not key.startswith("x-")}
        if not all(isinstance(service, dict) for service in services.values()):
            raise FileError(name, "has no `services`")
        document = {"services": services}
    return convert(document, _File, name)


def _is_built(service: _Service, reference: str) -> bool:
    """An owner's image that compose never pulls may have been pulled by a script."""
    is_local = service.pull_policy == "never" and "/" not in reference
    return service.build is not None or service.pull_policy == "build" or is_local


def _tagged(reference: str | None) -> str | None:
    return reference and reference.removesuffix(":latest")


def _other_files(file: _File) -> Iterator[Text]:
    extended = (service.extends for service in file.services.values())
    named = [each.get("file") for each in extended if isinstance(each, dict)]
    for include in file.include:
        paths = include.get("path") if isinstance(include, dict) else include
        named += paths if isinstance(paths, list) else [paths]
    return (each for each in named if isinstance(each, Text))


def _dot_env(path: Path, project: Project) -> dict[str, str | None]:
    values: dict[str, str | None] = {}
    if path.is_file() and project.holds(path):
        file, text = project.read(path, errors="replace")
        limit_lines(text, file, mebibytes=1)
        for name, value in _ASSIGNMENT.findall(text):
            values[name] = expand(value, values)
    return values
