"""An API's response headers: `Deprecation` (RFC 9745), `Sunset` (RFC 8594) and `Link`."""

import re
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from urllib.parse import urljoin

from fetcher.base.errors import FetchFailed
from fetcher.notices.dates import DateParser
from fetcher.sources import openapi
from fetcher.sources.base import Get
from fetcher.sources.page_requests import outline_in
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice
from policies.items.item import Item

_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_IS_OPENAPI = re.compile(rb"""(?m)(?:^|")(?:openapi|swagger)"?\s*:\s*["']?[23]\.""")
# Drafts of RFC 9745 had a boolean in place of the date.
_TRUE, _FALSE = ("true", "?1"), ("", "false", "?0")
_NEEDS_MORE_THAN_A_GET = (400, 401, 403, 405, 406, 415, 422)


async def read(item: Item, get: Get) -> Facts:
    request = Request(item.identity, "application/json, */*;q=0.5", for_headers=True)
    return await get(request, partial(_facts, item), is_slow=True)


def _facts(item: Item, response: Response) -> Facts:
    url, status = response.url, response.status
    values = {name: response.headers.get(name, "").strip() for name in ("deprecation", "sunset")}
    if headers := {name: value for name, value in values.items() if value.lower() not in _FALSE}:
        return _announced(headers, response)
    if status in _NEEDS_MORE_THAN_A_GET:
        gap = f"HTTP {status} came back, and a refusal may lack the headers that carry a notice"
        return Facts(silent=(url,), gaps=(gap,))
    if status // 100 != 2:
        raise FetchFailed(url, f"HTTP {status}", status)
    if _IS_OPENAPI.search(response.body) and (api := outline_in(response, None).api):
        return openapi.facts_of(item, api, url)
    if "html" in response.media_type or re.match(rb"(?i)\s*<(?:!doctype )?html", response.body):
        raise FetchFailed(url, "a web page came back, not an API's answer")
    return Facts(listed=True)


def _announced(headers: dict[str, str], response: Response) -> Facts:
    days = {name: _day(value) for name, value in headers.items()}
    is_undated = headers.get("deprecation", "").lower() in _TRUE
    quoted = {name: f"{name.capitalize()}: {value}" for name, value in headers.items()}
    dated = (name for name in headers if not (is_undated and name == "deprecation"))
    gaps = tuple(f"cannot read the date in {quoted[name]!r}" for name in dated if not days[name])
    if not (is_undated or any(days.values())):
        return Facts(silent=(response.url,), gaps=gaps)
    notice = Notice(
        what="; ".join(quoted.values()),
        source_url=response.url,
        state="sunsetting",
        since=days.get("deprecation"),
        removal_date=days.get("sunset"),
        replacement=_successor(response),
        is_routine=not is_undated,
    )
    return Facts(listed=True, notices=(notice,), gaps=gaps)


def _day(value: str) -> date | None:
    try:
        if seconds := re.match(r"@(-?\d+)(?:$|[;,])", value):
            return datetime.fromtimestamp(int(seconds[1]), UTC).date()
        written = next(iter(DateParser().days(value[:10])), None)
        return written or parsedate_to_datetime(value).date()
    except (ValueError, OverflowError, OSError):
        return None


def _successor(response: Response) -> str | None:
    links = _LINK.findall(response.headers.get("link", ""))
    for wanted in ("successor-version", "latest-version"):
        for target, parameters in links:
            relation = re.search(r'(?i);\s*rel\s*=\s*"?([^";]*)', parameters)
            if relation and wanted in relation[1].lower().split():
                try:
                    return urljoin(response.url, target.strip())
                except ValueError:
                    return None
    return None
