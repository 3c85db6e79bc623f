"""What a package.json and its workspaces ask for: the roots of the lockfile beside it."""

from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json
from fetcher.manifests.base import Project

_FILE = "package.json"


class _Workspaces(Struct):
    packages: list[str] = field(default_factory=list)


class _Package(Struct, rename="camel"):
    dependencies: dict[str, str] = field(default_factory=dict)
    optional_dependencies: dict[str, str] = field(default_factory=dict)
    dev_dependencies: dict[str, str] = field(default_factory=dict)
    workspaces: list[str] | _Workspaces = field(default_factory=list)


class Roots(NamedTuple):
    """Each is a name and a range."""

    production: set[tuple[str, str]]
    development: set[tuple[str, str]]


def roots(folder: Path, project: Project) -> Roots:
    """Empty where they cannot all be read: the lockfile holds every pin without them."""
    with suppress(InputError):
        top = _load(folder / _FILE, project)
        globs = top.workspaces if isinstance(top.workspaces, list) else top.workspaces.packages
        wanted = [project.name_of(folder / glob / _FILE) for glob in globs]
        members = [
            _load(project.root / name, project)
            for name in (project.once(_all) if wanted else ())
            if any(fnmatchcase(name, glob) for glob in wanted)
        ]
        found = Roots(set(), set())
        for package in (top, *members):
            found.production.update((package.dependencies | package.optional_dependencies).items())
            found.development.update(package.dev_dependencies.items())
        return found
    return Roots(set(), set())


def has_members(folder: Path, project: Project) -> bool:
    with suppress(InputError):
        return bool(_load(folder / _FILE, project).workspaces)
    return False


def _all(project: Project) -> list[str]:
    return [name for name in project.files if name.endswith(f"/{_FILE}")]


def _load(path: Path, project: Project) -> _Package:
    name, text = project.read(path)
    return convert(parse_json(text, name), _Package, name)
