"""What a change brings: the project against a git revision, which is its base."""

from glob import escape
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import tombstone_file
from fetcher.items.watched_items import Watched, watched_items
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import discovered, files_named
from fetcher.manifests.kinds import Kinds
from fetcher.manifests.revision import files_at, fork_point
from fetcher.run.context import Context, Unchecked, Unknown
from fetcher.settings import FILE_NAME, load_settings
from policies.items.coverage import Skipped
from policies.items.item import Item

SETTINGS_FILES = (FILE_NAME, tombstone_file.FILE_NAME)


class Change(NamedTuple):
    watched: Watched  # without the problems that the base has too
    names: set[str]  # of the items that it brings
    earlier: dict[str, list[list[Item]]]  # such an item's id -> for each file, what it replaces


def under_settings_of(base: Path, context: Context) -> Context:
    """With the base's settings and tombstones, so that no change can switch off its own check."""
    try:
        settings, tombstones = load_settings(base, ECOSYSTEMS), tuple(tombstone_file.read(base))
    except InputError as error:
        advice = "if this change fixes it, give --trust-new-settings"
        raise InputError(f"--changed-since: in the base, {error}; {advice}") from error
    if not all(files_named(context.root, each) for each in settings.manifests or ()):
        # The change moved a file that the base names, and it may be anywhere now.
        found = (
            escape(name) for name, _ in discovered(Project(context.root, settings, ECOSYSTEMS))
        )
        own = load_settings(context.root, ECOSYSTEMS).manifests or ()
        settings = replace(settings, manifests=(*(settings.manifests or ()), *own, *found))
    return _rooted_at(context.root, replace(context, settings=settings, tombstones=tombstones))


def in_base(base: Path, context: Context, file: Path) -> Path | None:
    """The base's copy of a file, or the file itself if it is outside the project."""
    root = context.root.resolve()
    if not file.resolve().is_relative_to(root):
        return file
    copy = base / file.resolve().relative_to(root)
    return copy if copy.exists() else None


def change_since(context: Context, watched: Watched, revision: str) -> Change:
    """The items and problems that the project adds to a git revision."""
    paths = {each.path for each in watched.manifests}
    fork = fork_point(context.root, revision)
    with files_at(context.root, fork or revision, paths, Kinds(ECOSYSTEMS.values())) as base:
        before = _watched_in(base, context)
        old = {_fingerprint(each, before, base) for each in before.unchecked} if before else set()
        inherited = [e for e in watched.unchecked if _fingerprint(e, watched, context.root) in old]
        edited = [n for n in SETTINGS_FILES if _content(base / n) != _content(context.root / n)]
    remarks = _remarks(context, edited, inherited)
    if fork is None:
        unseen = "this clone cannot tell where HEAD forked from it; fetch more history"
        remarks.append(Unknown(revision, f"its tip is compared, as {unseen}", "remark"))
    unchecked = tuple(
        each
        for each in watched.unchecked
        if each not in inherited and each.kind != "nothing_watched"
    )
    known = before.items if before else {}
    replaced = _replaced_versions(known, watched.items, context.root)
    new = {name for name, item in watched.items.items() if _is_new(item, known.get(name))}
    return Change(
        watched._replace(unchecked=unchecked, warnings=(*remarks, *watched.warnings)),
        new | replaced.keys(),
        {
            name: _in_the_same_use(watched.items[name], known.get(name), files)
            for name, files in replaced.items()
        },
    )


def _remarks(context: Context, edited: list[str], inherited: list[Unchecked]) -> list[Unknown]:
    trusts_new_settings = context.tombstones is None  # else `under_settings_of` has set them
    when = "at once" if trusts_new_settings else "once it is merged, or with --trust-new-settings"
    return [
        *(Unknown(name, f"this change edits it, which counts {when}", "remark") for name in edited),
        *(
            Unknown(str(each.place), "not checked, as in the base", "remark")
            for each in inherited
            if each.kind != "nothing_watched"
        ),
    ]


