"""uv.lock."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert, name_lines, parse_toml
from fetcher.manifests.base import FROM_GIT, OWN, Found, Project, check_version, from_elsewhere
from fetcher.manifests.graph import development_only
from policies.items.coverage import Reason
from policies.items.item import Place

_OWN_SOURCES = ("editable", "virtual")


class _Dependency(Struct):
    name: str


class _Package(Struct, rename="kebab"):
    name: str
    source: dict[str, str]
    version: str | None = None
    dependencies: list[_Dependency] = field(default_factory=list)
    optional_dependencies: dict[str, list[_Dependency]] = field(default_factory=dict)
    dev_dependencies: dict[str, list[_Dependency]] = field(default_factory=dict)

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
    for package in lock.package:
        place, skip_reason = Place(name, next(lines, None)), _skip_reason(package, project)
        if not (skip_reason or package.version):
            raise FileError(place, f"{package.name} has no version; run `uv lock`")
        yield project.pin(
            "pypi",
            package.name,
            package.version,
            place,
            skip_reason,
            direct=package.name in needed or package.name in for_development,
            development=package.name in development,
            source_url=project.indexes["pypi"].proof(package.source.get("registry")),
        )


def _names(groups: Iterable[list[_Dependency]]) -> set[str]:
    return {dependency.name for dependency in chain.from_iterable(groups)}


def _skip_reason(package: _Package, project: Project) -> Reason | None:
    if package.is_own:
        return OWN
    if "registry" in package.source:
        return project.indexes["pypi"].skip_reason(package.source["registry"])
    return FROM_GIT if "git" in package.source else from_elsewhere(package.source.get("url", ""))
