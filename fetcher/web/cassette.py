"""HAR 1.2 cassettes: replaying one, and recording one."""

import base64
import json
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, field

from fetcher import __version__
from fetcher.base.errors import FetchFailed, InputError, NotRecorded, TooLarge
from fetcher.base.saving import save
from fetcher.base.validation import convert, parse_json, read_text
from fetcher.web import messages
from fetcher.web.budget import Allowance
from fetcher.web.messages import Hop, Response, variant

MAX_CASSETTE_BYTES = 2**30


class _Header(Struct):
    name: str
    value: str


class _Content(Struct, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None


class _Request(Struct):
    url: str
    method: str = "GET"
    headers: Any = None  # only `Accept` matters, so no fault in them refuses a cassette

    @property
    def accept(self) -> str:
        for header in self.headers if isinstance(self.headers, list) else ():
            match header:
                case {"name": str(name), "value": str(value)} if name.lower() == "accept":
                    return value
        return ""


class _Response(Struct):
    status: int
    headers: tuple[_Header, ...] = ()
    content: _Content | None = None
    redirect: str | None = field(name="redirectURL", default=None)
    # Our own fields: why a request with status 0 failed.
    failure: str | None = field(name="_failure", default=None)
    too_large: bool = field(name="_tooLarge", default=False)


class _Entry(Struct, rename={"started": "startedDateTime"}):
    started: datetime
    request: _Request
    response: _Response

    def __post_init__(self) -> None:
        if not 1970 <= self.started.year < 9999:
            raise ValueError("startedDateTime is not between the years 1970 and 9998")
        moment = self.started
        self.started = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


class _Log(Struct):
    entries: list[_Entry]


class _Har(Struct):
    log: _Log


def _load(path: Path) -> tuple[Any, list[_Entry]]:
    document = parse_json(read_text(path, str(path), limit=MAX_CASSETTE_BYTES), str(path))
    return document, convert(document, _Har, f"{path}: not a HAR cassette").log.entries


def _key(url: str) -> str:
    return unquote(url.partition("#")[0])


class Replay:
    """Answers a hop from a cassette. It opens no socket, uses no cache and never waits."""

    def __init__(self, path: Path, as_of: date) -> None:
        self._as_of = as_of
        self._entries: dict[tuple[str, str], _Entry] = {}  # by address and variant
        self._recorded_later: set[str] = set()
        for entry in sorted(_load(path)[1], key=lambda entry: entry.started):
            response = entry.response
            is_bare_304 = response.status == 304 and not (
                response.content and response.content.text
            )
            if entry.request.method.upper() != "GET" or is_bare_304:
                continue
            if entry.started.date() <= as_of:
                self._entries[_key(entry.request.url), variant(entry.request.accept)] = entry
            else:
                self._recorded_later.add(_key(entry.request.url))

    async def send(self, hop: Hop, allowance: Allowance) -> Response:
        allowance.spend(hop.request.is_extra)
        # A cassette that lacks the variant answers like a server that ignores `Accept`.
        entry = self._find(hop, variant(hop.request.accept)) or self._find(hop, "")
        if entry is None:
            later = f" until after {self._as_of}" if _key(hop.url) in self._recorded_later else ""
            raise NotRecorded(hop.url, f"not in the cassette{later}")
        recorded = entry.response
        if recorded.too_large:
            raise TooLarge(hop.url, recorded.failure or messages.too_large(hop.url).reason)
        if recorded.status <= 0:
            raise FetchFailed(hop.url, recorded.failure or "timed out")
        headers, body = _headers_and_body(hop.url, recorded)
        # A browser keeps the body that a 304 confirmed.
        status = 200 if recorded.status in (*messages.SUCCESS, 304) else recorded.status
        return Response(hop.url, status, headers, body, int(entry.started.timestamp()))

    def forget(self, hop: Hop) -> None:
        """Nothing is cached."""

    async def close(self) -> None:
        """Nothing is open."""

    def _find(self, hop: Hop, variant: str) -> _Entry | None:
        find = self._entries.get
        return find((_key(hop.url), variant)) or find((_key(hop.target), variant))


def _headers_and_body(url: str, recorded: _Response) -> tuple[dict[str, str], bytes]:
    content = recorded.content or _Content()
    headers = {"content-type": content.mime_type or "", "location": recorded.redirect or ""}
    values: dict[str, list[str]] = {}
    for header in recorded.headers:
        values.setdefault(header.name.lower(), []).append(header.value)
    headers |= {name: ", ".join(each) for name, each in values.items()}
    try:
        "".join([*headers, *headers.values()]).encode()  # half a surrogate pair fits no record
        if content.encoding == "base64":
            body = base64.b64decode(content.text or "")
        else:
            body = (content.text or "").encode()
            headers["content-type"] = re.sub(r"(?i);\s*charset=[^;]*", "", headers["content-type"])
            if not body.isascii():  # the page may still declare the charset that it once had
                headers["content-type"] += "; charset=utf-8"
    except ValueError as error:
        raise FetchFailed(url, "its answer in the cassette is damaged") from error
    if len(body) > messages.MAX_BODY_BYTES:
        raise messages.too_large(url)
    return headers, body


class Recorder:
    """Adds to the cassette if it exists, so that one file can hold many dates."""

    def __init__(self, path: Path) -> None:
        if not path.parent.is_dir():
            raise InputError(f"--record: the folder {path.parent} does not exist")
        self._path = path
        creator = {"name": "Freshness", "version": __version__}
        empty = {"log": {"version": "1.2", "creator": creator, "entries": []}}
        self._har: Any = _load(path)[0] if path.exists() and path.stat().st_size else empty

    def save(self, exchanges: Iterable[tuple[Hop, Response | FetchFailed]]) -> None:
        self._har["log"]["entries"] += [_entry(hop, outcome) for hop, outcome in exchanges]
        save(self._path, str(self._path), lambda file: json.dump(self._har, file, indent=1))


def _entry(hop: Hop, outcome: Response | FetchFailed) -> dict[str, object]:
    response, extras = outcome, {}
    if isinstance(response, FetchFailed):
        extras = {"_failure": response.reason, "_tooLarge": isinstance(response, TooLarge)}
        response = Response(hop.url, 0, {}, b"", int(time.time()))
    shared = {"httpVersion": "HTTP/1.1", "cookies": [], "headersSize": -1, "bodySize": -1}
    # The body is stored decoded, so the headers about its transfer no longer hold.
    transfer = ("content-encoding", "content-length", "transfer-encoding")
    headers = [{"name": k, "value": v} for k, v in response.headers.items() if k not in transfer]
    return {
        "startedDateTime": datetime.fromtimestamp(response.retrieved_at, UTC).isoformat(),
        "time": 0,
        "request": {
            "method": "GET",
            "url": hop.url,
            "headers": [{"name": "accept", "value": hop.request.accept}],
            "queryString": [],
            **shared,
        },
        "response": {
            "status": response.status,
            "statusText": "",
            "headers": headers,
            "content": _content(response),
            "redirectURL": response.headers.get("location", ""),
            **shared,
            **extras,
        },
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
    }


def _content(response: Response) -> dict[str, object]:
    content = {"size": len(response.body), "mimeType": response.headers.get("content-type", "")}
    with suppress(LookupError):  # a charset that Python lacks
        if (text := response.text()).encode() == response.body:
            return content | {"text": text}
    return content | {"text": base64.b64encode(response.body).decode(), "encoding": "base64"}
