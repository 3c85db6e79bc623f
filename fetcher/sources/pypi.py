"""PyPI: the project's Simple page, the pin's JSON and, for its licence, a newer release's JSON."""

from functools import partial
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from fetcher.documents.base import UnexpectedDocument
from fetcher.errors import FetchFailed
from fetcher.sources import pypi_simple
from fetcher.sources.base import Get, decode_json
from fetcher.web.messages import Request, Response
from policies import licences, versions
from policies.facts import Advisory, Facts, Notice, merge_advisories
from policies.items import Item
from policies.messages import named_replacement
from policies.records.base import cut

USUAL_COST = 3
_ENDED = ("archived", "deprecated", "quarantined")


class _Info(Struct):
    version: str
    yanked: bool | None = None
    yanked_reason: str | None = None
    license_expression: str | None = None
    license: str | None = None
    classifiers: tuple[str, ...] | None = None


class _Vulnerability(Struct):
    id: str
    aliases: tuple[str, ...] | None = None
    fixed_in: tuple[str, ...] | None = None
    link: str | None = None
    summary: str | None = None
    details: str | None = None
    withdrawn: str | None = None


class _Release(Struct):
    info: _Info
    vulnerabilities: list[_Vulnerability] | None = None

    @property
    def licence(self) -> str | None:
        info = self.info
        return licences.stated(info.license_expression, info.license, info.classifiers or ())


async def read(item: Item, get: Get) -> Facts:
    url = f"{get.index_url}/simple/{quote(item.name, safe='')}/"
    request = Request(url, pypi_simple.ACCEPT, at_index=True)
    listing = await get(request, partial(pypi_simple.parse, item.name))
    pin = versions.find(versions.pep440, item.pinned_version or "", listing.versions)
    facts = _listed(item, pin, listing, url)
    if listing.status == "quarantined":
        return replace(facts, gaps=("the index withholds its advisories and licence",))
    if pin:
        facts = await _with_pin_details(facts, item.name, pin, get)
    if not (facts.newer and facts.latest):
        return replace(facts, latest_license=facts.license)
    try:
        latest = await _release(item.name, facts.latest, get)
    except FetchFailed as failure:
        gap = f"the licence of {facts.latest} could not be read: {failure}"
        return replace(facts, gaps=(*facts.gaps, gap))
    return replace(facts, latest_license=latest.licence)


def _listed(item: Item, pin: str | None, listing: pypi_simple.Listing, url: str) -> Facts:
    releases = [versions.Release(text, text in listing.installable) for text in listing.versions]
    newest = versions.newest(versions.pep440, item.pinned_version or "", releases)
    notices = []
    if listing.status in _ENDED:
        notices.append(
            Notice(
                what=listing.status_reason or listing.status,
                state=listing.status,
                replacement=named_replacement(listing.status_reason, item.name),
                source_url=url,
            )
        )
    if pin in listing.yanked:
        notices.append(_yank(listing.yanked[pin], url))
    listed = pin in listing.installable or pin in listing.yanked
    absent = f"the index does not list version {item.pinned_version}, or lists no file of it"
    return Facts(
        latest=newest.version,
        newer=newest.is_newer,
        listed=listed,
        notices=tuple(notices),
        gaps=() if listed else (absent,),
    )


async def _with_pin_details(facts: Facts, name: str, pin: str, get: Get) -> Facts:
    try:
        release = await _release(name, pin, get)
    except FetchFailed as failure:
        gap = f"advisories and licence could not be read: {failure}"
        return replace(facts, gaps=(*facts.gaps, gap))
    facts = replace(facts, license=release.licence)
    # A mirror's Simple page may leave yanks out.
    if release.info.yanked and all(notice.state != "yanked" for notice in facts.notices):
        notice = _yank(release.info.yanked_reason, _release_url(name, pin, get))
        facts = replace(facts, notices=(*facts.notices, notice))
    if release.vulnerabilities is None:
        return replace(facts, gaps=(*facts.gaps, "this index does not give advisories"))
    advisories = [
        Advisory(
            id=each.id,
            aliases=each.aliases or (),
            url=each.link,
            fixed_in=each.fixed_in or (),
            summary=cut(" ".join((each.summary or each.details or "").split()), 200),
        )
        for each in release.vulnerabilities
        if not each.withdrawn
    ]
    return replace(facts, advisories=merge_advisories(advisories, versions.pep440))


def _yank(reason: str | None, url: str) -> Notice:
    what = (reason or "").strip() or "yanked"
    return Notice(what=what, state="yanked", scope="release", source_url=url)


def _release_url(name: str, version: str, get: Get) -> str:
    return f"{get.index_url}/pypi/{quote(name, safe='')}/{quote(version, safe='!+')}/json"


async def _release(name: str, version: str, get: Get) -> _Release:
    def parse(response: Response) -> _Release:
        release = decode_json(response, _Release, "a release's JSON")
        if not versions.find(versions.pep440, version, [release.info.version]):
            raise UnexpectedDocument("the answer is about another release")
        return release

    return await get(
        Request(_release_url(name, version, get), "application/json", at_index=True), parse
    )
