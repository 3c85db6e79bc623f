"""Finds a project's manifests and reads them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from glob import glob
from pathlib import Path
from typing import NamedTuple

from fetcher.base.errors import InputError, UnknownFormat
from fetcher.base.validation import require_text
from fetcher.manifests import unread_files
from fetcher.manifests.base import Found, Project, skip, skipped
from fetcher.manifests.kinds import load, reader_for, reader_for_named
from fetcher.manifests.outlines.languages import language_of
from fetcher.manifests.overlaps import Read, without_overlaps
from fetcher.manifests.privacy import Privacy
from fetcher.manifests.walk import VENDORED
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason, Skipped
from policies.items.item import Item, Place

# What a source or configuration file holds, by its name in the project.
Search = Callable[[str], Iterable[Found]]
_EXCLUDED = Reason("excluded", f"matches `exclude_paths` in {FILE_NAME}")


class Manifest(NamedTuple):
    path: str
    found: tuple[Found, ...] = ()
    problem: str | None = None  # why it could not be read
    is_source: bool = False  # it was only searched, and declares no dependencies
    opened: tuple[str, ...] = ()  # the file, and those that it includes
    private: tuple[Skipped, ...] = ()  # its private pins, if the file is excluded


def read_manifests(
    project: Project, patterns: Sequence[str] | None, search: Search, is_strict: bool = True
) -> list[Manifest]:
    """Unless `is_strict`, a lockfile of an unknown version is only one that cannot be read."""
    chosen = dict(discovered(project) if patterns is None else _named(project, patterns))
    readers = {name: reader for name, reader in chosen.items() if reader}
    # Excluded files are read too, for the names that they show to be private.
    manifests = [
        _read(name, partial(load(reader), project.root / name, project), project, is_strict)
        for name, reader in readers.items()
    ]
    read: Read = {
        m.path: (readers[m.path], tuple(_unless_withheld(each, project) for each in m.found))
        for m in manifests
    }
    taken = (m for m in manifests if not (m.problem or readers[m.path].startswith("unsupported")))
    doubts = unread_files.doubts(project, {name for each in taken for name in each.opened})
    privacy = Privacy(project, (each for _, found in read.values() for each in found), doubts)
    found = without_overlaps(read)
    # Any file may name a model, whatever else it is.
    searched = [
        _read(name, partial(search, name), project, is_strict)._replace(is_source=True)
        for name in (project.files if patterns is None else chosen)
        if not project.excludes(name)
    ]
    every = [
        *(m._replace(found=tuple(map(privacy.settled, found[m.path]))) for m in manifests),
        *(each for each in searched if each.found or (each.problem and each.path not in readers)),
        *(_unread(at, why) for at, why in sorted(project.unread.items())),
    ]
    return [_unless_excluded(each, project) for each in every]


def _unless_withheld(found: Found, project: Project) -> Found:
    reason = project.withheld.get(found.used_in[0].path)
    return skipped(found, reason) if reason and isinstance(found, Item) else found


def _unless_excluded(manifest: Manifest, project: Project) -> Manifest:
    """An excluded file is one entry. Pins that it includes from elsewhere still count."""
    if not project.settings.exclude_paths:
        return manifest
    kept = tuple(each for each in manifest.found if not project.excludes(each.used_in[0].path))
    path = Place.parse(manifest.path).path
    if not project.excludes(path):
        return manifest._replace(found=kept)
    private = tuple(e for e in manifest.found if isinstance(e, Skipped) and e.kind == "private")
    return Manifest(path, (*kept, skip(path, _EXCLUDED, Place(path, 1))), private=private)


def _read(
    name: str, read: Callable[[], Iterable[Found]], project: Project, is_strict: bool
) -> Manifest:
    project.opened = set()
    try:
        found = tuple(read())
        require_text(found, name)
        return Manifest(name, found, opened=tuple(sorted(project.opened)))
    except InputError as error:
        if isinstance(error, UnknownFormat) and is_strict and not project.excludes(name):
            raise
        return _unread(name, str(error))._replace(opened=tuple(sorted(project.opened)))
    except (RecursionError, UnicodeError, OSError) as error:
        return _unread(name, f"cannot be read: {error}")
    except MemoryError as error:
        error.__traceback__ = error.__context__ = None  # or their frames keep the memory
        return _unread(name, "too large for the memory that this process may use")


def _unread(name: str, problem: str) -> Manifest:
    """The fault may lie in a file that the manifest needs, or in text that no report could hold."""
    placed = problem if problem.startswith(f"{name}:") else f"{name}: {problem}"
    name, placed = (text.encode(errors="backslashreplace").decode() for text in (name, placed))
    return Manifest(name, problem=placed)


def discovered(project: Project) -> Iterator[tuple[str, str | None]]:
    project.unread.update(project.tree.problems)
    for name in project.files:
        if reader := reader_for(name, project):
            yield name, reader
    for name in project.tree.stray_links:
        # By its name alone, since it is not opened. Its reader then says why.
        if reader := reader_for(name, project, by_content=False):
            yield name, reader


def _named(project: Project, patterns: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """A source file has no reader: it is only searched."""
    for pattern in patterns:
        if not (files := files_named(project.root, pattern)):
            raise InputError(
                f"{FILE_NAME}: manifests: no file matches {pattern!r}; fix or remove it"
            )
        for name in map(project.name_of, files):
            reader = reader_for_named(name, project) or reader_for(name, project)
            if not (reader or language_of(name)):
                raise InputError(
                    f"{FILE_NAME}: manifests: {name} is not a requirements file (.txt or .in) "
                    "or another kind of manifest that is known; remove it"
                )
            yield name, reader


def files_named(root: Path, pattern: str) -> list[Path]:
    matches = sorted(glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    if "**" in pattern:
        reached = VENDORED - set(Path(pattern).parts)
        matches = [match for match in matches if reached.isdisjoint(Path(match).parts)]
    return [path for match in matches if (path := root / match).is_file()]
