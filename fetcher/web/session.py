"""Turns a request into hops: follows redirects, obeys robots.txt, and asks no address twice."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, Protocol
from urllib.parse import urlsplit

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, NotRecorded, RateLimited, WriteError
from fetcher.web.addresses import PRIVATE, Addresses
from fetcher.web.budget import Allowance
from fetcher.web.hosts import is_rate_limit
from fetcher.web.messages import Hop, Request, Response, decode

if TYPE_CHECKING:
    from protego import Protego

MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_ROBOTS_NAME = "Freshness"
_ROBOTS_BYTES = 512 * 2**10
_BYTES_IN_MEMORY = 4 * 2**20


class Sender(Protocol):
    """Answers one hop, from the network or from a cassette."""

    async def send(self, hop: Hop, allowance: Allowance) -> Response: ...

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
        answers: "Answers",
        is_anothers: Callable[[Hop], Awaitable[bool]] | None = None,
    ) -> None:
        """`is_anothers` tells a private address that only another project may ask."""
        self._addresses = addresses
        self._is_anothers = is_anothers
        self._sender = sender
        self._answers = answers
        self._robots: dict[str, Protego] = {}

    async def fetch(self, allowance: Allowance, request: Request) -> Response:
        """Unless it is `for_headers`, any status but 200 raises `FetchFailed` or `Deferred`."""
        return await self._follow(self._addresses.first(request), allowance)

    async def _follow(self, hop: Hop, allowance: Allowance) -> Response:
        url = hop.request.url
        visited = {hop.url}
        while True:
            response = await self._send(hop, allowance)
            has_notice = hop.request.for_headers and _carries_notice(response)
            if is_rate_limit(response) and not has_notice:
                raise RateLimited(urlsplit(hop.target).netloc.lower(), response.status)
            is_final = hop.request.for_headers and response.status not in _REDIRECTS
            if response.status == 200 or has_notice or is_final:
                return response if response.url == url else replace(response, url=url)
            if response.status not in _REDIRECTS or not response.headers.get("location"):
                raise FetchFailed(url, f"HTTP {response.status}", response.status)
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
        return await self._answers.once(hop, lambda: self._sender.send(hop, allowance))

    async def _robots_for(self, page: Hop, allowance: Allowance) -> "Protego":
        from protego import Protego

        hop = self._addresses.robots(page)
        if hop.url not in self._robots:
            try:
                rules = (await self._follow(hop, allowance)).body[:_ROBOTS_BYTES]
            except FetchFailed as failure:
                # RFC 9309: a file that is not there allows all; one that is out of reach, nothing.
                absent = 400 <= (failure.status or 0) < 500
                if not absent and not isinstance(failure, NotRecorded):
                    reason = f"the site's robots.txt could not be read: {failure.reason}"
                    raise FetchFailed(page.url, reason) from failure
                rules = b""
            self._robots[hop.url] = Protego.parse(decode(rules, "charset=utf-8"))
        return self._robots[hop.url]


class _Answer(NamedTuple):
    hop: Hop
    outcome: Response | FetchFailed  # without its body
    offset: int = 0
    length: int = 0


class _Spool:
    """Bodies go to a temporary file: those of a few thousand packages would fill the memory."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._failure: WriteError | None = None

    def add(self, body: bytes) -> int:
        """Returns its offset."""
        self._refuse_after_failure()
        try:
            offset = self._file.seek(0, 2)
            self._file.write(body)
            self._file.flush()
        except OSError as error:
            name = f"a temporary file in {tempfile.tempdir or 'any folder'}"
            self._failure = WriteError(name, error, "set TMPDIR to a writable folder with room")
            raise self._failure from error
        return offset

    def read(self, offset: int, length: int) -> bytes:
        self._refuse_after_failure()
        self._file.seek(offset)
        return self._file.read(length)

    def close(self) -> None:
        with suppress(OSError):  # what failed to be written is tried once more
            self._file.close()

    def _refuse_after_failure(self) -> None:
        """Earlier bodies may be cut short too, and must not pass for what upstream said."""
        if self._failure:
            raise self._failure


class Answers:
    """What each address answered in this run, so that none is asked twice."""

    def __init__(self) -> None:
        self._answers: dict[str, _Answer] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._bodies = _Spool()

    async def once(self, hop: Hop, send: Callable[[], Awaitable[Response]]) -> Response:
        """The earlier answer or failure for this address, or else what `send` gives."""
        async with self._locks[hop.target]:
            if hop.target in self._answers:
                outcome = self._recall(self._answers[hop.target])
                if isinstance(outcome, FetchFailed):
                    raise _without_traceback(outcome)
                return outcome
            try:
                response = await send()
            except FetchFailed as failure:
                self._answers[hop.target] = _Answer(hop, _without_traceback(failure))
                raise
            offset = self._bodies.add(response.raw)
            bare = replace(response, raw=b"", known_sha256=response.sha256)
            self._answers[hop.target] = _Answer(hop, bare, offset, len(response.raw))
            return response

    def __iter__(self) -> Iterator[tuple[Hop, Response | FetchFailed]]:
        for _, answer in sorted(self._answers.items()):
            yield answer.hop, self._recall(answer)

    def close(self) -> None:
        self._bodies.close()

    def _recall(self, answer: _Answer) -> Response | FetchFailed:
        if isinstance(answer.outcome, FetchFailed):
            return answer.outcome
        return replace(answer.outcome, raw=self._bodies.read(answer.offset, answer.length))


def _without_traceback(failure: FetchFailed) -> FetchFailed:
    """A traceback's frames hold on to whatever was read of the body."""
    return type(failure)(failure.url, failure.reason, failure.status)
