"""A vendor's page of deprecations, a changelog, a feed of either, or an OpenAPI document."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.notices.decision import decide
from fetcher.notices.names import Subject
from fetcher.notices.reading import linked_ids, reading_of
from fetcher.notices.statement import Statement
from fetcher.sources import openapi
from fetcher.sources.base import Get
from fetcher.sources.page_requests import outline_in, request_for
from fetcher.web.messages import Response
from policies.base.records import cut
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.items.providers import Page, Provider, Role
from policies.items.witness_entries import Entry, Name
from policies.items.witnesses import weigh

_LONGEST_QUOTE = 1000
_LONGEST_PASSAGE = 300
_LONGEST_HEADING = 100
_ANY_PAGE, _ANY_PROVIDER = Page(url=""), Provider(name="")


class ParsedPage:
    """All the items that ask about a page share one."""

    def __init__(self, response: Response, selector: str | None) -> None:
        self.response = response
        self.content_type = response.headers.get("content-type", "")[:100]
        self.reading = reading_of(outline_in(response, selector))
        # Many models have one successor, and each asks about it.
        self.statement = lru_cache(maxsize=1024)(self._statement)

    def _statement(self, name: Name, host: str | None, stops: bool) -> Statement | None:
        return decide(self.reading.outline, Subject(name.id, name.version, host, name.also, stops))

    @cached_property
    def ids_and_links(self) -> set[str]:
        return self.reading.ids | linked_ids(self.response.text())


parsed_page = lru_cache(maxsize=48)(ParsedPage)


@dataclass(eq=False)
class PageWitness:
    """What one page says of any id that it is asked about."""

    parsed: ParsedPage
    role: Role = "notices"
    page: Page = _ANY_PAGE
    provider: Provider = _ANY_PROVIDER
    selector: str | None = None
    has_list: bool = False  # the provider lists its current models on another page

    def __post_init__(self) -> None:
        self.url, self.lists_every_model = self.parsed.response.url, self.page.lists_every_model
        # An old notice's "use X instead" shows that X lives only where there is nothing better.
        self._mentions_list = self.role == "models" or not (self.has_list or self.page.is_changelog)

    @property
    def ids(self) -> set[str]:
        return self.parsed.ids_and_links if self.role == "models" else self.parsed.reading.ids

    @property
    def lists_current_models(self) -> bool:
        return self.role == "models" or self.parsed.reading.gives_live_statuses

    def ids_called(self, display_name: str) -> set[str]:
        return set()  # a page's own notices already give the id, where it has one

    def statement(self, name: Name) -> Statement | None:
        """Raises `UnexpectedDocument` if the page says nothing of the name or of any notice."""
        host, stops = self.provider.name or None, self.provider.deprecation_is_removal
        return self.parsed.statement(name, host, stops)

    def entry(self, name: Name) -> Entry | None:
        try:
            said = None if self.page.is_the_makers else self.statement(name)
        except UnexpectedDocument:
            said = None
        if said is None:
            is_named = any(each.lower() in self.ids for each in (name.id, *name.also))
            return Entry(is_listed=self._mentions_list) if is_named and not name.version else None
        quote = " ".join(said.quote.split())
        if said.verdict == "unclear":
            passage = cut(quote, _LONGEST_PASSAGE)
            return Entry(doubt=f'cannot tell whether this is a notice: "{passage}"')
        if said.verdict == "live":
            # A name in an old list of launches lifts no notice.
            is_listed = said.by_status or self._mentions_list
            return Entry(
                is_live=said.by_status, is_listed=is_listed, promised_until=said.promised_until
            )
        notice = Notice(
            what=cut(quote, _LONGEST_QUOTE),
            source_url=self.url,
            state="retiring",
            since=said.since,
            removal_date=said.removal,
            replacement=said.replacement,
            replacement_needs=said.replacement_needs,
            is_gone=said.is_gone,
            is_routine=said.verdict == "scheduled",
            content_type=self.parsed.content_type,
            selector=self.selector,
            columns=_columns(said) if len(quote) <= _LONGEST_QUOTE else (),
        )
        return Entry(notice=notice, version=said.version)


def _columns(said: Statement) -> tuple[tuple[str, str], ...]:
    return tuple((cut(name, _LONGEST_HEADING), cell) for name, cell in said.columns)


async def read(item: Item, get: Get) -> Facts:
    return await get(
        request_for(item.deprecation_page or ""), partial(facts_in, item), is_slow=True
    )


def facts_in(item: Item, response: Response) -> Facts:
    parsed, selector = parsed_page(response, item.selector), item.selector or ""
    if api := parsed.reading.outline.api:
        facts = openapi.facts_of(item, api, response.url)
        from_page = partial(replace, content_type=parsed.content_type, selector=selector)
        named_by = (response.url,) if facts.listed else ()
        return replace(facts, notices=tuple(map(from_page, facts.notices)), named_by=named_by)
    witness, name = PageWitness(parsed, selector=selector), _name(item)
    witness.statement(name)
    return weigh(name, [witness], is_model=False)


def _name(item: Item) -> Name:
    # A page may give an operation with or without its method, and its host.
    target = re.sub("^[A-Z]+ (?=/|http)", "", item.name)
    path = re.sub(r"^https?://[^/]*", "", target)
    also = [each for each in (target, path) if item.kind == "api" and len(each) > 1]
    return Name(item.name, item.pinned_version, (*also, *item.also_known_as))
