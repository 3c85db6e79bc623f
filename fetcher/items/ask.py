"""`freshness ask`: a check of what is typed, which needs no project and records nothing."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import tombstone_file
from fetcher.items.check import RUN, PendingCheck
from fetcher.items.scanned import Scan
from fetcher.items.things import Things
from fetcher.items.watched_items import EXCLUDED, Watched, excluding
from fetcher.ledger import Ledger
from fetcher.manifests.base import Found, Project, shown, skipped
from fetcher.manifests.discovery import read_manifests
from fetcher.manifests.images import Images
from fetcher.manifests.privacy import Privacy, doubts
from fetcher.manifests.walk import Tree
from fetcher.models.providers import providers_of
from fetcher.run.context import Context, Unchecked
from fetcher.run.loop import AtOnce, run_queue
from fetcher.settings import FILE_NAME
from fetcher.settings.file import project_of
from fetcher.web.options import FetchOptions
from policies.items.coverage import Reason, Skipped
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
    project = Project(context.root, settings, ECOSYSTEMS)
    known, unproven = _of_the_project(project)
    nearby: list[Found] = []
    if folder != project.root:  # whose own files the project may ignore
        inner = Project(folder, replace(settings, manifests=None), ECOSYSTEMS)
        nearby, more = _of_the_project(inner)
        known, unproven = [*known, *nearby], more | unproven
    things = Things(project, folder, providers_of(settings), _packages(nearby) or _packages(known))
    privacy, images = Privacy(project, known, unproven), Images(project, known)
    items: dict[str, Item] = {}
    skips: dict[str, Skipped] = {}
    for text in typed:
        found = replace(privacy.settled(images.settled(things.read(text))), used_in=())
        if isinstance(found, Item) and excluding(found, settings.exclude):
            found = skipped(found, EXCLUDED)
        if isinstance(found, Item):
            items[found.id] = found
        else:
            skips[shown(text.strip())] = found
    tombstones = TombstoneIndex(list(tombstone_file.read(context.root)))
    unanswered = tuple(map(_unanswered, skips, skips.values()))
    return Watched(items, (), (), tombstones, (), unanswered, {})


def _packages(known: Sequence[Found]) -> dict[str, set[str]]:
    """Their names, by purl type."""
    pinned: dict[str, set[str]] = {}
    for item in (each if isinstance(each, Item) else each.item for each in known):
        if item and item.kind == "package" and item.purl_type:
            pinned.setdefault(item.purl_type, set()).add(item.name)
    return pinned


def _of_the_project(project: Project) -> tuple[list[Found], dict[str, Reason]]:
    """Its pins, and the other names that may be private. None of them is judged."""
    if not project_of(project.root):
        project.tree = Tree([], [], {})  # a home folder is not searched
        return [], {}
    manifests = read_manifests(project, project.settings.manifests, lambda _: (), is_strict=False)
    known = [found for each in manifests for found in (*each.found, *each.private)]
    opened = {name for each in manifests if not each.problem for name in each.opened}
    return known, doubts(project, opened) | project.private_names


def _unanswered(typed: str, skip: Skipped) -> Unchecked:
    """What was asked and is not looked up must not pass for fine."""
    ask_anyway = f" To ask, set {skip.why.setting} in {FILE_NAME}." if skip.why.setting else ""
    said = f"{typed} is not looked up: {skip.reason}.{ask_anyway}"
    return Unchecked(Place(typed, None), said, "nothing_watched")
