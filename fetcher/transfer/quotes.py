"""Whether a notice's words are in the body that it cites."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from fetcher.documents.base import UnexpectedDocument
from fetcher.notices.sections import HYPHENS
from fetcher.sources.page_requests import outline_in
from fetcher.web.messages import Response, decode
from policies.items.facts import Notice

Finding = Literal["found", "state_only", "from_headers", "not_found", "undecided"]


def find(notice: Notice, body: bytes) -> Finding:
    if notice.state == "sunsetting":
        return "from_headers"
    if notice.what == notice.state:
        return "state_only"
    # Passages and cells come from different places, and a long quote is cut.
    pieces = [_bare(each) for each in re.split(r"…| \| ", notice.what)]
    missing = [each for each in pieces if not any(each in text for text in _as_data(body))]
    # An OpenAPI document that an endpoint served has no content type on record.
    if missing and (notice.content_type is not None or notice.state == "retiring"):
        try:
            text = _as_page(body, notice.source_url, notice.content_type or "")
        except (UnexpectedDocument, UnicodeError, LookupError):
            return "undecided"
        missing = [each for each in missing if each not in text]
    return "not_found" if missing else "found"


def _bare(text: str) -> str:
    return re.sub(r"[\s`]+", "", text.translate(HYPHENS))


@lru_cache(maxsize=1)  # notices come sorted by body
def _as_data(body: bytes) -> list[str]:
    """The body as it is, and without the escapes of JSON and XML or the comment marks of go.mod."""
    text = decode(body)
    spellings = [text, html.unescape(text), re.sub(r"(?m)^\s*//", "", text)]
    with suppress(ValueError, RecursionError):
        spellings.append(",".join(_strings(json.loads(text))))
    return [_bare(each) for each in dict.fromkeys(spellings)]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


@lru_cache(maxsize=1)
def _as_page(body: bytes, url: str, content_type: str) -> str:
    outline = outline_in(Response(url, 200, {"content-type": content_type}, body, 0), None)
    operations = outline.api.operations if outline.api else ()
    return _bare("".join([*outline.lines(), *(e.path + e.description for e in operations)]))
