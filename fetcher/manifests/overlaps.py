"""Where several files give one name: which file wins, and what no file locks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from fetcher.base.errors import InputError
from fetcher.manifests import markers
from fetcher.manifests.base import Kind, Project
from fetcher.manifests.found import (
    BUNDLED,
    FROM_ADDRESS,
    FROM_GIT,
    NOT_PINNED,
    Found,
    item_of,
    skipped,
)
from fetcher.manifests.graph import held_within
from fetcher.manifests.unsupported import names_its_folder
from policies.items.coverage import Reason
from policies.items.item import Item, Place
from policies.versions import ranges

Read = Mapping[str, tuple[Kind, tuple[Found, ...]]]  # a path -> its kind, and what it holds

_FROM_NO_INDEX = (FROM_GIT, FROM_ADDRESS, BUNDLED)
# Requirements files whose pins hold for the files beside them, and those that never do.
_OF_EVERY_INSTALL = re.compile(
    r"(?i)^requirements\.|lock|freeze|frozen|pin|compiled|constraints"
    r"|(?<![a-z])(?:base|common|main|prod|production)(?![a-z])"
)
_RESOLVED = re.compile(r"(?i)lock|freeze|frozen|compiled")  # a tool chose the markers in these
_OF_LOWER_BOUNDS = re.compile(r"(?i)(?<![a-z])(?:min|minimal|minimum|lowest|oldest)(?![a-z])")
# A name -> why it is not looked up, or None if that is not for where it comes from.
_Verdicts = dict[str, Reason | None]
_Folder = tuple[str, PurePosixPath]  # with a purl type


def unless(reason: Reason | None, found: Found) -> Found:
    return skipped(found, reason) if reason and isinstance(found, Item) else found


def without_overlaps(read: Read, project: Project) -> dict[str, tuple[Found, ...]]:
    """Some files repeat a lockfile's names. The lockfile knows better where each comes from."""
    locked: dict[_Folder, _Verdicts] = {}
    of_all: _Verdicts = {}
    for path, (kind, found) in read.items():
        if kind.role == "lockfile":
            _note(found, locked.setdefault((kind.purl_type, PurePosixPath(path).parent), {}))
        if kind.role != "sbom":
            _note(found, of_all)
    pins = _Pins(read, project)
    # A constraints file is no install of its own, so the files that include it say what holds.
    included = {
        each.used_in[0]
        for path, (kind, found) in read.items()
        if kind.role == "requirements"
        for each in found
        if each.used_in[0].path != path
    }
    settled = {}
    for path, (kind, found) in read.items():
        # A workspace has one lockfile, at its root.
        above = ((kind.purl_type, folder) for folder in PurePosixPath(path).parents)
        nearest = next((locked[each] for each in above if each in locked), {})
        if kind.role in ("requirements", "ranges"):
            found = tuple(pins.with_ranges(e) for e in found if not pins.cover(e, path))
        if kind.role == "requirements" and "constraints" in PurePosixPath(path).name:
            found = tuple(e for e in found if not (_is_range(e) and e.used_in[0] in included))
        if kind.role in ("sbom", "requirements", "ranges"):
            verdicts = of_all if kind.role == "sbom" else nearest
            found = tuple(unless(verdicts.get(each.name), each) for each in found)
        settled[path] = found
    return settled


