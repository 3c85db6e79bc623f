"""An RSS or Atom feed of releases. It shows a window of them, with no mark for a test build."""

from fetcher.documents.feeds import parse_feed
from fetcher.sources.base import Get
from fetcher.sources.feed_titles import USUAL_WORDS, Announced, announcements, words
from fetcher.web.messages import Request
from policies.items.facts import Facts
from policies.items.item import Item
from policies.versions import schemes, upgrades

_ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.1"


async def read(item: Item, get: Get) -> Facts:
    url, pin = item.release_feed or "", item.pinned_version or ""
    feed = await get(Request(url, _ACCEPT), lambda response: parse_feed(response.text()))
    if not (pinned := schemes.tag(pin)):
        return Facts(
            gaps=(f"{pin!r} is not a version that a feed's releases can be compared with",)
        )
    ours, others = announcements(feed, item.name, pin)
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
        listed=bool(listed),
        gaps=(gap,) if gap else (),
    )


def _doubtful(pin: str, ours: list[Announced], others: list[Announced]) -> str | None:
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


def _prefix_for(pinned: schemes.Version, announced: list[Announced], item: Item) -> str:
    """People pin `1.3.0` where the tags read `sprocket-1.3.0`."""
    families = {version.family for each in announced if (version := schemes.tag(each.tag))}
    if pinned.family in families or not pinned.family.startswith("*"):
        return ""
    prefixes = {family.partition("*")[0] for family in families}
    own = [prefix for prefix in prefixes if words(prefix) <= USUAL_WORDS | words(item.name)]
    return own[0] if len(own) == 1 else ""


def _releases(announced: list[Announced]) -> list[schemes.Release]:
    def line(each: Announced) -> object:
        version = schemes.tag(each.tag)
        return version and not version.channel and version.numbers[:2]

    # Where test builds fill the feed under plain numbers, one without a title is a test build too.
    test_builds = [each for each in announced if each.is_test_build and line(each)]
    test_lines = set(map(line, test_builds)) if len(test_builds) * 2 > len(announced) else set()

    def is_offered(each: Announced) -> bool:
        return not line(each) or not (each.is_test_build or line(each) in test_lines)

    return [schemes.Release(each.tag, is_offered(each), each.day) for each in announced]
