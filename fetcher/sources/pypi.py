"""PyPI: the project's Simple page, the pin's JSON and, for its licence, a newer release's JSON."""

from functools import partial
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, RateLimited
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import pypi_simple
from fetcher.sources.base import Get, decode_json
from fetcher.sources.licence_history import with_licences
from fetcher.sources.listing import Ecosystem, Package, listed_facts, package_of, with_gap
from fetcher.sources.osv import summary_of
from fetcher.web.messages import Request, Response
from policies.items.facts import Advisory, Facts, Notice, merge_advisories
from policies.items.item import Item
from policies.items.messages import named_replacement
from policies.licences import licences
from policies.versions import affected, schemes

_PYPI = Ecosystem("PyPI", schemes.pep440)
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
    releases = [
        schemes.Release(text, text in listing.installable, listing.uploaded.get(text))
        for text in listing.versions
    ]
    package = package_of(_PYPI, item.name, item.pinned_version, releases)
    facts = _listed(package, listing, url)
    if listing.status == "quarantined":
        return replace(facts, gaps=("the index withholds its advisories and licence",))
    known = {}
    if package.pin in listing.versions:
        try:
            pinned = await read_release(item.name, package.pin, get)
            known[package.pin] = pinned.licence
            facts = _with_pin_details(facts, package, pinned, get)
        except (FetchFailed, RateLimited) as failure:
            facts = with_gap(facts, f"advisories and licence could not be read: {failure}")
    if facts.newer and facts.latest:
        try:
            known[facts.latest] = await _licence(item.name, facts.latest, get)
        except (FetchFailed, RateLimited) as failure:
            facts = with_gap(facts, f"the licence of {facts.latest} could not be read: {failure}")
    look_up = partial(_licence, item.name, get=get, is_extra=True)
    return await with_licences(facts, package, known, look_up)


def _listed(package: Package, listing: pypi_simple.Listing, url: str) -> Facts:
    pin = package.pin
    notices = []
    if listing.status in _ENDED:
        notices.append(
            Notice(
                what=listing.status_reason or listing.status,
                state=listing.status,
                replacement=named_replacement(listing.status_reason, package.name),
                source_url=url,
            )
        )
    if pin in listing.yanked:
        notices.append(_yank(listing.yanked[pin], url))
    facts = listed_facts(package, notices)
    if facts.listed and not (pin in listing.installable or pin in listing.yanked):
        return with_gap(replace(facts, listed=False), f"the index lists no file of version {pin}")
    return facts


def _with_pin_details(facts: Facts, package: Package, release: _Release, get: Get) -> Facts:
    # A mirror's Simple page may leave yanks out.
    if release.info.yanked and all(notice.state != "yanked" for notice in facts.notices):
        notice = _yank(release.info.yanked_reason, _release_url(package.name, package.pin, get))
        facts = replace(facts, notices=(*facts.notices, notice))
    if release.vulnerabilities is None:
        return with_gap(facts, "this index does not give advisories")
    advisories = [
        Advisory(
            id=each.id,
            aliases=each.aliases or (),
            url=each.link,
            fixed_in=affected.next_fix(schemes.pep440, package.pin, each.fixed_in or ()),
            summary=summary_of(each.summary or each.details),
        )
        for each in release.vulnerabilities
        if not each.withdrawn
    ]
    return replace(facts, advisories=merge_advisories(advisories, schemes.pep440))


def _yank(reason: str | None, url: str) -> Notice:
    what = (reason or "").strip() or "yanked"
    return Notice(what=what, state="yanked", scope="release", source_url=url)


def _release_url(name: str, version: str, get: Get) -> str:
    return f"{get.index_url}/pypi/{quote(name, safe='')}/{quote(version, safe='!+')}/json"


async def _licence(name: str, version: str, get: Get, is_extra: bool = False) -> str | None:
    """A release's metadata cannot be edited once it is uploaded."""
    return (await read_release(name, version, get, is_extra=is_extra, is_fixed=True)).licence


async def read_release(name: str, version: str, get: Get, **traits: bool) -> _Release:
    def parse(response: Response) -> _Release:
        release = decode_json(response, _Release, "a release's JSON")
        if not schemes.find(schemes.pep440, version, [release.info.version]):
            raise UnexpectedDocument("the answer is about another release")
        return release

    url = _release_url(name, version, get)
    return await get(Request(url, "application/json", at_index=True, **traits), parse)
