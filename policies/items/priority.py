"""How urgent an item is, and which items one action settles."""

from collections.abc import Hashable, Iterable, Iterator
from datetime import date
from enum import IntEnum, auto
from typing import NamedTuple

from policies.items.facts import Advisory, Facts
from policies.items.fail_rules import ENDS_SOON, RunEffect
from policies.items.fixes import Fix
from policies.items.freshness import WARNING_DAYS, ItemVerdict
from policies.items.item import Item

SOON_DAYS = 90
FIRST_PLACES = 10  # in "Do these first"


class Tier(IntEnum):
    """Most urgent first."""

    EXPLOITED = auto()
    ENDED = auto()  # or tombstoned by the project
    ENDS_SOON = auto()
    CRITICAL = auto()
    UNRATED = auto()  # an advisory of unknown severity may be of any
    HIGH = auto()
    MEDIUM = auto()
    LOW = auto()
    NOTICE = auto()  # deprecated, under a new licence, or its source is gone
    ENDS_LATER = auto()
    ROUTINE = auto()


_OF_SEVERITY = {
    "critical": Tier.CRITICAL,
    "high": Tier.HIGH,
    "medium": Tier.MEDIUM,
    "low": Tier.LOW,
}
_OF_REASON = {
    "end_of_life": Tier.ENDED,
    "tombstoned": Tier.ENDED,
    "deprecated_upstream": Tier.NOTICE,
    "license_changed": Tier.NOTICE,
    "source_unreachable": Tier.NOTICE,
    "newer_upstream_version": Tier.ROUTINE,
}


class Urgency(NamedTuple):
    """Sorts the most urgent first."""

    tier: Tier
    next_tier: Tier  # among equals, what else is wrong with it
    is_development: bool
    is_indirect: bool
    ends_on: date


def urgency(
    item: Item, facts: Facts, verdict: ItemVerdict, effect: RunEffect, as_of: date
) -> Urgency | None:
    """By its findings that are not muted. None if nothing is to be done."""
    tiers = sorted(_tiers(facts, verdict, effect, as_of))
    if not tiers:
        return None
    # Severity orders what has ended or ends soon. Below that, production comes before all else.
    rated = (tier for tier in tiers if Tier.CRITICAL <= tier <= Tier.LOW)
    next_tier = next(rated, Tier.ROUTINE) if tiers[0] < Tier.CRITICAL else Tier.ROUTINE
    is_coming = verdict.ends_on is not None and verdict.ends_on > as_of
    ends_on = verdict.ends_on if verdict.ends_on and is_coming else date.max
    return Urgency(tiers[0], next_tier, item.development, not item.direct, ends_on)


def advisory_tier(advisory: Advisory) -> Tier:
    return _OF_SEVERITY.get(advisory.severity or "", Tier.UNRATED)


def _tiers(facts: Facts, verdict: ItemVerdict, effect: RunEffect, as_of: date) -> Iterator[Tier]:
    for finding in effect.findings:
        if advisory := finding.advisory:
            yield advisory_tier(advisory)
            if facts.is_exploited(advisory):
                yield Tier.EXPLOITED
        elif finding.reason in _OF_REASON:
            yield _OF_REASON[finding.reason]
    is_put_off = any(each.reason in ("deprecated_upstream", ENDS_SOON) for each in effect.muted)
    if verdict.ends_on and verdict.ends_on > as_of:
        days_left = (verdict.ends_on - as_of).days
        if ENDS_SOON in effect.fails:
            yield Tier.ENDS_SOON
        elif days_left <= WARNING_DAYS and not (effect.is_exempt or is_put_off):
            yield Tier.ENDS_SOON if days_left <= SOON_DAYS else Tier.ENDS_LATER


def action_key(item: Item, fix: Fix | None, tier: Tier) -> Hashable:
    """Equal for items that one action clears: a command, a parent's move, or a patch of ids."""
    if fix and fix.held_by:
        # A parent holds back many pins that are merely behind, and these would bury the one to fix.
        return "held by", fix.held_by, tier == Tier.ROUTINE
    if fix and fix.command:
        return "command", fix.command
    # Those with no provider go together too. A repository's model moves by its revision.
    is_model_id = item.kind == "model" and (item.provider or not item.purl_type)
    if is_model_id and (fix or tier == Tier.ENDED):
        return "models", item.provider, tier, fix is None
    return "item", item.id


def numbered(actions: Iterable[tuple[Hashable, Tier]]) -> dict[Hashable, int]:
    """The priority of each action, given the most urgent first and perhaps several times.

    What has ended or ends soon leaves up to half of the first places to critical advisories.
    """
    tiers: dict[Hashable, Tier] = {}
    for action, tier in actions:
        tiers.setdefault(action, tier)
    order = list(tiers)
    exploited = sum(tier == Tier.EXPLOITED for tier in tiers.values())
    start = sum(tier < Tier.CRITICAL for tier in tiers.values())
    critical = sum(tier == Tier.CRITICAL for tier in tiers.values())
    moved = min(critical, max(0, FIRST_PLACES - exploited + 1) // 2)
    place = min(start, FIRST_PLACES - moved)
    order[place : start + moved] = order[start : start + moved] + order[place:start]
    return {action: number for number, action in enumerate(order, 1)}
