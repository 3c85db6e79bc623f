"""Answers a hop from the network: in its host's turn, conditionally, and again if that may help."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from fetcher.base.errors import Deferred, FetchFailed, RateLimited
from fetcher.web.budget import ATTEMPTS, Allowance
from fetcher.web.cache import Cache, Entry
from fetcher.web.hosts import Host
from fetcher.web.messages import Hop, Response
from fetcher.web.rate_limits import is_rate_limit, may_be_rate_limit
from fetcher.web.wire import Dropped, Wire

BACKOFF_SECONDS = 0.25
_PASSING_TROUBLE = (408, 500, 502, 503, 504)


class _Passing(NamedTuple):
    """Trouble that another attempt may not meet."""

    outcome: Response | FetchFailed


class Live:
    def __init__(
        self, timeout: float, ends_at: float, use_cache: bool, warn: Callable[[str], None]
    ) -> None:
        self._ends_at = ends_at
        self._wire = Wire(timeout)
        self._cache = Cache(warn) if use_cache else None
        self._hosts: dict[str, Host] = {}

    async def send(self, hop: Hop, allowance: Allowance) -> Response:
        first = await self._attempt(hop, allowance, is_retry=False)
        if isinstance(first, Response):
            return first
        outcome = await self._retried(hop, allowance, first)
        if isinstance(outcome, FetchFailed):
            raise outcome
        if may_be_rate_limit(outcome) and (throttle := self._host(hop).throttle_behind(outcome)):
            raise throttle
        return outcome

    async def close(self) -> None:
        await self._wire.close()
        if self._cache:
            self._cache.close()

    async def _retried(
        self, hop: Hop, allowance: Allowance, first: _Passing
    ) -> Response | FetchFailed:
        import tenacity  # few runs need it

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda outcome: isinstance(outcome, _Passing)),
            stop=tenacity.stop_after_attempt(ATTEMPTS)
            | tenacity.stop_before_delay((self._ends_at - time.monotonic()) / 2),
            wait=tenacity.wait_exponential(BACKOFF_SECONDS),
        )
        last: Response | _Passing = first

        async def attempt() -> Response | _Passing:
            nonlocal last
            if retrying.statistics["attempt_number"] > 1:
                last = await self._attempt(hop, allowance, is_retry=True)
            return last

        try:
            await retrying(attempt)
        except RateLimited:
            if isinstance(last, _Passing) and not _is_refusal(last.outcome):
                raise  # the retry that might have mended it was not allowed
        except (tenacity.RetryError, Deferred):
            pass  # with no retry left, the failure that we saw stands
        return last.outcome if isinstance(last, _Passing) else last

    async def _attempt(self, hop: Hop, allowance: Allowance, is_retry: bool) -> Response | _Passing:
        host = self._host(hop)
        async with host.turn(hop) as turn:
            if is_retry and not allowance.can_retry():
                raise Deferred
            allowance.spend(hop.request.is_extra)
            # A 304 need not repeat the headers that carry a notice.
            cached = self._cache.get(hop) if self._cache and not hop.request.for_headers else None
            try:
                answer = await self._wire.get(hop, cached.validators if cached else {}, is_retry)
            except FetchFailed as failure:
                host.failed(hop)
                if isinstance(failure, Dropped):
                    return _Passing(failure)
                raise
            response = _response(hop, *answer, cached)
            may_retry = host.heed(turn, response)
        if response.status in _PASSING_TROUBLE:
            host.failed(hop)
        elif not _is_refusal(response):
            host.answered(turn)
            return self._kept(hop, response)
        return _Passing(response) if may_retry or may_be_rate_limit(response) else response

    def _kept(self, hop: Hop, response: Response) -> Response:
        is_new = not response.known_sha256
        sha256 = response.sha256  # unpacks the body, so a damaged one fails here
        if self._cache and response.status == 200:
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
        # The stored body is packed as it was, whatever the 304 says.
        headers = headers | {"content-encoding": ""} | of_the_body
        status, raw, sha256 = 200, cached.raw, cached.sha256
    encoding = headers.get("content-encoding", "").lower() if status == 200 else ""
    return Response(hop.url, status, headers, raw, int(time.time()), encoding, sha256)
