"""deps.dev: a release's advisories and licence, for the indexes that do not give them."""

from collections.abc import Mapping
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import osv
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, Package, with_gap, with_licences, with_remark
from fetcher.sources.remedy import Examine, with_latest_examined, with_remedy
from fetcher.web.messages import Request, Response
from policies.items.facts import Advisory, Facts
from policies.items.remedies import Examined
from policies.licences import licences
from policies.versions import schemes

_BASE = "https://api.deps.dev/v3"
_MOST_RECORDS = 10  # of a would-be fix: one with more advisories is no fix, whatever they say
_EXPECTED = "this release's record at deps.dev"


class _AdvisoryKey(Struct):
    id: str


class _VersionKey(Struct):
    version: str


class _Release(Struct, rename="camel"):
    advisory_keys: list[_AdvisoryKey]  # required, so that no other document reads as "none"
    version_key: _VersionKey | None = None
    licenses: tuple[str, ...] = ()

    @property
    def licence(self) -> str | None:
        return licences.stated_in_list(self.licenses)


async def with_advisories(
    facts: Facts,
    package: Package,
    get: Get,
    known: Mapping[str, str | None],
    at_index: Examine | None = None,
) -> Facts:
    """`known` are the index's licences, by version. `at_index` reads a release that it lacks."""

    async def examine(version: str) -> Examined | None:
        found = Examined(licence=known.get(version))
        if version not in known and version != package.pin:
            if not (at_index and (read := await at_index(version))):
                return None
            found = read
        at_deps_dev = await _examined(package, version, get, is_extra=version != package.pin)
        return found._replace(faults=(*found.faults, *at_deps_dev.faults))

    try:
        pinned = await read_release(package, package.pin, get)
    except UNREAD as failure:
        return with_gap(facts, f"advisories could not be read: {failure}")
    facts = await _with_records(facts, package, pinned, get)
    facts = await with_latest_examined(facts, examine)
    return await with_remedy(facts, package, examine, known, at_hand=())


async def with_advisories_and_licences(
    facts: Facts, package: Package, get: Get, as_written: Mapping[str, str | None] | None = None
) -> Facts:
    """`as_written` are the index's own names for the licences of the pin and the latest."""
    known: dict[str, str | None] = {}
    looked_up: set[str] = set()

    async def look_up(version: str) -> str | None:
        release = await read_release(package, version, get, is_extra=True)
        looked_up.add(version)
        return release.licence

    async def examine(version: str) -> Examined:
        return await _examined(package, version, get, is_extra=version not in known)

    if facts.newer and facts.latest and not get.stays_on_index:
        await get.ahead([_request(package, each) for each in (package.pin, facts.latest)])
    pinned = None
    try:
        pinned = await read_release(package, package.pin, get)
        known[package.pin] = pinned.licence
    except UNREAD as failure:
        facts = with_gap(facts, f"advisories and licence could not be read: {failure}")
    if facts.newer and facts.latest:
        try:
            known[facts.latest] = (await read_release(package, facts.latest, get)).licence
        except UNREAD as failure:
            facts = with_gap(facts, f"the licence of {facts.latest} could not be read: {failure}")
            facts = facts if get.stays_on_index else replace(facts, is_latest_faulty=None)
    if pinned:
        facts = await _with_records(facts, package, pinned, get)
    # Both sides come from one place: two spellings of one licence would pass for a change.
    if as_written and all(as_written.values()) and not all(map(known.get, as_written)):
        facts = await with_licences(facts, package, as_written)
    else:
        facts = await with_licences(facts, package, known, look_up)
    if facts.latest in known:
        facts = await with_latest_examined(facts, examine)
    at_hand = {*known, *looked_up}
    return await with_remedy(facts, package, examine, at_hand=at_hand) if pinned else facts


async def _examined(package: Package, version: str, get: Get, is_extra: bool) -> Examined:
    release = await read_release(package, version, get, is_extra)
    keys = [*release.advisory_keys]
    for build in package.other_builds(version):
        keys += (await read_release(package, build, get, is_extra=True)).advisory_keys
    named, other = [Advisory(id=key.id) for key in keys], replace(package, pin=version)
    if version != package.pin and named[_MOST_RECORDS:]:
        return Examined([version.__eq__, *await osv.faults(named[:_MOST_RECORDS], other, get)])
    return Examined(await osv.faults(named, other, get), release.licence)


async def _with_records(facts: Facts, package: Package, pinned: _Release, get: Get) -> Facts:
    keys = [*pinned.advisory_keys]
    # deps.dev matches in plain Maven order, so a range that starts at one build misses another.
    for build in package.other_builds(package.pin):
        try:
            keys += (await read_release(package, build, get, is_extra=True)).advisory_keys
        except UNREAD as failure:
            facts = with_remark(facts, f"the advisories of {build} were not read: {failure}")
            facts = replace(facts, may_lack_advisories=True)
    named = [Advisory(id=key.id) for key in keys]
    return await osv.with_records(facts, package, named, get, on_failure=with_gap)


async def read_release(
    package: Package, version: str, get: Get, is_extra: bool = False
) -> _Release:
    def parse(response: Response) -> _Release:
        release = decode_json(response, _Release, _EXPECTED)
        key = release.version_key
        if key and not schemes.find(package.ecosystem.scheme, version, [key.version]):
            raise UnexpectedDocument("the answer is about another release")
        return release

    if get.stays_on_index:
        scope = package.name.partition("/")[0]
        names = f"{scope}/*" if scope.startswith("@") else package.name.replace(":", "/")
        advice = f'if it is public, set public = ["pkg:{package.ecosystem.purl_type}/{names}"]'
        raise FetchFailed(_BASE, f"its name may be private, and is not sent; {advice}")
    return await get(_request(package, version, is_extra), parse)


def _request(package: Package, version: str, is_extra: bool = False) -> Request:
    name = quote(package.other_names.get(version, package.name), safe="")
    system = f"{_BASE}/systems/{package.ecosystem.deps_dev_system}"
    url = f"{system}/packages/{name}/versions/{quote(version, safe='')}"
    return Request(url, "application/json", is_extra=is_extra)
