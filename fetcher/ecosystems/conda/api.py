"""The API of the public conda channels: one document for each channel and package."""

from collections import defaultdict
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.sources.base import Get
from fetcher.sources.listing import (
    Package,
    PackageSystem,
    Unsatisfied,
    address,
    listed_facts,
    package_for,
)
from fetcher.sources.remedy import unexamined, with_remedy
from fetcher.web.messages import Request
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.versions import conda
from policies.versions.schemes import Release

# For a package that no environment file gives channels.
_USUAL_CHANNELS = ("conda-forge", "main", "anaconda", "bioconda", "pytorch", "nvidia")


class _File(Struct):
    version: str
    labels: list[str] = []
    type: str = "conda"
    upload_time: str | None = None


class _Release(Struct):
    version: str
    distributions: list[str] | None = None  # empty once its files are deleted


class _Package(Struct):
    versions: list[str]
    files: list[_File] = []
    releases: list[_Release] = []


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    """From the first channel that has the version, which is where conda takes it from."""
    channels = item.channels or _USUAL_CHANNELS
    second_best: list[Facts] = []
    for channel in channels:
        owner, _, label = channel.partition("/label/")
        url = address(get.index_url, "package", owner, item.name)
        try:
            request = Request(url, "application/json", at_index=True)
            listed = await get.json(request, _Package, "a conda package")
        except FetchFailed as failure:
            if failure.status != 404:
                raise
            continue
        releases, broken = _releases(listed, label or "main")
        package = _package(ecosystem, item, releases)
        if not (package and any(each.version == package.pin for each in releases)):
            continue
        notice = Notice(what="broken", state="yanked", scope="release", source_url=url)
        facts = replace(listed_facts(package, [notice] * (package.pin in broken)), named_by=(url,))
        if not facts.notices:
            return facts
        second_best.append(await with_remedy(facts, package, unexamined))
    wanted = f"{item.name} {item.pinned_version or item.range}"
    gap = f"none of the channels lists {wanted}: {', '.join(channels)}"
    return second_best[0] if second_best else Facts(gaps=(gap,))


def _releases(listed: _Package, label: str) -> tuple[list[Release], set[str]]:
    """Those under the label, and which of them have only files that are marked as broken."""
    files: dict[str, list[_File]] = defaultdict(list)
    for file in listed.files:
        files[file.version].append(file)
    deleted = {each.version for each in listed.releases if each.distributions == []}
    releases, broken = [], set()
    for version in listed.versions:
        ours = [f for f in files[version] if f.type == "conda" and {label, "broken"} & {*f.labels}]
        if version in deleted or (files[version] and not ours):
            continue
        if ours and all("broken" in file.labels for file in ours):
            broken.add(version)
        published = min((file.upload_time for file in ours if file.upload_time), default=None)
        releases.append(Release(version, version not in broken, published))
    return releases, broken


def _package(ecosystem: PackageSystem, item: Item, releases: list[Release]) -> Package | None:
    with suppress(Unsatisfied):
        package = package_for(ecosystem, item, releases)
        if any(each.version == package.pin for each in releases):
            return package
        # To conda, `cudnn=8.2.1` is also 8.2.1.32.
        if any(conda.starts_with(package.pin, each.version) for each in releases):
            return package_for(ecosystem, replace(item, range=f"={package.pin}"), releases)
    return None
