"""Which release to offer a pin and since when, also where a repository renames its tags."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from policies.versions import schemes
from policies.versions.schemes import LADDER, Release, Scheme, Version, tag, year_in

RELEASES_TO_MOVE_ON = 3  # so many under a new kind of name show that a project has changed to it
_LEAST_SHORT_HASH = 1_000_000
_PLAIN_WORDS = frozenset({"release", "releases", "rel", "version", "ver", "r", "tag"})


class Newest(NamedTuple):
    version: str | None
    is_newer: bool


def newest(
    scheme: Scheme, pin: str, releases: Iterable[Release], named: str | None = None
) -> Newest:
    """The release to offer a pin. `named` is the one that upstream itself calls the latest."""
    pinned = scheme(pin)
    if pinned is None:
        return Newest(None, False)
    releases = list(releases)
    offered = {
        release.version: version
        for release in releases
        if release.offered
        and (version := scheme(release.version))
        and version.family == pinned.family
    }
    choices = {text: version for text, version in offered.items() if not version.channel}
    chosen = offered.get(named) if named else None
    is_last = not any(version.key > pinned.key for version in choices.values())
    # A withdrawn pin with no stable release after it has only a pre-release to go on to.
    is_stranded = is_last and any(r.version == pin and not r.offered for r in releases)
    if chosen and chosen >= pinned and (pinned.channel or is_stranded or not chosen.channel):
        return Newest(named, chosen > pinned)
    if is_stranded and not (pinned.channel or choices):
        choices = {
            t: each for t, each in offered.items() if each.channel in LADDER and each > pinned
        }
    elif pinned.channel and is_last:
        channels = ("", pinned.channel, *LADDER)
        choices = {text: each for text, each in offered.items() if each.channel in channels}
    if not choices:
        return Newest(None, False)
    highest = max([version.key for version in choices.values()])
    # Of `v5` and `v5.0.0`, offer the one that is spelt like the pin.
    best = max(
        [text for text, version in choices.items() if version.key == highest],
        key=lambda text: (len(choices[text].numbers) == len(pinned.numbers), _build(text)),
    )
    return Newest(best, choices[best] > pinned)


def newer_since(
    scheme: Scheme, pin: str, latest: Newest, releases: Iterable[Release]
) -> date | None:
    """When the first release on the way from the pin to the latest came out, if each has a date."""
    pinned, last = scheme(pin), scheme(latest.version or "")
    if not (latest.is_newer and pinned and last):
        return None
    days = [
        release.day
        for release in releases
        if release.offered and (version := scheme(release.version))
        if pinned.key < version.key <= last.key
        if version.family == last.family and (not version.channel or version == last)
    ]
    return min(filter(None, days)) if days and all(days) else None


def released_on(latest: Newest, releases: Iterable[Release]) -> date | None:
    """When the latest came out, if it is newer than the pin."""
    days = (release.day for release in releases if release.version == latest.version)
    return next(days, None) if latest.is_newer else None


def newest_tag(pin: str, releases: Iterable[Release]) -> Newest:
    """As `newest`, knowing that a lone major floats and that an old date is no high number."""
    pinned = tag(pin)
    if pinned is None:
        return Newest(None, False)
    tags = [(release, version) for release in releases if (version := tag(release.version))]
    if len(pinned.numbers) > 1:
        tags = [(r, v) for r, v in tags if not _may_be_a_commit(v)]
    if year_in(pinned) is None:
        last_year = max((r.day.year for r, v in tags if r.day and year_in(v) is None), default=0)
        # Dates count only if the project moved to them after its last plain number.
        tags = [(r, v) for r, v in tags if (year := year_in(v)) is None or year >= last_year > 0]
    found = newest(tag, pin, [release for release, _ in tags])
    best = tag(found.version) if found.version else None
    if best == pinned and "+" in pin:
        # Tags such as `+k3s1` and `+k3s2` count a distribution's own releases.
        return Newest(found.version, _build(found.version or "") > _build(pin))
    if not best or len(pinned.numbers) > 1 or pinned.channel:
        return found
    if floats_to(pin, found.version or ""):
        return Newest(found.version, False)
    floating = [
        r.version
        for r, v in tags
        if r.offered and not v.channel and (v.family, v.numbers) == (best.family, best.numbers[:1])
    ]
    return Newest(floating[0], found.is_newer) if floating else found


def _may_be_a_commit(version: Version) -> bool:
    """A short hash can happen to hold no letter. A build number of that length looks the same."""
    is_one_long_number = len(version.numbers) == 1 and version.numbers[0] >= _LEAST_SHORT_HASH
    return is_one_long_number and year_in(version) is None


def floats_to(pin: str, release: str) -> bool:
    """A lone major (`v4`) stands for every release of that major."""
    pinned, other = tag(pin), tag(release)
    return bool(pinned and other and pinned.numbers == other.numbers[:1])


def _build(text: str) -> list[int]:
    return [int(digits[:20]) for digits in re.findall("[0-9]+", text.partition("+")[2])]


class Later(NamedTuple):
    tag: str
    is_successor: bool  # else it may be a pre-release, or a release of something else


def is_named_after(version: Version, path: str) -> bool:
    """As `save/v1` and `@acme/save@1` are after `actions/save`."""
    path = re.sub(r"\.ya?ml$", "", path.lower())
    ours, theirs = (
        {_words(text), _words(text.rpartition("/")[2])} for text in (path, _prefix(version))
    )
    return any(ours & theirs)


def later_under_another_name(pin: str, tags: Iterable[str], names: Collection[str]) -> Later | None:
    """A release above every one of the pin's family. `names` are those of what is pinned."""
    pinned = tag(pin)
    if not pinned:
        return None
    families: dict[str, dict[str, Version]] = defaultdict(dict)
    for text in tags:
        version = tag(text)
        if not version or version.channel or len(version.numbers) == 1:
            continue
        if bool(year_in(version)) == bool(year_in(pinned)):
            families[version.family][text] = version
    last = max(map(_release, (pinned, *families.pop(pinned.family, {}).values())))
    found = []
    for members in families.values():
        highest, text = max((version, text) for text, version in members.items())
        later = {_release(each) for each in members.values() if _release(each) > last}
        if not later or (len(pinned.numbers) == 1 and floats_to(pin, text)):
            continue
        follows_on = min(map(_release, members.values())) >= last
        is_proven = len(later) >= RELEASES_TO_MOVE_ON
        if highest.family == f"{pinned.family}-":  # gained a revision, or `-1` is a pre-release
            found.append((is_proven, highest, text))
        elif pinned.family == f"{highest.family}-":
            found.append((True, highest, text))
        elif all(_is_of_the_whole(each, names) for each in (pinned, highest)):
            is_same_flavour = _suffix(highest).rstrip("-") == _suffix(pinned).rstrip("-")
            if is_same_flavour or follows_on:
                found.append((is_same_flavour and follows_on and is_proven, highest, text))
        elif follows_on and (len(families) == 1 or _prefix(highest) == _prefix(pinned)):
            found.append((False, highest, text))
    if not found:
        return None
    is_successor, _, text = max(found)
    return Later(text, is_successor)


