"""Maven: the artifact's versions, and the POMs of the pin and the latest for a relocation."""

import re
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.documents.base import UnexpectedDocument
from fetcher.manifests.syntax.located_xml import parse_xml, text_of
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


class _Pom(NamedTuple):
    licence: str | None
    moved_to: str = ""  # group:artifact; the same as before if only the version is sent elsewhere
    message: str = ""


def _parse_metadata(artifact: str, response: Response) -> _Metadata:
    root = _root(response, "metadata", "an artifact's metadata")
    listed = _texts(root, "versioning/versions/version")
    if not listed or text_of(root, "artifactId") not in ("", artifact):
        raise UnexpectedDocument("the answer lists no version of this artifact")
    year = re.match("[0-9]{4}", text_of(root, "versioning/lastUpdated"))
    return _Metadata(listed, int(year[0]) if year else None)


def _parse_pom(group: str, artifact: str, response: Response) -> _Pom:
    root = _root(response, "project", "a POM")
    licence = licences.stated_in_list(_texts(root, "licenses/license/name"))
    # The whole path matters: the shade plugin has `relocation` elements too.
    moved = root.find("distributionManagement/relocation")
    if moved is None:
        return _Pom(licence)
    coordinates = f"{text_of(moved, 'groupId') or group}:{text_of(moved, 'artifactId') or artifact}"
    properties = {"project.groupId": group, "project.artifactId": artifact} | {
        each.tag: text_of(each, ".") for each in root.iterfind("properties/*")
    }
    coordinates = re.sub(r"\$\{([^${}]+)}", lambda m: properties.get(m[1], m[0]), coordinates)
    return _Pom(licence, coordinates, text_of(moved, "message"))


def _root(response: Response, tag: str, expected: str) -> Element:
    try:
        return parse_xml(response.text().lstrip(), response.url, tag)
    except InputError as error:
        raise UnexpectedDocument(f"the answer is not {expected}") from error


def _texts(element: Element, path: str) -> list[str]:
    return [text for each in element.iterfind(path) if (text := text_of(each, "."))]


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    group, _, artifact = item.name.rpartition("/")
    folder = listing.address(get.index_url, *group.split("."), artifact)
    request = Request(f"{folder}/maven-metadata.xml", at_index=True)
    metadata = await get(request, partial(_parse_metadata, artifact))
    releases = [*map(schemes.Release, metadata.versions)]
    package = listing.package_of(ecosystem, f"{group}:{artifact}", item.pinned_version, releases)
    newest, other_flavour = newest_maven(package.pin, metadata.versions, metadata.last_year)
    facts = listing.listed_facts(package, newest=newest)
    if other_flavour:
        facts = with_remark(facts, f"{other_flavour} may be later, but is not named like the pin")

    latest = newest.version if newest.version and newest.is_newer else package.pin
    as_written: dict[str, str | None] = dict.fromkeys((latest, package.pin))
    for version in as_written:
        try:
            url = listing.address(folder, version, f"{artifact}-{version}.pom")
            parse = partial(_parse_pom, group, artifact)
            pom = await get(Request(url, at_index=True), parse)
        except UNREAD as failure:
            gap = f"cannot tell whether {version} is relocated: {failure}"
            facts = with_gap(replace(facts, listed=False), gap)
            continue
        as_written[version] = pom.licence
        if pom.moved_to and not facts.notices:
            facts = replace(facts, notices=_notices(pom, package, version, latest, url))
    return await deps_dev.with_advisories_and_licences(facts, package, get, as_written)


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
