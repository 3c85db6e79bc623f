"""When a verdict supports a tombstone, and which pins a tombstone covers."""

from collections.abc import Iterable
from datetime import date
from urllib.parse import unquote

from policies.base.records import day_of
from policies.items.item import Item, purl, spellings
from policies.items.records import Tombstone
from policies.versions import schemes

# To these, 1.0 is 1.0.0.
_SPELT_IN_SEVERAL_WAYS: dict[str, schemes.Scheme] = {"pypi": schemes.pep440, "nuget": schemes.nuget}

# A team that changes tools still runs the same provider or module, from the other registry.
_TWINS = {"terraform": "opentofu", "opentofu": "terraform"}


def version_of(item: Item) -> str:
    """A model's id is its own version."""
    return item.pinned_version or item.range or item.identity


class TombstoneIndex:
    def __init__(self, tombstones: Iterable[Tombstone]) -> None:
        self._by_subject: dict[str, list[Tombstone]] = {}
        for each in tombstones:
            for subject in spellings(each.subject):
                self._by_subject.setdefault(subject, []).append(each)

    def covering(self, item: Item, as_of: date) -> Tombstone | None:
        if not self._by_subject:
            return None
        found = (
            each
            for subject in _subjects(item)
            for each in self._by_subject.get(unquote(subject).lower(), ())
            if day_of(each.recorded_at) <= as_of and _is_pinned_at(item, each.version)
        )
        return next(found, None)


def _subjects(item: Item) -> tuple[str, ...]:
    if twin := _TWINS.get(item.purl_type or ""):
        return item.identity, purl(twin, item.name)
    return item.identities if item.purl_type else (item.subject, item.identity)


def _is_pinned_at(item: Item, version: str) -> bool:
    if not item.pinned_version and item.range:
        return False  # Cargo's range `1.2.3` may resolve to a later release
    pin, version = version_of(item).lower(), version.lower()
    if scheme := _SPELT_IN_SEVERAL_WAYS.get(item.purl_type or ""):
        return schemes.find(scheme, pin, [version]) is not None
    if not item.purl_type:
        return pin == version
    pin, _, build = pin.removeprefix("v").partition("+")
    version, _, tombstoned_build = version.removeprefix("v").partition("+")
    # `+k3s2` may be the very release that mends `+k3s1`.
    return pin == version and (build == tombstoned_build or not (build and tombstoned_build))
