"""pyproject.toml: the standard tables, and those of uv, Poetry and PDM."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from fetcher.base.validation import convert, parse_toml
from fetcher.manifests import python_requirement
from fetcher.manifests.base import (
    FROM_GIT,
    FROM_PATH,
    NOT_PINNED,
    OWN,
    Found,
    Project,
    first_reason,
    from_elsewhere,
    pin,
    shown,
)
from fetcher.manifests.installers.python import default_skip_reason
from fetcher.manifests.pyproject_tables import PyProject, Source, Sources
from fetcher.manifests.python_requirement import Required
from fetcher.manifests.syntax.toml_lines import Lines
from policies.items.coverage import Reason
from policies.items.item import Place

FILE = "pyproject.toml"

_BESIDE = ("supplemental", "secondary")
_POETRY_EXACT = re.compile(r"={0,3}\s*(v?\d[\w.+!-]*)")
# What PDM and Hatch allow beside PEP 508.
_LOCAL = re.compile(r"-e |.*(?:\$\{PROJECT_ROOT}|\{root:)")


class Declared(NamedTuple):
    required: Required
    place: Place
    development: bool


def read(path: Path, project: Project) -> Iterator[Found]:
    tables, _ = project.once(_load, path)
    own = canonicalize_name(tables.project.name or tables.tool.poetry.name)
    origins, otherwise = _origins(path, project), _unsourced_refusal(path, project)
    for (name, version, reason), place, development in declared(path, project):
        origin = OWN if name == own else origins.get(name)
        of_index = None if name in origins else otherwise
        skip_reason = origin or project.first_of("pypi", name, reason, of_index)
        yield pin("pypi", name, version, place, skip_reason, development=development)


def declared(path: Path, project: Project) -> Iterator[Declared]:
    tables, lines = project.once(_load, path)
    file = project.name_of(path)
    for keys, texts, development in tables.requirement_lists():
        for text in (each for each in texts if isinstance(each, str)):
            place = Place(file, lines.of(*keys, text))
            if _LOCAL.match(text):
                yield Declared(Required(shown(text), None, FROM_PATH), place, development)
            else:
                yield Declared(python_requirement.parse(text, place), place, development)
    for keys, table, development in tables.poetry_tables():
        for name, source in _each(table):
            exact = _POETRY_EXACT.fullmatch(source.version.strip())
            version, reason = (exact[1], None) if exact else (None, NOT_PINNED)
            required = Required(canonicalize_name(name), version, reason)
            if name != "python":  # the interpreters that it supports
                yield Declared(required, Place(file, lines.of(*keys, name)), development)


def _load(path: Path, project: Project) -> tuple[PyProject, Lines]:
    name, text = project.read(path)
    return convert(parse_toml(text, name), PyProject, name, toml=text), Lines(text)


def _each(table: Sources) -> Iterator[tuple[str, Source]]:
    for name, given in table.items():
        for source in given if isinstance(given, list) else [given]:
            yield name, Source(version=source) if isinstance(source, str) else source


def _origins(path: Path, project: Project) -> dict[str, Reason | None]:
    """For each name that has a source of its own, why it is not looked up; None if it is."""
    # The members of a uv workspace inherit the sources of its root.
    files = [folder / FILE for folder in project.down_to(path.parent)[:-1]]
    above = [project.once(_load, file)[0].tool.uv for file in filter(Path.is_file, files)]
    tables, _ = project.once(_load, path)
    uvs = [*above, tables.tool.uv]
    indexes = [*(index for uv in uvs for index in uv.index), *tables.tool.poetry.source]
    urls = {"pypi": None} | {index.name.lower(): index.url for index in indexes}
    origins: dict[str, Reason | None] = {}
    for table in (*(uv.sources for uv in uvs), *(each for _, each, _ in tables.poetry_tables())):
        for name, source in _each(table):
            name, index = canonicalize_name(name), source.index or source.source
            if source.workspace:
                origins[name] = OWN
            elif source.git or source.path or source.file or source.url:
                origins[name] = FROM_GIT if source.git else from_elsewhere(source.url or "")
            elif index and not origins.get(name):
                url = urls.get(index.lower(), index)
                origins[name] = project.indexes["pypi"].skip_reason(url, FILE) if url else None
    return origins


def _unsourced_refusal(path: Path, project: Project) -> Reason | None:
    tool = project.once(_load, path)[0].tool
    # A source takes the public index's place unless its priority, or for PDM its name, says not.
    has_public = any(not index.url for index in tool.poetry.source)
    sources = [(i, has_public or i.priority in _BESIDE) for i in tool.poetry.source]
    sources += [(index, index.name != "pypi") for index in tool.pdm.source]
    reasons = [
        project.indexes["pypi"].skip_reason(index.url, FILE, is_extra)
        for index, is_extra in sources
        if index.url and index.priority != "explicit"
    ]
    return first_reason([*reasons, project.once(default_skip_reason, path.parent)])
