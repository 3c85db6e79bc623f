"""Turns a request into hops: follows redirects and obeys robots.txt."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed, NotRecorded, RateLimited
from fetcher.web.addresses import PRIVATE, Addresses
from fetcher.web.answers import Answers
from fetcher.web.budget import Allowance, OutOfFetches
from fetcher.web.hosts import is_rate_limit
from fetcher.web.messages import Hop, Request, Response, decode

if TYPE_CHECKING:
    from protego import Protego

MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_ROBOTS_NAME = "Freshness"
_ROBOTS_BYTES = 512 * 2**10


class Sender(Protocol):
    """Answers one hop, from the network or from a cassette."""

    async def send(self, hop: Hop, allowance: Allowance) -> Response: ...

    def forget(self, hop: Hop) -> None:
        """Its answer was not the expected document, so no later run may be given it."""

    async def close(self) -> None: ...


def _carries_notice(response: Response) -> bool:
    """Then even a redirect or a refusal is an answer in itself."""
    return bool({"deprecation", "sunset"} & {*response.headers})


class Session:
    """The requests of one project in one run. Projects share the `answers`."""

    def __init__(
        self,
        addresses: Addresses,
        sender: Sender,
        answers: Answers,
        is_anothers: Callable[[Hop], Awaitable[bool]] | None = None,
    ) -> None:
        """`is_anothers` tells a private address that only another project may ask."""
        self._addresses = addresses
        self._is_anothers = is_anothers
        self._sender = sender
        self._answers = answers
        self._robots: dict[Request, Protego] = {}

    async def fetch(self, allowance: Allowance, request: Request) -> Response:
        """Unless it is `for_headers`, any status but 200 raises `FetchFailed` or `Deferred`."""
        return await self._follow(self._addresses.first(request), allowance)

    async def _follow(self, hop: Hop, allowance: Allowance) -> Response:
        """No redirect is kept for later runs that leads to anything but the expected document."""
        redirects: list[Hop] = []

        def forget() -> None:
            for each in redirects:
                self._sender.forget(each)

        try:
            response = await self._last_answer(hop, allowance, redirects)
        except OutOfFetches:
            raise  # which says nothing of where they lead; the next run goes on from here
        except (FetchFailed, Deferred):
            forget()
            raise
        response.on_rejection.append(forget)
        return response

    async def _last_answer(self, hop: Hop, allowance: Allowance, redirects: list[Hop]) -> Response:
        """Adds each hop that redirects to `redirects`."""
        url = hop.request.url
        visited = {hop.url}
        times: tuple[int, ...] = ()
        while True:
            response = await self._send(hop, allowance)
            has_notice = hop.request.for_headers and _carries_notice(response)
            if is_rate_limit(response) and not has_notice:
                raise RateLimited(urlsplit(hop.target).netloc.lower(), response.status)
            is_final = hop.request.for_headers and response.status not in _REDIRECTS
            if response.status == 200 or has_notice or is_final:
                is_direct = response.url == url and not times
                return response if is_direct else replace(response, url=url, redirected_at=times)
            if response.status not in _REDIRECTS or not response.headers.get("location"):
                raise FetchFailed(url, f"HTTP {response.status}", response.status)
            redirects.append(hop)
            times += (response.retrieved_at,)
            try:
                hop = self._addresses.redirect(hop, response.headers["location"])
            except FetchFailed as refusal:
                raise FetchFailed(url, f"redirect {refusal.reason}") from refusal
            if hop.url in visited:
                raise FetchFailed(url, "redirects in a loop")
            if len(visited) > MAX_REDIRECTS:
                raise FetchFailed(url, f"more than {MAX_REDIRECTS} redirects")
            visited.add(hop.url)

    async def _send(self, hop: Hop, allowance: Allowance) -> Response:
        if self._is_anothers and await self._is_anothers(hop):
            raise FetchFailed(hop.url, PRIVATE)
        if hop.request.is_page:
            robots = await self._robots_for(hop, allowance)
            if not robots.can_fetch(hop.url, _ROBOTS_NAME):
                raise FetchFailed(hop.url, "the site's robots.txt disallows it")
            hop = replace(hop, crawl_delay=robots.crawl_delay(_ROBOTS_NAME) or 0)
        response = await self._answers.once(hop, lambda: self._sender.send(hop, allowance))
        response.on_rejection.append(lambda: self._sender.forget(hop))
        return response

    async def _robots_for(self, page: Hop, allowance: Allowance) -> "Protego":
        from protego import Protego

        hop = self._addresses.robots(page)
        if hop.request not in self._robots:
            try:
                rules = (await self._follow(hop, allowance)).body[:_ROBOTS_BYTES]
            except FetchFailed as failure:
                # RFC 9309: a file that is not there allows all; one that is out of reach, nothing.
                absent = 400 <= (failure.status or 0) < 500
                if not absent and not isinstance(failure, NotRecorded):
                    reason = f"the site's robots.txt could not be read: {failure.reason}"
                    raise FetchFailed(page.url, reason) from failure
                rules = b""
            self._robots[hop.request] = Protego.parse(decode(rules, "charset=utf-8"))
        return self._robots[hop.request]
