"""`freshness ask`: a check of what is typed, which needs no project and records nothing."""

from collections.abc import Sequence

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
from fetcher.manifests.walk import Tree, repository_of
from fetcher.models.providers import providers_of
from fetcher.run.context import Context, Unchecked
from fetcher.run.loop import AtOnce, run_queue
from fetcher.settings import FILE_NAME
from fetcher.web.options import FetchOptions
from policies.items.coverage import Skipped
from policies.items.item import Item, Place
from policies.items.tombstones import TombstoneIndex


def ask(context: Context, options: FetchOptions, things: Sequence[str]) -> Scan:
    # These are not all of the project's items, so an ignore that matches none is not idle.
    context = replace(context, only_direct=True)
    watched = _watched(context, things)
    with Ledger.in_memory() as ledger:
        pending = PendingCheck.of_all(AtOnce(context, ledger, RUN, False), options, watched)
        return pending.result(run_queue(pending.queue, context.as_of))


def _watched(context: Context, typed: Sequence[str]) -> Watched:
    if not typed:
        raise InputError("give at least one thing to ask about")
    settings = context.settings
    project = Project(context.root, settings, ECOSYSTEMS)
    known, opened = _of_the_project(project)
    pinned: dict[str, set[str]] = {}
    for item in (each if isinstance(each, Item) else each.item for each in known):
        if item and item.kind == "package" and item.purl_type:
            pinned.setdefault(item.purl_type, set()).add(item.name)
    things = Things(project, providers_of(settings), pinned)
    privacy, images = Privacy(project, known, doubts(project, opened)), Images(project, known)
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


def _of_the_project(project: Project) -> tuple[list[Found], set[str]]:
    """Its pins, which show what is private, and the files read. None of them is judged."""
    if not ((project.root / FILE_NAME).exists() or repository_of(project.root)):
        project.tree = Tree([], [], {})  # a home folder is not searched
        return [], set()
    manifests = read_manifests(project, project.settings.manifests, lambda _: (), is_strict=False)
    known = [found for each in manifests for found in (*each.found, *each.private)]
    return known, {name for each in manifests if not each.problem for name in each.opened}


def _unanswered(typed: str, skip: Skipped) -> Unchecked:
    """What was asked and is not looked up must not pass for fine."""
    ask_anyway = f" To ask, set {skip.why.setting} in {FILE_NAME}." if skip.why.setting else ""
    said = f"{typed} is not looked up: {skip.reason}.{ask_anyway}"
    return Unchecked(Place(typed, None), said, "nothing_watched")
