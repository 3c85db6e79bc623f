"""What the package sources share: a package's releases, and the facts that follow from them."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.licences import licences
from policies.versions import ranges, schemes, upgrades

# Once the listing is read, neither of these may cost an item what is already known of it.
UNREAD = (FetchFailed, Deferred)
_MOST_LOOK_UPS = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class PackageSystem:
    """What reading a package's releases and advisories needs to know of an ecosystem."""

    purl_type: str
    scheme: schemes.Scheme
    normal_name: Callable[[str], str] = str
    osv_name: str = ""
    deps_dev_system: str = ""
    version_prefix: str = ""  # which OSV leaves out
    advisory_scheme: schemes.Scheme | None = None  # if a release has builds that advisories share
    range_syntax: ranges.RangeSyntax | None = None  # if its manifests yield ranges


class Unsatisfied(Exception):
    """No release is in the range. `Ecosystem.source` makes a gap of it."""


class Package(Struct, frozen=True):
    """A pin among the releases that its index lists."""

    ecosystem: PackageSystem
    name: str
    pin: str  # in the index's own spelling, if it lists it
    releases: Sequence[schemes.Release]
    has_every_release: bool = True  # between the pin and the latest
    other_names: Mapping[str, str] = field(default_factory=dict)  # by version
    is_resolved: bool = False  # no file names `pin`; `listed_facts` then sets `Facts.resolved`

    def newest(self, named: str | None = None) -> upgrades.Newest:
        return upgrades.newest(self.ecosystem.scheme, self.pin, self.releases, named)

    def other_builds(self, version: str) -> list[str]:
        """The same release in other flavours, as `1.0-android` is to `1.0-jre`."""
        scheme = self.ecosystem.advisory_scheme
        if not (scheme and (release := scheme(version))):
            return []
        return [text for text, _, _ in self.releases if text != version and scheme(text) == release]


def package_of(
    ecosystem: PackageSystem, name: str, wanted: str | None, releases: Sequence[schemes.Release]
) -> Package:
    pin = schemes.find(ecosystem.scheme, wanted or "", (each.version for each in releases))
    return Package(ecosystem, name, pin or wanted or "", releases)


def package_for(
    ecosystem: PackageSystem,
    item: Item,
    releases: Sequence[schemes.Release],
    *,
    name: str | None = None,
    named: str | None = None,
) -> Package:
    """The item's pin or, for a range, the release that it resolves to, or `Unsatisfied`.

    `name` is the index's spelling. `named` is upstream's latest, if the installer prefers that.
    """
    name = name or item.name
    if not item.range:
        return package_of(ecosystem, name, item.pinned_version, releases)
    wanted = ranges.parse(ecosystem.range_syntax, item.range)
    if resolved := wanted and ranges.resolve(ecosystem.scheme, wanted, releases, named):
        return Package(ecosystem, name, resolved, releases, is_resolved=True)
    raise Unsatisfied(f"the index lists no release in the range {item.range}")


def listed_facts(
    package: Package, notices: Iterable[Notice] = (), newest: upgrades.Newest | None = None
) -> Facts:
    """A pin that is merely absent is an unknown: mirrors lag, and lists get pruned."""
    newest = newest or package.newest()
    pinned = next((each for each in package.releases if each.version == package.pin), None)
    listed = pinned is not None
    return Facts(
        latest=newest.version,
        newer=newest.is_newer,
        newer_since=upgrades.newer_since(
            package.ecosystem.scheme, package.pin, newest, package.releases
        ),
        latest_on=upgrades.released_on(newest, package.releases),
        released_on=pinned.day if pinned else None,
        listed=listed,
        resolved=package.pin if package.is_resolved else None,
        notices=tuple(notices),
        gaps=() if listed else (f"the index does not list version {package.pin}",),
    )


def of_range(facts: Facts, package: Package, written: str) -> Facts:
    """For an index whose reader resolves a range itself, and then treats it as a pin."""
    wanted = ranges.parse(package.ecosystem.range_syntax, written)
    if facts.latest and wanted and wanted.allows(facts.latest):
        facts = replace(facts, newer=False, newer_since=None)
    return replace(facts, resolved=package.pin)


def with_gap(facts: Facts, gap: str) -> Facts:
    return replace(facts, gaps=(*facts.gaps, gap))


def with_remark(facts: Facts, remark: str) -> Facts:
    return replace(facts, remarks=(*facts.remarks, remark))


def address(base: str, *segments: str) -> str:
    """Names come from manifests, so none may lead out of `base`."""
    if any(segment in ("", ".", "..") for segment in segments):
        raise FetchFailed(base, f"{'/'.join(segments)!r} is not a valid name")
    return "/".join([base.rstrip("/"), *(quote(segment, safe="!+@") for segment in segments)])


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
    releases = licences.releases_from(package.ecosystem.scheme, package.pin, latest, listed)
    known = dict(known)
    change = licences.narrow_change(releases, known)
    for _ in range(_MOST_LOOK_UPS):
        unread = [version for version in change.between if version not in known]
        if not (look_up and unread):
            break
        middle = unread[len(unread) // 2]
        try:
            known[middle] = await look_up(middle)
        except UNREAD:
            break
        change = licences.narrow_change(releases, known)
    if package.has_every_release and not change.between:
        return replace(facts, license_changed_in=change.by)
    span = f"it is after {change.after}, and {change.by} at the latest"
    return with_remark(facts, f"cannot tell which release changed the licence: {span}")
