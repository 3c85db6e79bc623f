"""Finds a project's manifests and reads them."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path
from typing import NamedTuple

from fetcher.errors import InputError, UnknownFormat
from fetcher.manifests import package_lock, requirements, uv_lock
from fetcher.manifests.base import Project, Reader, Skipped
from fetcher.settings import FILE_NAME
from policies.items import Item

# Matched against the end of a file's path, in lower case.
_READERS: dict[str, Reader] = {
    "*requirements*.txt": requirements.read,
    "*constraints*.txt": requirements.read,
    "requirements/*.txt": requirements.read,
    "uv.lock": uv_lock.read,
    "package-lock.json": package_lock.read,
    "npm-shrinkwrap.json": package_lock.read,
}
# Files that pin things and have no reader. They make a run incomplete, rather than pass unseen.
_NOT_READ = frozenset(
    {"poetry.lock", "pdm.lock", "pipfile.lock", "pylock.toml", "yarn.lock", "pnpm-lock.yaml"}
    | {"cargo.lock", "go.mod", "gemfile.lock", "pom.xml", "packages.lock.json", "composer.lock"}
)
_NOT_OURS = frozenset(
    {"node_modules", "bower_components", "site-packages", "vendor", "third_party", "__pycache__"}
)


class Manifest(NamedTuple):
    path: str
    found: tuple[Item | Skipped, ...] = ()
    problem: str | None = None  # why it could not be read


def read_manifests(project: Project, patterns: Sequence[str] | None) -> list[Manifest]:
    files = _walk(project) if patterns is None else _named(project, patterns)
    manifests = [_read(path, project) for path in dict.fromkeys(files)]

    manifests += [
        Manifest(at, problem=f"{at}: {why}") for at, why in sorted(project.unread.items())
    ]

    def unless_withheld(found: Item | Skipped) -> Item | Skipped:
        reason = project.withheld.get(found.used_in[0].path)
        return (
            Skipped(found.name, reason, found.used_in)
            if reason and isinstance(found, Item)
            else found
        )

    return [each._replace(found=tuple(map(unless_withheld, each.found))) for each in manifests]


def _read(path: Path, project: Project) -> Manifest:
    name = project.name_of(path)
    if path.name.lower() in _NOT_READ:
        advice = f"to go without it, name the others under `manifests` in {FILE_NAME}"
        return Manifest(name, problem=f"{name}: this kind of file is not read; {advice}")
    reader = _reader_for(path) or requirements.read
    try:
        return Manifest(name, tuple(reader(path, project)))
    except UnknownFormat:
        raise
    except InputError as error:
        return Manifest(name, problem=str(error))


def _reader_for(path: Path) -> Reader | None:
    name = path.name.lower()
    with_folder = f"{path.parent.name.lower()}/{name}"
    for pattern, reader in _READERS.items():
        if fnmatchcase(with_folder if "/" in pattern else name, pattern):
            return reader
    return None


def _is_manifest(path: Path) -> bool:
    return path.name.lower() in _NOT_READ or _reader_for(path) is not None


def _walk(project: Project) -> Iterator[Path]:
    def note(error: OSError) -> None:
        project.unread[project.name_of(error.filename)] = f"cannot be searched: {error.strerror}"

    for folder, subfolders, files in os.walk(project.root, onerror=note):
        if "pyvenv.cfg" in files and Path(folder) != project.root:
            subfolders.clear()
            continue
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name not in _NOT_OURS and (name == ".github" or not name.startswith("."))
        )
        yield from filter(_is_manifest, (Path(folder, name) for name in sorted(files)))


def _named(project: Project, patterns: Sequence[str]) -> Iterator[Path]:
    for pattern in patterns:
        matches = sorted(glob(pattern, root_dir=project.root, recursive=True))  # noqa: PTH207
        if "**" in pattern:
            reached = _NOT_OURS - set(Path(pattern).parts)
            matches = [match for match in matches if reached.isdisjoint(Path(match).parts)]
        files = [path for match in matches if (path := project.root / match).is_file()]
        if not files:
            raise InputError(
                f"{FILE_NAME}: manifests: no file matches {pattern!r}; fix or remove it"
            )
        for path in files:
            if not _is_manifest(path) and path.suffix.lower() not in (".txt", ".in"):
                raise InputError(
                    f"{FILE_NAME}: manifests: {project.name_of(path)} is not a requirements file "
                    "(.txt or .in), a uv.lock or a package-lock.json"
                )
        yield from files
