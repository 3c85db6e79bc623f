"""npm's package-lock.json and npm-shrinkwrap.json, versions 1 to 3."""

import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field

from fetcher.ecosystems.npm import package_json
from fetcher.ecosystems.npm.installer import Registries, npm_proof, npm_registries, npm_skip_reason
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import BUNDLED, OWN, Found
from fetcher.manifests.graph import Edge, linked
from fetcher.manifests.syntax.located_json import entries_of, parse_located
from policies.items.coverage import Reason
from policies.items.item import Place


class _Entry(Struct, rename="camel"):
    name: str | None = None
    version: str = ""
    resolved: str | bool | None = None  # old versions of npm wrote `false`
    link: bool = False
    dev: bool = False
    in_bundle: bool = False
    bundled: bool = False  # its name in version 1
    dependencies: dict[str, Any] = field(default_factory=dict)
    dev_dependencies: dict[str, Any] = field(default_factory=dict)
    optional_dependencies: dict[str, Any] = field(default_factory=dict)
    peer_dependencies: dict[str, Any] = field(default_factory=dict)
    requires: Any = None  # the ranges in version 1, whose `dependencies` nest

    @property
    def asks_for(self) -> list[tuple[str, Any]]:
        needed = self.dependencies | self.optional_dependencies
        return [*needed.items(), *self.peer_dependencies.items(), *self.dev_dependencies.items()]


class _Installed(NamedTuple):
    key: str  # its folder
    name: str
    entry: _Entry
    place: Place
    is_own: bool = False
    direct: bool = False
    parent: "_Installed | None" = None


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    lock = parse_located(text, name)
    if check_version(name, lock.get("lockfileVersion"), range(1, 4), "npm install") == 1:
        declared = sorted(set().union(*package_json.roots(path.parent, project)))
        direct = {each for each, _ in declared}
        installed = list(
            _tree(lock.get("dependencies", {}), name, lambda n: not direct or n in direct)
        )
        asked = {"": declared} | {
            each.key: list(each.entry.requires.items())
            for each in installed
            if isinstance(each.entry.requires, dict)
        }
    else:
        entries = entries_of(lock.get("packages"), _Entry, name)
        asked = {key: entry.asks_for for key, (entry, _) in entries.items()}
        installed = list(_flat(entries))
    registries = npm_registries(path.parent, project)
    pins = {
        package.key: project.pin(
            "npm",
            package.name,
            package.entry.version,
            package.place,
            _skip_reason(package, project, registries),
            direct=package.direct,
            development=package.entry.dev,
            source_url=npm_proof(package.name, str(package.entry.resolved), project),
        )
        for package in installed
    }
    yield from linked(pins.items(), _edges(asked, pins), "npm")


def _edges(asked: dict[str, list[tuple[str, Any]]], keys: Container[str]) -> Iterator[Edge[str]]:
    """To the nearest copy of each name, as Node finds it."""
    for key, needs in asked.items():
        folders = [key]
        while folders[-1]:
            folders.append(folders[-1].rpartition("/node_modules/")[0])
        for name, wanted in needs:
            for folder in folders:
                if (copy := _inside(folder, name)) in keys:
                    yield key or None, copy, str(wanted)
                    break


def _inside(folder: str, name: str) -> str:
    return f"{folder}/node_modules/{name}" if folder else f"node_modules/{name}"


def _tree(
    table: object, file: str, is_direct: Callable[[str], bool], parent: _Installed | None = None
) -> Iterator[_Installed]:
    for name, (entry, place) in entries_of(table, _Entry, file).items():
        direct = not parent and is_direct(name)
        key = _inside(parent.key if parent else "", name)
        if alias := re.fullmatch(r"npm:(.+)@([^@]+)", entry.version):
            name, entry.version = alias.groups()
        yield (package := _Installed(key, name, entry, place, direct=direct, parent=parent))
        yield from _tree(entry.dependencies, file, is_direct, package)


def _flat(entries: dict[str, tuple[_Entry, Place]]) -> Iterator[_Installed]:
    direct = {
        nested if (nested := f"{key}/node_modules/{name}") in entries else f"node_modules/{name}"
        for key, (own, _) in entries.items()
        if "node_modules/" not in key
        for name, _ in own.asks_for
    }
    installed: dict[str, _Installed] = {}
    for key, (entry, place) in sorted(entries.items()):
        if key:
            name = entry.name or key.rpartition("node_modules/")[2]
            is_own = entry.link or "node_modules/" not in key
            parent = installed.get(key.rpartition("/node_modules/")[0])
            installed[key] = _Installed(key, name, entry, place, is_own, key in direct, parent)
            yield installed[key]


def _skip_reason(package: _Installed, project: Project, registries: Registries) -> Reason | None:
    entry = package.entry
    resolved = entry.resolved if isinstance(entry.resolved, str) else ""
    if package.is_own:
        return OWN
    parent = package.parent if (entry.in_bundle or entry.bundled) and not resolved else None
    if parent and not parent.is_own and _skip_reason(parent, project, registries):
        return BUNDLED
    return npm_skip_reason(package.name, entry.version, resolved, registries, project)
