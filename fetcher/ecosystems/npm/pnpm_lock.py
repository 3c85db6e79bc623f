"""pnpm-lock.yaml, versions 5 to 9."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert
from fetcher.ecosystems.npm.installer import Registries, npm_proof, npm_skip_reason, pnpm_registries
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import FROM_GIT, FROM_PATH, OWN, Found
from fetcher.manifests.graph import Edge, development_only, linked
from fetcher.manifests.syntax.located_yaml import Table, Text, parse_documents
from policies.items.coverage import Reason
from policies.items.item import Place

# A package's key, by format: `/name/1.0.0_peer`, `/name@1.0.0(peer)`, then `name@1.0.0`.
_KEYS = {
    5: re.compile(r"/((?:@[^/]+/)?[^/]+)/([^_]+).*"),
    6: re.compile(r"/(@?[^@]+)@([^(]+).*"),
    9: re.compile(r"(@?[^@]+)@([^(]+).*"),
}


class _Resolved(Struct):
    version: Text


_Needs = dict[str, Any]  # a name -> a reference, or an object that has one


class _Dependent(Struct, rename="camel"):
    specifiers: dict[str, str] = field(default_factory=dict)  # the project's ranges in version 5
    dependencies: _Needs = field(default_factory=dict)
    optional_dependencies: _Needs = field(default_factory=dict)
    dev_dependencies: _Needs = field(default_factory=dict)
    config_dependencies: _Needs = field(default_factory=dict)
    package_manager_dependencies: _Needs = field(default_factory=dict)

    @property
    def needs(self) -> _Needs:
        return self.dependencies | self.optional_dependencies


class _Resolution(Struct):
    type: str | None = None
    tarball: str = ""


class _Package(_Dependent):
    resolution: _Resolution = field(default_factory=_Resolution)
    name: str | None = None
    version: str | None = None


class _InCatalog(Struct):
    specifier: str = ""


class _Lock(_Dependent):
    catalogs: dict[str, dict[str, _InCatalog]] = field(default_factory=dict)
    importers: dict[str, _Dependent] = field(default_factory=dict)
    packages: dict[str, _Package] = field(default_factory=dict)
    snapshots: dict[str, _Dependent] = field(default_factory=dict)


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    registries = pnpm_registries(path.parent, project)
    # pnpm 11 puts its own pins in a document before the project's.
    for document in parse_documents(text, name):
        yield from _pins(document, name, registries, project)


def _pins(document: Table, file: str, registries: Registries, project: Project) -> Iterator[Found]:
    major = check_version(file, document.get("lockfileVersion"), range(5, 10), "pnpm install")
    lock, key_format = convert(document, _Lock, file), _KEYS.get(major, _KEYS[9])
    if major > 6 and not (lock.importers or lock.packages):
        raise FileError(file, "has no `importers`; write it again with `pnpm install`")
    needed: set[str] = set()
    for_development: set[str] = set()
    asked: list[Edge[str]] = []
    for own in (lock, *lock.importers.values()):
        tools = own.dev_dependencies | own.config_dependencies | own.package_manager_dependencies
        for keys, needs in ((needed, own.needs), (for_development, tools)):
            for name, reference, key in _resolved(needs, lock, file):
                place = Place(file, reference.line)
                if key:
                    keys.add(key)
                    given = needs[name]
                    wanted = (
                        own.specifiers.get(name) if given is reference else given.get("specifier")
                    )
                    asked += ((None, key, each) for each in _ranges(name, wanted, lock))
                elif reference.startswith(("link:", "file:")):
                    yield project.pin("npm", name, None, place, OWN)
                else:
                    project.unread[place] = f"{name} is not locked; run `pnpm install`"
    edges: dict[str | None, set[str | None]] = {}
    for dependent, each in (*lock.packages.items(), *lock.snapshots.items()):
        targets = (key for _, _, key in _resolved(each.needs, lock, file))
        edges.setdefault(_package_key(dependent, lock), set()).update(targets)
    direct = needed | for_development
    development = development_only(needed, for_development, edges)
    pins = []
    for key, package in lock.packages.items():
        in_key = key_format.fullmatch(key)
        name, version = (
            in_key.groups() if in_key else (package.name or key, str(package.version or ""))
        )
        resolution = package.resolution
        if resolution.type or not (in_key or resolution.tarball):
            skip_reason: Reason | None = FROM_GIT if resolution.type == "git" else FROM_PATH
        else:
            skip_reason = npm_skip_reason(name, version, resolution.tarball, registries, project)
        place = Place(file, document["packages"].key_lines[key])
        pin = project.pin(
            "npm",
            name,
            version,
            place,
            skip_reason,
            direct=not direct or key in direct,
            development=key in development,
            source_url=npm_proof(name, resolution.tarball, project),
        )
        pins.append((key, pin))
    asked += (
        (key, each, None)
        for key in filter(None, edges)
        for each in sorted(filter(None, edges[key]))
    )
    yield from linked(pins, asked, "pnpm")


def _ranges(name: str, specifier: object, lock: _Lock) -> Iterator[str | None]:
    """`catalog:` stays among them, so that no command is given that would write over it."""
    yield str(specifier) if specifier else None
    protocol, _, catalog = str(specifier).partition(":")
    if protocol == "catalog" and (entry := lock.catalogs.get(catalog or "default", {}).get(name)):
        yield str(entry.specifier)


def _resolved(needs: _Needs, lock: _Lock, file: str) -> Iterator[tuple[str, Text, str | None]]:
    """Each name, its reference, and its key under `packages`. An alias refers to a whole key."""
    for name, given in needs.items():
        to = given if isinstance(given, Text) else convert(given, _Resolved, file).version
        keys = (f"{name}@{to}", f"/{name}@{to}", f"/{name}/{to}", to)
        yield name, to, next(filter(None, (_package_key(key, lock) for key in keys)), None)


def _package_key(key: str, lock: _Lock) -> str | None:
    """In version 9 only a snapshot's key lists the peers."""
    return next((each for each in (key, key.partition("(")[0]) if each in lock.packages), None)
