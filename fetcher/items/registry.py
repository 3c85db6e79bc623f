"""Which sources read an item, and how their facts join."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from urllib.parse import urljoin

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, RateLimited
from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.models.catalogues import CATALOGUES
from fetcher.sources.base import Get, Read, Source
from fetcher.web.budget import ATTEMPTS
from policies.items import kubernetes
from policies.items.facts import Facts, joined, witnesses_of
from policies.items.images import with_end_of_life
from policies.items.item import GIT_HOSTS, Item

with lazy_imports():
    from fetcher.models import witnesses
    from fetcher.sources import (
        api_headers,
        deprecation_page,
        end_of_life,
        git,
        hugging_face,
        image_tags,
        kubernetes_apis,
        page_text,
        release_feed,
    )

_POMS_BEHIND_A_BOM = 150  # a framework's imports dozens of others, and each has its parents
_ADVISORY_RECORDS = 500  # one old release can have hundreds, and each is a request
_ADVICE = {
    "model": "name its provider, add a [[provider]], or give it a deprecation_page",
    "api": "make its address the identity, or give it a deprecation_page",
    "page": "make its address the identity",
    "dataset": "give it a pkg:huggingface identity, a release_feed or a deprecation_page",
}


def _source(read: Callable[[], Read], usual_cost: int, can_reuse: bool = True) -> Source:
    return Source(lambda item, get: read()(item, get), usual_cost, can_reuse)


def _is_a_repository(item: Item) -> object:
    return item.purl_type in GIT_HOSTS or (item.kind == "repository" and item.url)


def _is_an_endpoint(item: Item) -> bool:
    is_template = "{" in item.identity
    return item.kind == "api" and item.url not in (None, item.deprecation_page) and not is_template


def _is_a_runtime(item: Item) -> bool:
    is_named = item.purl_type in ("generic", "docker") or (
        item.kind == "tool" and not item.purl_type
    )
    return is_named and item.kind != "page" and not (item.deprecation_page or item.url)


_FEED = _source(lambda: release_feed.read, usual_cost=1)
_GIT = _source(lambda: git.read, usual_cost=2, can_reuse=False)
_TEXT = _source(lambda: page_text.read, usual_cost=2)
# `usual_costs` counts each page once.
_NOTICES = _source(lambda: deprecation_page.read, usual_cost=0)
_WITNESSES = _source(lambda: witnesses.read, usual_cost=0)
_END_OF_LIFE = _source(lambda: end_of_life.read, usual_cost=2)
# A challenge, its token, the pages of the list, and the tag itself. Docker Hub needs one page.
_TAGS = _source(lambda: image_tags.read, usual_cost=8, can_reuse=False)
_HUB_TAGS = _TAGS._replace(
    usual_cost=4, other_hosts=("https://auth.docker.io", "https://hub.docker.com")
)
_KUBERNETES = _source(lambda: kubernetes_apis.read, usual_cost=3)._replace(
    other_hosts=("https://endoflife.date",)
)
# For an item of no ecosystem: when a source reads it, and that source. The first that fits wins.
_SOURCES: tuple[tuple[Callable[[Item], object], Source], ...] = (
    (lambda item: item.release_feed, _FEED),
    (_is_a_repository, _GIT),
    (kubernetes.is_an_api, _KUBERNETES),
    # A rename redirects.
    (lambda item: item.is_on_hub, _source(lambda: hugging_face.read, usual_cost=2)),
    (lambda item: item.kind == "page" and (item.url or item.deprecation_page), _TEXT),
    (_is_an_endpoint, _source(lambda: api_headers.read, usual_cost=1, can_reuse=False)),
    (_is_a_runtime, _END_OF_LIFE),
)


def parts_of(item: Item) -> list[Source]:
    """The sources that are asked, whatever any of them answers."""
    if item.reach == "nowhere":
        return []
    main = _main_source(item)
    if main is _END_OF_LIFE and item.purl_type == "docker":
        return [_TAGS if item.repository_url else _HUB_TAGS, main]
    of_pages = _WITNESSES if item.kind == "model" and not item.purl_type else _NOTICES
    notices = of_pages if item.pages and main is not _TEXT else None
    return [each for each in (main, notices) if each]


def usual_costs(items: Iterable[Item]) -> list[int]:
    """Many items share a page, and pages a robots.txt, so the first to need one pays for it."""
    paid: set[str] = set()
    costs = []
    for item in items:
        parts = parts_of(item)
        pages = [] if _TEXT in parts else [page.url for _, page in item.pages]
        urls = {url for page in pages for url in (page, urljoin(page, "/robots.txt"))} - paid
        paid |= urls
        # A conda package may be in the last of its channels.
        costs.append(len(urls) + max(sum(each.usual_cost for each in parts), len(item.channels)))
    return costs


def may_also_ask(item: Item) -> list[str]:
    """Addresses on each host that the answers or the failures of the first requests may lead to."""
    main = _main_source(item)
    of_parts = (url for each in parts_of(item) for url in each.other_hosts)
    on_github = main is _of_releases(_GIT) and (
        item.purl_type == "github" or "//github.com/" in item.identity
    )
    fallbacks = (url for _, page in item.pages for url in page.fallbacks)
    feed = [item.release_feed] if item.release_feed else []
    return [
        *of_parts,
        *item.repositories,
        *["https://api.github.com"] * on_github,
        *fallbacks,
        *feed,
    ]


def room_for_providers(items: Iterable[Item]) -> int:
    """Fetches for every address of the providers' pages and the catalogues, with its retries.

    With less, a vendor that is down would use up what its stand-ins need.
    """
    served = [item for item in items if item.served_by]
    pages = {url for item in served for _, page in item.pages for url in page.urls}
    urls = pages | {urljoin(page, "/robots.txt") for page in pages}
    has_catalogues = any(item.served_by and item.served_by.catalogue_names for item in served)
    return ATTEMPTS * (len(urls) + has_catalogues * len(CATALOGUES))


def room_for_boms(items: Iterable[Item]) -> int:
    """Fetches for the POMs that manage versions. All the libraries that they manage share them."""
    return _POMS_BEHIND_A_BOM * len({pom for e in items if e.managed for pom in e.managed.poms})


def may_have_advisories(item: Item) -> bool:
    ecosystem = ECOSYSTEMS.get(item.purl_type or "")
    return bool(ecosystem and ecosystem.osv_name)


def room_for_advisories(items: Iterable[Item]) -> int:
    """Fetches for their records and fixes. Their number follows a project's age, not its size."""
    return _ADVISORY_RECORDS * any(map(may_have_advisories, items))


