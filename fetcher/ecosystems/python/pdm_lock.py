"""pdm.lock, versions 2 to 4."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, name_lines, parse_toml
from fetcher.ecosystems.python import pdm_sources, pyproject
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import FROM_GIT, FROM_PATH, Found, first_reason, from_elsewhere
from fetcher.manifests.graph import Edge, development_only, linked
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.versions.ranges import ANY

_REQUIREMENT = re.compile(r"([\w.-]*)\s*(?:\[[^]]*])?([^;]*)")  # the name, and the range


class _File(Struct):
    url: str = ""  # only in older files, or with the strategy `static_urls`


class _Package(Struct):
    name: str
    version: str = ""
    groups: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()
    files: tuple[_File, ...] = ()
    git: str = ""
    revision: str = ""  # of any version control system
    path: str = ""
    url: str = ""


class _Metadata(Struct):
    lock_version: str | None = None


class _Head(Struct):
    metadata: _Metadata


class _Lock(Struct):
    package: tuple[_Package, ...] = ()


class _Pdm(Struct, rename="kebab"):
    source: tuple[pdm_sources.Source, ...] = ()
    dev_dependencies: dict[str, Any] = field(default_factory=dict)


class _Tools(Struct):
    pdm: _Pdm = field(default_factory=_Pdm)


class _PyProject(Struct, rename="kebab"):
    dependency_groups: dict[str, Any] = field(default_factory=dict)
    tool: _Tools = field(default_factory=_Tools)


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_toml(text, name)
    version = convert(document, _Head, name).metadata.lock_version
    check_version(name, version, range(2, 5), "pdm lock")
    packages = convert(document, _Lock, name, toml=text).package
    # No package names its index, so a broken pyproject.toml leaves them all unread.
    tables = _tables(path.with_name(pyproject.FILE), project)
    sources = pdm_sources.with_configured(tables.tool.pdm.source, path.parent)
    declared: list[pyproject.Declared] = []
    with suppress(InputError):
        declared += pyproject.declared(path.with_name(pyproject.FILE), project)
    edges: dict[str, set[str]] = {}
    asked: list[Edge[str]] = [(None, e.required.name, e.required.wanted) for e in declared]
    for package in packages:
        package.name = canonicalize_name(package.name)
        for written, wanted in (_REQUIREMENT.findall(each)[0] for each in package.dependencies):
            edges.setdefault(package.name, set()).add(need := canonicalize_name(written))
            asked.append((package.name, need, wanted.strip(" ()") or ANY))
    direct = {each.required.name for each in declared}
    needed = {each.required.name for each in declared if not each.development}
    development = development_only(needed, direct, edges)
    # Any other group is the default one, or an extra that users install.
    tools = {*map(canonicalize_name, tables.dependency_groups | tables.tool.pdm.dev_dependencies)}
    lines, index = name_lines(text, "package"), project.indexes["pypi"]
    pins = []
    for package in packages:
        groups = set(map(canonicalize_name, package.groups))
        reason = _skip_reason(package, sources, project)
        is_proven = not reason and any(file.url for file in package.files)
        pin = project.pin(
            "pypi",
            package.name,
            package.version,
            Place(name, next(lines, None)),
            reason,
            direct=not direct or package.name in direct,
            development=groups <= tools if groups else package.name in development,
            source_url=index.url if is_proven else None,
        )
        pins.append((package.name, pin))
    yield from linked(pins, asked, "pdm")


def _tables(path: Path, project: Project) -> _PyProject:
    if not path.is_file():
        return _PyProject()
    name, text = project.read(path)
    return convert(parse_toml(text, name), _PyProject, name, toml=text)


def _skip_reason(
    package: _Package, sources: list[pdm_sources.Source], project: Project
) -> Reason | None:
    if package.git or package.revision:
        return FROM_GIT
    if package.path or package.url:
        return FROM_PATH if package.path else from_elsewhere(package.url)
    index = project.indexes["pypi"]
    if urls := [file.url for file in package.files if file.url]:
        return first_reason(map(index.file_skip_reason, urls))
    return pdm_sources.skip_reason(package.name, sources, project)