def deciding_tags(tags: Iterable[str]) -> list[str]:
    """The few that give `newest_tag` and `later_under_another_name` the same answers as all do.

    Those are the first and the last releases of each kind of tag, and their lone majors.
    """
    kinds: dict[object, set[tuple[int, ...]]] = defaultdict(set)
    parsed = []
    for text in tags:
        if v := tag(text):
            is_lone = len(v.numbers) == 1
            releases = kinds[v.family, v.channel, is_lone, not year_in(v), _may_be_a_commit(v)]
            releases.add(release := _release(v))
            parsed.append((text, v.family, release, is_lone, releases))
    for releases in kinds.values():
        releases.difference_update(sorted(releases)[1:-RELEASES_TO_MOVE_ON])
    majors = {(family, sum(release[:1])) for _, family, release, _, of in parsed if release in of}
    return [
        text
        for text, family, release, is_lone, of in parsed
        if release in of or (is_lone and (family, sum(release)) in majors)
    ]


def _is_of_the_whole(version: Version, names: Collection[str]) -> bool:
    """Its prefix names nothing but what is pinned."""
    is_plain = _PLAIN_WORDS.issuperset(_words(_prefix(version)))
    return is_plain or any(is_named_after(version, name) for name in names)


def _release(version: Version) -> tuple[int, ...]:
    return schemes.without_final_zeros(version.numbers)


def _prefix(version: Version) -> str:
    return version.family.partition("*")[0]


def _suffix(version: Version) -> str:
    return version.family.partition("*")[2]


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[a-z0-9]+", text))
