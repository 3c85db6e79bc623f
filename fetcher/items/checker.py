"""Reads one item from its source, and stages what it said for the ledger."""

from collections.abc import Awaitable, Mapping, Sequence
from functools import lru_cache, partial

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.ecosystems import index_urls, stays_on_its_index
from fetcher.items import registry
from fetcher.items.item_state import KIND, ItemState, after_answer, after_failure, behind_notices
from fetcher.items.threats import with_threats
from fetcher.ledger import Check
from fetcher.run.dry_run import Probe, Reader
from fetcher.run.loop import Writer
from fetcher.settings import Settings
from fetcher.sources import kev
from fetcher.sources.base import Get, Reading, Source, no_older_than
from fetcher.sources.reader_version import reader_version
from fetcher.web.messages import Fetch, Request, Response
from fetcher.web.options import FetchOptions
from fetcher.web.run import Job
from policies.base.digests import digest
from policies.items.facts import Facts, without_lapsed
from policies.items.item import Item


class Checker:
    """Makes the job that checks an item, and the probe that previews it."""

    def __init__(self, writer: Writer[ItemState], options: FetchOptions) -> None:
        self._writer, self._settings = writer, writer.context.settings
        self._reads_anew = options.refresh or bool(options.record)
        self._index_urls = index_urls(self._settings)
        self._mentions: dict[tuple[str, str], bool] = {}  # by a body's digest and an advisory

    def job(self, item: Item, cost: int) -> Job | None:
        source = registry.source_for(item)
        return source and Job(item.id, cost, partial(self._read, source, item))

    def probe(self, item: Item, cost: int) -> Probe:
        from fetcher.models.witnesses import read_catalogues  # few checks need the page reader

        def read(source: Source, fetch: Fetch) -> Awaitable[object]:
            return source.read(item, self._get(item, fetch))

        last = self._writer.last(item.id)
        state = last.version.value if last else None
        earlier: Sequence[Reading] = state.evidence if state and state.outcome == "ok" else ()
        if last and state and _is_reusable(state, self._reuse_key(item)):
            earlier = [*self._to_confirm(last), *(e for e in earlier if e.request == kev.REQUEST)]
        readers: list[Reader] = [partial(read, source) for source in registry.parts_of(item)]
        readers.append(lambda fetch: read_catalogues(item, self._get(item, fetch)))
        others = [*registry.may_also_ask(item), *[kev.URL] * registry.may_have_advisories(item)]
        return Probe(item.id, cost, readers, earlier, others)

    async def _read(self, source: Source, item: Item, fetch: Fetch) -> None:
        last = self._writer.last(item.id)  # the writer sees to it that this is still the last
        earlier, old = (last.version.value, last.retrieved) if last else (None, ())
        if last:
            fetch = no_older_than(last.version.value.evidence, old, bool(last.failures), fetch)
        get, reuse_key = self._get(item, fetch), self._reuse_key(item)
        standing = earlier
        if last and earlier and earlier.facts:
            standing = replace(earlier, facts=without_lapsed(earlier.facts, item))
            may_reuse = source.can_reuse and _is_reusable(earlier, reuse_key)
            if may_reuse and await get.confirms(self._to_confirm(last)):
                evidence = dict(zip(earlier.evidence, old, strict=True)) | get.evidence
                state, retrieved = after_answer(standing, old, earlier.facts, evidence, reuse_key)
                state, retrieved = await self._with_threats(item, fetch, last, state, retrieved)
                self._stage(item, last, state, retrieved)
                return
        try:
            facts = await registry.read(source, item, get)
        except FetchFailed as failure:
            self._stage(item, last, after_failure(standing, str(failure)), old)
            return
        # Read already in this run, so they cost nothing.
        readings = get.evidence if facts.advisories else behind_notices(facts, get.evidence)
        responses = [_one_copy(await fetch(each.request)) for each in readings]
        bodies = (*(each.body for each in responses if self._is_cited(each, facts)), *get.extracts)
        state, retrieved = after_answer(standing, old, facts, get.evidence, reuse_key)
        state, retrieved = await self._with_threats(item, fetch, last, state, retrieved)
        if get.rate_limits:
            state = replace(state, times_limited=1 + (earlier.times_limited if earlier else 0))
        self._stage(item, last, state, retrieved, bodies)
        if facts.gaps and get.rate_limit:
            raise get.rate_limit  # deferred, though what was read before it is kept

    def _is_cited(self, response: Response, facts: Facts) -> bool:
        if any(notice.source_url == response.url for notice in facts.notices):
            return True
        keys = [(response.sha256, advisory.id) for advisory in facts.advisories or ()]
        for key in keys:
            if key not in self._mentions:  # many pins search the same large body
                self._mentions[key] = key[1].encode() in response.body
        return any(self._mentions[key] for key in keys)

    async def _with_threats(
        self,
        item: Item,
        fetch: Fetch,
        last: Check[ItemState] | None,
        state: ItemState,
        retrieved: tuple[int, ...],
    ) -> tuple[ItemState, tuple[int, ...]]:
        if not (state.facts and state.facts.advisories):
            return state, retrieved
        asked: set[Request] = set()

        def noting(request: Request) -> Awaitable[Response]:
            asked.add(request)
            return fetch(request)

        get, earlier = self._get(item, noting), last.version.value if last else state
        facts = await with_threats(item, state.facts, earlier.facts or Facts(), get)
        # What stands from an earlier check keeps the evidence that it came with.
        old = zip(earlier.evidence, last.retrieved, strict=True) if last else ()
        newest = {
            e.request: (e, at) for e, at in (*old, *get.evidence.items()) if e.request in asked
        }
        own = zip(state.evidence, retrieved, strict=True)
        evidence = {each: at for each, at in own if each.request not in asked}
        evidence.update(sorted(newest.values(), key=lambda pair: pair[0].request.url))
        return replace(state, facts=facts, evidence=tuple(evidence)), tuple(evidence.values())

    def _reuse_key(self, item: Item) -> str:
        asked = (item.id, item.kind, item.release_feed, item.deprecation_page, item.selector)
        of_a_model = (item.served_by, item.also_known_as)
        index = self._index_urls.get(item.purl_type or "", "")
        is_withheld = stays_on_its_index(item, self._settings)
        return digest([asked, of_a_model, index, is_withheld, reader_version()])

    def _to_confirm(self, last: Check[ItemState]) -> list[Reading]:
        """CISA's list changes daily, and is read apart."""
        is_first_today = self._reads_anew or last.day < self._writer.context.as_of
        own = (each for each in last.version.value.evidence if each.request != kev.REQUEST)
        return [each for each in own if is_first_today or not each.request.is_fixed]

    def _stage(
        self,
        item: Item,
        last: Check[ItemState] | None,
        state: ItemState,
        retrieved: tuple[int, ...],
        bodies: Sequence[bytes] = (),
    ) -> None:
        ledger, day = self._writer.ledger, self._writer.context.as_of
        answered = state.outcome != "source_unreachable"

        def write() -> None:
            ledger.add_check(
                KIND, item.id, day, state, after=last, answered=answered, retrieved=retrieved
            )
            for body in bodies:
                ledger.keep_body(body)

        self._writer.stage(item.id, write)

    def _get(self, item: Item, fetch: Fetch) -> Get:
        return get_for(item, fetch, self._settings, self._index_urls)


def get_for(item: Item, fetch: Fetch, settings: Settings, index_urls: Mapping[str, str]) -> Get:
    """What a source fetches with: the item's index, and whether its name must stay there."""
    url = index_urls.get(item.purl_type or "", "")
    is_rerouted = any(url.startswith(each.rstrip("/")) for each in settings.mirrors)
    is_mirror = is_rerouted or item.purl_type in settings.indexes
    return Get(fetch, url, is_mirror, stays_on_its_index(item, settings))


def _is_reusable(state: ItemState, reuse_key: str) -> bool:
    # A remark may stand for a request that was left out, and that could be answered now.
    facts = state.facts
    is_whole = state.outcome == "ok" and facts is not None and not (facts.remarks or facts.unread)
    return is_whole and state.reuse_key == reuse_key


@lru_cache(maxsize=8)
def _one_copy(response: Response) -> Response:
    """Or each pin of a package would unpack and hold its own copy of the package's document."""
    return response
