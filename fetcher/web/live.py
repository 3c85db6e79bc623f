"""Answers a hop from the cache or the network, with rate limits, conditional GETs and retries."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import tenacity
from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed, RateLimited
from fetcher.web.budget import ATTEMPTS, Allowance
from fetcher.web.cache import Cache, Entry
from fetcher.web.client import Client, ConnectionFailed
from fetcher.web.hosts import Host, is_rate_limit, may_be_rate_limit
from fetcher.web.messages import Hop, Response
from fetcher.web.options import FetchOptions

BACKOFF_SECONDS = 0.25
_TRANSIENT_STATUSES = (408, 500, 502, 503, 504)
_LASTING = (301, 308, 404, 410)  # moved or absent, which is an answer for as long as it says
_OUTLAST_A_304 = ("cache-control", "etag", "last-modified", "vary")  # unless it gives new ones


class Live:
    """The `Sender` of a run that is not replayed."""

    def __init__(self, options: FetchOptions, ends_at: float) -> None:
        self._ends_at = ends_at
        self._client = Client(options.timeout)
        self._cache = Cache(options.progress.warn)
        self._is_recording = bool(options.record)
        self._reads_anew = options.refresh or self._is_recording
        self._hosts: dict[str, Host] = {}

    async def send(self, hop: Hop, allowance: Allowance) -> Response:
        # A 304 need not repeat the headers that carry a notice, or the link to a next page.
        needs_headers = hop.request.for_headers or hop.request.may_need_token
        cached = None if needs_headers else self._cache.get(hop)
        if cached and self._may_reuse(hop, cached):
            return replace(_response(hop, cached), is_cached=True)
        failures: list[Response | FetchFailed] = []
        attempt = partial(self._attempt, hop, allowance, cached, failures)
        try:
            with suppress(tenacity.TryAgain):  # most need no retry, and tenacity takes its time
                return await attempt()
            return await self._again(attempt)
        except (tenacity.RetryError, Deferred) as stop:
            # With no retry left the last failure stands, unless a rate limit forbade the retry.
            if not failures or (isinstance(stop, RateLimited) and not _is_refusal(failures[-1])):
                raise
        if isinstance(last := failures[-1], FetchFailed):
            raise last
        if may_be_rate_limit(last) and (limit := self._host(hop).rate_limit_behind(last)):
            raise limit
        return last

    def forget(self, hop: Hop) -> None:
        self._cache.forget(hop)

    async def would_refuse(self, hop: Hop) -> bool:
        return await self._client.would_refuse(hop)

    async def close(self) -> None:
        await self._client.close()
        self._cache.close()

    def _may_reuse(self, hop: Hop, cached: Entry) -> bool:
        must_ask = self._reads_anew or (hop.request.asks_anew and not cached.is_final(hop))
        return not must_ask and cached.answers(hop)

    async def _again(self, attempt: Callable[[], Awaitable[Response]]) -> Response:
        """The first attempt has failed."""
        async for trying in tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(tenacity.TryAgain),
            stop=self._is_out_of_attempts_or_time,
            wait=tenacity.wait_exponential(BACKOFF_SECONDS),
        ):
            with trying:
                if trying.retry_state.attempt_number == 1:
                    raise tenacity.TryAgain
                response = await attempt()
        return response

    def _is_out_of_attempts_or_time(self, state: tenacity.RetryCallState) -> bool:
        seconds_left = self._ends_at - time.monotonic()
        return state.attempt_number >= ATTEMPTS or state.upcoming_sleep >= seconds_left / 2

    async def _attempt(
        self,
        hop: Hop,
        allowance: Allowance,
        cached: Entry | None,
        failures: list[Response | FetchFailed],
    ) -> Response:
        """Adds a failure that may be transient to `failures`, and asks for a retry."""
        is_retry = bool(failures)
        host = self._host(hop)
        async with host.turn(hop, allowance) as turn:
            if is_retry and not allowance.can_retry():
                raise Deferred
            allowance.spend(hop.request.is_extra)
            known = None if self._is_recording else cached  # a cassette needs whole answers
            try:
                answer = await self._client.get(hop, known.validators if known else {}, is_retry)
            except FetchFailed as failure:
                host.failed(hop)
                if not isinstance(failure, ConnectionFailed):
                    raise
                failures.append(failure)
                raise tenacity.TryAgain from failure
            entry = _entry(hop, *answer, known)
            response = _response(hop, entry)
            may_retry = host.back_off(turn, response)
        if response.status in _TRANSIENT_STATUSES:
            host.failed(hop)
        elif not _is_refusal(response):
            host.answered(hop, allowance, turn)
            self._keep(hop, response, entry, cached)
            return response
        if may_retry or may_be_rate_limit(response):
            failures.append(response)
            raise tenacity.TryAgain
        return response

    def _keep(self, hop: Hop, response: Response, entry: Entry, cached: Entry | None) -> None:
        """What upstream says now takes the place of an earlier answer, even one that is fresh."""
        sha256 = response.sha256  # decompresses the body, so a damaged one fails here
        may_keep = entry.status == 200 or (entry.status in _LASTING and entry.fresh_seconds)
        if not may_keep or hop.request.may_need_token:
            if cached and cached.answers(hop):
                self._cache.forget(hop)
        elif not (entry.sha256 and cached) or entry.fresh_seconds or cached.fresh_seconds:
            self._cache.put(hop, replace(entry, sha256=sha256))

    def _host(self, hop: Hop) -> Host:
        name = urlsplit(hop.target).netloc.lower()
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._ends_at)
        return self._hosts[name]


def _is_refusal(outcome: Response | FetchFailed) -> bool:
    return isinstance(outcome, Response) and (is_rate_limit(outcome) or may_be_rate_limit(outcome))


def _entry(
    hop: Hop, status: int, headers: dict[str, str], raw: bytes, cached: Entry | None
) -> Entry:
    """A 304 becomes the answer that it confirms, as of now."""
    if status != 304 or not (cached and cached.validators):
        return Entry(headers, raw, "", int(time.time()), hop.trusted, status)
    earlier = {k: v for k, v in cached.headers.items() if k in _OUTLAST_A_304}
    of_the_body = {k: v for k, v in cached.headers.items() if k.startswith("content-")}
    # The stored body is compressed as it was, whatever the 304 says.
    headers = earlier | headers | {"content-encoding": ""} | of_the_body
    return Entry(headers, cached.raw, cached.sha256, int(time.time()), hop.trusted)


def _response(hop: Hop, entry: Entry) -> Response:
    status, headers = entry.status, entry.headers
    encoding = headers.get("content-encoding", "").lower() if status == 200 else ""
    return Response(hop.url, status, headers, entry.raw, entry.retrieved_at, encoding, entry.sha256)
