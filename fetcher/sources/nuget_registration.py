"""A NuGet package's registration: its releases, inline or in pages that cost a request each."""

from functools import partial
from typing import NamedTuple

from msgspec import Struct, field

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, address
from fetcher.web.messages import Request, Response
from policies.versions.schemes import nuget

# Best first: the older ones leave out SemVer 2 releases.
_HIVES = [f"RegistrationsBaseUrl{ending}" for ending in ("/3.6.0", "/Versioned", "/3.4.0", "")]
_EXPECTED = "this package's registration"


class _Resource(Struct):
    url: str = field(name="@id")
    type: str | list[str] = field(name="@type")


class _ServiceIndex(Struct):
    resources: list[_Resource]


class _Alternate(Struct):
    id: str = ""


class Deprecation(Struct, rename="camel"):
    reasons: tuple[str, ...] = ()
    message: str | None = None
    alternate_package: _Alternate | None = None


class _Vulnerability(Struct, rename="camel"):
    advisory_url: str
    severity: str | int = ""


class Entry(Struct, rename="camel"):
    version: str
    id: str = ""
    listed: bool | None = None
    published: str | None = None
    license_expression: str | None = None
    deprecation: Deprecation | None = None
    vulnerabilities: list[_Vulnerability] | None = None

    @property
    def is_listed(self) -> bool:
        return not (self.published or "").startswith("1900") if self.listed is None else self.listed


class _Leaf(Struct, rename="camel"):
    catalog_entry: Entry


class _Page(Struct):
    url: str = field(name="@id", default="")
    lower: str = ""
    upper: str = ""
    items: list[_Leaf] | None = None


class _Index(Struct):
    items: list[_Page]


class Registration(NamedTuple):
    entries: dict[str, Entry]  # by version
    urls: dict[str, str]  # by version, the document that holds its entry
    has_latest: bool
    has_every_release: bool  # from the pin on
    gives_advisories: bool
    gaps: list[str]


async def read(name: str, pin: str, get: Get) -> Registration:
    """The pin's page, and the last ones back to a release that could be offered."""
    hive, gives_advisories = await get(_request(get.index_url), _parse_services)
    url = address(hive, name.lower(), "index.json")
    pages = await get(_request(url), partial(_parse_index, name))
    entries: dict[str, Entry] = {}
    urls: dict[str, str] = {}
    gaps = []
    has_latest = has_every_release = True
    for page in reversed(pages):
        leaves, source = page.items, url
        needs_latest = has_latest and not any(map(_could_be_offered, entries.values()))
        if leaves is None and (needs_latest or _holds(page, pin)):
            try:
                source = page.url
                leaves = await get(_request(source), partial(_parse_page, name))
            except UNREAD as failure:
                gaps.append(f"releases {page.lower} to {page.upper} could not be read: {failure}")
                has_latest &= not needs_latest
        if leaves is None and not _is_below(page.upper, pin):
            has_every_release = False
        for entry in (leaf.catalog_entry for leaf in leaves or ()):
            entries[entry.version], urls[entry.version] = entry, source
    gives_advisories |= any(entry.vulnerabilities for entry in entries.values())
    return Registration(entries, urls, has_latest, has_every_release, gives_advisories, gaps)


def _request(url: str) -> Request:
    return Request(url, "application/json", at_index=True)


def _could_be_offered(entry: Entry) -> bool:
    version = nuget(entry.version)
    return bool(entry.is_listed and version and not version.channel)


def _holds(page: _Page, pin: str) -> bool:
    return not _is_below(pin, page.lower) and not _is_below(page.upper, pin)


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
    if not pages:
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}")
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
