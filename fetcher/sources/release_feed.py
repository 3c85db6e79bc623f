"""An RSS or Atom feed of releases. It shows a window of them, with no mark for a test build."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from fetcher.documents.feeds import Feed, FeedEntry, parse_feed
from fetcher.sources.base import Get
from fetcher.web.messages import Request
from policies.items.facts import Facts
from policies.items.item import Item
from policies.versions import schemes, upgrades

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
_USUAL_WORDS = frozenset(
    {"announcing", "announcement", "announced", "ann", "introducing", "issued", "available", "out"}
    | {"release", "released", "releases", "version", "v", "tag", "notes", "changelog", "update"}
    | {"stable", "lts", "security", "bugfix", "patch", "maintenance", "critical", "minor", "major"}
    | {"new", "now", "is", "of", "the"}
)
_ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.1"


class _Announced(NamedTuple):
    tag: str
    title: str
    day: str | None
    is_test_build: bool = False
    product: frozenset[str] = frozenset()  # words before the version that may name another product


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall("[a-z]+", text.lower()))


def _announcements(feed: Feed, name: str, pin: str) -> tuple[list[_Announced], list[_Announced]]:
    """Those of the named product, and the others: `Sprocket 1.4`, and `Sprocket CLI 3.0`."""
    found = [each for entry in feed.entries for each in _announced(entry, _words(name))]
    products = {each.product for each in found}
    ours = {each.product for each in found if schemes.find(schemes.tag, pin, [each.tag])}
    if frozenset() not in products:
        # The user's name for it may not be the feed's.
        ours |= {each for each in products if each <= _words(feed.title)}
        ours |= products if len(products) == 1 < len(found) else set()
    ours.add(frozenset())
    return [a for a in found if a.product in ours], [a for a in found if a.product not in ours]


def _announced(entry: FeedEntry, name: frozenset[str]) -> list[_Announced]:
    title = entry.title[:_LONGEST_TITLE]
    match = _VERSIONS.search(title)
    if not match and _words(title) <= _USUAL_WORDS | name:
        match = _LONE_NUMBER.search(title)
    before, after = (title[: match.start()], title[match.end() :]) if match else ("", "")
    is_test_build = bool(_TEST_BUILD_BEFORE.search(before) or _TEST_BUILD_AFTER.match(after))
    if tagged := _TAG_IN_ADDRESS.search(entry.id) or _TAG_IN_ADDRESS.search(entry.link):
        return [_Announced(unquote(tagged[1]), title, entry.day, is_test_build)]
    if not match or _NOT_OUT_YET.search(before + after.partition(":")[0]):
        return []
    product: set[str] = set()
    for word in re.findall("[a-z]+", _TEST_BUILD_BEFORE.sub("", before).lower()):
        # Either end of the name will do: `Node.js` for `nodejs`, `Go` for `golang`.
        is_ours = any(part.startswith(word) or part.endswith(word) for part in name if word[1:])
        product = set() if is_ours or word in name else product | {word}
    return [
        _Announced(tag, title, entry.day, is_test_build, frozenset(product - _USUAL_WORDS))
        for tag in re.findall(_VERSION, match[0]) or [match[0]]
    ]


async def read(item: Item, get: Get) -> Facts:
    url, pin = item.release_feed or "", item.pinned_version or ""
    feed = await get(Request(url, _ACCEPT), lambda response: parse_feed(response.text()))
    if not (pinned := schemes.tag(pin)):
        return Facts(
            gaps=(f"{pin!r} is not a version that a feed's releases can be compared with",)
        )
    ours, others = _announcements(feed, item.name, pin)
    pin = _prefix_for(pinned, ours, item) + pin
    newest = upgrades.newest_tag(pin, _releases(ours))
    listed = schemes.find(schemes.tag, pin, [each.tag for each in ours])
    gap = None
    if not newest.version:
        gap = f"the feed shows no stable release that compares with {pin}"
    elif not newest.is_newer and (title := _doubtful(pin, ours, others)):
        gap = f"the entry {title!r} may announce a newer release"
    elif not newest.is_newer and not listed and not upgrades.floats_to(pin, newest.version):
        gap = f"the feed lists neither {pin} nor anything newer"
    return Facts(
        latest=newest.version,
        newer=newest.is_newer,
        newer_since=upgrades.newer_since(schemes.tag, pin, newest, _releases(ours)),
        latest_on=upgrades.released_on(newest, _releases(ours)),
        listed=bool(listed),
        gaps=(gap,) if gap else (),
    )


def _doubtful(pin: str, ours: list[_Announced], others: list[_Announced]) -> str | None:
    """The title of an entry that was left out, but has a number that could follow the pin's."""
    pinned = schemes.tag(pin)
    for each in (*ours, *others):
        version = schemes.tag(each.tag)
        if not (pinned and version) or version.channel or each.is_test_build:
            continue
        was_left_out = each in others or version.family != pinned.family
        has_our_prefix = version.family.partition("*")[0] == pinned.family.partition("*")[0]
        could_follow = pinned.numbers < version.numbers < (pinned.numbers[0] + 2,)
        if was_left_out and has_our_prefix and could_follow:
            return each.title
    return None


def _prefix_for(pinned: schemes.Version, announced: list[_Announced], item: Item) -> str:
    """People pin `1.3.0` where the tags read `sprocket-1.3.0`."""
    families = {version.family for each in announced if (version := schemes.tag(each.tag))}
    if pinned.family in families or not pinned.family.startswith("*"):
        return ""
    prefixes = {family.partition("*")[0] for family in families}
    own = [prefix for prefix in prefixes if _words(prefix) <= _USUAL_WORDS | _words(item.name)]
    return own[0] if len(own) == 1 else ""


def _releases(announced: list[_Announced]) -> list[schemes.Release]:
    def line(each: _Announced) -> object:
        version = schemes.tag(each.tag)
        return version and not version.channel and version.numbers[:2]

    # Where test builds fill the feed under plain numbers, one without a title is a test build too.
    test_builds = [each for each in announced if each.is_test_build and line(each)]
    test_lines = set(map(line, test_builds)) if len(test_builds) * 2 > len(announced) else set()

    def is_offered(each: _Announced) -> bool:
        return not line(each) or not (each.is_test_build or line(each) in test_lines)

    return [schemes.Release(each.tag, is_offered(each), each.day) for each in announced]
