"""One GET, with a limit on its time and its size."""

import asyncio
import os
import ssl
from collections import defaultdict
from collections.abc import Mapping
from contextlib import aclosing
from functools import cache
from typing import cast
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from fetcher import __version__
from fetcher.errors import FetchFailed, InputError
from fetcher.web import messages
from fetcher.web.connection import Connection
from fetcher.web.loop import must_be_public
from fetcher.web.messages import Hop

USER_AGENT = f"Freshness/{__version__} (read-only staleness check)"


class Dropped(FetchFailed):
    """The connection failed or broke off, which may not happen again."""


class Wire:
    """Uses bare transports: unlike a client, they know no cookies, `.netrc` or redirects.

    Each holds one connection, because httpcore's pool takes quadratic time when it is shared.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._proxy_for = cache(_proxy_for)  # it goes through the whole environment
        self._idle: dict[object, list[httpx.AsyncBaseTransport]] = defaultdict(list)
        # The user's own certificates are read at once, so that bad ones stop the run unrecorded.
        self._tls = _certificates() if os.environ.get("SSL_CERT_FILE") else None

    async def get(self, hop: Hop, extra: Mapping[str, str]) -> tuple[int, dict[str, str], bytes]:
        """The status, the headers and the body as it was sent."""
        scheme, host, *_ = urlsplit(hop.target)
        proxy = self._proxy_for(scheme, host)
        idle = self._idle[scheme, host, hop.trusted]
        transport = idle.pop() if idle else self._new_transport(scheme, proxy)
        # Behind a proxy the only name that we resolve is the proxy's, which the user chose.
        must_be_public.set(None if hop.trusted or proxy else hop.url)
        try:
            answer = await self._exchange(transport, hop, extra)
        except BaseException:
            await transport.aclose()  # a cancelled request would leave it wedged
            raise
        idle.append(transport)
        return answer

    async def close(self) -> None:
        for transports in self._idle.values():
            for transport in transports:
                await transport.aclose()

    async def _exchange(
        self, transport: httpx.AsyncBaseTransport, hop: Hop, extra: Mapping[str, str]
    ) -> tuple[int, dict[str, str], bytes]:
        headers = {"user-agent": USER_AGENT, "accept": hop.request.accept, **extra}
        try:
            request = httpx.Request(
                "GET", hop.target, headers={"accept-encoding": "gzip"} | headers
            )
            # httpx's own timeout is for each read, so it never ends a dripped response.
            async with asyncio.timeout(self._timeout):
                response = await transport.handle_async_request(request)
                async with aclosing(response):
                    # A connection is used again only if its answer was read to the end.
                    is_wanted = response.status_code in (200, 304)
                    raw = await _read_body(hop, response) if is_wanted else b""
        except (TimeoutError, httpx.TimeoutException):
            raise FetchFailed(hop.url, f"timed out after {self._timeout:g} s") from None
        except (httpx.InvalidURL, UnicodeError) as error:
            raise FetchFailed(hop.url, "refused: not a valid address") from error
        except (httpx.HTTPError, OSError) as error:
            cause = str(error)[:200] or type(error).__name__
            raise Dropped(hop.url, f"the connection failed: {cause}") from error
        kept = {name: value for name, value in response.headers.items() if name != "set-cookie"}
        return response.status_code, kept, raw

    def _new_transport(self, scheme: str, proxy: str | None) -> httpx.AsyncBaseTransport:
        if not proxy and scheme == "http":
            return Connection(tls=None)
        self._tls = self._tls or _certificates()
        if not proxy:
            return Connection(self._tls)
        try:
            return httpx.AsyncHTTPTransport(verify=self._tls, proxy=proxy)
        except (ValueError, ImportError, httpx.InvalidURL) as error:
            problem = "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must name an http:// or https:// proxy"
            raise InputError(problem) from error


def _proxy_for(scheme: str, host: str) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _certificates() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise InputError(f"SSL_CERT_FILE: no certificates could be read: {error}") from error


async def _read_body(hop: Hop, response: httpx.Response) -> bytes:
    declared = response.headers.get("content-length", "") if response.status_code == 200 else ""
    if declared.isdecimal() and int(declared) > messages.MAX_BODY_BYTES:
        raise messages.too_large(hop.url)
    raw = bytearray()
    async for chunk in cast("httpx.AsyncByteStream", response.stream):
        raw += chunk
        if len(raw) > messages.MAX_BODY_BYTES:
            raise messages.too_large(hop.url)
    return bytes(raw)
