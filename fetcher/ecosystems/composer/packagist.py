"""Packagist: the package's tagged releases, whether it is abandoned, and its advisories."""

import operator
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import (
    UNREAD,
    Package,
    PackageSystem,
    address,
    listed_facts,
    package_for,
    with_gap,
    with_licences,
)
from fetcher.sources.osv import summary_of
from fetcher.sources.remedy import with_latest_examined, with_remedy
from fetcher.web.messages import Request, Response
from policies.items.facts import Advisory, Facts, Notice, merge_advisories
from policies.items.item import Item
from policies.items.remedies import Examined
from policies.items.severity import severity
from policies.licences import licences
from policies.versions import schemes

_ADVISORIES = "https://packagist.org/api/security-advisories/"
_EXPECTED = "this package's metadata"
_NAME = re.compile(r"[\w.-]+/[\w.-]+")
_BOUND = re.compile(r"([<>!=]=|[<>=]|)(.*)")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": operator.ne,
}


class _Metadata(Struct):
    packages: dict[str, list[dict[str, Any]]]
    minified: str | None = None


class _Release(Struct):
    version: str
    time: str | None = None
    license: list[str] | str | None = None
    abandoned: bool | str | None = None  # text names the successor

    @property
    def licence(self) -> str | None:
        """A list is a choice."""
        names = self.license if isinstance(self.license, list) else [self.license or ""]
        return licences.stated(None, " OR ".join(names))


class _Origin(Struct, rename="camel"):
    remote_id: str = ""


class _Advisory(Struct, rename="camel"):
    advisory_id: str
    affected_versions: str
    title: str | None = None
    link: str | None = None
    cve: str | None = None
    severity: str | None = None
    sources: tuple[_Origin, ...] = ()


class _Advisories(Struct):
    advisories: dict[str, list[_Advisory]] | tuple[()]  # PHP writes an empty table as `[]`


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    url = address(f"{get.index_url}/p2", *f"{item.name}.json".split("/"))
    listed = await get(Request(url, "application/json", at_index=True), partial(_parse, item.name))
    releases = [schemes.Release(each.version, published=each.time) for each in listed]
    package = package_for(ecosystem, item, releases)
    facts = listed_facts(package, _notices(listed, item.name, url))
    known = {each.version: each.licence for each in listed}
    return await _with_advisories(await with_licences(facts, package, known), package, get, known)


def _parse(name: str, response: Response) -> list[_Release]:
    metadata = decode_json(response, _Metadata, _EXPECTED)
    releases = []
    fields: dict[str, Any] = {}
    try:
        for entry in metadata.packages[name]:
            # A minified entry holds only what differs from the one before it.
            merged = fields | entry if metadata.minified == "composer/2.0" else entry
            fields = {key: value for key, value in merged.items() if value != "__unset"}
            releases.append(msgspec.convert(fields, _Release))
    except (KeyError, msgspec.ValidationError) as error:
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}") from error
    return releases


def _notices(listed: list[_Release], name: str, url: str) -> Iterator[Notice]:
    """The newest release speaks for the package: a later one may have revived it."""
    by_version = {each.version: each for each in listed if schemes.composer(each.version)}
    for newest in schemes.ascending(schemes.composer, by_version)[-1:]:
        if said := by_version[newest].abandoned:
            successor = said.strip().lower() if isinstance(said, str) else ""
            yield Notice(
                what=f"abandoned: {said}" if successor else "abandoned",
                state="abandoned",
                replacement=successor if _NAME.fullmatch(successor) and successor != name else None,
                source_url=url,
            )


async def read_advisories(name: str, get: Get) -> list[_Advisory] | None:
    """Those of every release. None if the answer does not name the package."""
    request = Request(f"{_ADVISORIES}?packages%5B%5D={quote(name)}", "application/json")
    parse = partial(decode_json, shape=_Advisories, expected="a list of advisories")
    return dict((await get(request, parse)).advisories).get(name)


async def _with_advisories(
    facts: Facts, package: Package, get: Get, known: Mapping[str, str | None]
) -> Facts:
    if get.stays_on_index:
        advice = f'if it is public, set public = ["pkg:composer/{package.name}"]'
        return with_gap(facts, f"advisories were not read: its name may be private; {advice}")
    try:
        published = await read_advisories(package.name, get)
    except UNREAD as failure:
        return with_gap(facts, f"advisories could not be read: {failure}")
    if published is None and get.is_mirror:
        return with_gap(facts, "advisories could not be read: Packagist does not know the package")
    found = []
    for each in published or ():
        is_affected = _covers(each.affected_versions, package.pin)
        if is_affected:
            found.append(_advisory(each, package))
        elif is_affected is None:
            facts = with_gap(facts, f"cannot tell whether {each.advisory_id} covers the pin")

    async def examine(version: str) -> Examined | None:
        covered = {
            e.affected_versions: _covers(e.affected_versions, version) for e in published or ()
        }
        faults = [partial(_is_within, ranges) for ranges, holds in covered.items() if holds]
        return None if None in covered.values() else Examined(faults, known.get(version))

    facts = replace(facts, advisories=merge_advisories(found, schemes.composer))
    facts = await with_latest_examined(facts, examine)
    return await with_remedy(facts, package, examine, known)


def _is_within(ranges: str, version: str) -> bool:
    return _covers(ranges, version) is True


def _advisory(advisory: _Advisory, package: Package) -> Advisory:
    # The end of one range may be the start of the next, so the fix is looked for among releases.
    pinned = schemes.composer(package.pin)
    fixes = [
        text
        for text, _, _ in package.releases
        if pinned and (version := schemes.composer(text)) and version > pinned
        if not version.channel and _covers(advisory.affected_versions, text) is False
    ]
    of_github = (e.remote_id for e in advisory.sources if e.remote_id.startswith("GHSA-"))
    return Advisory(
        id=advisory.advisory_id,
        aliases=tuple(filter(None, (advisory.cve, *of_github))),
        url=advisory.link,
        severity=severity(advisory.severity or ""),
        fixed_in=tuple(schemes.ascending(schemes.composer, fixes)[:1]),
        summary=summary_of(advisory.title),
    )


def _covers(ranges: str, version: str) -> bool | None:
    """Ranges such as `>=1.0,<1.2.3|>=2,<2.0.1`. None if a bound that matters cannot be read."""
    outcomes = set()
    for one in re.split(r"\|+", re.sub(r"(?<=[<>=])\s+", "", ranges)):
        bounds = {_holds(bound, version) for bound in re.split(r"[,\s]+", one.strip())}
        outcomes.add(False if False in bounds else None if None in bounds else True)
    return True if True in outcomes else None if None in outcomes else False


def _holds(bound: str, text: str) -> bool | None:
    if bound == "*":
        return True
    sign, limit_text = _BOUND.findall(bound)[0]
    # For Composer, `<2.0` leaves out the pre-releases of 2.0, and `>=2.0` takes them in.
    if sign in ("<", ">=") and re.fullmatch(r"v?[\d.]+", limit_text):
        limit_text += "-dev"
    version, limit = schemes.composer(text), schemes.composer(limit_text)
    return bool(_COMPARISONS.get(sign, operator.eq)(version, limit)) if version and limit else None
