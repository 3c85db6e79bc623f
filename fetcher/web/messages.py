"""A request for one address, and its response."""

import hashlib
import io
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property

from msgspec import Struct, field
from zlib_ng import gzip_ng, zlib_ng  # inflates in under half the time of zlib

from fetcher.base.errors import FetchFailed, TooLarge

MAX_BODY_BYTES = 64 * 2**20
LANGUAGE = "en"  # which the readers of notices understand
SUCCESS = (200, 203)  # a proxy may mark what it relays with 203
NPM_ABBREVIATED = "application/vnd.npm.install-v1+json"
_BYTES_TO_GUESS_FROM = 2**20  # a guess from the largest body would take many seconds
_GZIP = 16 + zlib_ng.MAX_WBITS
_OTHER_ENCODINGS = {"br", "zstd", "deflate", "compress", "x-compress", "dcb", "dcz", "bzip2", "xz"}


class Request(Struct, frozen=True, omit_defaults=True):
    """A GET that a source asks for. Redirects may make several hops of it."""

    url: str
    accept: str = "*/*"
    is_page: bool = False  # written for people, so robots.txt governs it
    at_index: bool = False  # a package index, which takes more requests at once
    for_headers: bool = False  # any status will do, and no cache may answer
    is_extra: bool = False  # sent only with a fetch that no other job is counting on
    is_fixed: bool = False  # it seldom changes, so it is confirmed only once a day
    may_need_token: bool = False  # at a container registry; neither it nor the token is cached
    asks_anew: bool = False  # a fresh cached answer is confirmed too; never part of evidence


class Response(Struct, frozen=True, dict=True, eq=False):
    """The body is decompressed on first use: its digest is enough to see that it is unchanged."""

    url: str
    status: int
    headers: Mapping[str, str]  # names in lower case
    raw: bytes
    retrieved_at: int  # seconds since 1970
    encoding: str = ""  # of `raw`
    known_sha256: str = ""
    is_cached: bool = False  # no request was sent for it
    redirected_at: tuple[int, ...] = ()  # when each redirect on the way to it was retrieved
    on_rejection: list[Callable[[], None]] = field(default_factory=list)

    def reject(self) -> None:
        """It is not the expected document, so no 304 may confirm it in a later run."""
        for forget in self.on_rejection:
            forget()

    # The same answer to many items is one key, so that a reader can keep what it has parsed.
    def __hash__(self) -> int:
        return hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Response) and self._identity == other._identity

    @property
    def _identity(self) -> tuple[object, ...]:
        return self.url, self.status, self.sha256, self.headers.get("content-type")

    @cached_property
    def body(self) -> bytes:
        return _decompress(self.url, self.raw, self.encoding)

    @cached_property
    def sha256(self) -> str:
        return self.known_sha256 or hashlib.sha256(self.body).hexdigest()

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    def text(self) -> str:
        """The body as a browser shows it."""
        return decode(self.body, self.headers.get("content-type", ""))

    def exact_text(self) -> str:
        """For data, where a guess or a replaced byte could change a name unnoticed.

        It is UTF-8 unless it says otherwise, and a bad byte raises `UnicodeDecodeError`.
        """
        content_type = self.headers.get("content-type", "")
        return decode(self.body, f"{content_type}; charset=utf-8", errors="strict")


Fetch = Callable[[Request], Awaitable[Response]]


class Hop(Struct, frozen=True):
    """One request on the wire: the first of a chain of redirects, or a later one."""

    url: str  # as evidence gives it
    target: str  # where it is sent, after [mirrors]
    trusted: bool  # the user named the target, so it may be plain http or private
    request: Request
    crawl_delay: float = 0
    token: str = ""  # a registry's anonymous one, on no hop that is kept


def variant(accept: str) -> str:
    """Empty unless it selects another document at the same address. Other readers share one."""
    return accept if accept == NPM_ABBREVIATED else ""


def decode(body: bytes, content_type: str = "", errors: str = "replace") -> str:
    """By a browser's rules: the byte order mark, the header, its own declaration, then a guess."""
    from w3lib.encoding import html_encoding  # a scan decodes nothing

    encoding = html_encoding(content_type, body[:_BYTES_TO_GUESS_FROM])
    return body.decode(encoding, errors).removeprefix("\ufeff")


def too_large(url: str) -> TooLarge:
    return TooLarge(url, f"the body is larger than the limit of {MAX_BODY_BYTES >> 20} MiB")


def _decompress(url: str, raw: bytes, encoding: str) -> bytes:
    names = {name.strip() for name in encoding.split(",")}
    if names & _OTHER_ENCODINGS:
        raise FetchFailed(url, f"the body is encoded as {encoding[:40]!r}, and only gzip is read")
    if not names & {"gzip", "x-gzip"}:
        return raw  # servers write "none", "binary" or a charset there, and browsers ignore it
    decompressor = zlib_ng.decompressobj(wbits=_GZIP)
    try:
        body: bytes = decompressor.decompress(raw, MAX_BODY_BYTES + 1)
        if len(body) <= MAX_BODY_BYTES and (decompressor.unused_data or not decompressor.eof):
            # Slower, but it joins a body of several members, and raises on one that is cut short.
            body = gzip_ng.GzipFile(fileobj=io.BytesIO(raw)).read(MAX_BODY_BYTES + 1)
    except (EOFError, OSError, zlib_ng.error) as error:
        raise FetchFailed(url, "the compressed body is cut short or damaged") from error
    if len(body) > MAX_BODY_BYTES:
        raise too_large(url)
    return body
