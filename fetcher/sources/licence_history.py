"""The licences of the pin and of the latest release, and the release that changed it."""

from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace

from fetcher.sources.listing import UNREAD, Package, with_remark
from policies.items.facts import Facts
from policies.licences import licences, relicensing

_MOST_LOOK_UPS = 10


async def with_licences(
    facts: Facts,
    package: Package,
    known: Mapping[str, str | None],
    look_up: Callable[[str], Awaitable[str | None]] | None = None,
) -> Facts:
    """`known` is by version. `look_up` reads one more, where each costs a request."""
    latest = facts.latest if facts.newer or not facts.latest else package.pin
    facts = replace(facts, license=known.get(package.pin), latest_license=known.get(latest or ""))
    if not latest or licences.compare(facts.license, facts.latest_license) != "changed":
        return facts
    listed = (release.version for release in package.releases)
    releases = relicensing.releases_from(package.ecosystem.scheme, package.pin, latest, listed)
    known = dict(known)
    change = relicensing.narrow(releases, known)
    for _ in range(_MOST_LOOK_UPS):
        unread = [version for version in change.between if version not in known]
        if not (look_up and unread):
            break
        middle = unread[len(unread) // 2]
        try:
            known[middle] = await look_up(middle)
        except UNREAD:
            break
        change = relicensing.narrow(releases, known)
    if package.has_every_release and not change.between:
        return replace(facts, license_changed_in=change.by)
    span = f"it is after {change.after}, and {change.by} at the latest"
    return with_remark(facts, f"cannot tell which release changed the licence: {span}")
