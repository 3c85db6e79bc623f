"""uv.lock."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.errors import InputError, UnknownFormat
from fetcher.manifests.base import Project, Skipped, pin
from fetcher.validation import convert, parse_toml, read_text
from policies.items import Item, Place

_LOCK_VERSION = 1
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


class _Lock(Struct):
    package: list[_Package]


def read(path: Path, project: Project) -> Iterator[Item | Skipped]:
    name = project.name_of(path)
    text = read_text(path, name)
    document = parse_toml(text, name)
    if "version" not in document:
        raise InputError(f"{name}: has no `version`; write it again with `uv lock`")
    if document["version"] != _LOCK_VERSION:
        raise UnknownFormat(
            f"{name}: lockfile version {document['version']!r} is not known (only {_LOCK_VERSION} "
            "is); upgrade Freshness, or leave the file out of `manifests` in freshness.toml"
        )
    packages = convert(document, _Lock, name, toml=text).package
    direct = {
        dependency.name
        for own in packages
        if own.is_own
        for group in (
            own.dependencies,
            *own.optional_dependencies.values(),
            *own.dev_dependencies.values(),
        )
        for dependency in group
    }
    lines = _name_lines(text)
    for package in packages:
        place = Place(name, next(lines, None))
        if reason := _reason_to_skip(package, project):
            yield Skipped(package.name, reason, (place,))
        elif not package.version:
            raise InputError(f"{place}: {package.name} has no version; run `uv lock`")
        else:
            normal = canonicalize_name(package.name)
            yield pin("pypi", normal, package.version, place, direct=package.name in direct)


def _reason_to_skip(package: _Package, project: Project) -> str | None:
    if package.is_own:
        return "workspace member"
    if "registry" in package.source:
        return project.pypi.refusal(package.source["registry"])
    return "comes from git" if "git" in package.source else "comes from a path or an address"


def _name_lines(text: str) -> Iterator[int]:
    in_package = False
    for number, line in enumerate(text.split("\n"), 1):
        if re.match(r"\s*\[\[\s*package\s*]]", line):
            in_package = True
        elif in_package and re.match(r"\s*name\s*=", line):
            in_package = False
            yield number
