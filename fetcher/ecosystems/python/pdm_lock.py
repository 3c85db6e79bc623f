"""pdm.lock, versions 2 to 4."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import platformdirs
from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, name_lines, parse_toml, read_text
from fetcher.ecosystems.python import pyproject
from fetcher.manifests.base import (
    FROM_GIT,
    FROM_PATH,
    Found,
    Project,
    check_version,
    first_reason,
    from_elsewhere,
)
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


class _Source(Struct):
    name: str = ""
    url: str = ""
    include_packages: tuple[str, ...] = ()
    exclude_packages: tuple[str, ...] = ()
    file: str = pyproject.FILE


class _Pdm(Struct, rename="kebab"):
    source: tuple[_Source, ...] = ()
    dev_dependencies: dict[str, Any] = field(default_factory=dict)


class _Tools(Struct):
    pdm: _Pdm = field(default_factory=_Pdm)


class _PyProject(Struct, rename="kebab"):
    dependency_groups: dict[str, Any] = field(default_factory=dict)
    tool: _Tools = field(default_factory=_Tools)


class _Config(Struct):
    pypi: dict[str, Any] = field(default_factory=dict)  # its own keys, and a table for each other


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_toml(text, name)
    version = convert(document, _Head, name).metadata.lock_version
    check_version(name, version, range(2, 5), "pdm lock")
    packages = convert(document, _Lock, name, toml=text).package
    # No package names its index, so a broken pyproject.toml leaves them all unread.
    tables = _tables(path.with_name(pyproject.FILE), project)
    sources = _sources(tables.tool.pdm.source, path.parent)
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


def _sources(declared: tuple[_Source, ...], folder: Path) -> list[_Source]:
    """PDM's own settings add to the project's sources, and give the addresses that those omit."""
    found = {"pypi": _Source("pypi")}
    of_user = platformdirs.user_config_path("pdm") / "config.toml"
    for path in filter(Path.is_file, (of_user, folder / ".pdm.toml", folder / "pdm.toml")):
        pypi = convert(parse_toml(read_text(path, path.name), path.name), _Config, path.name).pypi
        for name, table in {"pypi": pypi, **pypi}.items():
            if isinstance(table, dict) and "url" in table:
                found[name] = _Source(name, str(table["url"]), file=path.name)
    if url := os.environ.get(variable := "PDM_PYPI_URL"):
        found["pypi"] = _Source("pypi", url, file=variable)
    for source in declared:
        source.url = source.url or found.get(source.name, source).url
        found[source.name] = source
    return list(found.values())


def _skip_reason(package: _Package, sources: list[_Source], project: Project) -> Reason | None:
    if package.git or package.revision:
        return FROM_GIT
    if package.path or package.url:
        return FROM_PATH if package.path else from_elsewhere(package.url)
    index = project.indexes["pypi"]
    if urls := [file.url for file in package.files if file.url]:
        return first_reason(map(index.file_skip_reason, urls))

    def names(globs: tuple[str, ...]) -> bool:
        return any(fnmatchcase(package.name, re.sub(r"[_.]", "-", g.lower())) for g in globs)

    asked = [each for each in sources if names(each.include_packages)]
    asked = asked or [each for each in sources if not names(each.exclude_packages)]
    # One with no address is the public index only under that name.
    urls = [each.url or (index.public_url if each.name == "pypi" else each.name) for each in asked]
    has_public = not all(map(index.skip_reason, urls))
    return first_reason(
        index.skip_reason(url, each.file, has_public) for url, each in zip(urls, asked, strict=True)
    )
