"""npm's package-lock.json and npm-shrinkwrap.json, versions 1 to 3."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec import Struct, field

from fetcher.errors import InputError, UnknownFormat
from fetcher.manifests.base import Project, Skipped, pin
from fetcher.manifests.installers import Configured, npm_registries
from fetcher.manifests.located_json import parse_located
from fetcher.validation import convert, read_text
from policies.items import Item, Place
from policies.versions import semver

_LOCK_VERSIONS = (1, 2, 3)
_NAME = re.compile(r"(?:@[^/@\s]+/)?[^./@\s][^/@\s]*")


class _Entry(Struct, rename="camel"):
    name: str | None = None
    version: str = ""
    resolved: str | bool | None = None  # old versions of npm wrote `false`
    link: bool = False
    in_bundle: bool = False
    bundled: bool = False  # its name in version 1
    dependencies: dict[str, Any] = field(default_factory=dict)
    dev_dependencies: dict[str, Any] = field(default_factory=dict)
    optional_dependencies: dict[str, Any] = field(default_factory=dict)


class _Installed(NamedTuple):
    name: str
    entry: _Entry
    place: Place
    is_own: bool = False
    direct: bool = False
    parent: "_Installed | None" = None


def read(path: Path, project: Project) -> Iterator[Item | Skipped]:
    name = project.name_of(path)
    lock = parse_located(read_text(path, name), name)
    if not isinstance(lock, dict) or "lockfileVersion" not in lock:
        raise InputError(f"{name}: has no `lockfileVersion`; write it again with `npm install`")
    if lock["lockfileVersion"] not in _LOCK_VERSIONS:
        raise UnknownFormat(
            f"{name}: lockfile version {lock['lockfileVersion']!r} is not known (only 1 to 3 are); "
            "upgrade Freshness, or leave the file out of `manifests` in freshness.toml"
        )
    if lock["lockfileVersion"] == 1:
        installed = _tree(lock.get("dependencies", {}), name)
    else:
        installed = _flat(lock.get("packages"), name)
    registries = npm_registries(path.parent)
    for package in installed:
        if reason := _reason_to_skip(package, project, registries):
            yield Skipped(package.name, reason, (package.place,))
        else:
            yield pin("npm", package.name, package.entry.version, package.place, package.direct)


def _entries(table: object, file: str) -> dict[str, tuple[_Entry, Place]]:
    if not isinstance(table, dict):
        raise InputError(f"{file}: has no table of packages; write it again with `npm install`")
    places = {key: Place(file, getattr(value, "line", None)) for key, value in table.items()}
    return {key: (convert(table[key], _Entry, f"{at}: {key}"), at) for key, at in places.items()}


def _tree(
    dependencies: object, file: str, parent: _Installed | None = None
) -> Iterator[_Installed]:
    for name, (entry, place) in _entries(dependencies, file).items():
        if alias := re.fullmatch(r"npm:(.+)@([^@]+)", entry.version):
            name, entry.version = alias.groups()
        yield (package := _Installed(name, entry, place, parent=parent))
        yield from _tree(entry.dependencies, file, package)


def _flat(packages: object, file: str) -> Iterator[_Installed]:
    entries = _entries(packages, file)
    direct = {
        f"{folder}node_modules/{dependency}"
        for key, (own, _) in entries.items()
        if "node_modules/" not in key
        for dependency in own.dependencies | own.dev_dependencies | own.optional_dependencies
        for folder in ("", f"{key}/")
    }
    installed: dict[str, _Installed] = {}
    for key, (entry, place) in sorted(entries.items()):
        if key:
            name = entry.name or key.rpartition("node_modules/")[2]
            is_own = entry.link or "node_modules/" not in key
            parent = installed.get(key.rpartition("/node_modules/")[0])
            installed[key] = _Installed(name, entry, place, is_own, key in direct, parent)
            yield installed[key]


def _reason_to_skip(
    package: _Installed, project: Project, registries: Mapping[str, Configured]
) -> str | None:
    entry = package.entry
    resolved = entry.resolved if isinstance(entry.resolved, str) else ""
    if package.is_own:
        return "workspace member"
    if re.match(r"git[+:]|github:|gitlab:|bitbucket:", resolved or entry.version):
        return "comes from git"
    if not entry.version:
        return "the lockfile gives no version"
    if not semver(entry.version):
        return "comes from a path or an address"
    if not _NAME.fullmatch(package.name):
        return "not a valid package name"
    if resolved:
        registry, is_tarball, _ = unquote(resolved).rpartition(f"/{package.name}/-/")
        if is_tarball:
            return project.npm.refusal(registry)
        return "comes from a path or an address that is not the registry's"
    parent = package.parent if entry.in_bundle or entry.bundled else None
    if parent and not parent.is_own and _reason_to_skip(parent, project, registries):
        return "bundled in a package that is skipped"
    configured = registries.get(package.name.partition("/")[0]) or registries.get("")
    return project.npm.refusal(*configured) if configured else None
