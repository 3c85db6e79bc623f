"""Requests and parses a documentation page, whatever its format."""

import re
from urllib.parse import urlsplit

from fetcher.documents.outline import Outline
from fetcher.documents.pages import Task, read_outline
from fetcher.web.messages import Request, Response

_ACCEPT = "text/html, text/markdown;q=0.9, application/json;q=0.8, */*;q=0.5"
_DATA_PATH = re.compile(r"(?i)\.(?:json|ya?ml|xml|atom|rss)$|/(?:feed|rss|atom)/?$")


def request_for(url: str) -> Request:
    return Request(url, _ACCEPT, is_page=not _DATA_PATH.search(urlsplit(url).path))


def outline_in(response: Response, selector: str | None, skip_hidden: bool = False) -> Outline:
    media_type = response.media_type
    if re.search(r"(?i)\.ya?ml$", urlsplit(response.url).path) and "html" not in media_type:
        media_type = "application/yaml"
    return read_outline(Task(response.text(), media_type, selector or "", skip_hidden))
