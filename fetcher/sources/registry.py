"""Which source reads an item."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.errors import FetchFailed
from fetcher.sources import npm, pypi, release_feed
from fetcher.sources.base import Get
from policies.facts import Facts
from policies.items import Item


class Source(NamedTuple):
    read: Callable[[Item, Get], Awaitable[Facts]]
    usual_cost: int


_BY_PURL_TYPE = {
    "pypi": Source(pypi.read, pypi.USUAL_COST),
    "npm": Source(npm.read, npm.USUAL_COST),
}
_FEED = Source(release_feed.read, release_feed.USUAL_COST)
WITHOUT_ADVISORIES = frozenset({"npm"})


def source_for(item: Item) -> Source | None:
    return _BY_PURL_TYPE.get(item.purl_type or "") or (_FEED if item.release_feed else None)


def not_read(item: Item) -> list[str]:
    """What the user asks of an item that no check will answer."""
    pages = ["Freshness does not read deprecation pages"] if item.deprecation_page else []
    advice = "give it a release_feed, or a pkg:pypi or pkg:npm identity"
    return pages if source_for(item) else [*pages, f"no source reads this item; {advice}"]


async def read(source: Source, item: Item, get: Get) -> Facts:
    try:
        facts = await source.read(item, get)
    except FetchFailed as failure:
        if source is _FEED or not item.release_feed:
            raise
        # The index says more than a feed does, so the feed only stands in for it.
        facts = await _FEED.read(item, get)
        gap = f"only the feed was read, as the index failed: {failure}"
        facts = replace(facts, listed=False, gaps=(gap, *facts.gaps))
    if not (facts.latest or facts.notices or facts.gaps):
        gap = f"upstream lists no release that compares with {item.pinned_version}"
        facts = replace(facts, gaps=(gap,))
    digests = {reading.request.url: reading.content_sha256 for reading in get.evidence}
    cited = (replace(each, content_sha256=digests[each.source_url]) for each in facts.notices)
    return replace(facts, notices=tuple(cited))
