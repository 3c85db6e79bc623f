"""Loopback hosts in a process of their own, with gzip, ETags and a delay on each request."""

import asyncio
import gzip
import hashlib
import json
import multiprocessing
import socket
import ssl
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

DELAY_SECONDS = 0.05
OWN = "own"  # the host that gives the counts. It speaks plain HTTP, and refuses to be a proxy.


class Answer(NamedTuple):
    headers: bytes
    etag: bytes
    body: bytes


def answer(document: object, media_type: str = "application/json") -> Answer:
    plain = document if isinstance(document, bytes) else json.dumps(document).encode()
    body = gzip.compress(plain, compresslevel=1, mtime=0)
    etag = f'"{hashlib.sha256(body).hexdigest()[:20]}"'
    return Answer(f"content-type: {media_type}\r\netag: {etag}\r\n".encode(), etag.encode(), body)


Site = Callable[[str, dict[bytes, bytes], bytes], Answer | None]  # of a path, headers and a body


class _Server:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.asked: set[tuple[Site, str]] = set()
        self.cache_control = b"no-cache"

    def own_page(self, path: str) -> object:
        if path == "/repeats":
            return self.counts.total() - len(self.asked)
        if path == "/counts":
            self.asked.clear()
            counts, self.counts = self.counts, Counter()
            return counts
        self.cache_control = path.removeprefix("/cache-control/").encode()
        return None

    def respond(self, site: Site, path: str, headers: dict[bytes, bytes], body: bytes) -> bytes:
        if path in ("/repeats", "/counts") or path.startswith("/cache-control/"):
            own = json.dumps(self.own_page(path)).encode()
            return b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%b" % (len(own), own)
        is_ours = path.startswith("/")
        page = site(path, headers, body) if is_ours else None
        self.counts["found" if page else "missing" if is_ours else "elsewhere"] += 1
        self.asked.add((site, path))
        described = b"cache-control: %b\r\n" % self.cache_control
        if not page:  # Go's proxy and deps.dev give a 404 a lifetime too
            return b"HTTP/1.1 404 Not Found\r\n%bcontent-length: 0\r\n\r\n" % described
        described += page.headers
        if headers.get(b"if-none-match") == page.etag:
            return b"HTTP/1.1 304 Not Modified\r\n%b\r\n" % described
        sized = b"content-encoding: gzip\r\ncontent-length: %d\r\n" % len(page.body)
        return b"HTTP/1.1 200 OK\r\n%b%b\r\n%b" % (described, sized, page.body)

    async def talk(
        self, site: Site, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).split(b"\r\n")
                headers = {k.lower(): v for k, _, v in (line.partition(b": ") for line in lines)}
                body = await reader.readexactly(int(headers.get(b"content-length", 0)))
                await asyncio.sleep(DELAY_SECONDS)
                writer.write(self.respond(site, first.split()[1].decode(), headers, body))
        except (asyncio.IncompleteReadError, OSError):
            writer.close()

    async def serve(self, hosts: list[tuple[Site, socket.socket, ssl.SSLContext | None]]) -> None:
        for site, port, tls in hosts:
            await asyncio.start_server(partial(self.talk, site), sock=port, ssl=tls, backlog=1024)
        await asyncio.Event().wait()


@contextmanager
def serving(sites: Mapping[str, Site], authority: Path | None = None) -> Iterator[dict[str, str]]:
    """The address of each. Over TLS if there is a file to write the authority's certificate to."""
    tls = _tls(authority) if authority else None
    hosts, urls = [], {}
    with ExitStack() as stack:
        for name, site in {**sites, OWN: lambda *_: None}.items():
            port = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1024))
            # asyncio turns Nagle's algorithm off only on sockets that it has made itself.
            port.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            hosts.append((site, port, secure := None if name == OWN else tls))
            urls[name] = f"{'https' if secure else 'http'}://127.0.0.1:{port.getsockname()[1]}"
        process = multiprocessing.get_context("fork").Process(
            target=lambda: asyncio.run(_Server().serve(hosts))
        )
        process.start()
        stack.callback(process.join)
        stack.callback(process.kill)
        yield urls


def _tls(authority: Path) -> ssl.SSLContext:
    import trustme

    context, issuer = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), trustme.CA()
    issuer.issue_cert("127.0.0.1").configure_cert(context)
    issuer.cert_pem.write_to_path(str(authority))
    return context


def answers_since_last_asked(url: str) -> Counter[str]:
    """How many were `found`, `missing`, or meant for `elsewhere`."""
    return Counter(_own_page(f"{url}/counts"))


def repeats(url: str) -> int:
    """How many of those answers were for an address that had been asked before."""
    return int(_own_page(f"{url}/repeats"))


def set_cache_control(url: str, directive: str) -> None:
    _own_page(f"{url}/cache-control/{directive}")


def _own_page(url: str) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url) as response:
        return json.load(response)
