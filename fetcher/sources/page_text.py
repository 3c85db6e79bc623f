"""A page whose visible text is watched for any change."""

import hashlib
import re

from fetcher.sources.base import Get
from fetcher.sources.page_requests import outline_in, request_for
from fetcher.web.messages import Response
from policies.items.facts import Facts, PageText
from policies.items.item import Item

_SHORT_DIGEST = 12


async def read(item: Item, get: Get) -> Facts:
    def visible_text(response: Response) -> bytes:
        return "\n".join(outline_in(response, item.selector, skip_hidden=True).lines()).encode()

    request = request_for(item.url or item.deprecation_page or "")
    text = await get(request, visible_text, is_slow=True)
    get.extracts.append(text)
    sha256, pin = hashlib.sha256(text).hexdigest(), (item.pinned_version or "").lower()
    # Digits alone are more likely a date.
    is_digest = re.fullmatch(f"[0-9a-f]{{{_SHORT_DIGEST},64}}", pin) and (
        not pin.isdecimal() or sha256.startswith(pin)
    )
    page = PageText(
        sha256=sha256, selector=item.selector or "", accepted=pin if is_digest else None
    )
    return Facts(latest=sha256[:_SHORT_DIGEST], listed=True, text=page)
