"""OSV records: the aliases, severity and fix of advisories that another source has named."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache, partial
from typing import Any
from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, Package, PackageSystem, with_remark
from fetcher.sources.remedy import RecordUnread
from fetcher.web.messages import Request, Response
from policies.base.records import cut
from policies.items.facts import UNMAINTAINED, Advisory, Facts, Notice, is_a_copy, merge_advisories
from policies.items.remedies import Fault
from policies.items.severity import severity, worst
from policies.versions import affected, schemes

_RECORDS = "https://api.osv.dev/v1/vulns"
_PAGES = "https://osv.dev/vulnerability"
_LONGEST_SUMMARY = 200


class _Package(Struct):
    ecosystem: str = ""
    name: str = ""


class _Range(Struct):
    type: str = ""
    events: tuple[dict[str, str], ...] = ()


class _Rating(Struct):
    score: str = ""


class _Affected(Struct):
    package: _Package = field(default_factory=_Package)
    ranges: tuple[_Range, ...] | None = None
    versions: tuple[str, ...] | None = None
    severity: tuple[_Rating, ...] | None = None
    database_specific: dict[str, Any] | None = None


class Record(Struct, dict=True):
    id: str
    aliases: tuple[str, ...] | None = None
    withdrawn: str | None = None
    summary: str | None = None
    details: str | None = None
    severity: tuple[_Rating, ...] | None = None
    affected: tuple[_Affected, ...] | None = None
    database_specific: dict[str, Any] | None = None

    @cached_property
    def faults(self) -> dict[tuple[PackageSystem, str, bool], Fault]:
        """By package. Each remembers its answers, as every pin tries the same later releases."""
        return {}


def summary_of(text: str | None) -> str:
    return cut(" ".join((text or "").split()), _LONGEST_SUMMARY)


async def with_records(
    facts: Facts,
    package: Package,
    named: Iterable[Advisory],
    get: Get,
    on_failure: Callable[[Facts, str], Facts],
) -> Facts:
    """An advisory whose record is not read is still a finding, under its bare id."""
    advisories: list[Advisory] = []
    notices: list[Notice] = []
    unread: dict[str, Exception] = {}
    unique = {each.id: each for each in named}.values()
    await get.ahead([*map(_request, unique)])
    for advisory in unique:
        advisory = replace(advisory, url=advisory.url or _page_of(advisory.id))
        try:
            record = await _record(advisory, get)
        except UNREAD as failure:
            unread[advisory.id] = failure
            advisories.append(advisory)
            continue
        if record.withdrawn:
            continue
        described = _described(advisory, record, package)
        if described and (kind := _informational(record, package)):
            notices.append(_notice(described, kind))
        elif described:
            advisories.append(described)
        elif not package.other_builds(package.pin):
            remark = f"{advisory.id} is listed for the pin, but its own record does not cover it"
            facts = with_remark(facts, remark)
    for error, note in ((FetchFailed, on_failure), (Deferred, with_remark)):
        if ids := [name for name, failure in unread.items() if isinstance(failure, error)]:
            which = ids[0] + (f" and {len(ids) - 1} more" if ids[1:] else "")
            facts = note(facts, f"the details of {which} were not read: {unread[ids[0]]}")
    merged = merge_advisories(advisories, package.ecosystem.scheme)
    faults = tuple(each for each in merged if not is_a_copy(each, notices))
    # What another database calls a vulnerability is reported once, as that.
    names = {name for each in faults for name in each.names}
    notices = [n for n in notices if n.state == UNMAINTAINED or names.isdisjoint(n.advisory_ids)]
    findings = names & {each.id for each in advisories}
    return replace(
        facts,
        advisories=faults,
        notices=(*facts.notices, *notices),
        undescribed=tuple(unread),
        dismissed=tuple(e.id for e in unique if e.id not in findings and e.id not in unread),
    )


def covering(records: Iterable[Record], package: Package) -> tuple[Advisory, ...]:
    """For an index that itself serves the records of all a package's releases."""
    found = (
        _described(Advisory(id=each.id, url=_page_of(each.id)), each, package)
        for each in records
        if not each.withdrawn
    )
    return merge_advisories(filter(None, found), package.ecosystem.scheme)


async def faults(
    named: Iterable[Advisory], package: Package, get: Get, by_default: bool = False
) -> list[Fault]:
    """What a move must clear, of the advisories that are listed for the package's pin.

    `by_default` is whether one affects a release of which its record cannot tell.
    """
    unique = {each.id: each for each in named}.values()
    await get.ahead([*map(_request, unique)])
    try:
        return faults_in([await _record(advisory, get) for advisory in unique], package, by_default)
    except UNREAD as failure:
        raise RecordUnread(
            failure.reason if isinstance(failure, FetchFailed) else failure
        ) from failure


def faults_in(records: Iterable[Record], package: Package, by_default: bool = False) -> list[Fault]:
    return [
        _fault(record, package, by_default)
        for record in records
        if not record.withdrawn and (found := _described(Advisory(id=record.id), record, package))
        if found.fixed_in or not _informational(record, package)  # else it is of the whole project
    ]


