"""Ranges of versions, and the release that an installer takes for one.

An ecosystem gives its syntax as a `RangeSyntax`. Most can be built from `comparisons`.
"""

import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

from policies.versions.schemes import Release, Scheme, Version

ANY = "*"  # the range of a bare name in every ecosystem; no syntax needs to read it
LONGEST_RANGE = 256

_OPERATORS = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Range(NamedTuple):
    allows: Callable[[str], bool]  # is given a version as its index spells it
    takes_prereleases: bool = False  # else one is taken only if no stable release is allowed


RangeSyntax = Callable[[str], Range | None]  # None for a text that is no range


def parse(syntax: RangeSyntax | None, text: str) -> Range | None:
    if text == ANY:
        return Range(lambda version: True)
    return syntax(text) if syntax and len(text) <= LONGEST_RANGE else None


def comparisons(scheme: Scheme, bounds: Iterable[tuple[str, str]]) -> Range | None:
    """The range in which all hold, as `[(">=", "1.2"), ("<", "2")]`.

    It allows pre-releases only if a bound is one.
    """
    tests = []
    for sign, text in bounds:
        if sign not in _OPERATORS or not (bound := scheme(text)):
            return None
        tests.append((_OPERATORS[sign], bound))
    takes_prereleases = any(bound.channel for _, bound in tests)

    def allows(text: str) -> bool:
        version = scheme(text)
        if not version or (version.channel and not takes_prereleases):
            return False
        return all(holds(version, bound) for holds, bound in tests)

    return Range(allows, takes_prereleases)


def any_of(alternatives: Iterable[Range | None]) -> Range | None:
    """None if any of them is None."""
    alternatives = list(alternatives)
    ranges = [each for each in alternatives if each]
    if not ranges or len(ranges) < len(alternatives):
        return None
    return Range(
        lambda version: any(each.allows(version) for each in ranges),
        any(each.takes_prereleases for each in ranges),
    )


class _Preference(NamedTuple):
    """An installer takes the greatest."""

    is_offered: bool
    is_upstreams_latest: bool
    is_in_wanted_channel: bool
    version: Version
    spelling: str


def resolve(
    scheme: Scheme, wanted: Range, releases: Iterable[Release], named: str | None = None
) -> str | None:
    """The newest release that the range allows, or `named`, upstream's latest, if it allows that.

    A withdrawn release comes last: where nothing else is left, its notice is the finding.
    """
    allowed = [
        _Preference(
            is_offered=release.offered,
            is_upstreams_latest=release.offered and release.version == named,
            is_in_wanted_channel=wanted.takes_prereleases or not version.channel,
            version=version,
            spelling=release.version,
        )
        for release in releases
        if (version := scheme(release.version)) and wanted.allows(release.version)
    ]
    return max(allowed).spelling if allowed else None
