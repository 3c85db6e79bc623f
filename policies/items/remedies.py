"""The search for the lowest release on offer that has no advisory and keeps the pin's licence.

Examining a release may cost requests, so the search names one at a time.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from policies.items.facts import Advisory, Remedy
from policies.licences import licences, spdx
from policies.versions import schemes
from policies.versions.schemes import Release, Scheme, Version

Fault = Callable[[str], bool]  # whether it is known to affect a version


class Examined(NamedTuple):
    faults: Sequence[Fault] = ()  # of this release; each may rule out later ones too
    licence: str | None = None


def candidates(
    scheme: Scheme, pin: str, latest: str | None, releases: Iterable[Release]
) -> list[str]:
    """The releases on offer in the pin's flavour, from the next one up to the latest."""
    pinned, last = scheme(pin), scheme(latest or "")
    if not (pinned and last):
        return []
    versions, texts = _on_offer(scheme, tuple(releases), pinned.family, last)
    return list(texts[bisect_right(versions, pinned) :])


@lru_cache(maxsize=8)  # the pins of a package come to it one after another
def _on_offer(
    scheme: Scheme, releases: tuple[Release, ...], family: str, last: Version
) -> tuple[Sequence[Version], Sequence[str]]:
    offered = {
        release.version: version
        for release in releases
        if release.offered and (version := scheme(release.version))
        if version.family == family and version <= last
        if not version.channel or version == last
    }
    texts = schemes.ascending(scheme, offered)
    return [offered[text] for text in texts], texts


def until_fixed(scheme: Scheme, advisory: Advisory) -> Fault:
    """For an advisory of which only the fix is known. With none, it affects every later release."""
    fix = min(filter(None, map(scheme, advisory.fixed_in)), default=None)
    return lambda text: not (fix and (version := scheme(text)) and version >= fix)


def keeps_licence(pinned: str | None, other: str | None) -> bool:
    """A pin that states no licence has none to keep."""
    return not spdx.read(pinned or "") or licences.compare(pinned, other) == "same"


def next_step(
    pinned: Examined,
    releases: Iterable[str],
    examined: Mapping[str, Examined],
    likely_licence: Callable[[str], str | None],
) -> Remedy | str | None:
    """The answer, or the version to examine next. None if no release clears the faults.

    Past a change of licence, only releases that are likely to have the pin's are worth examining.
    """
    remaining = _clear_of(pinned.faults, iter(releases))
    relicensed = None
    while version := next(remaining, None):
        if relicensed and not keeps_licence(pinned.licence, likely_licence(version)):
            continue
        if version not in examined:
            return version
        found = examined[version]
        if found.faults:
            remaining = _clear_of(found.faults, remaining)
            continue
        if keeps_licence(pinned.licence, found.licence):
            return Remedy(version)
        relicensed = relicensed or Remedy(version, keeps_license=False, license=found.licence)
    return relicensed


def _clear_of(faults: Iterable[Fault], versions: Iterator[str]) -> Iterator[str]:
    for affects in faults:
        versions = filterfalse(affects, versions)
    return versions
