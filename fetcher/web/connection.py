"""An httpx transport of one kept-alive connection, straight on asyncio.

httpx's own goes through a pool and anyio, which doubles the CPU time of each request.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator
from typing import Any

import httpcore
import httpx

ERRORS = (httpcore.ProtocolError, httpcore.NetworkError)
_IDLE_SECONDS = 5
_NEXT_ADDRESS_SECONDS = 0.25


class Connection(httpx.AsyncBaseTransport):
    def __init__(self, tls: ssl.SSLContext | None) -> None:
        self._tls = tls
        self._open: httpcore.AsyncHTTPConnection | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        target = httpcore.URL(
            scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
        )
        if not (self._open and self._open.is_available()) or self._open.has_expired():
            await self.aclose()
            self._open = httpcore.AsyncHTTPConnection(
                target.origin, self._tls, _IDLE_SECONDS, network_backend=_Backend()
            )
        asked = httpcore.Request(request.method, target, headers=request.headers.raw)
        answer = await self._open.handle_async_request(asked)
        return httpx.Response(answer.status, headers=answer.headers, stream=_Body(answer))

    async def aclose(self) -> None:
        if self._open:
            await self._open.aclose()


class _Body(httpx.AsyncByteStream):
    def __init__(self, answer: httpcore.Response) -> None:
        self._answer = answer

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._answer.aiter_stream()

    async def aclose(self) -> None:
        await self._answer.aclose()


class _Backend(httpcore.AsyncNetworkBackend):
    """It sets no timeouts: the caller has one around the whole request."""

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> "_Socket":
        streams = await asyncio.open_connection(
            host, port, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS
        )
        return _Socket(*streams)


class _Socket(httpcore.AsyncNetworkStream):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return await self._reader.read(max_bytes)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._writer.write(buffer)

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> "_Socket":
        await self._writer.start_tls(ssl_context, server_hostname=server_hostname)
        return self

    async def aclose(self) -> None:
        self._writer.transport.abort()

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":
            # Bytes that came unasked must not pass for the next answer. Only `_buffer` shows them.
            unread = getattr(self._reader, "_buffer", True)
            return bool(unread) or self._reader.at_eof() or self._writer.is_closing()
        return None
