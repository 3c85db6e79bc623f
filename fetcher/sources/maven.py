"""Maven: the artifact's versions, and the POMs of the pin and the latest for a relocation."""

from functools import partial

from msgspec.structs import replace

from fetcher.sources import deps_dev, maven_xml
from fetcher.sources.base import Get
from fetcher.sources.listing import (
    UNREAD,
    Ecosystem,
    Package,
    address,
    listed_facts,
    package_of,
    with_gap,
    with_remark,
)
from fetcher.web.messages import Request
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.versions import schemes
from policies.versions.maven import maven, newest_maven, on_any_platform

_MAVEN = Ecosystem("Maven", maven, "maven", advisory_scheme=on_any_platform)


async def read(item: Item, get: Get) -> Facts:
    group, _, artifact = item.name.rpartition("/")
    folder = address(get.index_url, *group.split("."), artifact)
    request = Request(f"{folder}/maven-metadata.xml", at_index=True)
    metadata = await get(request, partial(maven_xml.parse_metadata, artifact))
    releases = [*map(schemes.Release, metadata.versions)]
    package = package_of(_MAVEN, f"{group}:{artifact}", item.pinned_version, releases)
    newest, other_flavour = newest_maven(package.pin, metadata.versions, metadata.last_year)
    facts = listed_facts(package, newest=newest)
    if other_flavour:
        facts = with_remark(facts, f"{other_flavour} may be later, but is not named like the pin")

    latest = newest.version if newest.version and newest.is_newer else package.pin
    as_written: dict[str, str | None] = dict.fromkeys((latest, package.pin))
    for version in as_written:
        try:
            url = address(folder, version, f"{artifact}-{version}.pom")
            parse = partial(maven_xml.parse_pom, group, artifact)
            pom = await get(Request(url, at_index=True), parse)
        except UNREAD as failure:
            gap = f"cannot tell whether {version} is relocated: {failure}"
            facts = with_gap(replace(facts, listed=False), gap)
            continue
        as_written[version] = pom.licence
        if pom.relocation and not facts.notices:
            facts = replace(facts, notices=_notices(pom.relocation, package, version, latest, url))
    return await deps_dev.with_advisories_and_licences(facts, package, get, as_written)


def _notices(
    moved: maven_xml.Relocation, package: Package, version: str, latest: str, url: str
) -> tuple[Notice, ...]:
    """A relocation to another version of the same artifact concerns that release alone."""
    is_elsewhere = moved.coordinates != package.name
    notice = Notice(
        what=moved.message or "relocated",
        state="relocated",
        scope="project" if is_elsewhere and version == latest else "release",
        replacement=moved.coordinates if is_elsewhere else None,
        source_url=url,
    )
    return (notice,) if is_elsewhere or version == package.pin else ()
