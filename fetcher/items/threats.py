"""What a check adds to an item's advisories: whether each is exploited, and how severe it is.

Both are best effort. A failed look-up does not affect the exit code, and keeps what was known.
"""

from contextlib import suppress

from msgspec.structs import replace

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.sources import kev, osv
from fetcher.sources.base import Get
from fetcher.sources.listing import UNREAD, Package, with_remark
from policies.items.facts import Facts
from policies.items.item import Item


async def with_threats(item: Item, facts: Facts, earlier: Facts, get: Get) -> Facts:
    # The list comes first, since many records could use up the cap.
    facts = await _with_exploited(facts, earlier, get)
    ecosystem = ECOSYSTEMS.get(item.purl_type or "")
    # An advisory's id would reveal a private name.
    if ecosystem and not ecosystem.gives_severity and not get.stays_on_index:
        return await _with_severities(facts, earlier, Package(ecosystem, item.name, "", ()), get)
    return facts


async def _with_exploited(facts: Facts, earlier: Facts, get: Get) -> Facts:
    cves = sorted({cve for advisory in facts.advisories or () for cve in advisory.cves})
    listed = frozenset(earlier.exploited)
    unlisted: list[str] = []
    if cves:
        with suppress(*UNREAD):
            listed = await kev.read(get)
            unlisted = [cve for cve in cves if cve not in listed]
    exploited = tuple(cve for cve in cves if cve in listed)
    return replace(facts, exploited=exploited, not_exploited=tuple(unlisted))


async def _with_severities(facts: Facts, earlier: Facts, package: Package, get: Get) -> Facts:
    """Those with none yet come first, so that each run gets further under a small cap."""
    severities = {each.id: each.severity for each in earlier.advisories or ()}
    unread: dict[str, Exception] = {}
    for advisory in sorted(facts.advisories or (), key=lambda each: bool(severities.get(each.id))):
        try:
            severities[advisory.id] = await osv.read_severity(advisory, package, get)
        except UNREAD as failure:
            if not severities.get(advisory.id):
                unread[advisory.id] = failure
    if unread:
        (first, why), *others = unread.items()
        which = f"{first} and {len(others)} more" if others else first
        facts = with_remark(facts, f"the severity of {which} was not read: {why}")
    rated = (replace(each, severity=severities.get(each.id)) for each in facts.advisories or ())
    return replace(facts, advisories=tuple(rated))
