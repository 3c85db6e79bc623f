"""npm: the package's whole document or, if that is too large, two single manifests."""

import re
from contextlib import suppress
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, TooLarge
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import deps_dev, listing
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, Package, PackageSystem, Unsatisfied
from fetcher.web.messages import NPM_ABBREVIATED, Request, Response
from policies.items.facts import Facts, Notice, Scope
from policies.items.item import Item
from policies.items.messages import ends_the_package, named_replacement
from policies.items.remedies import Examined
from policies.licences import licences
from policies.versions import schemes
from policies.versions.ranges import ANY

_SIGNATURE = re.compile(rb'"signatures"\s*:\s*\[\s*\{|"npm-signature"')
_EXPECTED = "this package's document in the registry"


class _Manifest(Struct):
    version: str = ""
    deprecated: Any = None
    license: Any = None
    licenses: Any = None
    dist: Raw = Raw(b"{}")

    @property
    def message(self) -> str:
        """Empty if the release is not deprecated."""
        if isinstance(self.deprecated, str):
            return self.deprecated.strip()
        return "deprecated" if self.deprecated is True else ""

    @property
    def is_signed(self) -> bool:
        """Only the public registry signs, so a mirror's copy with a signature came from there."""
        return _SIGNATURE.search(bytes(self.dist)) is not None

    @property
    def licence(self) -> str | None:
        stated = self.license or self.licenses
        shapes = stated if isinstance(stated, list) else [stated]
        names = [shape.get("type") if isinstance(shape, dict) else shape for shape in shapes]
        return licences.stated(None, " OR ".join(name for name in names if isinstance(name, str)))


class _Packument(Struct, rename="kebab", dict=True):
    name: str | None = None
    dist_tags: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, _Manifest] = field(default_factory=dict)
    time: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def licences(self) -> dict[str, str | None]:
        return {version: manifest.licence for version, manifest in self.versions.items()}

    @cached_property
    def releases(self) -> list[schemes.Release]:
        manifests = self.versions.items()
        return [schemes.Release(v, not m.message, str(self.time.get(v))) for v, m in manifests]


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    url = f"{get.index_url}/{quote(item.name, safe='@')}"
    try:
        packument = await get.shared(_request(url), _parse, item.name)
        pin = _resolved(ecosystem, item, packument) if packument.versions else item
        facts, package = _listed(ecosystem, pin, packument, url, url)
    except TooLarge:
        pin = await _resolved_in_brief(ecosystem, item, url, get)
        packument, facts, package = await _read_manifests(ecosystem, pin, url, get)
    if item.range and pin.pinned_version:
        facts = listing.of_range(facts, package, item.range)
    if get.stays_on_index and (pinned := packument.versions.get(package.pin)):
        get.stays_on_index = not pinned.is_signed
    if get.is_mirror and packument.versions:
        facts = await _unless_hidden(facts, package, get)
    known = packument.licences
    facts = await listing.with_licences(facts, package, known)
    at_index = partial(_examined, url, get)
    return await deps_dev.with_advisories(facts, package, get, known, at_index)


async def _examined(url: str, get: Get, version: str) -> Examined:
    request = replace(_request(f"{url}/{quote(version, safe='+')}"), is_extra=True)
    manifest = await get(request, _parse_manifest)
    return Examined([version.__eq__] if manifest.message else [], manifest.licence)


def _resolved(ecosystem: PackageSystem, item: Item, packument: _Packument) -> Item:
    """Pinned as npm would: at the `latest` tag if it may, and not at what is deprecated."""
    if not item.range:
        return item
    tagged, manifests = str(packument.dist_tags.get("latest")), packument.versions
    if item.range == "latest" and tagged in manifests:
        return replace(item, pinned_version=tagged)
    # Where the whole range is deprecated, the tag still counts.
    any_clean = any(not manifest.message for manifest in manifests.values())
    releases = [schemes.Release(v, not (any_clean and m.message)) for v, m in manifests.items()]
    if item.range == ANY:  # which takes no pre-release but the tagged one
        releases = [e for e in releases if "-" not in e.version or e.version == tagged] or releases
    return replace(
        item, pinned_version=listing.package_for(ecosystem, item, releases, named=tagged).pin
    )


async def _resolved_in_brief(ecosystem: PackageSystem, item: Item, url: str, get: Get) -> Item:
    """From the latest release alone or, if that will not do, the installers' shorter document."""
    if not item.range:
        return item
    latest = await get(_request(f"{url}/latest"), _parse_manifest)
    if not latest.message:
        with suppress(Unsatisfied):
            alone = _Packument(item.name, {"latest": latest.version}, {latest.version: latest})
            return _resolved(ecosystem, item, alone)
    brief = Request(url, NPM_ABBREVIATED, at_index=True)
    return _resolved(ecosystem, item, await get.shared(brief, _parse, item.name))


