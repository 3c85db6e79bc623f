"""NuGet: unlisting, deprecation, licences and advisories, all from the package's registration."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.ecosystems.nuget import version_range
from fetcher.sources import deps_dev, listing, osv
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, Package, PackageSystem, with_remark
from fetcher.sources.remedy import with_latest_examined, with_remedy
from fetcher.web.messages import Request, Response
from policies.items.facts import Advisory, Facts, Notice, Scope
from policies.items.item import Item
from policies.items.remedies import Examined
from policies.licences import licences
from policies.versions import ranges, schemes, upgrades
from policies.versions.schemes import nuget

# Best first: the older ones leave out SemVer 2 releases.
_HIVES = [f"RegistrationsBaseUrl{ending}" for ending in ("/3.6.0", "/Versioned", "/3.4.0", "")]
_EXPECTED = "this package's registration"
_SEVERITIES = {"0": "low", "1": "medium", "2": "high", "3": "critical"}


class _Resource(Struct):
    url: str = field(name="@id")
    type: str | list[str] = field(name="@type")


class _ServiceIndex(Struct):
    resources: list[_Resource]


class _Alternate(Struct):
    id: str = ""


class _Deprecation(Struct, rename="camel"):
    reasons: tuple[str, ...] = ()
    message: str | None = None
    alternate_package: _Alternate | None = None


class _Vulnerability(Struct, rename="camel"):
    advisory_url: str
    severity: str | int = ""


class _Entry(Struct, rename="camel"):
    version: str
    id: str = ""
    listed: bool | None = None
    published: str | None = None
    license_expression: str | None = None
    deprecation: _Deprecation | None = None
    vulnerabilities: list[_Vulnerability] | None = None

    @property
    def is_listed(self) -> bool:
        return not (self.published or "").startswith("1900") if self.listed is None else self.listed


class _Leaf(Struct, rename="camel"):
    catalog_entry: _Entry


class _Page(Struct):
    url: str = field(name="@id", default="")
    lower: str = ""
    upper: str = ""
    items: list[_Leaf] | None = None


class _Index(Struct):
    items: Annotated[list[_Page], Meta(min_length=1)]


class _Registration(NamedTuple):
    entries: dict[str, _Entry]  # by version
    urls: dict[str, str]  # by version, the document that holds its entry
    has_latest: bool
    has_every_release: bool  # from the pin on
    gives_advisories: bool
    gaps: list[str]


async def _registration(item: Item, get: Get) -> _Registration:
    """The pin's page, and the last ones back to a release that could be offered."""
    name, pin = item.name, item.pinned_version or version_range.floor(item.range or "")
    hive, gives_advisories = await get(_request(get.index_url), _parse_services)
    url = listing.address(hive, name.lower(), "index.json")
    pages = await get(_request(url), partial(_parse_index, name))
    entries: dict[str, _Entry] = {}
    urls: dict[str, str] = {}
    gaps = []
    has_latest = has_every_release = True
    for page in reversed(pages):
        leaves, source = page.items, url
        needs_latest = has_latest and not any(map(_could_be_offered, entries.values()))
        is_wanted = _may_resolve(item.range, page, entries) if item.range else _holds(page, pin)
        if leaves is None and (needs_latest or is_wanted):
            try:
                source = page.url
                leaves = await get(_request(source), partial(_parse_page, name))
            except UNREAD as failure:
                if item.range and is_wanted:
                    raise  # or another release would be judged in place of the right one
                gaps.append(f"releases {page.lower} to {page.upper} could not be read: {failure}")
                has_latest &= not needs_latest
        if leaves is None and not _is_below(page.upper, pin):
            has_every_release = False
        for entry in (leaf.catalog_entry for leaf in leaves or ()):
            entries[entry.version], urls[entry.version] = entry, source
    gives_advisories |= any(entry.vulnerabilities for entry in entries.values())
    return _Registration(entries, urls, has_latest, has_every_release, gives_advisories, gaps)


def _request(url: str) -> Request:
    return Request(url, "application/json", at_index=True)


def _could_be_offered(entry: _Entry) -> bool:
    version = nuget(entry.version)
    return bool(entry.is_listed and version and not version.channel)


def _holds(page: _Page, pin: str) -> bool:
    return not _is_below(pin, page.lower) and not _is_below(page.upper, pin)


def _may_resolve(written: str, page: _Page, later: dict[str, _Entry]) -> bool:
    """Whether the release that NuGet takes for the range may be on that page."""
    is_settled = version_range.floats(written) and _allowed(written, later)
    return not (is_settled or _is_below(page.upper, version_range.floor(written)))


def _allowed(written: str, entries: dict[str, _Entry]) -> list[str]:
    """The listed releases in the range, from the lowest."""
    wanted = ranges.parse(version_range.parse, written)
    listed = (version for version, entry in entries.items() if entry.is_listed)
    return schemes.ascending(nuget, filter(wanted.allows, listed)) if wanted else []


def _is_below(one: str, other: str) -> bool:
    first, second = nuget(one), nuget(other)
    return bool(first and second and first < second)


