"""What an image's registry says of its pin: a newer tag, a newer digest, a deleted tag."""

import json
from contextlib import suppress
from urllib.parse import unquote

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.sources import oci
from fetcher.sources.base import Get
from fetcher.sources.listing import UNREAD, with_gap, with_remark
from policies.items.facts import Facts, Notice
from policies.items.item import DOCKER_HUB, Item
from policies.versions import cycles, image_tags

_NOT_SHOWN = (401, 403, 404)  # registries answer alike for what is private and what is missing


async def read(item: Item, get: Get) -> Facts:
    facts = await _read(item, get)
    if not (facts.newer and facts.latest):
        return facts
    return replace(facts, latest_ref=await _ref(item, facts.latest, get))


async def with_tags_of_cycles(item: Item, facts: Facts, get: Get) -> Facts:
    """A later cycle is on offer only if it has a tag of the pin's variant."""
    pin = item.pinned_version or ""
    if not (facts.later_cycles and (version := image_tags.version_of(pin))):
        return facts
    found = []
    with suppress(*UNREAD):  # the run has this list already
        tags = (await oci.list_tags(get, *_repository(item), prefix=version.prefix)).names
        for cycle in facts.later_cycles:
            newest = image_tags.newest(pin, (e for e in tags if cycles.cycle_of(e, [cycle.name])))
            if newest and newest.tag != pin:
                ref = await _ref(item, newest.tag, get)
                found.append(replace(cycle, version=newest.tag, ref=ref))
    return replace(facts, later_cycles=tuple(found))


async def _ref(item: Item, tag: str, get: Get) -> str:
    """What to write in the file: the tag, with its digest if the pin has one."""
    if "@" not in tag and any(use.digest for use in item.uses):
        with suppress(*UNREAD):  # only a patch needs it
            digests = await oci.digests_of(get, *_repository(item), tag, is_extra=True)
            return "@".join([tag, *digests[:1]])
    return tag


async def _read(item: Item, get: Get) -> Facts:
    tag = item.pinned_version or "latest"
    if ":" in tag:
        return Facts(remarks=("a digest with no tag cannot be compared; write it as tag@digest",))
    registry, name = _repository(item)
    version = image_tags.version_of(tag)
    try:
        if version:
            tags = await oci.list_tags(get, registry, name, prefix=version.prefix)
        else:  # nothing compares with it, so the other pages are read only to prove it gone
            tags = await oci.list_tags(get, registry, name, most_pages=1)
    except FetchFailed as failure:
        advice = f"if it is private, set {_excluding(item)}"
        if failure.status in _NOT_SHOWN:
            gap = f"the image is private, misspelt or gone: {failure}; {advice}"
            return Facts(gaps=(gap,), silent=(failure.url,))
        if failure.status or registry in DOCKER_HUB:
            raise
        return Facts(gaps=(f"{failure}; {advice}",), silent=(failure.url,))

    facts = _compared(item, tag, tags)
    pinned_digests = {use.digest.lower() for use in item.uses if use.digest}
    if tag in tags.names and not pinned_digests:
        return replace(facts, named_by=(tags.url,))
    try:
        digests = await oci.digests_of(get, registry, name, tag)
    except UNREAD as failure:
        return _unconfirmed(facts, tags, f"the tag {tag} could not be read: {failure}")
    if not digests:
        if tags.cut_short and not version:
            tags = await oci.list_tags(get, registry, name)
        has_digests = bool(item.uses) and all(use.digest for use in item.uses)
        return _without_the_tag(facts, tag, tags, has_digests)
    facts = replace(facts, named_by=(tags.url if tag in tags.names else get.urls[-1],))
    if version and tag not in tags.names and not tags.cut_short:
        remark = f"the registry serves {tag} and does not list it, so it may hide newer tags too"
        facts = with_remark(replace(facts, listed=False), remark)
    if pinned_digests <= set(digests):
        return facts
    moved = f"{tag}@{digests[0]}"
    latest = facts.latest if facts.newer else moved
    return replace(facts, newer=True, latest=latest, latest_in_cycle=moved)


def _compared(item: Item, tag: str, tags: oci.Tags) -> Facts:
    """`latest_in_cycle` is always given, so that it replaces a digest that was offered before."""
    if not (newest := image_tags.newest(tag, tags.names)):
        remark = f"the tag {tag} holds no version, and is not compared with other tags"
        return Facts(latest=tag, latest_in_cycle=tag, remarks=(remark,))
    facts = Facts(latest=newest.tag, latest_in_cycle=tag, newer=newest.tag != tag, listed=True)
    if tags.cut_short:
        advice = f"to go without the image, set {_excluding(item)}"
        facts = with_gap(facts, f"the list of tags is incomplete: {tags.cut_short}; {advice}")
        facts = _latest_if_newer(facts)
    if newest.on_a_newer_base:
        remark = f"later releases exist only on a newer base, such as {newest.on_a_newer_base}"
        facts = with_remark(replace(facts, listed=False), remark)
    return facts


def _without_the_tag(facts: Facts, tag: str, tags: oci.Tags, has_digests: bool) -> Facts:
    """It is gone only if a whole list of other tags lacks it, and its own address does too."""
    facts = _latest_if_newer(facts)
    if tags.cut_short or tag in tags.names or not tags.names:
        return _unconfirmed(facts, tags, f"the registry did not serve the tag {tag}")
    if has_digests:
        remark = f"the tag {tag} is gone, and whether its digest can still be pulled is not known"
        return with_remark(replace(facts, listed=False), remark)
    notice = Notice(what="unpublished", state="unpublished", scope="release", source_url=tags.url)
    return replace(facts, notices=(notice,), remarks=facts.remarks if facts.newer else ())


def _unconfirmed(facts: Facts, tags: oci.Tags, gap: str) -> Facts:
    """What was known of the tag stands."""
    facts = replace(facts, latest_in_cycle=None, listed=False, silent=(tags.url,))
    return with_gap(_latest_if_newer(facts), gap)


def _latest_if_newer(facts: Facts) -> Facts:
    """A tag in doubt must not be given as the latest."""
    return facts if facts.newer else replace(facts, latest=None)


def _repository(item: Item) -> tuple[str, str]:
    """A purl that the user typed may have a scheme or a path beside its registry's host."""
    host, _, path = (item.repository_url or DOCKER_HUB[0]).split("://")[-1].partition("/")
    name = f"{path.rstrip('/')}/{item.name}".lstrip("/")
    is_official = host.lower() in DOCKER_HUB and "/" not in name
    return host.lower(), f"library/{name}" if is_official else name


def _excluding(item: Item) -> str:
    """The line of settings that leaves out the image, with any tag."""
    return f"exclude = {json.dumps([unquote(replace(item, pinned_version='*').id)])}"
