"""One GET, with limits on its time, its size and the addresses that it may connect to."""

import os
import ssl
from collections import Counter
from collections.abc import Mapping
from contextlib import aclosing
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from aiohttp.abc import ResolveResult
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from httpx_aiohttp import AiohttpTransport

from fetcher import __version__
from fetcher.base.errors import FetchFailed, InputError
from fetcher.web import messages
from fetcher.web.addresses import PRIVATE, is_public
from fetcher.web.messages import Hop
from fetcher.web.timeouts import Download, Line

_HEADERS = {
    "user-agent": f"Freshness/{__version__} (read-only staleness check)",
    "accept-encoding": "gzip",
    "accept-language": messages.LANGUAGE,
}
_SECRET = ("set-cookie", "authorization")  # headers of an answer that are never kept
_MAX_HEADER_BYTES = 100 * 2**10
_IDLE_SECONDS = 5  # a router may silently drop an older connection
_DROPS_TO_STOP_REUSE = 3
# The connection that carried this task's last request.
_connection: ContextVar[ResponseHandler | None] = ContextVar("connection", default=None)


class ConnectionFailed(FetchFailed):
    """The connection failed or broke off, which may not happen again."""


class _Pool(NamedTuple):
    """Requests share connections only if they agree on all of this."""

    tls: ssl.SSLContext
    proxy: str | None
    public_only: bool
    keep_alive: bool


class Client:
    """Uses bare transports: unlike httpx's client, they know no cookies, `.netrc` or redirects."""

    def __init__(self, timeout: float) -> None:
        self._line = Line(timeout)
        self._proxy_for = cache(_proxy_for)  # it goes through the whole environment
        self._certificates = cache(_certificates)  # slow to load, and plain http needs none
        self._no_certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._transports: dict[_Pool, httpx.AsyncBaseTransport] = {}
        self._drops: Counter[str] = Counter()  # by host
        if os.environ.get("SSL_CERT_FILE"):
            self._certificates()  # so that a bad file stops the run before it records anything

    async def get(
        self, hop: Hop, validators: Mapping[str, str], is_retry: bool
    ) -> tuple[int, dict[str, str], bytes]:
        """The status, the headers and the body as it was sent."""
        scheme, host, *_ = urlsplit(hop.target)
        proxy = self._proxy_for(scheme, host)
        pool = _Pool(
            self._certificates() if scheme == "https" or proxy else self._no_certificates,
            proxy,
            # Behind a proxy the only name that we resolve is the proxy's, which the user chose.
            public_only=not (hop.trusted or proxy),
            # A request that goes into a closing connection is lost, and still counts as a fetch.
            keep_alive=not is_retry and self._drops[host] < _DROPS_TO_STOP_REUSE,
        )
        if pool not in self._transports:
            self._transports[pool] = open_transport(pool)
        try:
            return await self._exchange(self._transports[pool], hop, validators)
        except _PrivateAddress:
            raise FetchFailed(hop.url, PRIVATE) from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError) as error:
            raise FetchFailed(hop.url, "refused: not a valid address") from error
        except (httpx.HTTPError, aiohttp.ClientError, HttpProcessingError, OSError) as error:
            self._drops[host] += not is_retry
            raise _connection_failure(hop.url, error) from error

    async def would_refuse(self, hop: Hop) -> bool:
        """Whether the host's name leads to a private address. It sends no request."""
        scheme, host, *_ = parts = urlsplit(hop.target)
        if hop.trusted or self._proxy_for(scheme, host):
            return False
        try:
            await _PublicResolver().resolve(parts.hostname, 0, 0)
        except _PrivateAddress:
            return True
        except (OSError, UnicodeError):
            pass  # the request reports it
        return False

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def _exchange(
        self, transport: httpx.AsyncBaseTransport, hop: Hop, validators: Mapping[str, str]
    ) -> tuple[int, dict[str, str], bytes]:
        headers = {**_HEADERS, "accept": hop.request.accept, **validators}
        if hop.token:
            headers["authorization"] = f"Bearer {hop.token}"
        # Given a stream and an encoding, httpx spends no time on working out either.
        request = httpx.Request("GET", hop.target, headers=headers, stream=httpx.ByteStream(b""))
        request.read()
        request.headers.encoding = "ascii"
        # httpx's own timeout is for each read, so it never ends a dripped response.
        async with (
            Download(self._line, hop.url) as download,
            aclosing(await transport.handle_async_request(request)) as response,
        ):
            status = 200 if response.status_code in messages.SUCCESS else response.status_code
            kept = {name: value for name, value in response.headers.items() if name not in _SECRET}
            raw = await _read_body(hop, response, kept, download) if status == 200 else b""
        return status, kept, raw


