"""Answers a hop from the network, with rate limits, conditional GETs and retries."""

import time
from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

import tenacity

from fetcher.base.errors import Deferred, FetchFailed, RateLimited
from fetcher.web.budget import ATTEMPTS, Allowance
from fetcher.web.cache import Cache, Entry
from fetcher.web.client import Client, ConnectionFailed
from fetcher.web.hosts import Host, is_rate_limit, may_be_rate_limit
from fetcher.web.messages import Hop, Response

BACKOFF_SECONDS = 0.25
_TRANSIENT_STATUSES = (408, 500, 502, 503, 504)


class Live:
    """The `Sender` of a run that is not replayed."""

    def __init__(
        self, timeout: float, ends_at: float, use_cache: bool, warn: Callable[[str], None]
    ) -> None:
        self._ends_at = ends_at
        self._client = Client(timeout)
        self._cache = Cache(warn) if use_cache else None
        self._hosts: dict[str, Host] = {}

    async def send(self, hop: Hop, allowance: Allowance) -> Response:
        failures: list[Response | FetchFailed] = []
        try:
            async for attempt in tenacity.AsyncRetrying(
                retry=tenacity.retry_if_exception_type(tenacity.TryAgain),
                stop=self._is_out_of_attempts_or_time,
                wait=tenacity.wait_exponential(BACKOFF_SECONDS),
            ):
                with attempt:
                    return await self._attempt(hop, allowance, failures)
        except (tenacity.RetryError, Deferred) as stop:
            # With no retry left the last failure stands, unless a rate limit forbade the retry.
            if not failures or (isinstance(stop, RateLimited) and not _is_refusal(failures[-1])):
                raise
        if isinstance(last := failures[-1], FetchFailed):
            raise last
        if may_be_rate_limit(last) and (limit := self._host(hop).rate_limit_behind(last)):
            raise limit
        return last

    async def would_refuse(self, hop: Hop) -> bool:
        return await self._client.would_refuse(hop)

    async def close(self) -> None:
        await self._client.close()
        if self._cache:
            self._cache.close()

    def _is_out_of_attempts_or_time(self, state: tenacity.RetryCallState) -> bool:
        seconds_left = self._ends_at - time.monotonic()
        return state.attempt_number >= ATTEMPTS or state.upcoming_sleep >= seconds_left / 2

    async def _attempt(
        self, hop: Hop, allowance: Allowance, failures: list[Response | FetchFailed]
    ) -> Response:
        """Adds a failure that may be transient to `failures`, and asks for a retry."""
        is_retry = bool(failures)
        host = self._host(hop)
        async with host.turn(hop) as turn:
            if is_retry and not allowance.can_retry():
                raise Deferred
            allowance.spend(hop.request.is_extra)
            # A 304 need not repeat the headers that carry a notice, or the link to a next page.
            needs_headers = hop.request.for_headers or hop.request.may_need_token
            cached = self._cache.get(hop) if self._cache and not needs_headers else None
            try:
                answer = await self._client.get(hop, cached.validators if cached else {}, is_retry)
            except FetchFailed as failure:
                host.failed(hop)
                if not isinstance(failure, ConnectionFailed):
                    raise
                failures.append(failure)
                raise tenacity.TryAgain from failure
            response = _response(hop, *answer, cached)
            may_retry = host.back_off(turn, response)
        if response.status in _TRANSIENT_STATUSES:
            host.failed(hop)
        elif not _is_refusal(response):
            host.answered(turn)
            return self._store(hop, response)
        if may_retry or may_be_rate_limit(response):
            failures.append(response)
            raise tenacity.TryAgain
        return response

    def _store(self, hop: Hop, response: Response) -> Response:
        is_new = not response.known_sha256
        sha256 = response.sha256  # decompresses the body, so a damaged one fails here
        if self._cache and response.status == 200 and not hop.request.may_need_token:
            if is_new:
                self._cache.put(hop, Entry(dict(response.headers), response.raw, sha256))
            response.on_rejection.append(partial(self._cache.forget, hop))
        return response

    def _host(self, hop: Hop) -> Host:
        name = urlsplit(hop.target).netloc.lower()
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._ends_at)
        return self._hosts[name]


def _is_refusal(outcome: Response | FetchFailed) -> bool:
    return isinstance(outcome, Response) and (is_rate_limit(outcome) or may_be_rate_limit(outcome))


def _response(
    hop: Hop, status: int, headers: dict[str, str], raw: bytes, cached: Entry | None
) -> Response:
    sha256 = ""
    if status == 304 and cached:
        of_the_body = {k: v for k, v in cached.headers.items() if k.startswith("content-")}
        # The stored body is compressed as it was, whatever the 304 says.
        headers = headers | {"content-encoding": ""} | of_the_body
        status, raw, sha256 = 200, cached.raw, cached.sha256
    encoding = headers.get("content-encoding", "").lower() if status == 200 else ""
    return Response(hop.url, status, headers, raw, int(time.time()), encoding, sha256)
