"""pylock.toml, the standard lockfile of PEP 751."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.validation import convert, name_lines, parse_toml
from fetcher.ecosystems.python.installer import default_skip_reason
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import FROM_GIT, FROM_PATH, Found, first_reason, from_elsewhere
from policies.items.coverage import Reason
from policies.items.item import Place

_GROUP = re.compile(r"""["']([^"']+)["']\s+in\s+(dependency_groups|extras)""")


class _File(Struct):
    url: str | None = None  # without one, it has a path


class _Package(Struct):
    name: str
    version: str | None = None
    marker: str = ""
    index: str | None = None
    vcs: object = None
    directory: object = None
    archive: object = None
    sdist: _File | None = None
    wheels: list[_File] = field(default_factory=list)


class _Lock(Struct, rename="kebab"):
    packages: list[_Package]
    default_groups: list[str] = field(default_factory=list)


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = parse_toml(text, name)
    check_version(name, document.get("lock-version"), range(1, 2), "pip lock")
    lock = convert(document, _Lock, name, toml=text)
    lines = name_lines(text, "packages")
    for package in lock.packages:
        groups = _GROUP.findall(package.marker)
        development = bool(groups) and not any(
            kind == "extras" or group in lock.default_groups for group, kind in groups
        )
        yield project.pin(
            "pypi",
            package.name,
            package.version,
            Place(name, next(lines, None)),
            _skip_reason(package, path.parent, project),
            development=development,
            source_url=project.indexes["pypi"].proof(package.index),
        )


def _skip_reason(package: _Package, folder: Path, project: Project) -> Reason | None:
    index = project.indexes["pypi"]
    if package.vcs is not None:
        return FROM_GIT
    if package.directory is not None or package.archive is not None:
        return from_elsewhere(str(package.archive))
    if package.index:
        return index.skip_reason(package.index)
    if files := [*filter(None, [package.sdist]), *package.wheels[:1]]:
        return first_reason(index.file_skip_reason(f.url) if f.url else FROM_PATH for f in files)
    return project.once(default_skip_reason, folder)
