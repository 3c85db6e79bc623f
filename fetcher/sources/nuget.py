"""NuGet: unlisting, deprecation, licences and advisories, all from the package's registration."""

from collections.abc import Iterator

from msgspec.structs import replace

from fetcher.sources import deps_dev, nuget_registration, osv
from fetcher.sources.base import Get
from fetcher.sources.licence_history import with_licences
from fetcher.sources.listing import Ecosystem, Package, listed_facts, package_of, with_remark
from fetcher.sources.nuget_registration import Deprecation, Entry, Registration
from policies.items.facts import Advisory, Facts, Notice, Scope
from policies.items.item import Item
from policies.licences import licences
from policies.versions import schemes, upgrades

_NUGET = Ecosystem("NuGet", schemes.nuget, "nuget")
_SEVERITIES = {"0": "low", "1": "medium", "2": "high", "3": "critical"}


async def read(item: Item, get: Get) -> Facts:
    registration = await nuget_registration.read(item.name, item.pinned_version or "", get)
    entries = registration.entries
    listed = [
        schemes.Release(version, entry.is_listed, entry.published)
        for version, entry in entries.items()
    ]
    package = package_of(_NUGET, item.name, item.pinned_version, listed)
    last_word = _ending_the_package(package, registration)
    if not last_word:
        clean = [
            schemes.Release(v, e.is_listed and not e.deprecation, e.published)
            for v, e in entries.items()
        ]
        package = replace(package, releases=clean)
    package = replace(package, has_every_release=registration.has_every_release)
    newest = package.newest() if registration.has_latest else upgrades.Newest(None, False)
    facts = listed_facts(package, _notices(package, last_word, registration), newest)
    if package.pin in entries:
        facts = replace(facts, named_by=(registration.urls[package.pin],))
    if registration.gaps:
        facts = replace(facts, listed=False, gaps=tuple(registration.gaps))
    known = {v: licences.stated(None, entry.license_expression) for v, entry in entries.items()}
    facts = await with_licences(facts, package, known)
    if not (registration.gives_advisories and package.pin in entries):
        return await deps_dev.with_advisories(facts, package, get) if entries else facts
    # The index has settled which advisories there are, so their records are only an extra.
    named = _advisories(entries[package.pin])
    return await osv.with_records(facts, package, named, get, on_failure=with_remark)


def _ending_the_package(package: Package, registration: Registration) -> Entry | None:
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


def _successor(deprecation: Deprecation, package: Package) -> str | None:
    """The alternate package may be a later release of the same one."""
    name = deprecation.alternate_package.id if deprecation.alternate_package else ""
    return name if name.lower() not in ("", package.name.lower()) else None


def _notices(
    package: Package, last_word: Entry | None, registration: Registration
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


def _advisories(entry: Entry) -> Iterator[Advisory]:
    for each in entry.vulnerabilities or ():
        yield Advisory(
            id=each.advisory_url.rstrip("/").rpartition("/")[2],
            url=each.advisory_url,
            severity=_SEVERITIES.get(str(each.severity)),
        )
