"""An RSS or Atom feed of releases. It shows a window of them, with no mark for a test build."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from fetcher.documents.feeds import Feed, FeedEntry, parse_feed
from fetcher.sources.base import Get
from fetcher.web.messages import Request
from policies import versions
from policies.facts import Facts
from policies.items import Item

USUAL_COST = 1
_ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.1"
_LONGEST_TITLE = 300
_TAG_IN_ADDRESS = re.compile(
    r"(?:^tag:github\.com,2008:Repository/\d+|/releases/tag|/-/(?:tags|releases))/([^?#]+)"
)
_VERSION_IN_TITLE = re.compile(r"[\w@/.+-]*?\d+\.\d(?:[\w.+-]*\w)?|^v?\d+$|\bv\d+\b")
_TEST_BUILD = r"(?:nightly|alpha|beta|rc|canary|preview|snapshot|pre-?release|release candidate)"
_USUAL_WORDS = frozenset(
    {"announcing", "announcement", "ann", "introducing", "release", "released", "releases", "new"}
    | {"version", "v", "stable", "security", "update", "notes", "of", "for", "the", "tag", "lts"}
)


class _Announced(NamedTuple):
    tag: str
    product: frozenset[str]  # the words of the title that may name another product
    is_test_build: bool
    year: int | None


async def read(item: Item, get: Get) -> Facts:
    url, pin = item.release_feed or "", item.pinned_version or ""
    feed = await get(Request(url, _ACCEPT), lambda response: parse_feed(response.body))
    if not (pinned := versions.tag(pin)):
        return Facts(
            gaps=(f"{pin!r} is not a version that a feed's releases can be compared with",)
        )
    announced = _of_this_product(feed, item)
    pin = _prefix_for(pinned, announced, item) + pin
    newest = versions.newest_tag(pin, _releases(announced))
    listed = versions.find(versions.tag, pin, [each.tag for each in announced])
    gap = None
    if not newest.version:
        gap = f"the feed shows no stable release that compares with {pin}"
    elif not newest.is_newer and not listed and len(pinned.numbers) > 1:
        gap = f"the feed lists neither {pin} nor anything newer"
    return Facts(
        latest=newest.version, newer=newest.is_newer, live=bool(listed), gaps=(gap,) if gap else ()
    )


def _of_this_product(feed: Feed, item: Item) -> list[_Announced]:
    """A vendor's feed may announce `Sprocket 1.4` and `Sprocket CLI 3.0` side by side."""
    expected = _USUAL_WORDS | _words(item.name)
    announced = [each for entry in feed.entries if (each := _announced(entry, expected))]
    pin = versions.find(versions.tag, item.pinned_version or "", [each.tag for each in announced])
    products = {each.product for each in announced}
    ours = {each.product for each in announced if each.tag == pin}
    if frozenset() in ours or not ours:
        ours = {frozenset()} if frozenset() in products else products
    if len(ours) > 1:
        ours = {product for product in ours if product <= _words(feed.title)}
    return [each for each in announced if each.product in ours]


def _announced(entry: FeedEntry, expected: frozenset[str]) -> _Announced | None:
    title = entry.title[:_LONGEST_TITLE]
    in_title = _VERSION_IN_TITLE.search(title)
    before, after = (title[: in_title.start()], title[in_title.end() :]) if in_title else ("", "")
    # Only next to the version: "1.4: fixes the beta API" is no test build.
    is_test_build = bool(
        re.search(rf"(?i)(?:^\W*|\b){_TEST_BUILD}(?:\W+(?:build|release|version))?\W*$", before)
        or re.match(rf"(?i)[\s(\[-]*{_TEST_BUILD}(?![a-z])", after)
    )
    if tagged := _TAG_IN_ADDRESS.search(entry.id) or _TAG_IN_ADDRESS.search(entry.link):
        return _Announced(unquote(tagged[1]), frozenset(), is_test_build, entry.year)
    if not in_title:
        return None
    product = _words(re.sub(rf"(?i)\b{_TEST_BUILD}\b", "", before)) - expected
    return _Announced(in_title[0], product, is_test_build, entry.year)


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall("[a-z]+", text.lower()))


def _prefix_for(pinned: versions.Version, announced: list[_Announced], item: Item) -> str:
    """People pin `1.3.0` where the tags read `sprocket-1.3.0`."""
    families = {version.family for each in announced if (version := versions.tag(each.tag))}
    if pinned.family in families or not pinned.family.startswith("*"):
        return ""
    prefixes = {family.partition("*")[0] for family in families}
    own = [prefix for prefix in prefixes if _words(prefix) <= _USUAL_WORDS | _words(item.name)]
    return own[0] if len(own) == 1 else ""


def _releases(announced: list[_Announced]) -> list[versions.Release]:
    def line(each: _Announced) -> object:
        version = versions.tag(each.tag)
        return version and not version.channel and version.numbers[:2]

    # Where test builds fill the feed under plain numbers, one without a title is a test build too.
    test_builds = [each for each in announced if each.is_test_build and line(each)]
    test_lines = set(map(line, test_builds)) if len(test_builds) * 2 > len(announced) else set()

    def is_offered(each: _Announced) -> bool:
        return not line(each) or not (each.is_test_build or line(each) in test_lines)

    return [versions.Release(each.tag, is_offered(each), each.year) for each in announced]
