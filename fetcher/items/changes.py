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
    earlier: dict[str, list[Item]]  # such an item's id -> the versions that it replaces


def under_settings_of(base: Path, context: Context) -> Context:
    """With the base's settings and tombstones, so that no change can switch off its own check."""
    try:
        settings, tombstones = load_settings(base, ECOSYSTEMS), tuple(tombstone_file.read(base))
    except InputError as error:
        advice = "if this change mends it, give --trust-new-settings"
        raise InputError(f"--changed-since: in the base, {error}; {advice}") from error
    if not all(files_named(context.root, each) for each in settings.manifests or ()):
        # The change moved a file that the base names, and it may be anywhere now.
        found = (
            escape(name) for name, _ in discovered(Project(context.root, settings, ECOSYSTEMS))
        )
        own = load_settings(context.root, ECOSYSTEMS).manifests or ()
        settings = replace(settings, manifests=(*(settings.manifests or ()), *own, *found))
    return _at(context.root, replace(context, settings=settings, tombstones=tombstones))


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
        old = {_extent(each, before, base) for each in before.unchecked} if before else set()
        stale = [each for each in watched.unchecked if _extent(each, watched, context.root) in old]
        edited = [n for n in SETTINGS_FILES if _content(base / n) != _content(context.root / n)]
    when = "once it is merged, or with --trust-new-settings"
    when = "at once" if context.tombstones is None else when
    warnings = [
        *(Unknown(name, f"this change edits it, which counts {when}", "remark") for name in edited),
        *(
            Unknown(str(e.place), "not checked, as in the base", "remark")
            for e in stale
            if e.kind != "nothing_watched"
        ),
    ]
    if fork is None:
        unseen = "this clone cannot tell where HEAD forked from it; fetch more history"
        warnings.append(Unknown(revision, f"its tip is compared, as {unseen}", "remark"))
    unchecked = tuple(
        each for each in watched.unchecked if each not in stale and each.kind != "nothing_watched"
    )
    known = before.items if before else {}
    names = {name for name, item in watched.items.items() if _is_new(item, known.get(name))}
    replaced: dict[str, list[Item]] = {}
    for name, item in known.items():
        if _paths(item) - _paths(watched.items.get(name)):
            replaced.setdefault(item.subject, []).append(item)
    earlier = {
        item.id: [each for each in replaced.get(item.subject, ()) if _precedes(each, item)]
        for item in map(watched.items.__getitem__, names)
    }
    return Change(
        watched._replace(unchecked=unchecked, warnings=(*warnings, *watched.warnings)),
        names,
        earlier,
    )


def _extent(file: Unchecked, watched: Watched, root: Path) -> object:
    """All that goes unchecked in a file, wherever it lies."""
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
        return watched_items(_at(base, then), is_of_a_change=True)
    except InputError:
        return None


def _at(root: Path, context: Context) -> Context:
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


def _precedes(before: Item, item: Item) -> bool:
    return before.id != item.id and not _is_new(item, before)


def _paths(item: Item | None) -> set[str]:
    return {place.path for place in item.used_in} if item else set()


def _content(path: Path) -> bytes | None:
    """A checkout may have other line ends than git's own copy."""
    try:
        return None if path.is_symlink() else path.read_bytes().replace(b"\r\n", b"\n")
    except OSError:
        return None
