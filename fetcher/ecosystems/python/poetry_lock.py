"""poetry.lock, versions 1 and 2."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, name_lines, parse_toml
from fetcher.ecosystems.python import pyproject
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import FROM_GIT, Found, from_elsewhere
from fetcher.manifests.graph import Edge, development_only, linked
from policies.items.coverage import Reason
from policies.items.item import Place


class _Source(Struct):
    url: str
    type: str = "legacy"  # Poetry's word for any index but the public one


class _Package(Struct):
    name: str
    version: str
    source: _Source | None = None
    groups: list[str] | None = None
    category: str | None = None  # before Poetry 1.5; until 2.0 there is neither
    dependencies: dict[str, object] = field(default_factory=dict)


class _Metadata(Struct, rename="kebab"):
    lock_version: str = "1.0"


class _Lock(Struct):
    package: list[_Package]


class _Head(Struct):
    metadata: _Metadata


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_toml(text, name)
    version = convert(document, _Head, name).metadata.lock_version
    check_version(name, version, range(1, 3), "poetry lock")
    packages = convert(document, _Lock, name, toml=text).package
    declared = _declared(path.with_name(pyproject.FILE), project)
    needed = {each.required.name for each in declared if not each.development}
    for_development = {each.required.name for each in declared if each.development}
    edges: dict[str, set[str]] = {}
    for package in packages:
        package.name = canonicalize_name(package.name)
        edges.setdefault(package.name, set()).update(map(canonicalize_name, package.dependencies))
    direct, development = needed | for_development, development_only(needed, for_development, edges)
    lines, index = name_lines(text, "package"), project.indexes["pypi"]
    pins = []
    for package in packages:
        groups = package.groups or list(filter(None, [package.category]))
        pin = project.pin(
            "pypi",
            package.name,
            package.version,
            Place(name, next(lines, None)),
            _skip_reason(package.source, project),
            direct=not direct or package.name in direct,
            development="main" not in groups if groups else package.name in development,
            source_url=index.proof(package.source.url if package.source else index.public_url),
        )
        pins.append((package.name, pin))
    asked: list[Edge[str]] = [(None, e.required.name, e.required.wanted) for e in declared]
    for package in packages:
        asked += (
            (package.name, canonicalize_name(k), _range(v)) for k, v in package.dependencies.items()
        )
    yield from linked(pins, asked, "poetry")


def _range(given: object) -> str | None:
    """A list gives one for each marker, so that none of them is the range."""
    written = given.get("version") if isinstance(given, dict) else given
    return written if isinstance(written, str) else None


def _declared(path: Path, project: Project) -> list[pyproject.Declared]:
    try:
        return list(pyproject.declared(path, project))
    except InputError:
        return []  # the lockfile holds every pin without it


def _skip_reason(source: _Source | None, project: Project) -> Reason | None:
    if source is None:
        return None
    if source.type == "legacy":
        return project.indexes["pypi"].skip_reason(source.url)
    return FROM_GIT if source.type == "git" else from_elsewhere(source.url)
