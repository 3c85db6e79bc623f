"""Finds a project's manifests and reads them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from glob import glob
from pathlib import Path
from typing import NamedTuple

from fetcher.base.errors import FileError, InputError, UnknownFormat
from fetcher.base.validation import printable, require_text
from fetcher.manifests.base import Kind, Project
from fetcher.manifests.declarations import with_declarations
from fetcher.manifests.found import Found, skip
from fetcher.manifests.images import Images
from fetcher.manifests.kinds import Kinds
from fetcher.manifests.outlines.languages import language_of
from fetcher.manifests.overlaps import unless, unlocked_files, without_overlaps
from fetcher.manifests.privacy import Privacy, doubts
from fetcher.manifests.walk import VENDORED
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason, Skipped
from policies.items.item import Place

# What a source or configuration file holds, by its name in the project.
Search = Callable[[str], Iterable[Found]]
_EXCLUDED = Reason("excluded", f"matches `exclude_paths` in {FILE_NAME}")


class Manifest(NamedTuple):
    """A file, and what was found in it."""

    path: str
    found: tuple[Found, ...] = ()
    problem: str | None = None  # why it could not be read
    is_source: bool = False  # it was only searched, and declares no dependencies
    opened: tuple[str, ...] = ()  # the file, and those that it includes
    private: tuple[Skipped, ...] = ()  # its private pins, if the file is excluded
    place: Place | None = None  # of its problem; `path` then has the line too, if there is one


class Reading(NamedTuple):
    manifests: list[Manifest]
    settled: Callable[[Found], Found]  # a pin, in the light of all that the manifests show


def read_manifests(project: Project, search: Search, is_strict: bool = True) -> Reading:
    """Unless `is_strict`, a lockfile of an unknown version is only one that cannot be read."""
    patterns = project.settings.manifests
    chosen = dict(discovered(project) if patterns is None else _named(project, patterns))
    kinds = {name: kind for name, kind in chosen.items() if kind}
    # Excluded files are read too, for the names that they show to be private.
    manifests = [
        _read(name, partial(kind.load(), project.root / name, project), project, is_strict)
        for name, kind in kinds.items()
    ]
    read: dict[str, tuple[Kind, tuple[Found, ...]]] = {}
    for m, kind in zip(manifests, kinds.values(), strict=True):
        kept = (unless(project.withheld.get(each.used_in[0].path), each) for each in m.found)
        read[m.path] = kind, tuple(kept)
    taken = (m for m in manifests if not (m.problem or read[m.path][0].role == "unsupported"))
    unproven = doubts(project, {name for each in taken for name in each.opened})
    privacy = Privacy(project, (each for _, found in read.values() for each in found), unproven)
    images = Images(project, (each for _, found in read.values() for each in found))

    def settled(pin: Found) -> Found:
        return with_declarations(privacy.settled(images.settled(pin)), project)

    found = {path: tuple(map(settled, e)) for path, e in without_overlaps(read, project).items()}
    unlocked = [each for each in unlocked_files(read, found, project) if not project.excludes(each)]
    _warn_of_unlocked(sorted(unlocked, key=lambda path: (path.count("/"), path)), project)
    # Any file may name a model, whatever else it is.
    searched = [
        _read(name, partial(search, name), project, is_strict)._replace(is_source=True)
        for name in (project.files if patterns is None else chosen)
        if not project.excludes(name)
    ]
    every = [
        *(m._replace(found=found[m.path]) for m in manifests),
        *(each for each in searched if each.found or (each.problem and each.path not in kinds)),
        *(_unread(at, f"{at}: {project.unread[at]}") for at in sorted(project.unread, key=str)),
    ]
    for at in [at for at in project.remarks if project.excludes(at.partition(":")[0])]:
        del project.remarks[at]
    return Reading([_unless_excluded(each, project) for each in every], settled)


def _warn_of_unlocked(paths: list[str], project: Project) -> None:
    if paths:
        others = f" or {len(paths) - 1:,} more" if paths[1:] else ""
        project.remarks[f"{paths[0]}:1"] = (
            f"no lockfile covers this file{others}, so indirect dependencies are not seen, "
            "and a range is judged by the release that a new install would take"
        )


def _unless_excluded(manifest: Manifest, project: Project) -> Manifest:
    """An excluded file is one entry. Pins that it includes from elsewhere still count."""
    if not project.settings.exclude_paths:
        return manifest
    kept = tuple(each for each in manifest.found if not project.excludes(each.used_in[0].path))
    path = manifest.place.path if manifest.place else manifest.path
    if not project.excludes(path):
        return manifest._replace(found=kept)
    private = tuple(e for e in manifest.found if isinstance(e, Skipped) and e.kind == "private")
    return Manifest(path, (*kept, skip(path, _EXCLUDED, Place(path, 1))), private=private)


def _read(
    name: str, read: Callable[[], Iterable[Found]], project: Project, is_strict: bool
) -> Manifest:
    project.opened = set()
    place = Place(name, None)
    try:
        found = tuple(read())
        require_text(found, name)
        return Manifest(name, found, opened=tuple(sorted(project.opened)))
    except InputError as error:
        if isinstance(error, UnknownFormat) and is_strict and not project.excludes(name):
            raise
        # The fault may lie in a file that the manifest needs.
        is_its_own = isinstance(error, FileError) and error.file == name
        unread = _unread(place, str(error) if is_its_own else f"{name}: {error}")
        return unread._replace(opened=tuple(sorted(project.opened)))
    except (RecursionError, UnicodeError, OSError) as error:
        return _unread(place, f"{name}: cannot be read: {error}")
    except MemoryError as error:
        error.__traceback__ = error.__context__ = None  # or their frames keep the memory
        return _unread(place, f"{name}: too large for the memory that this process may use")


def _unread(place: Place, problem: str) -> Manifest:
    """Either may have text that no report could hold."""
    place = Place(printable(place.path), place.line)
    return Manifest(str(place), problem=printable(problem), place=place)


def discovered(project: Project) -> Iterator[tuple[str, Kind | None]]:
    """Each manifest that the project's folders hold, with its kind."""
    kinds = Kinds(project.package_types.values())
    project.unread.update({Place(at, None): why for at, why in project.tree.problems.items()})
    for name in project.files:
        if kind := kinds.of(name, project):
            yield name, kind
    for name in project.tree.stray_links:
        # By its name alone, since it is not opened. Its reader then says why.
        if kind := kinds.of(name, project, by_content=False):
            yield name, kind


def _named(project: Project, patterns: Sequence[str]) -> Iterator[tuple[str, Kind | None]]:
    """A source file has no kind: it is only searched."""
    kinds = Kinds(project.package_types.values())
    for pattern in patterns:
        if not (files := files_named(project.root, pattern)):
            raise InputError(
                f"{FILE_NAME}: manifests: no file matches {pattern!r}; fix or remove it"
            )
        for name in map(project.name_of, files):
            kind = kinds.of_named(name, project)
            if not (kind or language_of(name)):
                raise InputError(
                    f"{FILE_NAME}: manifests: {name} is not a requirements file (.txt or .in) "
                    "or another kind of manifest that is known; remove it"
                )
            yield name, kind


def files_named(root: Path, pattern: str) -> list[Path]:
    matches = sorted(glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    if "**" in pattern:
        reached = VENDORED - set(Path(pattern).parts)
        matches = [match for match in matches if reached.isdisjoint(Path(match).parts)]
    return [path for match in matches if (path := root / match).is_file()]
