"""A vendor's page of deprecations, a changelog, a feed of either, or an OpenAPI document."""

import re
from functools import cached_property, lru_cache, partial

from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.notices import inventory
from fetcher.notices.decision import decide
from fetcher.notices.names import Subject
from fetcher.notices.statement import Statement
from fetcher.sources import openapi
from fetcher.sources.base import Get
from fetcher.sources.page_requests import outline_in, request_for
from fetcher.web.messages import Response
from policies.base.records import cut
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.items.providers import Page, Provider, Role
from policies.items.witnesses import Entry, Name, weigh

_LONGEST_QUOTE = 1000
_LONGEST_PASSAGE = 300
_ANY_PAGE, _ANY_PROVIDER = Page(url=""), Provider(name="")


class Contents:
    """A page as it was parsed. All the items that ask about it share one."""

    def __init__(self, response: Response, selector: str | None) -> None:
        self.url = response.url
        self.content_type = response.headers.get("content-type", "")[:100]
        self.outline = outline_in(response, selector)
        self._response = response

    @cached_property
    def ids(self) -> set[str]:
        return inventory.ids_on(self.outline)

    @cached_property
    def ids_and_links(self) -> set[str]:
        return self.ids | inventory.linked_ids(self._response.text())

    @cached_property
    def gives_live_statuses(self) -> bool:
        return inventory.gives_live_statuses(self.outline)


contents_of = lru_cache(maxsize=48)(Contents)


class PageWitness:
    def __init__(
        self,
        contents: Contents,
        role: Role = "notices",
        page: Page = _ANY_PAGE,
        provider: Provider = _ANY_PROVIDER,
        selector: str | None = None,
        has_list: bool = False,
    ) -> None:
        """`has_list`: the provider keeps a list of its current models on another page."""
        self.url = contents.url
        self.role = role
        self.lists_every_model = page.lists_every_model
        self._contents = contents
        self._page = page
        self._provider = provider
        self._selector = selector
        # An old notice's "use X instead" shows that X lives only where there is nothing better.
        self._mentions_list = role == "models" or not (has_list or page.is_changelog)
        self._statements: dict[Name, Statement | None] = {}

    @property
    def ids(self) -> set[str]:
        return self._contents.ids_and_links if self.role == "models" else self._contents.ids

    @property
    def lists_current_models(self) -> bool:
        return self.role == "models" or self._contents.gives_live_statuses

    def statement(self, name: Name) -> Statement | None:
        """Raises `UnexpectedDocument` if the page says nothing of the name or of any notice."""
        if name not in self._statements:
            host, stops = self._provider.name or None, self._provider.deprecation_is_removal
            subject = Subject(name.id, name.version, host, name.also, stops)
            self._statements[name] = decide(self._contents.outline, subject)
        return self._statements[name]

    def entry(self, name: Name) -> Entry | None:
        try:
            said = None if self._page.is_the_makers else self.statement(name)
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
            return Entry(is_live=said.by_status, is_listed=said.by_status or self._mentions_list)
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
            content_type=self._contents.content_type,
            selector=self._selector,
        )
        return Entry(notice=notice, version=said.version)


async def read(item: Item, get: Get) -> Facts:
    request = request_for(item.deprecation_page or "")
    return await get(request, partial(facts_in, item), is_slow=True)


def facts_in(item: Item, response: Response) -> Facts:
    contents, selector = contents_of(response, item.selector), item.selector or ""
    if api := contents.outline.api:
        facts = openapi.facts_of(item, api, response.url)
        from_page = partial(replace, content_type=contents.content_type, selector=selector)
        named_by = (response.url,) if facts.listed else ()
        return replace(facts, notices=tuple(map(from_page, facts.notices)), named_by=named_by)
    witness, name = PageWitness(contents, selector=selector), _name(item)
    witness.statement(name)
    return weigh(name, [witness], is_model=False)


def _name(item: Item) -> Name:
    # A page may give an operation with or without its method, and its host.
    target = re.sub("^[A-Z]+ (?=/|http)", "", item.name)
    path = re.sub(r"^https?://[^/]*", "", target)
    also = [each for each in (target, path) if item.kind == "api" and len(each) > 1]
    return Name(item.name, item.pinned_version, (*also, *item.also_known_as))
