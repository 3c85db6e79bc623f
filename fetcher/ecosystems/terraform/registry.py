"""A Terraform or OpenTofu registry: the versions of a provider or a module."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import PackageSystem, address, listed_facts, package_for
from fetcher.sources.remedy import unexamined, with_remedy
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.versions import schemes

_EXPECTED = "a list of versions"
# A warning may be about anything, so only these words make it a notice.
_ENDED = re.compile(
    r"(?i)\b(?:this|the) provider (?:is|was|has been|has) (?:now )?(?:deprecated|archived"
    r"|no longer (?:maintained|supported)|moved to (?P<to>[\w-]+/[\w-]+))"
)


class _Deprecation(Struct):
    reason: str | None = None


class _Version(Struct):
    version: str
    deprecation: _Deprecation | None = None


class _Listing(Struct):
    versions: list[_Version] | None = None
    warnings: list[str] | None = None
    modules: list["_Listing"] | None = None


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    parts = item.name.split("/")
    url = address(get.index_url, "v1", "modules" if parts[2:] else "providers", *parts, "versions")
    listing = await get(Request(url, "application/json", at_index=True), _parse)
    versions, warnings = listing.versions or [], listing.warnings or []
    notices = list(_of_warnings(warnings, url))
    releases = [schemes.Release(each.version, not each.deprecation) for each in versions]
    if not releases:
        return Facts(notices=tuple(notices), gaps=("the registry lists no release of it",))
    package = package_for(ecosystem, item, releases)
    notices += (
        Notice(what=each.deprecation.reason or "deprecated", scope="release", source_url=url)
        for each in versions
        if each.deprecation and each.version == package.pin
    )
    others = (f"the registry warns: {each}" for each in warnings if not _ENDED.search(each))
    facts = replace(listed_facts(package, notices), remarks=tuple(others))
    return await with_remedy(facts, package, unexamined)


def _of_warnings(warnings: list[str], url: str) -> Iterator[Notice]:
    for warning in warnings:
        if ended := _ENDED.search(warning):
            yield Notice(what=warning, replacement=ended["to"], source_url=url)


def _parse(response: Response) -> _Listing:
    listing = decode_json(response, _Listing, _EXPECTED)
    # The first module is the one that was asked for; any others are its dependencies.
    listing = listing.modules[0] if listing.modules else listing
    if not (listing.versions or listing.warnings):
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}")
    return listing