def _parse_services(response: Response) -> tuple[str, bool]:
    """The registrations' address, and whether they carry advisories: a mirror's often do not."""
    resources = decode_json(response, _ServiceIndex, "a NuGet service index").resources
    urls = {
        kind: each.url
        for each in reversed(resources)
        for kind in ([each.type] if isinstance(each.type, str) else each.type)
    }
    hive = next((urls[kind] for kind in _HIVES if kind in urls), None)
    if not hive:
        raise UnexpectedDocument("the service index names no registrations")
    return hive, hive.startswith("https://api.nuget.org/")


def _parse_index(name: str, response: Response) -> list[_Page]:
    pages = decode_json(response, _Index, _EXPECTED).items
    for page in pages:
        if page.items is not None or not page.url:
            _own_leaves(name, page)
    return pages


def _parse_page(name: str, response: Response) -> list[_Leaf]:
    return _own_leaves(name, decode_json(response, _Page, _EXPECTED))


def _own_leaves(name: str, page: _Page) -> list[_Leaf]:
    names = {(leaf.catalog_entry.id or name).lower() for leaf in page.items or ()}
    if not page.items or names != {name.lower()}:
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}")
    return page.items


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    registration = await _registration(item, get)
    entries = registration.entries
    listed = [
        schemes.Release(version, entry.is_listed, entry.published)
        for version, entry in entries.items()
    ]
    # For an interval NuGet restores the lowest release, so the newest would hide its faults.
    lowest = (
        _allowed(item.range, entries) if item.range and not version_range.floats(item.range) else []
    )
    package = listing.package_for(ecosystem, item, listed, named=next(iter(lowest), None))
    last_word = _ending_the_package(package, registration)
    if not last_word:
        clean = [r._replace(offered=False) if entries[r.version].deprecation else r for r in listed]
        package = replace(package, releases=clean)
    package = replace(package, has_every_release=registration.has_every_release)
    newest = package.newest() if registration.has_latest else upgrades.Newest(None, False)
    facts = listing.listed_facts(package, _notices(package, last_word, registration), newest)
    if package.pin in entries:
        facts = replace(facts, named_by=(registration.urls[package.pin],))
    if registration.gaps:
        facts = replace(facts, listed=False, gaps=tuple(registration.gaps))
    known = {v: licences.stated(None, entry.license_expression) for v, entry in entries.items()}
    facts = await listing.with_licences(facts, package, known)
    if not (registration.gives_advisories and package.pin in entries):
        return await deps_dev.with_advisories(facts, package, get, known) if entries else facts
    # The index has settled which advisories there are, so their records are only an extra.
    named = _advisories(entries[package.pin])
    facts = await osv.with_records(facts, package, named, get, on_failure=with_remark)

    async def examine(version: str) -> Examined | None:
        if version not in entries:
            return None
        faults = await osv.faults(_advisories(entries[version]), replace(package, pin=version), get)
        return Examined(faults, known[version])

    facts = await with_latest_examined(facts, examine)
    return await with_remedy(facts, package, examine, known)


def _ending_the_package(package: Package, registration: _Registration) -> _Entry | None:
    """The latest release, if its deprecation speaks for the whole package."""
    entries = registration.entries
    latest = entries.get(package.newest().version or "")
    if not (latest and latest.deprecation and registration.has_latest):
        return None
    if all(entry.deprecation for entry in entries.values() if entry.is_listed):
        return latest
    pinned = entries.get(package.pin)
    is_legacy = "legacy" in map(str.lower, latest.deprecation.reasons)
    # A pin that has no notice of its own is deprecated only where a successor is named.
    if _successor(latest.deprecation, package) or (is_legacy and pinned and pinned.deprecation):
        return latest
    return None


def _successor(deprecation: _Deprecation, package: Package) -> str | None:
    """The alternate package may be a later release of the same one."""
    name = deprecation.alternate_package.id if deprecation.alternate_package else ""
    return name if name.lower() not in ("", package.name.lower()) else None


def _notices(
    package: Package, last_word: _Entry | None, registration: _Registration
) -> Iterator[Notice]:
    pinned = registration.entries.get(package.pin)
    scope: Scope = "project" if last_word else "release"
    said = set()
    for entry in (pinned, last_word):
        if entry and (deprecation := entry.deprecation):
            what = (deprecation.message or "").strip() or ", ".join(deprecation.reasons)
            successor = _successor(deprecation, package)
            if (what, successor) not in said:
                said.add((what, successor))
                yield Notice(
                    what=what or "deprecated",
                    scope=scope,
                    replacement=successor,
                    source_url=registration.urls[entry.version],
                )
    if pinned and not pinned.is_listed:
        url = registration.urls[pinned.version]
        yield Notice(what="unlisted", state="unlisted", scope="release", source_url=url)


def _advisories(entry: _Entry) -> Iterator[Advisory]:
    for each in entry.vulnerabilities or ():
        yield Advisory(
            id=each.advisory_url.rstrip("/").rpartition("/")[2],
            url=each.advisory_url,
            severity=_SEVERITIES.get(str(each.severity)),
        )
