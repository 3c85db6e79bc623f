"""What a notice's replacement is, as something that a source can read."""

import re

from msgspec.structs import replace

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.web.addresses import origin
from policies.items.item import Item, purl


def candidate_for(item: Item, name: str) -> Item | None:
    """It is of the item's own kind and provider. None if the name is not one to look up."""
    bare = Item(kind=item.kind, identity=name)
    ecosystem = ECOSYSTEMS.get(item.purl_type or "")
    if ecosystem or item.is_on_hub:
        if not re.fullmatch(r"@?\w[\w.-]*(?:[/:]\w[\w.~-]*)*", name):
            return None
        path = (ecosystem.normal_name(name) if ecosystem else name).replace(":", "/")
        return replace(bare, identity=purl(item.purl_type or "huggingface", path))
    if bare.url:
        # A response must not send us to another host.
        return bare if item.url and _is_same_host(item.url, bare.url) else None
    if not item.pages:
        return None
    inherited = ("provider", "served_by", "has_own_pages", "deprecation_page", "selector")
    return replace(bare, **{field: getattr(item, field) for field in inherited})


def _is_same_host(url: str, other: str) -> bool:
    try:
        return origin(url) == origin(other)
    except ValueError:
        return False
