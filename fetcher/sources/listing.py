"""What the package sources share: a package's releases, and the facts that follow from them."""

from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed
from policies.items.facts import Facts, Notice
from policies.versions import schemes, upgrades

# Once the listing is read, neither of these may cost an item what is already known of it.
UNREAD = (FetchFailed, Deferred)


class Ecosystem(Struct, frozen=True):
    name: str  # as OSV spells it
    scheme: schemes.Scheme
    deps_dev_system: str = ""
    version_prefix: str = ""  # which OSV leaves out
    advisory_scheme: schemes.Scheme | None = None  # if a release has builds that advisories share


class Package(Struct, frozen=True):
    ecosystem: Ecosystem
    name: str
    pin: str  # in the index's own spelling, if it lists it
    releases: Sequence[schemes.Release]
    has_every_release: bool = True  # between the pin and the latest
    other_names: Mapping[str, str] = field(default_factory=dict)  # by version

    def newest(self, named: str | None = None) -> upgrades.Newest:
        return upgrades.newest(self.ecosystem.scheme, self.pin, self.releases, named)

    def other_builds(self, version: str) -> list[str]:
        """The same release in other flavours, as `1.0-android` is to `1.0-jre`."""
        scheme = self.ecosystem.advisory_scheme
        if not (scheme and (release := scheme(version))):
            return []
        return [text for text, _, _ in self.releases if text != version and scheme(text) == release]


def package_of(
    ecosystem: Ecosystem, name: str, wanted: str | None, releases: Sequence[schemes.Release]
) -> Package:
    pin = schemes.find(ecosystem.scheme, wanted or "", (each.version for each in releases))
    return Package(ecosystem, name, pin or wanted or "", releases)


def listed_facts(
    package: Package, notices: Iterable[Notice] = (), newest: upgrades.Newest | None = None
) -> Facts:
    """A pin that is merely absent is an unknown: mirrors lag, and lists get pruned."""
    newest = newest or package.newest()
    listed = any(release.version == package.pin for release in package.releases)
    return Facts(
        latest=newest.version,
        newer=newest.is_newer,
        newer_since=upgrades.newer_since(
            package.ecosystem.scheme, package.pin, newest, package.releases
        ),
        listed=listed,
        notices=tuple(notices),
        gaps=() if listed else (f"the index does not list version {package.pin}",),
    )


def with_gap(facts: Facts, gap: str) -> Facts:
    return replace(facts, gaps=(*facts.gaps, gap))


def with_remark(facts: Facts, remark: str) -> Facts:
    return replace(facts, remarks=(*facts.remarks, remark))


def address(base: str, *segments: str) -> str:
    """Names come from manifests, so none may lead out of `base`."""
    if any(segment in ("", ".", "..") for segment in segments):
        raise FetchFailed(base, f"{'/'.join(segments)!r} is not a valid name")
    return "/".join([base.rstrip("/"), *(quote(segment, safe="!+@") for segment in segments)])
