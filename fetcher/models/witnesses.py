"""Reads every witness for a model: its provider's pages, then the catalogues."""

import asyncio
from collections.abc import Awaitable
from functools import lru_cache, partial

from fetcher.base.errors import Deferred, FetchFailed, RateLimited
from fetcher.documents.base import UnexpectedDocument
from fetcher.models.catalogues import CATALOGUES
from fetcher.models.catalogues.base import Catalogue
from fetcher.models.catalogues.witness import CatalogueWitness
from fetcher.models.providers import built_in, built_in_urls
from fetcher.sources.base import Get
from fetcher.sources.deprecation_page import PageWitness, parsed_page
from fetcher.sources.page_requests import request_for
from fetcher.web.messages import Response
from policies.items.comparison import Listing
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.items.providers import Page, Provider, Role, matches
from policies.items.witness_entries import Name, Unread, Witness
from policies.items.witnesses import weigh

_IDS_TRIED = 40


async def read(item: Item, get: Get) -> Facts:
    provider, name = name_of(item)
    pages = await _gather(*(_page(item, role, page, get) for role, page in item.pages))
    readings = pages + await read_catalogues(item, get)
    witnesses = [each for each in readings if not isinstance(each, Unread)]
    unread = [each for each in readings if isinstance(each, Unread)]
    has_lists = bool(built_in().named(provider.name) or provider.models_page)
    needs_witness = has_lists and item.served_by is not None
    facts = await asyncio.to_thread(weigh, name, witnesses, provider, unread, needs_witness)
    if all(isinstance(each, Unread) for each in pages) and not facts.named_by:
        raise FetchFailed(unread[0].url, unread[0].reason)
    return facts


def name_of(item: Item) -> tuple[Provider, Name]:
    """Its provider's rules, and the id as that provider's pages give it."""
    provider, model = item.served_by, item.identity
    if not provider:
        # An item with a page of its own has no provider, but its id may still have a route.
        provider, model = built_in().resolve(model) or (None, model)
        provider = Provider(name=item.provider or "") if item.provider or not provider else provider
    listed = provider.as_listed(model)
    version = None if item.pinned_version == item.identity else item.pinned_version
    also = (item.identity, *item.also_known_as, *provider.other_spellings(listed))
    return provider, Name(listed, version, tuple(each for each in also if each != listed))


def notice_in(item: Item, about: str | None, response: Response) -> Notice | None:
    """What one stored page says of the model, or of the id that it was tied to."""
    provider, name = name_of(item)
    witness = PageWitness(parsed_page(response, item.selector), provider=provider)
    return next(iter(weigh(Name(about) if about else name, [witness], provider).notices), None)


async def read_catalogues(item: Item, get: Get) -> list[Witness | Unread]:
    async def one(catalogue: Catalogue, provider: Provider) -> Witness | Unread:
        parse = partial(_witness, catalogue, provider)
        try:
            return await get(catalogue.request, parse, is_slow=True)
        except FetchFailed as failure:
            return Unread("catalogue", catalogue.url, failure.reason)
        except Deferred as reason:
            return Unread("catalogue", catalogue.url, str(reason))

    if not (item.served_by and item.served_by.catalogue_names):
        return []
    return await _gather(*(one(each, item.served_by) for each in CATALOGUES))


async def read_listings(item: Item, get: Get) -> tuple[dict[str, Listing], list[Unread]]:
    """Every model that the catalogues give the item's provider, and those that were not read."""
    readings = await read_catalogues(item, get)
    catalogues = [each for each in readings if isinstance(each, CatalogueWitness)]
    listings = {}
    for name in sorted({name for each in catalogues for name in each.ids}):
        rows = [each.ids[name] for each in catalogues if name in each.ids]
        said = {key: [getattr(row, key) for row in rows] for key in Listing.__struct_fields__}
        first = {key: next((e for e in each if e is not None), None) for key, each in said.items()}
        listings[name] = Listing(**first)
    return listings, [each for each in readings if isinstance(each, Unread)]


@lru_cache(maxsize=80)
def _witness(catalogue: Catalogue, provider: Provider, response: Response) -> Witness:
    return CatalogueWitness(catalogue.url, _rows(catalogue, response), provider)


_rows = lru_cache(maxsize=len(CATALOGUES))(Catalogue.rows)


async def _page(item: Item, role: Role, page: Page, get: Get) -> Witness | Unread:
    failures = []
    for url in page.urls:
        try:
            return await get(request_for(url), partial(_read_page, item, role, page), is_slow=True)
        except FetchFailed as failure:
            failures.append(failure)
        except Deferred as reason:
            if role == "notices" and not isinstance(reason, RateLimited):
                raise
            failures.append(FetchFailed(url, str(reason)))
    # A wrong page from one address explains more than no answer from another.
    clearest = next((each for each in failures if each.__cause__), failures[0])
    return Unread(role, page.url, clearest.reason)


def _read_page(item: Item, role: Role, page: Page, response: Response) -> Witness:
    provider, name = name_of(item)
    is_built_in = response.url in built_in_urls() and not item.deprecation_page
    parsed = parsed_page(response, item.selector)
    has_list = len({each for each, _ in item.pages}) > 1
    selector = None if is_built_in else item.selector or ""
    witness = PageWitness(parsed, role, page, provider, selector, has_list)
    if is_built_in and not item.selector:
        require_own_ids(provider, role, page, response)
    elif role == "notices" and not page.is_changelog:
        witness.statement(name)
    return witness


@lru_cache(maxsize=64)
def require_own_ids(provider: Provider, role: Role, page: Page, response: Response) -> list[str]:
    """The provider's ids that show a page to be the right one. An old address may still answer."""
    witness = PageWitness(parsed_page(response, None), role, page, provider)
    patterns = (*provider.id_patterns, *provider.expected_ids)
    own = sorted(each for each in witness.ids if matches(each, patterns))
    if role == "notices" and not page.is_changelog:
        entries = ((each, witness.entry(Name(each))) for each in own[:_IDS_TRIED])
        own = [each for each, entry in entries if entry and (entry.notice or entry.is_live)]
    if not own:
        what = "names" if role == "models" or page.is_changelog else "gives a date or a status for"
        raise UnexpectedDocument(f"the page {what} no model of {provider.name}; it has moved")
    return own


async def _gather(*readings: Awaitable[Witness | Unread]) -> list[Witness | Unread]:
    """Runs them concurrently, and raises only once all have ended, so none outlives its job."""
    results = await asyncio.gather(*readings, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [result for result in results if not isinstance(result, BaseException)]
