"""uv.lock."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert, name_lines, parse_toml
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import FROM_GIT, OWN, Found, from_elsewhere
from fetcher.manifests.graph import Edge, development_only, linked
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.versions.ranges import ANY

_OWN_SOURCES = ("editable", "virtual")


class _Dependency(Struct):
    name: str
    version: str | None = None  # where the file locks several
    specifier: str = ""  # only in what the project itself asks for


class _Metadata(Struct, rename="kebab"):
    requires_dist: list[_Dependency] = field(default_factory=list)
    requires_dev: dict[str, list[_Dependency]] = field(default_factory=dict)


class _Package(Struct, rename="kebab"):
    name: str
    source: dict[str, str]
    version: str | None = None
    dependencies: list[_Dependency] = field(default_factory=list)
    optional_dependencies: dict[str, list[_Dependency]] = field(default_factory=dict)
    dev_dependencies: dict[str, list[_Dependency]] = field(default_factory=dict)
    metadata: _Metadata = field(default_factory=_Metadata)

    @property
    def is_own(self) -> bool:
        return any(kind in self.source for kind in _OWN_SOURCES)


class _Manifest(Struct, rename="kebab"):
    """What a script, or a workspace whose root is no package, asks for."""

    requirements: list[_Dependency] = field(default_factory=list)
    dependency_groups: dict[str, list[_Dependency]] = field(default_factory=dict)


class _Lock(Struct):
    package: list[_Package]
    manifest: _Manifest = field(default_factory=_Manifest)


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_toml(text, name)
    check_version(name, document.get("version"), range(1, 2), "uv lock")
    lock = convert(document, _Lock, name, toml=text)
    needed = _names([lock.manifest.requirements])
    for_development = _names(lock.manifest.dependency_groups.values())
    edges: dict[str, set[str]] = {}
    for package in lock.package:
        needs = _names([package.dependencies, *package.optional_dependencies.values()])
        edges.setdefault(package.name, set()).update(needs)
        if package.is_own:
            needed |= needs
            for_development |= _names(package.dev_dependencies.values())
    development = development_only(needed, for_development, edges)
    lines = name_lines(text, "package")
    pins = []
    for package in lock.package:
        place, skip_reason = Place(name, next(lines, None)), _skip_reason(package, project)
        if not (skip_reason or package.version):
            raise FileError(place, f"{package.name} has no version; run `uv lock`")
        pin = project.pin(
            "pypi",
            package.name,
            package.version,
            place,
            skip_reason,
            direct=package.name in needed or package.name in for_development,
            development=package.name in development,
            source_url=project.indexes["pypi"].proof(package.source.get("registry")),
        )
        pins.append(((package.name, package.version), pin))
    yield from linked(pins, _edges(lock), "uv")


def _edges(lock: _Lock) -> Iterator[Edge[tuple[str, str | None]]]:
    only_version = {package.name: package.version for package in lock.package}
    for each in chain(lock.manifest.requirements, *lock.manifest.dependency_groups.values()):
        yield None, (each.name, only_version.get(each.name)), each.specifier or ANY
    for package in lock.package:
        wanted: dict[str, list[str | None]] = {}
        for each in chain(package.metadata.requires_dist, *package.metadata.requires_dev.values()):
            wanted.setdefault(each.name, []).append(each.specifier or ANY)
        groups = (*package.optional_dependencies.values(), *package.dev_dependencies.values())
        for each in chain(package.dependencies, *groups):
            child = each.name, each.version or only_version.get(each.name)
            # With several versions locked, markers say which range is whose.
            for written in [None] if each.version else wanted.get(each.name, [None]):
                yield (package.name, package.version), child, written


def _names(groups: Iterable[list[_Dependency]]) -> set[str]:
    return {dependency.name for dependency in chain.from_iterable(groups)}


def _skip_reason(package: _Package, project: Project) -> Reason | None:
    if package.is_own:
        return OWN
    if "registry" in package.source:
        return project.indexes["pypi"].skip_reason(package.source["registry"])
    return FROM_GIT if "git" in package.source else from_elsewhere(package.source.get("url", ""))
