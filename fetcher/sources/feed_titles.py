"""Which releases a feed announces. A tag says so plainly; a title may be about anything."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from fetcher.documents.feeds import Feed, FeedEntry
from policies.versions import schemes

_LONGEST_TITLE = 300
_TAG_IN_ADDRESS = re.compile(
    r"(?:^tag:github\.com,2008:Repository/\d+|/releases/tag|/-/(?:tags|releases))/([^?#]+)"
)
_VERSION = r"(?<![\w@/.+-])[\w@/.+-]*?\d\.\d(?:[\w.+-]*\w)?(?![\w%])(?<!\dx)"
_VERSIONS = re.compile(rf"{_VERSION}(?:(?:,? and |, ){_VERSION})*")
_LONE_NUMBER = re.compile(r"(?<![\w.])v?\d{1,3}(?![\w.%])")
_TEST_BUILD = r"(?:nightly|alpha|beta|rc|canary|preview|snapshot|pre-?release|release candidate)"
_TEST_BUILD_BEFORE = re.compile(rf"(?i)\b{_TEST_BUILD}(?:\W+(?:build|release|version))?\W*$")
# Only next to the version: "1.4: fixes the beta API" is no test build.
_TEST_BUILD_AFTER = re.compile(
    rf"(?i)[\s(\[-]*(?:(?:is|now|in|enters|public|first)\s+)*(?:{_TEST_BUILD}|yanked|withdrawn)(?![a-z])"
)
_NOT_OUT_YET = re.compile(
    r"(?i)\b(?:roadmap|sneak|peek|plans?|planning|coming|upcoming|towards?)\b"
)
USUAL_WORDS = frozenset(
    {"announcing", "announcement", "announced", "ann", "introducing", "issued", "available", "out"}
    | {"release", "released", "releases", "version", "v", "tag", "notes", "changelog", "update"}
    | {"stable", "lts", "security", "bugfix", "patch", "maintenance", "critical", "minor", "major"}
    | {"new", "now", "is", "of", "the"}
)


class Announced(NamedTuple):
    tag: str
    title: str
    day: str | None
    is_test_build: bool = False
    product: frozenset[str] = frozenset()  # words before the version that may name another product


def words(text: str) -> frozenset[str]:
    return frozenset(re.findall("[a-z]+", text.lower()))


def announcements(feed: Feed, name: str, pin: str) -> tuple[list[Announced], list[Announced]]:
    """Those of the named product, and the others: `Sprocket 1.4`, and `Sprocket CLI 3.0`."""
    found = [each for entry in feed.entries for each in _announced(entry, words(name))]
    products = {each.product for each in found}
    ours = {each.product for each in found if schemes.find(schemes.tag, pin, [each.tag])}
    if frozenset() not in products:
        # The user's name for it may not be the feed's.
        ours |= {each for each in products if each <= words(feed.title)}
        ours |= products if len(products) == 1 < len(found) else set()
    ours.add(frozenset())
    return [a for a in found if a.product in ours], [a for a in found if a.product not in ours]


def _announced(entry: FeedEntry, name: frozenset[str]) -> list[Announced]:
    title = entry.title[:_LONGEST_TITLE]
    match = _VERSIONS.search(title)
    if not match and words(title) <= USUAL_WORDS | name:
        match = _LONE_NUMBER.search(title)
    before, after = (title[: match.start()], title[match.end() :]) if match else ("", "")
    is_test_build = bool(_TEST_BUILD_BEFORE.search(before) or _TEST_BUILD_AFTER.match(after))
    if tagged := _TAG_IN_ADDRESS.search(entry.id) or _TAG_IN_ADDRESS.search(entry.link):
        return [Announced(unquote(tagged[1]), title, entry.day, is_test_build)]
    if not match or _NOT_OUT_YET.search(before + after.partition(":")[0]):
        return []
    product: set[str] = set()
    for word in re.findall("[a-z]+", _TEST_BUILD_BEFORE.sub("", before).lower()):
        # Either end of the name will do: `Node.js` for `nodejs`, `Go` for `golang`.
        is_ours = any(part.startswith(word) or part.endswith(word) for part in name if word[1:])
        product = set() if is_ours or word in name else product | {word}
    return [
        Announced(tag, title, entry.day, is_test_build, frozenset(product - USUAL_WORDS))
        for tag in re.findall(_VERSION, match[0]) or [match[0]]
    ]