async def _unless_hidden(facts: Facts, package: Package, get: Get) -> Facts:
    """A mirror that blocks a release keeps its date, just as the registry does on unpublishing."""
    others = tuple(notice for notice in facts.notices if notice.state != "unpublished")
    if others == facts.notices:
        return facts
    try:
        await deps_dev.read_release(package, package.pin, get)
    except UNREAD as failure:
        if isinstance(failure, FetchFailed) and failure.status == 404:
            return facts
        why = "it is unpublished, or the index leaves it out"
    else:
        facts, why = replace(facts, named_by=(get.urls[-1],)), "deps.dev does"
    gap = f"the index does not list version {package.pin}; {why}"
    return replace(facts, notices=others, gaps=(gap,))


def _request(url: str) -> Request:
    return Request(url, "application/json", at_index=True)


def _parse(name: str, response: Response) -> _Packument:
    packument = decode_json(response, _Packument, _EXPECTED)
    has_history = packument.versions or packument.time.get("unpublished")
    if (packument.name or name) != name or not has_history:
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}")
    return packument


def _parse_manifest(response: Response) -> _Manifest:
    manifest = decode_json(response, _Manifest, "a release's manifest")
    if not manifest.version:
        raise UnexpectedDocument("the answer is not a release's manifest")
    return manifest


async def _read_manifests(
    ecosystem: PackageSystem, item: Item, url: str, get: Get
) -> tuple[_Packument, Facts, Package]:
    pin_url, latest_url = f"{url}/{quote(item.pinned_version or '', safe='+')}", f"{url}/latest"
    pinned = await get(_request(pin_url), _parse_manifest)
    try:
        latest = await get(_request(latest_url), _parse_manifest)
    except UNREAD as failure:
        alone = _Packument(versions={pinned.version: pinned})
        facts, package = _listed(ecosystem, item, alone, pin_url, pin_url)
        gap = f"the latest release could not be read: {failure}"
        return alone, replace(facts, latest=None, gaps=(gap,)), package
    manifests = {each.version: each for each in (pinned, latest)}
    both = _Packument(item.name, {"latest": latest.version}, manifests)
    facts, package = _listed(ecosystem, item, both, pin_url, latest_url)
    return both, facts, replace(package, has_every_release=False)


def _listed(
    ecosystem: PackageSystem, item: Item, packument: _Packument, pin_url: str, latest_url: str
) -> tuple[Facts, Package]:
    name, wanted, manifests = item.name, item.pinned_version or "", packument.versions
    unpublished = partial(Notice, what="unpublished", state="unpublished", source_url=pin_url)
    if not manifests:
        return Facts(notices=(unpublished(),)), Package(ecosystem, name, wanted, [])
    pin = schemes.find(schemes.semver, wanted, manifests)
    pinned = manifests[pin] if pin else _Manifest()
    tagged = str(packument.dist_tags.get("latest"))
    of_package = _message_on_package(name, wanted, pinned, tagged, manifests)
    releases = packument.releases
    if of_package:
        releases = [each._replace(offered=True) for each in releases]
    package = listing.package_of(ecosystem, name, wanted, releases)

    scope: Scope = "project" if of_package else "release"
    said = {pinned.message: pin_url}
    said.setdefault(of_package, latest_url)
    notices = [
        Notice(what=text, scope=scope, replacement=named_replacement(text, name), source_url=url)
        for text, url in said.items()
        if text
    ]
    was_published = not pin and schemes.find(schemes.semver, wanted, packument.time)
    if was_published:
        notices.insert(0, unpublished(scope=scope))
    facts = listing.listed_facts(package, notices, package.newest(tagged))
    return replace(facts, gaps=()) if was_published else facts, package


def _message_on_package(
    name: str, wanted: str, pinned: _Manifest, tagged: str, manifests: dict[str, _Manifest]
) -> str:
    """A message on the release tagged `latest` is how npm marks a whole package."""
    message = manifests[tagged].message if tagged in manifests else ""
    if all(manifest.message for manifest in manifests.values()):
        return message or pinned.message
    ends = ends_the_package(message, name)
    if pinned.message:
        return "" if ends is False else message
    # A pin that has no message of its own is deprecated only on a clear word.
    return message if ends and not schemes.is_lower(tagged, wanted) else ""
