"""One GET, with a limit on its time and its size."""

import os
import ssl
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import aclosing
from functools import cache
from typing import cast
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from fetcher import __version__
from fetcher.base.errors import FetchFailed, InputError
from fetcher.web import messages
from fetcher.web.connection import Connection
from fetcher.web.loop import must_be_public
from fetcher.web.messages import Hop
from fetcher.web.timeouts import Download, Line

USER_AGENT = f"Freshness/{__version__} (read-only staleness check)"
_HEADERS = {
    "user-agent": USER_AGENT,
    "accept-encoding": "gzip",
    "accept-language": messages.LANGUAGE,
}
_DROPS_TO_STOP_REUSE = 3


class Dropped(FetchFailed):
    """The connection failed or broke off, which may not happen again."""


class Wire:
    """Uses bare transports: unlike a client, they know no cookies, `.netrc` or redirects.

    Each holds one connection, because httpcore's pool takes quadratic time when it is shared.
    """

    def __init__(self, timeout: float) -> None:
        self._line = Line(timeout)
        self._proxy_for = cache(_proxy_for)  # it goes through the whole environment
        self._idle: dict[object, list[httpx.AsyncBaseTransport]] = defaultdict(list)
        self._drops_on_reuse: Counter[str] = Counter()  # by host
        # The user's own certificates are read at once, so that bad ones stop the run unrecorded.
        self._tls = _certificates() if os.environ.get("SSL_CERT_FILE") else None

    async def get(
        self, hop: Hop, extra: Mapping[str, str], is_retry: bool
    ) -> tuple[int, dict[str, str], bytes]:
        """The status, the headers and the body as it was sent."""
        scheme, host, *_ = urlsplit(hop.target)
        proxy = self._proxy_for(scheme, host)
        idle = self._idle[scheme, host, hop.trusted]
        is_reused = bool(idle)
        transport = idle.pop() if idle else self._new_transport(scheme, proxy)
        # A request that goes into a closing connection is lost, and still counts as a fetch.
        if is_reused and (is_retry or self._drops_on_reuse[host] >= _DROPS_TO_STOP_REUSE):
            await transport.aclose()
            is_reused = False
        # Behind a proxy the only name that we resolve is the proxy's, which the user chose.
        must_be_public.set(None if hop.trusted or proxy else hop.url)
        try:
            answer = await self._exchange(transport, hop, extra)
        except BaseException as error:
            self._drops_on_reuse[host] += is_reused and isinstance(error, Dropped)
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
        headers = {**_HEADERS, "accept": hop.request.accept, **extra}
        try:
            request = httpx.Request("GET", hop.target, headers=headers)
            # httpx's own timeout is for each read, so it never ends a dripped response.
            async with self._line.timed(hop.url) as download:
                response = await transport.handle_async_request(request)
                status = response.status_code
                status = 200 if status in messages.WHOLE_ANSWERS else status
                async with aclosing(response):
                    # A connection is used again only if its answer was read to the end.
                    raw = await _read_body(hop, response, download) if status in (200, 304) else b""
        except (httpx.InvalidURL, UnicodeError) as error:
            raise FetchFailed(hop.url, "refused: not a valid address") from error
        except (httpx.HTTPError, OSError) as error:
            raise _connection_failure(hop.url, error) from error
        kept = {name: value for name, value in response.headers.items() if name != "set-cookie"}
        return status, kept, raw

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


def _connection_failure(url: str, error: Exception) -> FetchFailed:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        fix = "if your network has an authority of its own, name its certificates in SSL_CERT_FILE"
        said = f"{cause.reason}, {cause.verify_message.rstrip('.')}"
        return FetchFailed(url, f"the certificate is not trusted: {said}; {fix}")
    return Dropped(url, f"the connection failed: {str(error)[:200] or type(error).__name__}")


async def _read_body(hop: Hop, response: httpx.Response, download: Download) -> bytes:
    declared = response.headers.get("content-length", "") if response.status_code != 304 else ""
    if declared.isdecimal() and int(declared) > messages.MAX_BODY_BYTES:
        raise messages.too_large(hop.url)
    raw = bytearray()
    download.has_begun = True
    async for chunk in cast("httpx.AsyncByteStream", response.stream):
        raw += chunk
        download.add(len(chunk))
        if len(raw) > messages.MAX_BODY_BYTES:
            raise messages.too_large(hop.url)
    return bytes(raw)
