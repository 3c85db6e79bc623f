"""How a source gets a document, and what is kept of it as evidence."""

from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed, RateLimited, TooLarge
from fetcher.base.validation import MAX_VALUES
from fetcher.documents.base import UnexpectedDocument, undecodable
from fetcher.web.messages import Fetch, Request, Response
from policies.items.facts import Facts
from policies.items.item import Item

T = TypeVar("T")

# A larger body is parsed in a thread, so that deadlines and other requests do not wait for it.
_BYTES_TO_PARSE_INLINE = 2**19
_ENDS_NO_VALUE = bytes(set(range(256)) - set(b",\n<"))
_MOST_AHEAD = 32  # their answers wait in memory


class Reading(Struct, frozen=True):
    """A request, and the digest of its answer."""

    request: Request
    content_sha256: str


def no_older_than(
    evidence: Sequence[Reading], retrieved: Sequence[int], has_failed: bool, fetch: Fetch
) -> Fetch:
    """`fetch`, but no cached answer may undo or repeat the check that left this evidence."""
    known: dict[str, tuple[int, str]] = {}
    for reading, at in zip(evidence, retrieved, strict=True):
        if at > known.get(reading.request.url, (-1, ""))[0]:  # a notice may keep an older copy
            known[reading.request.url] = at, reading.content_sha256
    # An address that left no evidence may have failed in that check.
    unread = max(retrieved, default=0), ""

    def is_older(url: str, response: Response) -> bool:
        at, sha256 = known.get(url, unread)
        if response.sha256 == sha256:  # then an old redirect still leads to the right place
            return response.retrieved_at < at
        oldest = min((response.retrieved_at, *response.redirected_at))
        return oldest < at or (oldest == at and bool(sha256))  # within a second, the digest tells

    async def guarded(request: Request) -> Response:
        if not has_failed:  # a failure has no time on record, so any cached answer may be older
            try:
                if not is_older(request.url, response := await fetch(request)):
                    return response
            except FetchFailed:
                if request.url not in known:  # such as the routine 404 of a probe
                    raise
        return await fetch(replace(request, asks_anew=True))

    return guarded


class _SharedParse(Generic[T]):
    """One parse of an answer, for all the items that are reading it."""

    def __init__(self, url: str, response: Response, parse: Callable[[Response], T]) -> None:
        from asyncio import Lock

        self._turn = Lock()
        self._work: Callable[[], Awaitable[T]] | None = partial(_parsed, url, response, parse)

    async def document(self) -> T:
        async with self._turn:
            if self._work:
                self._document = await self._work()
                self._work = None  # which frees the body
        return self._document


# Each lasts as long as a `Get` holds it, so sharing keeps no document in memory for longer.
_shared_parses: WeakValueDictionary[object, _SharedParse[Any]] = WeakValueDictionary()