def _replaced_versions(
    before: dict[str, Item], after: dict[str, Item], root: Path
) -> dict[str, list[list[Item]]]:
    """For each file that an item has come into, the other versions of it that were dropped there.

    Where the file dropped none it may have moved, so files that no longer name the thing stand in.
    For an item that the base has too, only deleted files do: a second use brings nothing new.
    """
    still_named = {(item.subject, path) for item in after.values() for path in _paths(item)}
    dropped: dict[tuple[str, str], list[Item]] = {}
    gone: dict[str, list[tuple[str, Item]]] = {}
    for name, item in before.items():
        for path in sorted(_paths(item) - _paths(after.get(name))):
            dropped.setdefault((item.subject, path), []).append(item)
            if (item.subject, path) not in still_named:
                gone.setdefault(item.subject, []).append((path, item))
    replaced: dict[str, list[list[Item]]] = {}
    for name, item in after.items():
        elsewhere = {
            each.id: each
            for path, each in gone.get(item.subject, ())
            if each.id == name or name not in before or not (root / path).exists()
        }
        moved = [] if name in elsewhere else list(elsewhere.values())
        for path in sorted(_paths(item) - _paths(before.get(name))):
            if versions := dropped.get((item.subject, path), moved):
                replaced.setdefault(name, []).append(versions)
    return replaced


def _in_the_same_use(item: Item, before: Item | None, files: list[list[Item]]) -> list[list[Item]]:
    """A version for development vouches for none in production.

    But an item is in production if any file has it there, so then its other files may differ.
    """
    vouching = [[each for each in file if not _is_new(item, each)] for file in files]
    if _is_new(item, before) and not any(vouching):
        return vouching
    return [kept or file for kept, file in zip(vouching, files, strict=True)]


def _fingerprint(file: Unchecked, watched: Watched, root: Path) -> object:
    """Equal if the same things go unchecked in a file, even after it has moved."""
    own = [each for each in watched.manifests if each.path == str(file.place)]
    names = sorted({file.place.path, *(name for each in own for name in each.opened)})
    # A version may come from another file, as from a parent pom.
    skips = (each for m in own for each in m.found if isinstance(each, Skipped))
    pins = frozenset(each.item.id for each in skips if each.item)
    contents = frozenset(_content(root / name) for name in names)
    return file.kind, PurePosixPath(file.place.path).name, file.place.line, contents, pins


def _watched_in(base: Path, context: Context) -> Watched | None:
    """None if the base cannot be read, and so vouches for nothing."""
    watch_file = context.watch_file and in_base(base, context, context.watch_file)
    try:
        settings = load_settings(base, ECOSYSTEMS)
        # With no settings on either side, both take those of the project around them.
        if context.tombstones is not None or not (settings.text or context.settings.text):
            named = (*(settings.manifests or ()), *(context.settings.manifests or ()))
            settings = replace(context.settings, manifests=settings.manifests and named)
        then = replace(
            context,
            settings=settings,
            watch_file=watch_file,
            only_direct=False,
            only_production=False,
        )
        return watched_items(_rooted_at(base, then), is_of_a_change=True)
    except InputError:
        return None


def _rooted_at(root: Path, context: Context) -> Context:
    """The `manifests` of one side may name a file that the other side lacks."""
    settings = context.settings
    if settings.manifests:
        present = tuple(
            each for each in dict.fromkeys(settings.manifests) if files_named(root, each)
        )
        settings = replace(settings, manifests=present)
    return replace(context, root=root, settings=settings)


def _is_new(item: Item, before: Item | None) -> bool:
    return before is None or (before.development and not item.development)


def _paths(item: Item | None) -> set[str]:
    """The members of a workspace share a lockfile, so the files that ask for it count too."""
    if item is None:
        return set()
    declared_in = (place for lock in item.locks for place in lock.declared_in)
    return {place.path for place in (*item.used_in, *declared_in)}


def _content(path: Path) -> bytes | None:
    """A checkout may have other line ends than git's own copy."""
    try:
        return None if path.is_symlink() else path.read_bytes().replace(b"\r\n", b"\n")
    except OSError:
        return None
