"""Kubernetes ends an API with a release. Which day that is depends on the cluster."""

from collections.abc import Mapping
from datetime import date

from msgspec.structs import replace

from policies.items.facts import Facts, Notice
from policies.items.item import Item, Place
from policies.versions.cycles import numbers_of

_PROVIDER = "kubernetes"


def api_item(kind: str, api_version: str, *places: Place) -> Item:
    return Item(
        kind="api",
        provider=_PROVIDER,
        identity=kind,
        pinned_version=api_version,
        used_in=places,
        from_manifest=True,
    )


def is_an_api(item: Item) -> bool:
    is_ours = item.kind == "api" and item.provider == _PROVIDER and item.pinned_version
    return bool(is_ours) and not (item.url or item.deprecation_page)


def minor_of(release: str) -> tuple[int, ...]:
    """(1, 29) for `v1.29.3`."""
    return tuple(int(part[:9]) for part in numbers_of(release)[:2])


def on_the_calendar(notice: Notice, ends: Mapping[str, date | None]) -> Notice:
    """Dated by when the oldest supported release is the one that deprecates or removes it.

    `ends` has the last day of each release; None is one that is still to be set.
    """
    since, removal = (
        _oldest_from(each, ends) for each in (notice.deprecated_in, notice.removed_in)
    )
    return replace(
        notice,
        since=None if since == date.min else since,
        removal_date=None if removal == date.min else removal,
        is_gone=removal == date.min,
        is_routine=since != date.min,
    )


def _oldest_from(release: str | None, ends: Mapping[str, date | None]) -> date | None:
    """The day on which this release becomes the oldest supported one.

    None if that is not set yet, and `date.min` if it was before the first that is listed.
    """
    if not release:
        return None
    major, minor = minor_of(release)
    earlier = {minor_of(name): end for name, end in ends.items() if minor_of(name) < (major, minor)}
    return earlier.get((major, minor - 1)) if earlier else date.min


def in_cluster(facts: Facts, kubernetes_version: str | None) -> Facts:
    """Where the user names the cluster's release, that decides and no date does."""
    if not (kubernetes_version and any(e.deprecated_in or e.removed_in for e in facts.notices)):
        return facts

    def has_come(release: str | None) -> bool:
        return release is not None and minor_of(release) <= minor_of(kubernetes_version)

    notices = (
        replace(
            each,
            since=None,
            removal_date=None,
            is_gone=has_come(each.removed_in),
            is_routine=not has_come(each.deprecated_in),
        )
        for each in facts.notices
    )
    return replace(facts, notices=tuple(notices))