def open_transport(pool: _Pool) -> httpx.AsyncBaseTransport:
    """aiohttp's, which takes about half the CPU of httpx's own."""
    try:
        proxy = httpx.Proxy(pool.proxy) if pool.proxy else None
        if proxy and proxy.url.scheme not in ("http", "https"):
            raise ValueError(proxy.url.scheme)
    except (ValueError, httpx.InvalidURL) as error:
        problem = "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must name an http:// or https:// proxy"
        raise InputError(problem) from error
    connector = aiohttp.TCPConnector(
        ssl=pool.tls,
        resolver=_PublicResolver() if pool.public_only else aiohttp.ThreadedResolver(),
        limit=0,  # each host has its own
        force_close=not pool.keep_alive,
        keepalive_timeout=_IDLE_SECONDS if pool.keep_alive else None,
    )
    session = aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        request_class=_Request,
        middlewares=[_send_once],
        max_field_size=_MAX_HEADER_BYTES,
    )
    return AiohttpTransport(verify=pool.tls, proxy=proxy, client=session)


class _PrivateAddress(Exception):
    pass


class _PublicResolver(aiohttp.ThreadedResolver):
    """Checks the very answer that is connected to, so a second look-up cannot differ from it."""

    async def resolve(self, *args: Any, **kwargs: Any) -> list[ResolveResult]:
        found = await super().resolve(*args, **kwargs)
        if not all(is_public(address["host"]) for address in found):
            raise _PrivateAddress
        return found


class _Request(aiohttp.ClientRequest):
    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        # aiohttp would take what came while the connection was idle for the next answer.
        if conn.protocol is not None and conn.protocol.should_close:
            raise httpx.RemoteProtocolError("the server sent an answer that was not asked for")
        _connection.set(conn.protocol)
        return await super().send(conn)


async def _send_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """On these two errors aiohttp would send the request again, uncounted."""
    try:
        response = await send(request)
    except aiohttp.ServerDisconnectedError as error:
        raise httpx.RemoteProtocolError("the server hung up without an answer") from error
    except aiohttp.ClientOSError as error:
        raise httpx.NetworkError(str(error)) from error
    if sum(len(name) + len(value) for name, value in response.raw_headers) > _MAX_HEADER_BYTES:
        response.close()
        raise httpx.RemoteProtocolError("the headers are too large")
    return response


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
    if isinstance(error.__cause__, aiohttp.ClientConnectorCertificateError):
        cause = cast("ssl.SSLCertVerificationError", error.__cause__.certificate_error)
        fix = "if your network has an authority of its own, name its certificates in SSL_CERT_FILE"
        said = f"{cause.reason}, {cause.verify_message.rstrip('.')}"
        return FetchFailed(url, f"the certificate is not trusted: {said}; {fix}")
    return ConnectionFailed(
        url, f"the connection failed: {str(error)[:200] or type(error).__name__}"
    )


async def _read_body(
    hop: Hop, response: httpx.Response, headers: Mapping[str, str], download: Download
) -> bytes:
    declared = headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > messages.MAX_BODY_BYTES:
        raise messages.too_large(hop.url)
    raw = bytearray()
    download.has_begun = True
    async for chunk in cast("httpx.AsyncByteStream", response.stream):
        raw += chunk
        download.add(len(chunk))
        if len(raw) > messages.MAX_BODY_BYTES:
            raise messages.too_large(hop.url)
    # Where only the close marks the end of a body, aiohttp takes a reset for one.
    has_length = declared or "transfer-encoding" in headers
    connection = None if has_length else _connection.get()
    if connection is not None and isinstance(error := connection.exception(), OSError):
        raise error
    return bytes(raw)
