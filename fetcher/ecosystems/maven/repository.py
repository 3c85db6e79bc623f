"""Maven: the artifact's versions, and the POMs of the pin and the latest for a relocation."""

import re
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.documents.base import UnexpectedDocument
from fetcher.ecosystems.maven import boms, hosts
from fetcher.ecosystems.maven.ranges import is_exact
from fetcher.manifests.syntax.located_xml import text_of
from fetcher.sources import deps_dev, listing
from fetcher.sources.base import Get
from fetcher.sources.listing import UNREAD, Package, PackageSystem, with_gap, with_remark
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.licences import licences
from policies.versions import schemes
from policies.versions.maven import newest_maven


class _Metadata(NamedTuple):
    versions: list[str]
    last_year: int | None  # of the last upload


class _Listings(NamedTuple):
    home_of: dict[str, str]  # each version's repository
    last_year: int | None
    remarks: tuple[str, ...]

    def home(self, version: str) -> str:
        return self.home_of.get(version) or next(iter(self.home_of.values()))


class _Pom(NamedTuple):
    licence: str | None
    moved_to: str = ""  # group:artifact; the same as before if only the version is sent elsewhere
    message: str = ""
    first_dependency: tuple[str, str] | None = None  # its name and version


def _parse_metadata(artifact: str, response: Response) -> _Metadata:
    root = boms.root_of(response, "metadata", "an artifact's metadata")
    listed = _texts(root, "versioning/versions/version")
    if not listed or text_of(root, "artifactId") not in ("", artifact):
        raise UnexpectedDocument("the answer lists no version of this artifact")
    year = re.match("[0-9]{4}", text_of(root, "versioning/lastUpdated"))
    return _Metadata(listed, int(year[0]) if year else None)


def _parse_pom(group: str, artifact: str, response: Response) -> _Pom:
    root = boms.root_of(response, "project", "a POM")
    licence = licences.stated_in_list(_texts(root, "licenses/license/name"))
    # The whole path matters: the shade plugin has `relocation` elements too.
    moved = root.find("distributionManagement/relocation")
    if moved is None:
        needed = root.find("dependencies/dependency")
        if needed is None:
            return _Pom(licence)
        name = f"{text_of(needed, 'groupId')}:{text_of(needed, 'artifactId')}"
        return _Pom(licence, first_dependency=(name, text_of(needed, "version")))
    coordinates = f"{text_of(moved, 'groupId') or group}:{text_of(moved, 'artifactId') or artifact}"
    properties = {"project.groupId": group, "project.artifactId": artifact} | {
        each.tag: text_of(each, ".") for each in root.iterfind("properties/*")
    }
    coordinates = re.sub(r"\$\{([^${}]+)}", lambda m: properties.get(m[1], m[0]), coordinates)
    return _Pom(licence, coordinates, text_of(moved, "message"))


def _texts(element: Element, path: str) -> list[str]:
    return [text for each in element.iterfind(path) if (text := text_of(each, "."))]


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    managed = item.managed and await boms.managed_version(item, item.managed, get)
    if managed and "${" in managed.version:
        return Facts(gaps=(f"its managed version, {managed.version}, is set by no POM",))
    if managed and not is_exact(managed.version):
        item = replace(item, range=managed.version)
    elif managed:
        item = replace(item, pinned_version=managed.version)
    elif item.managed and item.managed.tool == "maven":
        return Facts(gaps=(f"none of {', '.join(item.managed.poms)} gives it a version",))
    found = await _listings(ecosystem, item, get)
    releases = [*map(schemes.Release, found.home_of)]
    if item.managed and not managed:
        return _of_an_unknown_release(found)
    package = listing.package_for(ecosystem, item, releases, name=item.name.replace("/", ":"))
    newest, other_flavour = newest_maven(package.pin, found.home_of, found.last_year)
    if package.pin in found.home_of and not ecosystem.scheme(package.pin):
        # Maven puts a name, such as the release train `Hoxton.SR12`, before every number.
        newest, _ = newest_maven("0", found.home_of, found.last_year)
    facts = replace(listing.listed_facts(package, newest=newest), remarks=found.remarks)
    if other_flavour:
        facts = with_remark(facts, f"{other_flavour} may be later, but is not named like the pin")
    if found.home(package.pin) == hosts.JITPACK:  # which starts a build when asked for a POM
        return with_remark(facts, "only the versions of a release at JitPack are read")
    facts, poms = await _with_poms(facts, package, found, get)
    if managed:
        facts = replace(facts, resolved=package.pin)
    if facts.listed:  # the first document that was read may be a BOM, or another repository's
        facts = replace(facts, named_by=(_metadata_url(found.home(package.pin), item.name),))
    if managed and managed.by:  # which is watched itself, and is what a team upgrades
        by = managed.by.replace("/", ":").replace("@", " ")
        facts = replace(facts, managed_by=by, newer=False, newer_since=None)
        poms = {package.pin: poms[package.pin]}
    if item.name.endswith(hosts.MARKER):
        return await _with_advisories_of_plugin(facts, package, poms[package.pin], get)
    as_written = {version: pom.licence for version, pom in poms.items()}
    home = found.home(package.pin)
    if home != get.index_url and not hosts.has_advisories(home):
        facts = await listing.with_licences(facts, package, as_written)
        return with_remark(facts, f"deps.dev has no advisories for the releases at {home}")
    return await deps_dev.with_advisories_and_licences(facts, package, get, as_written)


