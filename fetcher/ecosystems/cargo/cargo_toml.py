"""Cargo.toml, where no Cargo.lock speaks for it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field

from fetcher.base.validation import TomlLines, convert, parse_toml, read_text
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_GIT, FROM_PATH, UNRESOLVED, Found, skip
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.versions.schemes import semver

_FILE = "Cargo.toml"
# Whether they are for development. Old editions also write them with `_`.
_TABLES = {"dependencies": False, "build-dependencies": False, "dev-dependencies": True}
_TABLES |= {name.replace("-", "_"): development for name, development in _TABLES.items()}


class _Dependency(Struct, rename="kebab"):
    version: str = ""
    package: str | None = None  # its real name, if the key renames it
    path: str | None = None
    git: str | None = None
    registry: str | None = None
    registry_index: str | None = None
    workspace: bool = False


_Dependencies = dict[str, str | _Dependency]


class _Workspace(Struct):
    dependencies: _Dependencies = field(default_factory=dict)


class _Manifest(Struct):
    workspace: _Workspace | None = None
    target: dict[str, dict[str, Any]] = field(default_factory=dict)
    patch: dict[str, _Dependencies] = field(default_factory=dict)


class _Registry(Struct):
    index: str = ""


class _Config(Struct):
    registries: dict[str, _Registry] = field(default_factory=dict)


class _File(NamedTuple):
    name: str
    document: dict[str, Any]
    manifest: _Manifest
    lines: TomlLines


def read(path: Path, project: Project) -> Iterator[Found]:
    own = _load(path, project)
    root = own if own.manifest.workspace else _workspace_above(path, project) or own
    shared = root.manifest.workspace.dependencies if root.manifest.workspace else {}
    patches = dict(_each(root.manifest.patch.get("crates-io", {})))
    patched = {each.package or key: each for key, each in patches.items()}
    inheritable = dict(_each(shared))
    for keys, table, development in _tables(own):
        for key, dependency in _each(table):
            dotted = ("workspace",) if dependency.workspace else ()
            places = [Place(own.name, own.lines.of(*keys, key, *dotted))]
            if dependency.workspace:
                if key not in inheritable:
                    yield skip(key, UNRESOLVED, places[0])
                    continue
                dependency = inheritable[key]
                places.append(Place(root.name, root.lines.of("workspace", "dependencies", key)))
            name, written = dependency.package or key, dependency.version.strip()
            reason = _skip_reason(dependency, path, project)
            if name in patched:
                reason = reason or _skip_reason(patched[name], path, project)
            exact = written[1:].strip() if written.startswith("=") else ""
            add, version = (project.pin, exact) if semver(exact) else (project.ranged, written)
            if not (written or reason):  # Cargo refuses it, and does not take it for `*`
                add = project.pin
            for place in places:
                yield add("cargo", name, version, place, reason, development=development)


def _load(path: Path, project: Project) -> _File:
    name, text = project.read(path)
    document = parse_toml(text, name)
    return _File(name, document, convert(document, _Manifest, name, toml=text), TomlLines(text))


def _workspace_above(path: Path, project: Project) -> _File | None:
    files = (folder / _FILE for folder in reversed(project.down_to(path.parent)[:-1]))
    loaded = (project.once(_load, file) for file in files if file.is_file())
    return next((each for each in loaded if each.manifest.workspace), None)


def _tables(file: _File) -> Iterator[tuple[tuple[str, ...], _Dependencies, bool]]:
    scopes: dict[tuple[str, ...], dict[str, Any]] = {(): file.document}
    scopes |= {("target", name): tables for name, tables in file.manifest.target.items()}
    for keys, tables in scopes.items():
        for name, development in _TABLES.items():
            if name in tables:
                place = Place(file.name, file.lines.of(*keys, name))
                yield (*keys, name), convert(tables[name], _Dependencies, place), development


def _each(table: _Dependencies) -> Iterator[tuple[str, _Dependency]]:
    for key, given in table.items():
        yield key, _Dependency(version=given) if isinstance(given, str) else given


def _skip_reason(dependency: _Dependency, path: Path, project: Project) -> Reason | None:
    if dependency.path or dependency.git:
        return FROM_PATH if dependency.path else FROM_GIT
    url = dependency.registry_index
    if dependency.registry not in (None, "crates-io"):
        url = project.once(_address_of, dependency.registry, path.parent)
    if not url:
        return None
    return project.indexes["cargo"].skip_reason(url.removeprefix("sparse+"), _FILE)


def _address_of(registry: str, folder: Path, project: Project) -> str:
    """Failing that its name, which is no public index either."""
    if url := os.environ.get(f"CARGO_REGISTRIES_{registry.upper().replace('-', '_')}_INDEX"):
        return url
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    folders = [*(each / ".cargo" for each in reversed(project.down_to(folder))), home]
    files = [each / name for each in folders for name in ("config", "config.toml")]
    for file in filter(Path.is_file, files):
        config = convert(parse_toml(read_text(file, file.name), file.name), _Config, file.name)
        if url := config.registries.get(registry, _Registry()).index:
            return url
    return f"the registry {registry}"
