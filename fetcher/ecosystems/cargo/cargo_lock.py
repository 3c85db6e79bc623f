"""Cargo.lock, versions 1 to 4."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.validation import convert, name_lines, parse_toml
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import FROM_ADDRESS, FROM_GIT, OWN, Found
from fetcher.manifests.graph import Edge, linked
from policies.items.coverage import Reason
from policies.items.item import Place


class _Package(Struct):
    name: str
    version: str
    source: str | None = None
    dependencies: list[str] = field(default_factory=list)  # `name`, with its version if need be


class _Lock(Struct):
    package: list[_Package]
    root: _Package | None = None  # in the oldest files


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_toml(text, name)
    # The first two formats give no version.
    check_version(name, document.get("version", 1), range(1, 5), "cargo generate-lockfile")
    lock = convert(document, _Lock, name, toml=text)
    direct = {
        tuple(dependency.split()[:2])
        for own in (*lock.package, lock.root)
        if own and not own.source
        for dependency in own.dependencies
    }
    lines = name_lines(text, "package")
    pins = []
    for package in lock.package:
        is_direct = (package.name,) in direct or (package.name, package.version) in direct
        place, skip_reason = Place(name, next(lines, None)), _skip_reason(package.source, project)
        url = project.indexes["cargo"].proof((package.source or "").partition("+")[2])
        name_and_version = package.name, package.version
        pin = project.pin(
            "cargo", *name_and_version, place, skip_reason, direct=is_direct, source_url=url
        )
        pins.append((name_and_version, pin))
    yield from linked(pins, _edges(lock.package), "cargo")


def _edges(packages: list[_Package]) -> Iterator[Edge[tuple[str, str]]]:
    only_version = {package.name: package.version for package in packages}
    for package in packages:
        for name, *rest in filter(None, map(str.split, package.dependencies)):
            version = rest[0] if rest else only_version.get(name, "")
            yield (package.name, package.version), (name, version), None


def _skip_reason(source: str | None, project: Project) -> Reason | None:
    if not source:
        return OWN
    protocol, _, url = source.partition("+")
    if protocol in ("registry", "sparse"):
        return project.indexes["cargo"].skip_reason(url)
    return FROM_GIT if protocol == "git" else FROM_ADDRESS
