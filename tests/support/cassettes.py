"""Serves a cassette to the real client through respx, in place of the network."""

import base64
from contextlib import contextmanager
from datetime import datetime
from unittest.mock import patch
from urllib.parse import unquote

import httpx
import respx

from fetcher.base.errors import NotRecorded
from fetcher.web import client, hosts, live


def _respond(entry):
    status, content = entry["response"]["status"], entry["response"]["content"]
    if status == 0:
        raise TimeoutError
    headers = httpx.Headers(
        [(each["name"], each["value"]) for each in entry["response"]["headers"]], encoding="utf-8"
    )
    is_binary = content.get("encoding") == "base64"
    body = base64.b64decode(content["text"]) if is_binary else content["text"].encode()
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body))


@contextmanager
def serving(entries, day):
    """Each address gives its newest HAR entry up to `day`, at the time that it was recorded."""
    newest = {
        unquote(str(httpx.URL(entry["request"]["url"]))): entry
        for entry in sorted(entries, key=lambda entry: entry["startedDateTime"])
        if entry["startedDateTime"][:10] <= str(day)
    }

    def answer(request):
        if entry := newest.get(unquote(str(request.url))):
            clock.time.return_value = datetime.fromisoformat(entry["startedDateTime"]).timestamp()
            return _respond(entry)
        raise NotRecorded(str(request.url), "not in the cassette")

    router = respx.Router()
    router.route(method="GET").mock(side_effect=answer)
    with (
        patch.object(client, "open_transport", lambda _: httpx.MockTransport(router.async_handler)),
        patch.object(live, "time", wraps=live.time) as clock,
        patch.dict(hosts._KNOWN_PACES, clear=True),
    ):
        yield
