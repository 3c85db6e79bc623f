"""Pipfile.lock."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.base.errors import FileError, InputError
from fetcher.base.validation import convert, parse_toml
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import FROM_GIT, NOT_PINNED, Found, from_elsewhere
from fetcher.manifests.syntax.located_json import entries_of, parse_located
from policies.items.coverage import Reason

_NOT_PACKAGES = ("source", "requires", "scripts", "pipenv")


class _Source(Struct):
    url: str
    name: str = ""


class _Meta(Struct, rename="kebab"):
    pipfile_spec: int = 6
    sources: list[_Source] = field(default_factory=list)


class _Entry(Struct):
    version: str = ""
    index: str | None = None
    git: str | None = None
    ref: str | None = None  # of any version control system
    path: str | None = None
    file: str | None = None


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    lock = parse_located(text, name)
    meta = convert(lock.pop("_meta", {}), _Meta, name, entry="_meta")
    check_version(name, meta.pipfile_spec, range(1, 7), "pipenv lock")
    if "default" not in lock:
        raise FileError(name, "has no `default` section; write it again with `pipenv lock`")
    direct = _declared(path.with_name("Pipfile"), project)
    for section, table in lock.items():
        for package, (entry, place) in entries_of(table, _Entry, name).items():
            yield project.pin(
                "pypi",
                package,
                entry.version.lstrip("="),
                place,
                _skip_reason(entry, meta.sources, project),
                direct=not direct or canonicalize_name(package) in direct,
                development=section != "default",
                source_url=project.indexes["pypi"].proof(_index_of(entry, meta.sources)),
            )


def _declared(path: Path, project: Project) -> set[str]:
    try:
        name, text = project.read(path)
        pipfile = parse_toml(text, name)
    except InputError:
        return set()  # the lockfile holds every pin without it
    return {
        canonicalize_name(package)
        for section, table in pipfile.items()
        if section not in _NOT_PACKAGES and isinstance(table, dict)
        for package in table
    }


def _skip_reason(entry: _Entry, sources: list[_Source], project: Project) -> Reason | None:
    if entry.git or entry.ref or entry.path or entry.file:
        return FROM_GIT if entry.git or entry.ref else from_elsewhere(entry.file or "")
    if not entry.version.startswith("==") or "*" in entry.version:
        return NOT_PINNED
    url = _index_of(entry, sources)
    return project.indexes["pypi"].skip_reason(url) if url else None


def _index_of(entry: _Entry, sources: list[_Source]) -> str | None:
    """pipenv takes a package that names no index from the first source."""
    return next((each.url for each in sources if entry.index in (each.name, None)), entry.index)