def source_for(item: Item) -> Source | None:
    parts = parts_of(item)
    if len(parts) < 2:
        return next(iter(parts), None)
    cost = sum(each.usual_cost for each in parts)
    return Source(partial(_with_both, parts), cost, parts[0].can_reuse)


def why_not_read(item: Item) -> str:
    """Of an item that has no source."""
    if item.reach == "nowhere":
        return "it is skipped or its file is unread, so only its tombstone is checked"
    advice = _ADVICE.get(item.kind, "give it a release_feed or a deprecation_page")
    return f"no source reads this item; {advice}"


async def read(reader: Source, item: Item, get: Get) -> Facts:
    try:
        facts = await reader.read(item, get)
    except FetchFailed as failure:
        raise get.rate_limit or failure from None
    digests = {reading.request.url: reading.content_sha256 for reading in get.evidence}
    cited = (replace(each, content_sha256=digests[each.source_url]) for each in facts.notices)
    return replace(facts, notices=tuple(cited))


def _main_source(item: Item) -> Source | None:
    if ecosystem := ECOSYSTEMS.get(item.purl_type or ""):
        return _of_releases(ecosystem.source)
    source = next((source for reads, source in _SOURCES if reads(item)), None)
    return _of_releases(source) if source in (_FEED, _GIT) else source


@cache
def _of_releases(reader: Source) -> Source:
    return reader._replace(read=partial(_releases, reader))


async def _releases(reader: Source, item: Item, get: Get) -> Facts:
    try:
        facts = await reader.read(item, get)
    except FetchFailed as failure:
        if reader is _FEED or not item.release_feed:
            raise
        # The index says more than a feed does, so the feed only stands in for it.
        facts = await _FEED.read(item, get)
        gap = f"only the feed was read, as the index failed: {failure}"
        facts = replace(facts, listed=False, gaps=(gap, *facts.gaps))
    if not (facts.latest or facts.notices or facts.gaps):
        gap = f"upstream lists no release that compares with {item.pinned_version}"
        facts = replace(facts, gaps=(gap,))
    return facts


async def _with_both(readers: list[Source], item: Item, get: Get) -> Facts:
    """Either source may fail, and what the other says still counts."""
    parts: list[Facts] = []
    failures: list[Exception] = []
    for reader in readers:
        try:
            facts = await reader.read(item, get)
            parts.append(replace(facts, named_by=witnesses_of(facts, get.urls)))
        except FetchFailed as failure:
            failures.append(failure)
            parts.append(Facts(gaps=(str(failure),), silent=(failure.url,)))
        except RateLimited as limit:
            failures.append(limit)
            parts.append(Facts(gaps=(str(limit),), silent=tuple(r.url for r in get.rate_limits)))
    if len(failures) == len(parts):
        raise failures[0]
    if readers[-1] is _END_OF_LIFE:
        facts = with_end_of_life(item.pinned_version or "latest", *parts)
        return await image_tags.with_tags_of_cycles(item, facts, get)
    return joined(*parts)