async def _with_advisories_of_plugin(
    facts: Facts, plugin: Package, marker: _Pom, get: Get
) -> Facts:
    """A plugin's marker has no code. Advisories name the one artifact that it depends on."""
    if not marker.first_dependency:
        return with_remark(facts, "advisories are unknown: the plugin's marker names no artifact")
    code = Package(plugin.ecosystem, *marker.first_dependency, ())
    try:
        await deps_dev.read_release(code, code.pin, get)
    except UNREAD as failure:
        if isinstance(failure, FetchFailed) and failure.status == 404:
            return with_remark(facts, f"advisories are unknown: deps.dev lacks {code.name}")
    # Where the two share their versions, the marker's latest is a release of the artifact.
    known = dict.fromkeys([facts.latest] if facts.latest and code.pin == plugin.pin else [])
    return await deps_dev.with_advisories(facts, code, get, known)  # any other failure is its gap


def _of_an_unknown_release(found: _Listings) -> Facts:
    """Gradle may take the version from another library's needs. That is no fault, and not fine."""
    why = "version unknown: no platform manages it, so only Gradle can tell"
    latest, _ = newest_maven("0", found.home_of, found.last_year)
    return Facts(latest=latest.version or [*found.home_of][-1], remarks=(why,))


def _metadata_url(repository: str, name: str) -> str:
    group, _, artifact = name.rpartition("/")
    return listing.address(repository, *group.split("."), artifact, "maven-metadata.xml")


async def read_metadata(repository: str, name: str, get: Get) -> _Metadata:
    request = Request(_metadata_url(repository, name), at_index=True)
    return await get(request, partial(_parse_metadata, name.rpartition("/")[2]))


async def _listings(ecosystem: PackageSystem, item: Item, get: Get) -> _Listings:
    """Once a repository lists the pin, no other that might have it is asked."""
    always, others = hosts.homes(item, item.name, get)
    home_of: dict[str, str] = {}
    years, failures = [], []

    def has_the_pin() -> bool:
        pin = item.pinned_version
        return bool(schemes.find(ecosystem.scheme, pin, home_of) if pin else home_of)

    for repository in (*always, *others):
        if repository in others and has_the_pin():
            break
        try:
            metadata = await read_metadata(repository, item.name, get)
        except FetchFailed as failure:
            # What the next one lists may be years out of date, so it is no stand-in.
            if repository == always[0] and failure.status != 404:
                raise
            failures.append(failure)
            continue
        home_of = dict.fromkeys(metadata.versions, repository) | home_of
        years.append(metadata.last_year)
    if not home_of:
        raise failures[0]
    remarks = (f"later releases may be unread: {each}" for each in failures if each.status != 404)
    return _Listings(home_of, max(filter(None, years), default=None), tuple(remarks))


async def _with_poms(
    facts: Facts, package: Package, found: _Listings, get: Get
) -> tuple[Facts, dict[str, _Pom]]:
    """With any relocation, and the POMs of the pin and the latest. An unread one is empty."""
    group, _, artifact = package.name.rpartition(":")
    latest = facts.latest if facts.latest and facts.newer else package.pin
    poms = dict.fromkeys((latest, package.pin), _Pom(None))
    for version in poms:
        try:
            url = boms.pom_url(found.home(version), f"{group}/{artifact}", version)
            pom = await get(Request(url, at_index=True), partial(_parse_pom, group, artifact))
        except UNREAD as failure:
            gap = f"cannot tell whether {version} is relocated: {failure}"
            facts = with_gap(replace(facts, listed=False), gap)
            continue
        poms[version] = pom
        if pom.moved_to and not facts.notices:
            facts = replace(facts, notices=_notices(pom, package, version, latest, url))
    return facts, poms


def _notices(
    pom: _Pom, package: Package, version: str, latest: str, url: str
) -> tuple[Notice, ...]:
    """A relocation to another version of the same artifact concerns that release alone."""
    is_elsewhere = pom.moved_to != package.name
    notice = Notice(
        what=pom.message or "relocated",
        state="relocated",
        scope="project" if is_elsewhere and version == latest else "release",
        replacement=pom.moved_to if is_elsewhere else None,
        source_url=url,
    )
    return (notice,) if is_elsewhere or version == package.pin else ()
