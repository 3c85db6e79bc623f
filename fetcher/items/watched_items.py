"""Everything that `freshness` watches: pins in manifests, `[[watch]]` tables and `--watch`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import asdict, replace

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import tombstone_file
from fetcher.items.declared_items import declared_items
from fetcher.items.forbidden_pins import forbidden_pins
from fetcher.manifests.base import Found, Project
from fetcher.manifests.discovery import Manifest, read_manifests
from fetcher.manifests.walk import IgnoreFile
from fetcher.models.in_source.search import ModelSearch
from fetcher.models.providers import providers_of, with_provider
from fetcher.run.context import Context, Unchecked, Unknown, resolve
from fetcher.settings import FILE_NAME, Settings
from policies.items.coverage import Reason, Skipped, uncovered_files
from policies.items.fail_rules import covers
from policies.items.item import Item, Place
from policies.items.tombstones import TombstoneIndex

_EXCLUDED = Reason("excluded", f"matches `exclude` in {FILE_NAME}")
_NOTHING_WATCHED = Unchecked(
    Place(FILE_NAME, None),
    "Nothing is watched. `freshness list` shows what was skipped; a [[watch]] in "
    f"{FILE_NAME} adds what no file pins.",
    "nothing_watched",
)


class Watched(NamedTuple):
    items: dict[str, Item]
    skipped: tuple[Skipped, ...]
    manifests: tuple[Manifest, ...]
    tombstone_index: TombstoneIndex
    warnings: tuple[Unknown, ...]
    unchecked: tuple[Unchecked, ...]  # what makes every run incomplete, whatever upstream says
    uncovered: Mapping[str, Reason]  # by path

    def select(self, parts: Iterable[str]) -> list[str]:
        names = {
            name: (item.name, item.identity, unquote(name), f"{item.name}@{item.pinned_version}")
            for name, item in self.items.items()
        }
        return [name for part in parts for name in resolve(part, names, "watched item")]


def watched_items(context: Context, is_of_a_change: bool = False) -> Watched:
    settings = context.settings
    declared = declared_items(context)
    providers = providers_of(settings)
    project = Project(context.root, settings, ECOSYSTEMS)
    search = ModelSearch(project, providers, at_any_size=settings.manifests is not None)
    # Neither the hook nor a pull request is stopped by a file that is not its concern.
    is_strict = not (is_of_a_change or set(context.rules.fail_on) == {"tombstoned"})
    manifests = read_manifests(project, settings.manifests, search.read, is_strict)
    tombstones = list(
        tombstone_file.read(context.root) if context.tombstones is None else context.tombstones
    )
    forbidden = forbidden_pins(project, manifests, tombstones, context.as_of)
    idle = set(settings.exclude)

    def settled(found: Found) -> Found:
        found = with_provider(found, providers) if isinstance(found, Item) else found
        if patterns := excluding(found, settings.exclude):
            idle.difference_update(patterns)
            if isinstance(found, Item) or found.kind not in ("own", "excluded"):
                name = found.id if isinstance(found, Item) else found.name
                return Skipped(name, _EXCLUDED, found.used_in)
        return found

    declaring = [settled(each) for m in manifests if not m.is_source for each in m.found]
    in_source = (each for m in manifests if m.is_source for each in m.found)
    every = [*map(settled, declared), *declaring, *map(settled, (*in_source, *forbidden))]
    alike: dict[str, list[Item]] = {}
    places: dict[tuple[str, Reason], set[Place]] = {}
    for found in every:
        if isinstance(found, Skipped):
            places.setdefault((found.name, found.why), set()).update(found.used_in)
        else:
            alike.setdefault(found.id, []).append(found)
    items = {name: _as_one(alike[name]) for name in sorted(alike)}
    uncovered = uncovered_files(declaring)
    unchecked = [
        Unchecked(m.place, m.problem, "unreadable") for m in manifests if m.place and m.problem
    ]
    unchecked += (_not_covered(path, reason, settings) for path, reason in uncovered.items())
    warnings = [*sorted(project.remarks.items()), *_idle_patterns(idle, project)]
    return Watched(
        {name: item for name, item in items.items() if item.direct or not context.only_direct},
        tuple(Skipped(*key, _in_order(places[key])) for key in sorted(places)),
        tuple(manifests),
        TombstoneIndex(tombstones),
        tuple(Unknown(*remark, "remark") for remark in warnings),
        tuple(unchecked if unchecked or items else [_NOTHING_WATCHED]),
        uncovered,
    )


def excluding_line(paths: Iterable[str], settings: Settings) -> str:
    """The line of settings that leaves out these files too, and only them."""
    patterns = ("/" + re.sub(r"[\\*?\[]| $", r"\\\g<0>", path) for path in paths)
    return f"exclude_paths = {json.dumps([*settings.exclude_paths, *patterns], ensure_ascii=False)}"


def _not_covered(path: str, reason: Reason, settings: Settings) -> Unchecked:
    line = excluding_line([path], settings)
    check_it = f"To check it, set {reason.setting}. " if reason.setting else ""
    said = f"{path}: nothing in it is checked: {reason}. {check_it}To go without it, set {line}"
    return Unchecked(Place(path, None), said, "not_covered")


def excluding(found: Found, patterns: Sequence[str]) -> list[str]:
    """The patterns of `exclude` that match."""
    if not patterns:
        return []
    # What is skipped with no ecosystem, such as a model that nobody claims, goes by its name.
    item = (
        found if isinstance(found, Item) else found.item or Item(kind="model", identity=found.name)
    )
    return [pattern for pattern in patterns if covers(pattern, item)]


def _idle_patterns(idle: set[str], project: Project) -> Iterator[tuple[str, str]]:
    settings = project.settings
    for pattern in (each for each in settings.exclude if each in idle):
        yield FILE_NAME, f"`exclude` has {pattern!r}, which matches nothing"
    for pattern in (each for each in settings.exclude_paths if not each.startswith(("!", "#"))):
        if not any(map(IgnoreFile("", pattern).covers, project.files)):
            yield FILE_NAME, f"`exclude_paths` has {pattern!r}, which matches no file"


def _as_one(alike: list[Item]) -> Item:
    """One item for each identity and version. What was declared first wins."""
    places = {place for each in alike for place in each.used_in}
    # A report shows the first place, which should not be a test while the product uses it too.
    in_product = {place for each in alike if not each.development for place in each.used_in}
    used_in = (*_in_order(in_product), *_in_order(places - in_product))
    return replace(reduce(_merged, alike), used_in=used_in)


def _merged(first: Item, second: Item) -> Item:
    unset = {name: getattr(second, name) for name, value in asdict(first).items() if value is None}
    return replace(
        first,
        **unset,
        uses=tuple(sorted({*first.uses, *second.uses})),
        direct=first.direct or second.direct,
        development=first.development and second.development,
        from_manifest=first.from_manifest or second.from_manifest,
    )


def _in_order(places: set[Place]) -> tuple[Place, ...]:
    return tuple(sorted(places, key=lambda place: (place.path, place.line or 0)))
