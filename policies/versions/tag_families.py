"""Which of a repository's tags are one thing's releases: it may hold several, or rename them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from policies.versions import schemes, upgrades
from policies.versions.schemes import Version

_PLAIN_WORDS = frozenset({"release", "releases", "rel", "version", "ver", "r", "tag"})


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
    pinned = schemes.tag(pin)
    if not pinned:
        return None
    families: dict[str, dict[str, Version]] = defaultdict(dict)
    for text in tags:
        version = schemes.tag(text)
        if not version or version.channel or len(version.numbers) == 1:
            continue
        if bool(schemes.year_in(version)) == bool(schemes.year_in(pinned)):
            families[version.family][text] = version
    last = max(map(_release, (pinned, *families.pop(pinned.family, {}).values())))
    found = []
    for members in families.values():
        highest, text = max((version, text) for text, version in members.items())
        later = {_release(each) for each in members.values() if _release(each) > last}
        if not later or (len(pinned.numbers) == 1 and upgrades.floats_to(pin, text)):
            continue
        follows_on = min(map(_release, members.values())) >= last
        is_proven = len(later) >= upgrades.RELEASES_TO_MOVE_ON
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
