"""What a manifest's reader gives back: an item, or an entry that is skipped and why."""

import re
from collections.abc import Iterable

from policies.items.coverage import Reason, Skipped
from policies.items.item import Item, Place

Found = Item | Skipped

OWN = Reason("own", "workspace member")
FROM_PATH = Reason("own", "comes from a path")
FROM_GIT = Reason("unsupported", "comes from git")
FROM_ADDRESS = Reason("unsupported", "comes from an address that is no index")
BUNDLED = Reason("own", "bundled in a package that is skipped")
SNAPSHOT = Reason("unresolved", "a snapshot, which no public index holds")
NOT_PINNED = Reason("unresolved", "not pinned to one version")
NO_VERSION = Reason("unresolved", "the file gives no version")
UNRESOLVED = Reason("unresolved", "depends on a value that the file does not hold")

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def item_of(found: Found) -> Item | None:
    """Also of a skipped entry, where that is known."""
    return found if isinstance(found, Item) else found.item


def full_name(item: Item) -> str:
    """An image's has its registry."""
    is_elsewhere = item.purl_type == "docker" and item.repository_url
    return f"{item.repository_url}/{item.name}" if is_elsewhere else item.name


def skip(name: str, reason: Reason, place: Place) -> Skipped:
    """For an entry that makes no item."""
    return Skipped(shown(name), reason, (place,))


def skipped(item: Item, reason: Reason) -> Skipped:
    """For an item that is not to be looked up."""
    return Skipped(shown(full_name(item)), reason, item.used_in, item)


def from_elsewhere(origin: str) -> Reason:
    """For a package that comes from no index."""
    if re.match(r"(?:git|hg|svn|bzr)\+", origin):
        return FROM_GIT
    return FROM_ADDRESS if re.search(r"(?<!file)://", origin) else FROM_PATH


def shown(text: str) -> str:
    """Short enough for a report, and without credentials."""
    return _CREDENTIALS.sub("", text)[:214]


def first_reason(reasons: Iterable[Reason | None]) -> Reason | None:
    """One that no proof would lift, if there is one."""
    return min(filter(None, reasons), key=lambda reason: reason.needs_proof, default=None)