def _fault(record: Record, package: Package, by_default: bool) -> Fault:
    affects = cache(partial(_affects, _entries(record, package), package.ecosystem, by_default))
    return record.faults.setdefault((package.ecosystem, package.name, by_default), affects)


def _affects(
    entries: list[_Affected], ecosystem: PackageSystem, by_default: bool, version: str
) -> bool:
    coverages = (each for entry in entries for each in _coverages(entry, ecosystem, version))
    told = [each.is_affected for each in coverages if each.is_affected is not None]
    return any(told) if told else by_default


async def read_severity(advisory: Advisory, package: Package, get: Get) -> str | None:
    record = await _record(advisory, get)
    return _severity(record, _entries(record, package))


async def read_record(advisory: Advisory, package: Package, get: Get) -> Advisory | None:
    return _described(advisory, await _record(advisory, get), package)


async def _record(advisory: Advisory, get: Get) -> Record:
    return await get(_request(advisory), partial(_parse, advisory.id))


@lru_cache(maxsize=64)  # the pins of a package come to it one after another
def _parse(advisory_id: str, response: Response) -> Record:
    record = decode_json(response, Record, "an OSV record")
    if advisory_id not in (record.id, *(record.aliases or ())):
        raise UnexpectedDocument("the answer is about another advisory")
    return record


def _request(advisory: Advisory) -> Request:
    return Request(_url(advisory), "application/json", is_extra=True)


def _url(advisory: Advisory) -> str:
    return f"{_RECORDS}/{quote(advisory.id, safe='')}"


def _page_of(advisory_id: str) -> str:
    return f"{_PAGES}/{quote(advisory_id, safe='')}"


def _described(advisory: Advisory, record: Record, package: Package) -> Advisory | None:
    """None if the record plainly leaves the pin out. It is the original; lists of it lag."""
    ecosystem, entries = package.ecosystem, _entries(record, package)
    coverages = [each for entry in entries for each in _coverages(entry, ecosystem, package.pin)]
    if coverages and all(each.is_affected is False for each in coverages):
        return None
    fixes = [_as_listed(each.fixed_in, package) for each in coverages if each.fixed_in]
    return replace(
        advisory,
        aliases=(record.id, *(record.aliases or ())),
        severity=_severity(record, entries) or advisory.severity,
        # Where ranges overlap, only the last fix is outside them all.
        fixed_in=tuple(schemes.ascending(ecosystem.scheme, fixes)[-1:]),
        summary=summary_of(record.summary or record.details),
    )


def _entries(record: Record, package: Package) -> list[_Affected]:
    normal_name = package.ecosystem.normal_name
    return [
        entry
        for entry in record.affected or ()
        if entry.package.ecosystem == package.ecosystem.osv_name
        and normal_name(entry.package.name).lower() == normal_name(package.name).lower()
    ]


def _informational(record: Record, package: Package) -> str | None:
    """RustSec's mark on a record that tells of no vulnerability."""
    tables = [record.database_specific, *(e.database_specific for e in _entries(record, package))]
    marks = (table.get("informational") for table in tables if table)
    return next((mark for mark in marks if mark and isinstance(mark, str)), None)


def _notice(advisory: Advisory, kind: str) -> Notice:
    return Notice(
        what=" … ".join(filter(None, (advisory.id, advisory.summary))),
        state=kind if kind in (UNMAINTAINED, "unsound") else "deprecated",
        scope="release" if advisory.fixed_in else "project",
        source_url=_url(advisory),
        advisory_ids=tuple(dict.fromkeys((advisory.id, *advisory.aliases))),
    )


def _severity(record: Record, entries: list[_Affected]) -> str | None:
    """The database's own word, else the worst vector: those of CVSS 3 and 4 can disagree."""
    of_entries = {severity(rating.score) for each in entries for rating in each.severity or ()}
    return (
        severity(str((record.database_specific or {}).get("severity")))
        or worst(of_entries)
        or worst({severity(rating.score) for rating in record.severity or ()})
    )


def _as_listed(fix: str, package: Package) -> str:
    """With the prefix that OSV leaves out, and in the pin's flavour."""
    scheme, prefix = package.ecosystem.scheme, package.ecosystem.version_prefix
    pinned = scheme(package.pin)
    for text in (fix, *package.other_builds(fix)):
        if pinned and (build := scheme(text)) and build.family == pinned.family:
            return prefix + text.removeprefix(prefix)
    return prefix + fix.removeprefix(prefix)


def _coverages(entry: _Affected, ecosystem: PackageSystem, version: str) -> list[affected.Coverage]:
    scheme = ecosystem.advisory_scheme or ecosystem.scheme
    ordered = [each for each in entry.ranges or () if each.type in ("SEMVER", "ECOSYSTEM")]
    found = [affected.coverage(scheme, version, each.events) for each in ordered]
    # OSV fills `versions` from the ranges, and so lists builds of the fix that sort below it.
    fixes = [event.get("fixed", "") for each in ordered for event in each.events]
    is_a_fix = ecosystem.advisory_scheme and schemes.find(scheme, version, fixes)
    if not is_a_fix and schemes.find(scheme, version, entry.versions or ()):
        return [*found, affected.Coverage(True)]
    is_whole_list = entry.versions and not entry.ranges
    return found or [affected.Coverage(False if is_whole_list else None)]
