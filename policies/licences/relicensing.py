"""Where, between the pin and the latest release, the licence changed."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from policies.licences import licences
from policies.versions import schemes


class Change(NamedTuple):
    after: str  # the last release that is known to have another licence than the latest
    by: str  # the next that is known to have the latest's
    between: list[str]  # if there is none, `by` made the change


def releases_from(
    scheme: schemes.Scheme, pin: str, latest: str, listed: Iterable[str]
) -> list[str]:
    """The pin, the stable releases after it, and the latest."""
    low, high = scheme(pin), scheme(latest)
    between = [
        text
        for text in listed
        if (version := scheme(text)) and low and high and low < version < high
        if not version.channel and version.family in (low.family, high.family)
    ]
    return [pin, *schemes.ascending(scheme, between), latest]


def narrow(releases: list[str], known: Mapping[str, str | None]) -> Change:
    """The first and the last of `releases` are known to differ."""
    outcomes = [licences.compare(known.get(each), known[releases[-1]]) for each in releases]
    after = max(place for place, outcome in enumerate(outcomes) if outcome == "changed")
    by = outcomes.index("same", after)
    return Change(releases[after], releases[by], releases[after + 1 : by])
