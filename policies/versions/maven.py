"""Maven's version order, and the flavours and dated builds that it knows nothing of."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from policies.versions import schemes, upgrades
from policies.versions.schemes import Release, Version
from policies.versions.upgrades import Newest

_DATED = "dated"
_SHAPE = re.compile(r"v?(\d+(?:\.\d+)*)([\w.+-]*)", re.ASCII)
_DAY = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d")
# Words for a plain release, and the serial numbers of Eclipse and Jenkins.
_NO_FLAVOUR = re.compile(
    r"(?<![a-z])(?:v\d{8}\d*|v[0-9a-f_]{12,}|(?:final|ga|release|sp|sr|sec|patch|incubating)"
    r"(?![a-z]))"
)
_PRERELEASE = re.compile(
    r"(?<![a-z])(?:(?:alpha|beta|milestone|rc|cr|snapshot|preview|pre|dev|ea|eap|nightly|test"
    r"|experimental)(?![a-z])|(?:a|b|m|pr)[.-]?\d|(?=\d*[a-f])(?=[a-f]*\d)g?[0-9a-f]{7,}\b)"
)
# After a platform's name the number is part of the flavour: `jre8` is not `jre11`.
_FLAVOUR = re.compile(r"(?:jre|jdk|java|scala|groovy|spark|hadoop)[._-]?\d+(?:\.\d+)?|[a-z]{2,}")
# Builds of one release's code. A vendor's suffix, such as `-redhat-1`, may carry a fix of its own.
_PLATFORM = re.compile(
    r"[._-](?:(?:jre|jdk|java|scala|groovy|spark|hadoop)(?:[._-]?\d+(?:\.\d+)?)?|android"
    r"|jakarta|javax)(?![a-z])"
)


@lru_cache(maxsize=4096)
def maven(text: str) -> Version | None:
    """A flavour (`-jre`) is a family, and so are builds that are named after their day."""
    from univers.maven import Version as MavenVersion

    text = text.lower().removesuffix(".release")
    match = _SHAPE.fullmatch(text) if len(text) <= schemes.LONGEST_VERSION else None
    if not match:
        return None
    numbers = tuple(map(int, match[1].split(".")))
    qualifier = _NO_FLAVOUR.sub("", match[2])
    stage = _PRERELEASE.search(qualifier)
    flavour = "-".join(_FLAVOUR.findall(_PRERELEASE.sub("", qualifier)))
    in_maven = MavenVersion(text.removeprefix("v"))  # type: ignore[no-untyped-call]
    # Maven puts a word that it does not know, such as `preview`, above the release.
    key = (schemes.without_final_zeros(numbers), not stage, in_maven)
    family = _DATED if _DAY.match(match[1]) else flavour
    return Version(key, schemes.channel_of(stage[0]) if stage else "", family, numbers)


def on_any_platform(text: str) -> Version | None:
    """The order for advisories, which name one build of a release and mean them all."""
    return maven(_PLATFORM.sub("", text.lower()))


def newest_maven(pin: str, listed: Iterable[str], last_year: int | None) -> tuple[Newest, str]:
    """The release to offer, and any later one that is of another flavour and was not offered.

    `last_year` is that of the last upload: dated builds from before it are old, not high.
    """
    releases = [Release(text) for text in listed]
    found = upgrades.newest(maven, pin, releases)
    if not (pinned := maven(pin)):
        return found, ""
    best = max(pinned, maven(found.version or pin) or pinned)
    later: dict[str, dict[str, Version]] = defaultdict(dict)
    for text, _, _ in releases:
        version = maven(text)
        if version and not version.channel and _is_later(version, best, last_year):
            later[version.family][text] = version
    # Guava's plain releases end at 23.0, and the `-jre` ones go on.
    successors = [
        family
        for family, members in later.items()
        if "" in (family, pinned.family) and len(members) >= upgrades.RELEASES_TO_MOVE_ON
    ]
    candidates = [(v, text) for family in successors or later for text, v in later[family].items()]
    highest = max(candidates)[1] if candidates else ""
    return (Newest(highest, True), "") if successors else (found, highest)


def _is_later(version: Version, best: Version, last_year: int | None) -> bool:
    if version.family == best.family:
        return False
    if version.family == _DATED:
        return schemes.year_in(version) == last_year
    if best.family == _DATED:
        return (schemes.year_in(best) or 0) < (last_year or 0)
    return schemes.without_final_zeros(version.numbers) > best.numbers