@dataclass(eq=False)
class Get:
    """Only a response that turned out to be the expected document becomes evidence."""

    _fetch: Fetch
    index_url: str = ""  # of the item's own ecosystem
    is_mirror: bool = False  # that index is the user's own, and may leave releases out
    stays_on_index: bool = False  # the name may be private: no third party hears it
    evidence: dict[Reading, int] = field(default_factory=dict)  # with the time of retrieval
    extracts: list[bytes] = field(default_factory=list)  # for the ledger, such as a page's text
    rate_limits: dict[Request, RateLimited] = field(default_factory=dict)
    _parses: list[_SharedParse[Any]] = field(default_factory=list)
    _ahead: dict[tuple[str, str], Response | BaseException] = field(default_factory=dict)

    @property
    def urls(self) -> list[str]:
        return [reading.request.url for reading in self.evidence]

    @property
    def rate_limit(self) -> RateLimited | None:
        """One that kept back more than an extra, and so explains a gap or a failure."""
        return next((why for asked, why in self.rate_limits.items() if not asked.is_extra), None)

    async def __call__(
        self, request: Request, parse: Callable[[Response], T], is_slow: bool = False
    ) -> T:
        response = await self._response(request)
        document = await _parsed(request.url, response, parse, is_slow)
        self.evidence[Reading(request, response.sha256)] = response.retrieved_at
        return document

    async def shared(self, request: Request, parse: Callable[..., T], *arguments: str) -> T:
        """`parse(*arguments, response)`, once for many pins. None of them may change the result."""
        from asyncio import get_running_loop

        response = await self._response(request)
        reading, retrieved_at = Reading(request, response.sha256), response.retrieved_at
        key = (get_running_loop(), reading, response.headers.get("content-type"), parse, arguments)
        shared: _SharedParse[T] = _shared_parses.setdefault(
            key, _SharedParse(request.url, response, partial(parse, *arguments))
        )
        self._parses.append(shared)
        del response  # or each item that waits would hold a copy of the body
        document = await shared.document()
        self.evidence[reading] = retrieved_at
        return document

    async def ahead(self, requests: Sequence[Request]) -> None:
        """Sends side by side what is sure to be read next.

        An answer or a failure counts only once it is read, so evidence keeps the order of the code.
        """
        from asyncio import gather

        wanted = {(each.url, each.accept): each for each in requests[:_MOST_AHEAD]}
        if len(wanted) > 1:
            outcomes = await gather(*map(self._fetch, wanted.values()), return_exceptions=True)
            self._ahead.update(zip(wanted, outcomes, strict=True))

    async def _outcome(self, request: Request) -> Response:
        outcome = self._ahead.pop((request.url, request.accept), None)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome or await self._fetch(request)

    async def _response(self, request: Request) -> Response:
        try:
            return await self._outcome(request)
        except RateLimited as limit:
            self.rate_limits[request] = limit
            raise

    async def json(self, request: Request, shape: type[T], expected: str) -> T:
        return await self(request, lambda response: decode_json(response, shape, expected))

    async def confirms(self, earlier: Sequence[Reading]) -> bool:
        """Whether the same requests give the same bodies, so that nothing needs parsing."""
        try:
            return await self._confirms(earlier)
        finally:
            self._ahead.clear()  # what was left out as an extra may be needed by the new read

    async def _confirms(self, earlier: Sequence[Reading]) -> bool:
        confirmed = {}
        for place, reading in enumerate(earlier):
            if place == 1:  # had the first changed, it might lead elsewhere
                await self.ahead([each.request for each in earlier[1:]])
            try:
                response = await self._outcome(reading.request)
            except (FetchFailed, Deferred):
                return False
            if response.sha256 != reading.content_sha256:
                return False
            confirmed[reading] = response.retrieved_at
        self.evidence = confirmed
        return True


async def _parsed(
    url: str, response: Response, parse: Callable[[Response], T], is_slow: bool = False
) -> T:
    try:
        return await _decoded(url, response, parse, is_slow)
    except Exception:
        response.reject()
        raise


async def _decoded(
    url: str, response: Response, parse: Callable[[Response], T], is_slow: bool
) -> T:
    try:
        if is_slow or len(response.body) > _BYTES_TO_PARSE_INLINE:
            from asyncio import to_thread  # a scan imports this module, and needs no asyncio

            return await to_thread(_unless_too_many, url, response, parse)
        return parse(response)
    except UnexpectedDocument as error:
        raise FetchFailed(url, str(error)) from error
    except (UnicodeError, LookupError) as error:
        raise FetchFailed(url, undecodable(error)) from error
    except RecursionError as error:
        raise FetchFailed(url, "the document is nested too deep") from error
    except MemoryError as error:
        error.__traceback__ = error.__context__ = None  # or their frames keep the memory
        raise TooLarge(url, "too large for the memory that this process may use") from None


def _unless_too_many(url: str, response: Response, parse: Callable[[Response], T]) -> T:
    body = response.body
    if len(body) > MAX_VALUES and len(body.translate(None, _ENDS_NO_VALUE)) > MAX_VALUES:
        raise TooLarge(url, f"more than the limit of {MAX_VALUES:,} lines and values")
    return parse(response)


Read = Callable[[Item, Get], Awaitable[Facts]]


class Source(NamedTuple):
    """Reads one item upstream. `usual_cost` is in requests."""

    read: Read
    usual_cost: int
    can_reuse: bool = True  # False if its facts rest on more than its evidence, such as a 404
    other_hosts: tuple[str, ...] = ()  # which its first answers may lead to


Ask = Callable[[Get], Awaitable[object]]  # a true result is the known answer


class Question(NamedTuple):
    """What `freshness doctor` asks a source: something whose answer is known, and will stay."""

    source: str
    expected: str
    asks: tuple[Ask, ...]  # at each of its addresses; one right answer will do
    cost: int = 1
    purl_type: str = ""  # whose index it asks


def decode_json(response: Response, shape: type[T], expected: str) -> T:
    """JSON is UTF-8 whatever the header says (RFC 8259), so it is parsed as bytes."""
    try:
        return msgspec.json.decode(response.body.removeprefix(BOM_UTF8), type=shape)
    except msgspec.DecodeError as error:
        raise UnexpectedDocument(f"the answer is not {expected}") from error
