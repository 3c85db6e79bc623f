"""PyPI: the project's Simple page, the pin's JSON and, for its licence, a newer release's JSON."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace
from packaging.utils import canonicalize_name

from fetcher.base.errors import FetchFailed, RateLimited
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import listing, osv
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import Package, PackageSystem, with_gap
from fetcher.sources.remedy import with_latest_examined, with_remedy
from fetcher.web.messages import Request, Response
from policies.items.facts import Advisory, Facts, Notice, merge_advisories
from policies.items.item import Item
from policies.items.messages import named_replacement
from policies.items.remedies import Examined, until_fixed
from policies.licences import licences
from policies.versions import affected, schemes
from policies.versions.schemes import pep440

_ACCEPT = (
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, "
    "text/html;q=0.1"
)
_EXPECTED = "this project's page in the index"
_AFTER_THE_NAME = r"(?:([^-]++)-.*\.(?i:whl|egg)|(.+?)\.(?i:tar(?:\.\w+)?|zip|tgz))"
# The page is a flat list of links, so no tree is built: a hostile one costs linear time.
_TAG = re.compile(
    r"""<(a|meta)\s((?:"[^"<]*+"|"[^"]{0,200}+"|'[^']{0,400}+'|[^'"<>])*+)>([^<]*)""", re.I
)
_MUST_CLOSE = (("<html", "</html>"), ("<a ", "</a>"), ("<", ">"))
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*{")
_ENDED = ("archived", "deprecated", "quarantined")


class _File(Struct, rename="kebab", gc=False):
    filename: str
    yanked: bool | str | None = False
    upload_time: str | None = None


class _Status(Struct):
    status: str = "active"
    reason: str | None = None


class _Meta(Struct, rename="kebab"):
    project_status: _Status | str | None = None
    project_status_reason: str | None = None


class _Page(Struct, rename="kebab"):
    files: list[_File]
    name: str | None = None
    versions: list[str] = field(default_factory=list)
    project_status: _Status | None = None
    meta: _Meta = field(default_factory=_Meta)


class _Project(NamedTuple):
    versions: list[str]
    installable: set[str]  # with at least one file that is not yanked
    yanked: dict[str, str]  # with every file yanked -> the reason, if any
    releases: list[schemes.Release]
    status: str
    status_reason: str


def _parse_simple(name: str, response: Response) -> _Project:
    is_json = _JSON_START.match(response.body)
    page = decode_json(response, _Page, _EXPECTED) if is_json else _from_html(response.text())
    status = page.project_status or page.meta.project_status or _Status()
    if isinstance(status, str):
        status = _Status(status, page.meta.project_status_reason)
    by_version = _files_by_version(name, page)
    if canonicalize_name(page.name or name) != name or not (
        by_version or page.versions or status.status != "active"
    ):
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}, or lists no release")
    yanked = {
        version: max(file.yanked if isinstance(file.yanked, str) else "" for file in files)
        for version, files in by_version.items()
        if files[0].yanked is not False and all(file.yanked not in (False, None) for file in files)
    }
    versions = list(dict.fromkeys([*page.versions, *by_version]))
    installable = by_version.keys() - yanked
    uploaded = {v: min([f.upload_time or "" for f in files]) for v, files in by_version.items()}
    return _Project(
        versions=versions,
        installable=installable,
        yanked=yanked,
        releases=[schemes.Release(v, v in installable, uploaded.get(v)) for v in versions],
        status=status.status,
        status_reason=status.reason or "",
    )


def _files_by_version(name: str, page: _Page) -> dict[str, list[_File]]:
    # The expression depends only on the number of words in the name, so it is seldom compiled.
    project = "[-_.]++".join(["[^-_.]++"] * len(name.split("-")))
    parts = re.compile(rf"({project})-{_AFTER_THE_NAME}").fullmatch
    as_spelt: dict[str, list[_File]] = defaultdict(list)
    start, files = "", list[_File]()
    for file in page.files:
        filename = file.filename
        # A release's files are many, and follow each other.
        if start and filename.startswith(start) and filename.endswith(".whl"):
            files.append(file)
        elif (match := parts(filename)) and (
            match[1] == name or canonicalize_name(match[1]) == name
        ):
            files = as_spelt[text := match[2] or match[3]]
            files.append(file)
            start = "" if "-" in text else f"{match[1]}-{text}-"
    listed = dict.fromkeys(page.versions).keys()
    return as_spelt if as_spelt.keys() <= listed else _joined(as_spelt, listed)


def _joined(as_spelt: dict[str, list[_File]], listed: Collection[str]) -> dict[str, list[_File]]:
    """Under one spelling of each version: the page's own, if it has one."""
    spellings = {pep440(text): text for text in listed}
    by_version: dict[str, list[_File]] = defaultdict(list)
    for text, files in as_spelt.items():
        if version := pep440(text):
            by_version[text if text in listed else spellings.setdefault(version, text)] += files
    return by_version


