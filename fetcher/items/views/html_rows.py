"""One item as a row of the HTML report: its labels, its words, and what its filters match."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.items.scanned import Group, ScannedItem
from fetcher.items.views import findings, first, summary
from fetcher.output.html_page import UNKNOWN, Tag
from policies.items.coverage import Skipped
from policies.items.facts import Advisory, Notice
from policies.items.freshness import WARNING_DAYS
from policies.items.item import Item, Place
from policies.items.priority import Tier, advisory_tier

OF_GROUP: dict[Group, Tag] = {
    **{g: Tag(g, e.name, e.colour, meaning=e.meaning) for g, e in findings.HEADINGS.items()},
    "unknown": UNKNOWN._replace(meaning="Not read in full, so not known to be fine"),
    "muted": Tag("muted", "Muted", "grey", False, "Its findings do not fail a run"),
    "no_notice": Tag("no_notice", "No notice", "grey", False, "Nothing that was read names it"),
    "up_to_date": Tag("up_to_date", "Up to date", "green", False, "Checked, and nothing found"),
}
PARTLY_READ = Tag("partly", "Partly read", "magenta", False, "Counted elsewhere, with a doubt")
Facets = dict[str, list[str]]  # a filter's name -> the values under which it shows the row


class Quote(NamedTuple):
    """Upstream's words, around a table's row if they have one."""

    before: str
    columns: tuple[tuple[str, str], ...]
    after: str
    source_url: str


class Row(NamedTuple):
    scanned: ScannedItem
    tags: list[Tag]
    state: str
    reasons: list[str]
    quotes: list[Quote]
    doubts: str
    advice: str
    facets: Facets


def row_of(scanned: ScannedItem) -> Row:
    has_doubts = bool(scanned.is_incomplete or scanned.unknowns)
    notices = scanned.verdict.notices or scanned.facts.notices
    return Row(
        scanned,
        list(dict.fromkeys(_tags(scanned, has_doubts))),
        _state(scanned),
        list(_reasons(scanned)),
        [_quote(notice) for notice in notices if notice.what != notice.state],
        findings.doubts(scanned) if has_doubts else "",
        _advice(scanned),
        _facets(scanned),
    )


def tone(scanned: ScannedItem) -> str:
    """The colour of its urgency."""
    tier = scanned.urgency.tier if scanned.urgency else Tier.ROUTINE
    return "red" if tier <= Tier.CRITICAL else "yellow" if tier < Tier.ROUTINE else "grey"


def _tags(scanned: ScannedItem, has_doubts: bool) -> Iterator[Tag]:
    yield OF_GROUP[scanned.group]
    ends_on = scanned.verdict.ends_on
    if ends_on and 0 < (ends_on - scanned.as_of).days <= WARNING_DAYS:
        yield OF_GROUP["ending"]
    if has_doubts and scanned.group not in ("unknown", "muted"):
        yield PARTLY_READ


def _worst_advisory(scanned: ScannedItem) -> Advisory | None:
    """A muted one only if there is no other."""
    loud = [each.advisory for each in scanned.effect.findings if each.advisory]
    return min(loud or scanned.advisories, key=advisory_tier, default=None)


def _state(scanned: ScannedItem) -> str:
    if scanned.effect.is_quiet and scanned.item.kind == "model" and scanned.verdict.notices:
        return findings.gist(scanned) + ", development" * scanned.item.development
    worst = _worst_advisory(scanned)
    is_muted = worst and not any(each.advisory for each in scanned.effect.findings)
    muted = f"muted {worst.severity or 'unrated'} advisory" if worst and is_muted else ""
    return ", ".join(filter(None, (first.state(scanned), muted)))


def _reasons(scanned: ScannedItem) -> Iterator[str]:
    """Without the quotes, which stand by themselves, and the age if that is the doubt."""
    unquoted = tuple(replace(notice, what=notice.state) for notice in scanned.verdict.notices)
    scanned = replace(scanned, verdict=replace(scanned.verdict, notices=unquoted))
    for each, text in zip(findings.sentences(scanned), findings.reasons(scanned), strict=True):
        if each.reason != "older_than_max_age" or (scanned.last_checked and scanned.unknowns):
            yield text


def _quote(notice: Notice) -> Quote:
    row = " | ".join(cell for _, cell in notice.columns)
    if not (row and row in notice.what):
        return Quote(notice.what, (), "", notice.source_url)
    before, _, after = notice.what.partition(row)
    return Quote(before.strip(" …"), notice.columns, after.strip(" …"), notice.source_url)


def _advice(scanned: ScannedItem) -> str:
    if scanned.group == "unknown" and scanned.check == "source_unreachable":
        return findings.after_a_failure(scanned)
    if scanned.group == "unknown" and scanned.unknowns:
        return ""  # the doubt says what is missing, and another check may not mend it
    return findings.advice(scanned) if any(findings.sentences(scanned)) else ""


def _facets(scanned: ScannedItem) -> Facets:
    worst = _worst_advisory(scanned)
    is_exploited = any(map(scanned.facts.is_exploited, scanned.advisories))
    return _facets_of(scanned.item, scanned.item.used_in) | {
        "severity": ["exploited"] * is_exploited + ([worst.severity or "unrated"] if worst else []),
        "advisory": [name for each in scanned.advisories for name in (each.id, *each.aliases)],
    }


def facets_of_skipped(skipped: Skipped) -> Facets:
    return _facets_of(skipped.item, skipped.used_in)


def _facets_of(item: Item | None, used_in: Sequence[Place]) -> Facets:
    facets = {
        "manifest": list(dict.fromkeys(place.path for place in used_in)),
        # What is not known to be for development alone may be in production.
        "use": ["development" if item and item.development else "production"],
    }
    if item:
        facets["ecosystem"] = [summary.ecosystem(item)]
    return facets
