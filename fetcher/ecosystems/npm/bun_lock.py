"""bun.lock, versions 0 to 3."""

import re
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert
from fetcher.ecosystems.npm import bunfig
from fetcher.ecosystems.npm.installer import Registries, npm_proof, npm_registries, npm_skip_reason
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import BUNDLED, FROM_ADDRESS, OWN, Found
from fetcher.manifests.graph import Edge, development_only, linked
from fetcher.manifests.syntax.located_json import parse_commented
from policies.items.coverage import Reason
from policies.items.item import Place

_NAME = re.compile(r"(?:@[^/]+/)?[^/]+")
_RESOLUTION = re.compile(r"(@?[^@]*)@(.*)")

_Key = tuple[str, ...]  # the names that a package is installed under, then its own or its alias


class _Dependent(Struct, rename="camel"):
    name: str = ""
    bundled: bool = False
    dependencies: dict[str, str] = field(default_factory=dict)
    optional_dependencies: dict[str, str] = field(default_factory=dict)
    peer_dependencies: dict[str, str] = field(default_factory=dict)
    optional_peers: tuple[str, ...] = ()
    dev_dependencies: dict[str, str] = field(default_factory=dict)

    @property
    def needs(self) -> dict[str, str]:
        peers = {k: v for k, v in self.peer_dependencies.items() if k not in self.optional_peers}
        return peers | self.dependencies | self.optional_dependencies


class _Lock(Struct):
    workspaces: dict[str, _Dependent]
    packages: dict[str, list[Any]] = field(default_factory=dict)


class _Package(NamedTuple):
    name: str
    version: str  # or where it comes from, if that is no registry
    address: str  # empty for the registry that the settings name
    details: _Dependent
    place: Place


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_commented(text, name)
    check_version(name, document.get("lockfileVersion"), range(4), "bun install")
    lock = convert(document, _Lock, name)
    packages = {
        _key(key): _package(key, entry, Place(name, document["packages"].key_lines[key]))
        for key, entry in lock.packages.items()
    }
    needed: set[_Key] = set()
    for_development: set[_Key] = set()
    asked: list[Edge[_Key]] = []
    for folder, own in lock.workspaces.items():
        key = _key(own.name) if folder else ()
        needed.update(_installed(own.needs, key, packages))
        for_development.update(_installed(own.dev_dependencies, key, packages))
        declared = _installed(own.dev_dependencies | own.needs, key, packages)
        asked += ((key or None, *each) for each in declared.items())
    edges = {key: _installed(p.details.needs, key, packages) for key, p in packages.items()}
    development = development_only(needed, for_development, edges)
    registries = npm_registries(path.parent, project) | bunfig.registries(path.parent, project)
    reasons: dict[_Key, Reason | None] = {}
    pins = []
    for key, package in sorted(packages.items()):
        is_hidden = package.details.bundled and reasons.get(key[:-1]) not in (None, OWN)
        reasons[key] = BUNDLED if is_hidden else _skip_reason(package, registries, project)
        pin = project.pin(
            "npm",
            package.name,
            package.version,
            package.place,
            reasons[key],
            direct=key in needed or key in for_development,
            development=key in development,
            source_url=npm_proof(package.name, package.address, project),
        )
        pins.append((key, pin))
    asked += ((key, *each) for key, needs in edges.items() for each in needs.items())
    yield from linked(pins, asked, "bun")


def _key(text: str) -> _Key:
    return tuple(_NAME.findall(text))


def _package(key: str, entry: list[Any], place: Place) -> _Package:
    resolution = _RESOLUTION.fullmatch(str(entry[0])) if entry else None
    if not resolution:
        raise FileError(place, f"{key}: gives no `name@version`; run `bun install`")
    address = entry[1] if entry[1:] and isinstance(entry[1], str) else ""
    table = next((each for each in entry if isinstance(each, dict)), {})
    details = convert(table, _Dependent, place, entry=key)
    return _Package(resolution[1] or key, resolution[2], address, details, place)


def _installed(needs: Mapping[str, str], under: _Key, packages: Container[_Key]) -> dict[_Key, str]:
    """The nearest copy of each, as Node finds it, and the range that asks for it."""
    found = {}
    for name, wanted in needs.items():
        copies = ((*under[:depth], name) for depth in range(len(under), -1, -1))
        if key := next(filter(packages.__contains__, copies), None):
            found[key] = wanted
    return found


def _skip_reason(package: _Package, registries: Registries, project: Project) -> Reason | None:
    name, version, address, _, _ = package
    if version.startswith(("workspace:", "root:")):
        return OWN
    reason = npm_skip_reason(name, version, address, registries, project)
    if address and reason == FROM_ADDRESS:  # only a registry's package has one, in any layout
        return project.indexes["npm"].skip_reason(address.partition(f"/{name}/")[0])
    return reason