def _from_html(text: str) -> _Page:
    lower = text.lower()
    if any(lower.rfind(start) > lower.rfind(end) for start, end in _MUST_CLOSE):
        raise UnexpectedDocument("the page is cut short")
    files, meta = [], {}
    for tag, attributes_text, content in _TAG.findall(text):
        attributes = {
            key.lower(): html.unescape("".join(values))
            for key, *values in _ATTRIBUTE.findall(attributes_text)
        }
        if tag.lower() == "a":
            files.append(_File(html.unescape(content).strip(), attributes.get("data-yanked")))
        else:
            meta[attributes.get("name")] = attributes.get("content")
    status = meta.get("pypi:project-status") or "active"
    return _Page(files, project_status=_Status(status, meta.get("pypi:project-status-reason")))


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


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    url = f"{get.index_url}/simple/{quote(item.name, safe='')}/"
    request = Request(url, _ACCEPT, at_index=True)
    project = await get.shared(request, _parse_simple, item.name)
    try:
        package = listing.package_for(ecosystem, item, project.releases)
    except listing.Unsatisfied as why:  # a quarantined project lists no release
        return Facts(notices=tuple(_of_project(item.name, project, url)), gaps=(str(why),))
    facts = _listed(package, project, url)
    if project.status == "quarantined":
        return replace(facts, gaps=("the index withholds its advisories and licence",))
    known = {}
    if package.pin in project.versions:
        if facts.newer and facts.latest:
            await get.ahead([_request(item.name, v, get) for v in (package.pin, facts.latest)])
        try:
            pinned = await read_release(item.name, package.pin, get)
            known[package.pin] = pinned.licence
            facts = _with_pin_details(facts, package, pinned, get)
        except (FetchFailed, RateLimited) as failure:
            facts = with_gap(facts, f"advisories and licence could not be read: {failure}")
    # A release's metadata cannot be edited, but it can gain an advisory. For a fix, that is urgent.
    release_of = partial(read_release, item.name, get=get, is_fixed=not facts.is_faulty_release)
    at_hand: dict[str, _Release] = {}
    if facts.newer and facts.latest:
        try:
            at_hand[facts.latest] = await release_of(facts.latest)
            known[facts.latest] = at_hand[facts.latest].licence
        except (FetchFailed, RateLimited) as failure:
            facts = replace(facts, is_latest_faulty=None)
            facts = with_gap(facts, f"the licence of {facts.latest} could not be read: {failure}")

    async def look_up(version: str) -> str | None:
        at_hand[version] = await release_of(version, is_extra=True)
        return at_hand[version].licence

    async def examine(version: str) -> Examined | None:
        release = at_hand.get(version) or await release_of(version, is_extra=version not in known)
        latest = at_hand.get(facts.latest or "", release)
        return await _examined(release, replace(package, pin=version), latest, get)

    facts = await listing.with_licences(facts, package, known, look_up)
    if facts.latest in known:
        facts = await with_latest_examined(facts, examine)
    if package.pin not in known:
        return facts
    return await with_remedy(facts, package, examine, at_hand=at_hand)


async def _examined(
    release: _Release, package: Package, latest: _Release, get: Get
) -> Examined | None:
    if release.vulnerabilities is None:
        return None
    advisories = _advisories(release, package.pin)
    lasting = {name for each in _advisories(latest, latest.info.version) for name in each.names}
    # With no fix named, it has either ended with a last affected release, or not yet been listed
    # for the latest. Only its record tells which, and its id would reveal a private name.
    unclear = [each for each in advisories if not each.fixed_in and each.id not in lasting]
    faults = [until_fixed(pep440, each) for each in advisories if each not in unclear]
    if not get.stays_on_index:
        faults += await osv.faults(unclear, package, get, by_default=True)
    if unclear or release.info.yanked:
        faults.append(package.pin.__eq__)
    return Examined(faults, release.licence)


def _of_project(name: str, project: _Project, url: str) -> Iterator[Notice]:
    if project.status in _ENDED:
        yield Notice(
            what=project.status_reason or project.status,
            state=project.status,
            replacement=named_replacement(project.status_reason, name),
            source_url=url,
        )


def _listed(package: Package, project: _Project, url: str) -> Facts:
    pin = package.pin
    notices = list(_of_project(package.name, project, url))
    if pin in project.yanked:
        notices.append(_yank(project.yanked[pin], url))
    facts = listing.listed_facts(package, notices)
    if facts.listed and not (pin in project.installable or pin in project.yanked):
        return with_gap(replace(facts, listed=False), f"the index lists no file of version {pin}")
    return facts


def _with_pin_details(facts: Facts, package: Package, release: _Release, get: Get) -> Facts:
    # A mirror's Simple page may leave yanks out.
    if release.info.yanked and all(notice.state != "yanked" for notice in facts.notices):
        notice = _yank(release.info.yanked_reason, _release_url(package.name, package.pin, get))
        facts = replace(facts, notices=(*facts.notices, notice))
    if release.vulnerabilities is None:
        return with_gap(facts, "this index does not give advisories")
    return replace(facts, advisories=_advisories(release, package.pin))


def _advisories(release: _Release, version: str) -> tuple[Advisory, ...]:
    advisories = [
        Advisory(
            id=each.id,
            aliases=each.aliases or (),
            url=each.link,
            fixed_in=affected.next_fix(schemes.pep440, version, each.fixed_in or ()),
            summary=osv.summary_of(each.summary or each.details),
        )
        for each in release.vulnerabilities or ()
        if not each.withdrawn
    ]
    return merge_advisories(advisories, schemes.pep440)


def _yank(reason: str | None, url: str) -> Notice:
    what = (reason or "").strip() or "yanked"
    return Notice(what=what, state="yanked", scope="release", source_url=url)


def _release_url(name: str, version: str, get: Get) -> str:
    return f"{get.index_url}/pypi/{quote(name, safe='')}/{quote(version, safe='!+')}/json"


async def read_release(name: str, version: str, get: Get, **traits: bool) -> _Release:
    def parse(response: Response) -> _Release:
        release = decode_json(response, _Release, "a release's JSON")
        if not schemes.find(schemes.pep440, version, [release.info.version]):
            raise UnexpectedDocument("the answer is about another release")
        return release

    return await get(_request(name, version, get, **traits), parse)


def _request(name: str, version: str, get: Get, **traits: bool) -> Request:
    return Request(_release_url(name, version, get), "application/json", at_index=True, **traits)
