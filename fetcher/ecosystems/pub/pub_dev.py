"""pub.dev: a package's releases, whether it is discontinued, and its advisories."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import osv
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import (
    UNREAD,
    PackageSystem,
    address,
    listed_facts,
    package_for,
    with_gap,
)
from fetcher.sources.remedy import with_latest_examined, with_remedy
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.items.remedies import Examined
from policies.versions.schemes import Release

_ACCEPT = "application/vnd.pub.v2+json"
_EXPECTED = "a list of this package's versions"


class _Version(Struct):
    version: str
    retracted: bool | None = None
    published: str | None = None


class _Listing(Struct, rename="camel"):
    name: str
    versions: list[_Version]
    is_discontinued: bool | None = None
    replaced_by: str | None = None


class _Advisories(Struct):
    advisories: list[osv.Record]  # required, so that no other document reads as "none"


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    url = address(f"{get.index_url}/api/packages", item.name)
    listing = await get(Request(url, _ACCEPT, at_index=True), partial(_parse, item.name))
    releases = [Release(v.version, not v.retracted, v.published) for v in listing.versions]
    package = package_for(ecosystem, item, releases)
    facts = listed_facts(package, _notices(listing, package.pin, url))
    request = Request(f"{url}/advisories", _ACCEPT, at_index=True)
    try:
        records = (await get.json(request, _Advisories, "a list of advisories")).advisories
    except UNREAD as failure:
        return with_gap(facts, f"advisories could not be read: {failure}")

    async def examine(version: str) -> Examined:
        return Examined(osv.faults_in(records, replace(package, pin=version)))

    facts = replace(facts, advisories=osv.covering(records, package))
    facts = await with_latest_examined(facts, examine)
    return await with_remedy(facts, package, examine)


def _parse(name: str, response: Response) -> _Listing:
    listing = decode_json(response, _Listing, _EXPECTED)
    if listing.name.lower() != name.lower() or not listing.versions:
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}")
    return listing


def _notices(listing: _Listing, pin: str, url: str) -> Iterator[Notice]:
    if listing.is_discontinued:
        word, successor = "discontinued", listing.replaced_by or None
        yield Notice(what=word, state=word, replacement=successor, source_url=url)
    if any(each.retracted and each.version == pin for each in listing.versions):
        yield Notice(what="retracted", state="retracted", scope="release", source_url=url)
