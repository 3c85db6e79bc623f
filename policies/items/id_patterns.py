"""Which items an id or a glob means, in `exclude`, `public` or an ignore."""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import cache
from urllib.parse import unquote

from policies.items.item import Item, spellings


def covers(pattern: str, item: Item) -> bool:
    """An id or a glob, with or without the version and the percent signs."""
    return any(map(_matcher(pattern), _names(item)))


# Every pattern meets every item, so neither is worked out again for each pair.
@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    ways = (rf"{re.escape(wanted)}\Z|{translate(wanted)}" for wanted in spellings(pattern))
    return re.compile("|".join(ways)).match


@cache
def _names(item: Item) -> set[str]:
    # So that `name@*` covers one with no pinned version.
    ranged = [f"{item.identity}@{item.range or ''}"] if item.range or item.managed else []
    own = (item.id, item.subject, item.identity, *ranged)
    spelt = (name.replace(item.identity, other, 1) for name in own for other in item.identities)
    return {unquote(name).lower() for name in spelt}
