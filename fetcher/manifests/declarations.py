"""Where a project writes the ranges of the packages that its lockfiles pin."""

import posixpath
import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from fetcher.manifests.base import Project
from fetcher.manifests.found import Found
from policies.items.item import Item, Lock, Place
from policies.versions import ranges

_FILES_OF: dict[str | None, str] = {
    "npm": "package.json pnpm-workspace.yaml",
    "pypi": "pyproject.toml",
    "cargo": "Cargo.toml",
    "gem": "Gemfile",
    "composer": "composer.json",
}
# `"a": "^1"`, `a = { version = "1" }`, `"a[b]>=1"` and `gem "a", "~> 1"`
_WITH_A_RANGE = re.compile(
    r"""(?:^|["'])(@?\w[\w./-]{0,213}+)(?:\[[\w,-]{0,99}])?["']? ?"""
    r"""([:=,<>~!(][ "'={~^<>]{0,9}(?:version *= *["'][~^<>= ]{0,3})?v?\d[^"']{0,99})"""
)


def with_declarations(found: Found, project: Project) -> Found:
    if not (isinstance(found, Item) and found.direct and found.locks):
        return found
    locks = (
        each if each.declared_in else replace(each, declared_in=_places(found, each, project))
        for each in found.locks
    )
    return replace(found, locks=tuple(locks))


def _places(item: Item, lock: Lock, project: Project) -> tuple[Place, ...]:
    """Members may ask for other releases, so a range that the lockfile knows must be there."""
    if not (files := _FILES_OF.get(item.purl_type)):
        return ()
    wanted = [_bare(need.range or "") for need in lock.needs if not need.through]
    declared = project.once(_declared, lock.path, files, item.purl_type).get(item.name, ())
    return tuple(
        place
        for place, written in declared
        if any(_has(written, part) for each in wanted for part in each.split(",") if part)
        or (not all(wanted) and _may_allow(written, item, project))
    )


def _has(written: str, part: str) -> bool:
    """`1.0.0` is no part of `^1.0.0`."""
    return bool(re.search(rf"(?<![\w.^~<>]){re.escape(part)}(?![\w.])", written))


def _may_allow(written: str, item: Item, project: Project) -> bool:
    syntax = project.package_types[item.purl_type or ""].range_syntax
    allowed = ranges.parse(syntax, re.split("[\"']", written)[-1])
    return allowed is None or allowed.allows(item.pinned_version or "")


def _declared(
    lock: str, files: str, purl_type: str, project: Project
) -> dict[str, list[tuple[Place, str]]]:
    normal_name = project.package_types[purl_type].normal_name
    found: dict[str, list[tuple[Place, str]]] = {}
    for path, text in project.readable(
        project.once(_by_lock, files, posixpath.basename(lock)).get(lock, ())
    ):
        for number, line in enumerate(text.split("\n"), 1):
            for name, written in _WITH_A_RANGE.findall(line.lstrip()):
                found.setdefault(normal_name(name), []).append(
                    (Place(path, number), _bare(written))
                )
    return found


def _by_lock(files: str, lock_name: str, project: Project) -> dict[str, list[str]]:
    """Each file with one of those names belongs to the nearest lockfile above it."""
    locks = {each for each in project.files if each.endswith(lock_name)}
    found: dict[str, list[str]] = {}
    names = files.split()
    for path in (each for each in project.files if each.rpartition("/")[2] in names):
        nearest_first = (str(each / lock_name) for each in PurePosixPath(path).parents)
        if not project.excludes(path):
            found.setdefault(next((e for e in nearest_first if e in locks), ""), []).append(path)
    return found


def _bare(written: str) -> str:
    return written.replace(" ", "")
