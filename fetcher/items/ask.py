"""`freshness ask`: a check of what is typed, which needs no project and records nothing."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import tombstone_file
from fetcher.items.check import RUN, PendingCheck
from fetcher.items.scanned import Scan
from fetcher.items.things import Things
from fetcher.items.watched_items import (
    EXCLUDED,
    Watched,
    excluding,
    model_search,
    unless_private_on_hub,
)
from fetcher.ledger import Ledger
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import discovered, read_manifests
from fetcher.manifests.found import Found, full_name, item_of, shown, skipped
from fetcher.manifests.kubernetes.objects import STAND_IN
from fetcher.manifests.privacy import unproven
from fetcher.manifests.walk import Tree
from fetcher.models.providers import providers_of
from fetcher.run.context import Context, Unchecked
from fetcher.run.loop import AtOnce, run_queue
from fetcher.settings import FILE_NAME
from fetcher.settings.file import project_of
from fetcher.web.options import FetchOptions
from policies.items.coverage import Skipped
from policies.items.item import Item, Place
from policies.items.tombstones import TombstoneIndex


def ask(context: Context, options: FetchOptions, things: Sequence[str], folder: Path) -> Scan:
    """`context` is that of the project around `folder`, whose names may be private."""
    # These are not all of the project's items, so an ignore that matches none is not idle.
    context = replace(context, only_direct=True)
    watched = _watched(context, things, folder.resolve())
    with Ledger.in_memory() as ledger:
        pending = PendingCheck.of_all(AtOnce(context, ledger, RUN, False), options, watched)
        return pending.result(run_queue(pending.queue, context.as_of))


def _watched(context: Context, typed: Sequence[str], folder: Path) -> Watched:
    if not typed:
        raise InputError("give at least one thing to ask about")
    settings = context.settings
    # The project may ignore a subfolder, whose own files count all the same.
    inner = [] if folder == context.root.resolve() else [replace(settings, manifests=None)]
    around = [
        *(_Surroundings(Project(folder, each, ECOSYSTEMS)) for each in inner),
        _Surroundings(Project(context.root, settings, ECOSYSTEMS)),
    ]
    pinned = around[0].packages or around[-1].packages
    things = Things(around[-1].project, folder, providers_of(settings), pinned)
    items: dict[str, Item] = {}
    skips: dict[str, Skipped] = {}
    for text in typed:
        found = things.read(text)
        for each in around:
            found = replace(each.settled(found), used_in=())
        if isinstance(found, Item) and excluding(found, settings.exclude):
            found = skipped(found, EXCLUDED)
        if isinstance(found, Item):
            items[found.id] = found
        else:
            skips[shown(text.strip())] = found
    tombstones = TombstoneIndex(list(tombstone_file.read(context.root)))
    unanswered = tuple(map(_unanswered, skips, skips.values()))
    return Watched(items, (), (), tombstones, (), unanswered, {})


class _Surroundings:
    """What a project's files show of a name. None of its own pins is judged."""

    def __init__(self, project: Project) -> None:
        self.project = project
        if not project_of(project.root):
            project.tree = _files_around(project)
        self._reading = read_manifests(project, lambda _: (), is_strict=False)
        self._found = [e for m in self._reading.manifests for e in (*m.found, *m.private)]

    @property
    def packages(self) -> dict[str, set[str]]:
        """Their names, by purl type."""
        pinned: dict[str, set[str]] = {}
        for item in map(item_of, self._found):
            if item and item.kind == "package" and item.purl_type:
                pinned.setdefault(item.purl_type, set()).add(item.name)
        return pinned

    def settled(self, thing: Found) -> Found:
        found = unless_private_on_hub(self._reading.settled(thing), self.project)
        if isinstance(found, Skipped) or found.purl_type not in ("docker", "helm", "huggingface"):
            return found
        # These are held back where they stand, and a check sends them only if it watches them.
        known = self._in_source if found.purl_type == "huggingface" else self._found
        same = [each for each in known if _is_same(each, found)]
        is_listed = self.project.lists_as_public(found)
        if is_listed or any(isinstance(each, Item) for each in same):
            return found
        reasons = (each.why for each in same if isinstance(each, Skipped))
        held = next((e for e in reasons if e.kind in ("private", "own") or e == STAND_IN), None)
        return skipped(found, unproven(held.text, found.identity)) if held else found

    @cached_property
    def _in_source(self) -> list[Found]:
        search = model_search(self.project, providers_of(self.project.settings))
        manifests = read_manifests(self.project, search, is_strict=False).manifests
        return [each for manifest in manifests if manifest.is_source for each in manifest.found]


def _files_around(project: Project) -> Tree:
    """A folder with no manifest of its own, like a home folder, may hold anything below."""
    top = Project(project.root, project.settings, ECOSYSTEMS)
    files = filter(os.path.isfile, top.root.glob("*"))
    top.tree = Tree(sorted(each.name for each in files), [], {})
    return project.tree if top.root != Path.home().resolve() and any(discovered(top)) else top.tree


def _is_same(known: Found, item: Item) -> bool:
    if other := item_of(known):
        is_at_one_place = other.repository_url == item.repository_url
        return is_at_one_place and other.identity.lower() == item.identity.lower()
    return known.name.lower() == full_name(item).removeprefix("library/").lower()


def _unanswered(typed: str, skip: Skipped) -> Unchecked:
    """What was asked and is not looked up must not pass for fine."""
    ask_anyway = f" To ask, set {skip.why.setting} in {FILE_NAME}." if skip.why.setting else ""
    said = f"{typed} is not looked up: {skip.reason}.{ask_anyway}"
    return Unchecked(Place(typed, None), said, "nothing_watched")