class _Pins:
    """The entries of lockfiles and requirements files that are no ranges."""

    def __init__(self, read: Read, project: Project) -> None:
        self._read, self._project = read, project
        self._by_name: dict[tuple[str, str], list[tuple[str, Found]]] = {}
        for path, (kind, found) in read.items():
            if kind.role in ("lockfile", "requirements"):
                for each in (each for each in found if not _is_range(each)):
                    self._by_name.setdefault((kind.purl_type, each.name), []).append((path, each))
        self._covered: set[tuple[str, Found]] = set()
        self._ranges_of: dict[tuple[Place, str], dict[tuple[str, Place], None]] = {}
        for path, (kind, found) in read.items():
            if kind.role in ("requirements", "ranges"):
                for ranged in filter(_is_range, found):
                    self._match(ranged, path)

    def cover(self, found: Found, path: str) -> bool:
        """Whether it is a range in that file, and one of them says which release is installed."""
        return _is_range(found) and (path, found) in self._covered

    def with_ranges(self, pin: Found) -> Found:
        """A pin takes over the ranges that it covers, since they limit where it can move."""
        for wanted, place in self._ranges_of.get((pin.used_in[0], pin.name), ()):
            pin = held_within(pin, wanted, place)
        return pin

    def _match(self, ranged: Found, path: str) -> None:
        kind, place = self._read[path][0], ranged.used_in[0]
        candidates = self._by_name.get((kind.purl_type, ranged.name), ())
        covering = [each for each in candidates if self._covers(*each, ranged, path)]
        where = {
            "" if _RESOLVED.search(PurePosixPath(at).name) else _marker(e) for at, e in covering
        }
        if markers.cover(where, _marker(ranged)):
            self._covered.add((path, ranged))
        is_locked = any(self._read[other][0].role == "lockfile" for other, _ in covering)
        if not is_locked and (item := item_of(ranged)) and item.range:
            for _, pin in covering:
                self._ranges_of.setdefault((pin.used_in[0], pin.name), {})[item.range, place] = None

    def _covers(self, other: str, pin: Found, ranged: Found, path: str) -> bool:
        """Other files may be for another install, which a pin outside the range shows."""
        role, is_beside = self._read[path][0].role, _folder(other) == _folder(path)
        if self._read[other][0].role == "lockfile":
            is_near = _speaks_for(other, path, self._project)
            return (is_beside and role == "ranges") or (is_near and self._fits(pin, ranged))
        if pin.used_in[0].path == ranged.used_in[0].path:
            return False  # its reader kept both, as they are for different platforms
        if isinstance(pin, Item) and not isinstance(ranged, Item) and ranged.why in _FROM_NO_INDEX:
            return False  # the pin is of another copy
        if not markers.overlap(_marker(pin), _marker(ranged)):
            return False
        name = PurePosixPath(other).name
        may_hold = role == "ranges" or bool(_OF_EVERY_INSTALL.search(name))
        is_its_install = other == path or (may_hold and not _OF_LOWER_BOUNDS.search(name))
        return is_beside and is_its_install and self._fits(pin, ranged)

    def _fits(self, pin: Found, ranged: Found) -> bool:
        pinned, wanted = item_of(pin), item_of(ranged)
        if not (pinned and pinned.pinned_version and wanted and wanted.range):
            return False
        syntax = self._project.package_types[wanted.purl_type or ""].range_syntax
        allowed = ranges.parse(syntax, wanted.range)
        return bool(allowed and allowed.allows(pinned.pinned_version))


def unlocked_files(
    read: Read, settled: Mapping[str, tuple[Found, ...]], project: Project
) -> Iterator[str]:
    """Those that name only a project's direct dependencies, with no file to name the rest."""
    locks = [(kind.purl_type, path) for path, (kind, _) in read.items() if kind.role == "lockfile"]
    for path, found in settled.items():
        kind, as_read = read[path]
        packages = [each for each in found if isinstance(each, Item) and each.kind == "package"]
        if kind.purl_type != "helm":  # only a chart can lock the charts that it needs
            packages = [each for each in packages if each.purl_type != "helm"]
        # A requirements file of pins alone may be a whole freeze.
        is_partial = any(each.range or kind.role == "ranges" for each in packages)
        if is_partial and len(found) == len(as_read):
            of_its_type = (lock for purl_type, lock in locks if purl_type == kind.purl_type)
            if not any(_speaks_for(lock, path, project) for lock in of_its_type):
                yield path


def _speaks_for(lock: str, path: str, project: Project) -> bool:
    if _folder(lock) == _folder(path):
        return True
    with suppress(InputError):
        is_above = PurePosixPath(lock).parent in PurePosixPath(path).parents
        return is_above and project.once(names_its_folder, project.root / lock, project.root / path)
    return False


def _folder(path: str) -> PurePosixPath:
    folder = PurePosixPath(path).parent
    return folder.parent if folder.name == "requirements" else folder


def _marker(found: Found) -> str:
    return item.marker if (item := item_of(found)) else ""


def _is_range(found: Found) -> bool:
    item = item_of(found)
    return bool(item and item.range) or (not isinstance(found, Item) and found.why == NOT_PINNED)


def _note(found: Iterable[Found], verdicts: _Verdicts) -> None:
    for each in found:
        if isinstance(each, Item):
            verdicts[each.name] = None
        elif not _is_range(each) or each.why in _FROM_NO_INDEX:
            verdicts.setdefault(each.name, each.why if each.why in _FROM_NO_INDEX else None)
