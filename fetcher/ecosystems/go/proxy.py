"""Go: the module's versions, the go.mod of the latest, and the paths of later majors."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, FileError
from fetcher.documents.base import UnexpectedDocument
from fetcher.ecosystems.go import directives
from fetcher.sources import deps_dev, listing
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, Package, PackageSystem, with_gap, with_remark
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.items.messages import named_module
from policies.versions import schemes
from policies.versions.schemes import semver

_DEPRECATED = re.compile(r"(?:^|\n\n)Deprecated: *(.*?)(?:\n\n|$)", re.DOTALL)
_PSEUDO_VERSION = re.compile(r".*[-.]\d{14}-[0-9a-f]{12}(?:\+incompatible)?")
_INCOMPATIBLE = "+incompatible"
_NO_SUCH_MODULE = (404, 410)
_MOST_MAJORS = 10
_SKIPPED_MAJORS = 1  # some modules go from v1 to v3


class _Retraction(NamedTuple):
    low: str
    high: str
    reason: str

    def covers(self, text: str) -> bool:
        low, version, high = map(semver, (self.low, text, self.high))
        return bool(low and version and high and low <= version <= high)


class _GoMod(NamedTuple):
    deprecation: str = ""
    retractions: tuple[_Retraction, ...] = ()
    is_authored: bool = False  # for code that has no go.mod, a proxy makes up one of a single line

    def retraction_of(self, version: str) -> _Retraction | None:
        return next((each for each in self.retractions if each.covers(version)), None)


def _parse_mod(response: Response) -> _GoMod:
    try:
        found = list(directives.parse(response.text(), response.url))
    except FileError as error:
        raise UnexpectedDocument("the go.mod file is cut short") from error
    module = next((each for each in found if each.verb == "module"), None)
    if not module or len(module.words) != 1:
        raise UnexpectedDocument("the answer is not a go.mod file")
    deprecated = _DEPRECATED.search(module.explanation)
    return _GoMod(
        deprecation=(" ".join(deprecated[1].split()) or "deprecated") if deprecated else "",
        retractions=tuple(
            _Retraction(each.words[0], each.words[-1], " ".join(each.explanation.split()))
            for each in found
            if each.verb == "retract" and each.words
        ),
        is_authored=len(found) > 1 or bool(module.explanation),
    )


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    path, pin = item.name, item.pinned_version or ""
    listed = await _tagged_versions(path, get) or [await _newest_commit(path, get)]
    speaker = _speaks_for_module(listed)
    try:
        mod, gap = await _mod_file(path, speaker, get), None
    except UNREAD as failure:
        mod, gap = _GoMod(), f"retractions and deprecation could not be read: {failure}"
    if mod.is_authored and not pin.endswith(_INCOMPATIBLE):
        # As for the go command: a module with a go.mod has left its older, higher tags behind.
        listed = [text for text in listed if not text.endswith(_INCOMPATIBLE)]
    if _PSEUDO_VERSION.fullmatch(pin):
        listed.append(pin)  # a commit, which no list holds
    releases = [schemes.Release(text, not mod.retraction_of(text)) for text in listed]
    package = listing.package_of(ecosystem, path, pin, releases)
    notices = _notices(package, mod, _mod_url(path, speaker, get))
    newest = package.newest(speaker if _PSEUDO_VERSION.fullmatch(speaker) else None)
    facts = listing.listed_facts(package, notices, newest)
    if gap:
        facts = with_gap(replace(facts, listed=False), gap)
    # Only the code that imports a module can move to another path.
    if item.direct:
        facts, package = await _with_later_majors(facts, package, get)
    return await deps_dev.with_advisories_and_licences(facts, package, get)


def _speaks_for_module(listed: list[str]) -> str:
    """The highest release, else the highest pre-release, even if it retracts itself."""
    ordered = schemes.ascending(schemes.semver, listed)
    compatible = [text for text in ordered if not text.endswith(_INCOMPATIBLE)] or ordered
    return (_stable(compatible) or compatible)[-1]


def _stable(listed: list[str]) -> list[str]:
    return [text for text in listed if "-" not in text]


def _notices(package: Package, mod: _GoMod, url: str) -> Iterator[Notice]:
    if mod.deprecation:
        replacement = named_module(mod.deprecation, package.name)
        yield Notice(what=mod.deprecation, replacement=replacement, source_url=url)
    if retraction := mod.retraction_of(package.pin):
        what = retraction.reason or "retracted"
        yield Notice(what=what, state="retracted", scope="release", source_url=url)


async def _with_later_majors(facts: Facts, package: Package, get: Get) -> tuple[Facts, Package]:
    """Each major is a module of its own, and only asking for it tells whether it exists."""
    majors: dict[str, list[str]] = {}
    misses = 0
    for path in _later_paths(package.name, facts.latest or package.pin):
        is_extra = bool(majors or misses)
        try:
            stable = _stable(await _tagged_versions(path, get, is_extra))
        except UNREAD as failure:
            stable = []
            # After a miss the path is only a guess, which a proxy may refuse in any way.
            if not (
                isinstance(failure, FetchFailed) and (misses or failure.status in _NO_SUCH_MODULE)
            ):
                note = with_remark if is_extra else with_gap
                facts = note(facts, f"cannot tell whether {path} exists: {failure}")
                break
        misses = 0 if stable else misses + 1
        if stable:
            majors[path] = schemes.ascending(schemes.semver, stable)
        elif misses > _SKIPPED_MAJORS:
            break
    else:
        facts = with_remark(facts, f"majors after {path} were not looked for")
    for path, listed in reversed(majors.items()):
        try:
            mod = await _mod_file(path, listed[-1], get)
        except UNREAD as failure:
            return with_gap(facts, f"the go.mod of {path} could not be read: {failure}"), package
        live = [text for text in listed if not mod.retraction_of(text)]
        if live and not mod.deprecation:
            return _offering(facts, live[-1], path), _with_majors(package, majors)
    return facts, package


def _later_paths(path: str, highest: str) -> list[str]:
    separator = "." if path.startswith("gopkg.in/") else "/"
    base = re.sub(rf"{re.escape(separator)}v\d+$", "", path)
    version = schemes.semver(highest)
    in_path = int(path[len(base) + 2 :] or 1)
    major = max(in_path, version.numbers[0] if version else 0)
    return [f"{base}{separator}v{major + step}" for step in range(1, _MOST_MAJORS + 1)]


def _offering(facts: Facts, version: str, path: str) -> Facts:
    nearer = f"; the newest at the pinned path is {facts.latest}" if facts.newer else ""
    facts = with_remark(facts, f"{version} is imported as {path}{nearer}")
    return replace(facts, latest=version, newer=True)


def _with_majors(package: Package, majors: dict[str, list[str]]) -> Package:
    paths = {version: path for path, listed in majors.items() for version in listed}
    releases = [*package.releases, *map(schemes.Release, paths)]
    return replace(package, releases=releases, other_names=paths)


class _Info(Struct, rename="pascal"):
    version: str


async def _tagged_versions(path: str, get: Get, is_extra: bool = False) -> list[str]:
    request = Request(_url(path, get, "@v", "list"), at_index=True, is_extra=is_extra)
    return await get(request, _parse_list)


async def _newest_commit(path: str, get: Get) -> str:
    """The pseudo-version of a module that has no tags."""
    return await get(Request(_url(path, get, "@latest"), at_index=True), _parse_info)


async def _mod_file(path: str, version: str, get: Get) -> _GoMod:
    return await get(Request(_mod_url(path, version, get), at_index=True), _parse_mod)


def _mod_url(path: str, version: str, get: Get) -> str:
    return _url(path, get, "@v", f"{version}.mod")


def _url(path: str, get: Get, *ending: str) -> str:
    segments = (*path.split("/"), *ending)
    return listing.address(
        get.index_url, *(re.sub("([A-Z])", r"!\1", each).lower() for each in segments)
    )


def _parse_list(response: Response) -> list[str]:
    # Some proxies put a time after each version.
    listed = [line.split()[0] for line in response.text().splitlines() if line.strip()]
    if not all(text.startswith("v") and semver(text) for text in listed):
        raise UnexpectedDocument("the answer is not a list of versions")
    return listed


def _parse_info(response: Response) -> str:
    version = decode_json(response, _Info, "a version's description").version
    if not semver(version):
        raise UnexpectedDocument("the answer names no version")
    return version
