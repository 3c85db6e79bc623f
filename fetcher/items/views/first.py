"""The words of "Do these first", and an item's state in a few words, for every format."""

import shlex
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from fetcher.items.scanned import Scan, ScannedItem, Step
from fetcher.items.views import findings
from fetcher.output.terminal import count, label, places
from policies.items.fail_rules import ENDS_SOON
from policies.items.freshness import WARNING_DAYS
from policies.items.item import spelt
from policies.items.priority import Tier, advisory_tier

TITLE = "Do these first"
_MOST_NAMED = 3
_OF_REASON = {
    "tombstoned": "tombstoned",
    "license_changed": "new licence",
    "source_unreachable": "source unreachable",
}


class Action(NamedTuple):
    """A step in words."""

    step: Step
    what: str
    why: str
    where: str
    command: str | None
    named: tuple[ScannedItem, ...]  # the items that `what` names


def actions(scan: Scan) -> list[Action]:
    return [_action(step, scan.patched) for step in scan.first]


def _action(step: Step, patched: Set[str]) -> Action:
    lead = step.items[0]
    used_in = list(dict.fromkeys(place for each in step.items for place in each.item.used_in))
    is_alone = len(step.items) == 1
    role = ["development"] * all(each.item.development for each in step.items)
    why = ", ".join([*_states(lead, has_date=is_alone), *role])
    if len({tuple(_states(each, has_date=False)) for each in step.items}) > 1:
        why = f"at worst {why}"
    what, named = _what(step.items)
    return Action(step, what, why, places(used_in), _command(step, patched), step.items[:named])


def _what(items: Sequence[ScannedItem]) -> tuple[str, int]:
    """The words, and how many of the items they name."""
    lead, names = items[0], some([label(each.item) for each in items])
    if not lead.fix:
        return f"{names}: {findings.advice(lead)}", 1
    if parents := [spelt(each) for each in lead.fix.held_by]:
        holds = "hold" if parents[1:] else "holds"
        return f"Upgrade {some(parents)}, which {holds} back {names}", _MOST_NAMED
    if lead.item.kind != "model" or lead.item.purl_type:
        moves = [f"{label(each.item)} to {each.fix.to}" for each in items if each.fix]
        return f"Upgrade {some(moves)}", _MOST_NAMED
    if items[1:]:
        models = f"{lead.item.provider} models" if lead.item.provider else "models"
        return f"Replace {len(items):,} {models} with their successors", 0
    return f"Replace {names} with {lead.fix.to}" + f" ({lead.fix.needs})" * bool(lead.fix.needs), 1


def _command(step: Step, patched: Set[str]) -> str | None:
    lead = step.items[0]
    if lead.fix and lead.fix.command:
        return lead.fix.command
    if not lead.item.used_in:
        return None  # no project has it, so there is nothing to patch or to look up
    moved = [each for each in step.items if each.item.id in patched]
    if not moved:
        return shlex.join(["freshness", "show", label(lead.item)])
    # With no id, it takes all that fails the run. Development does only under an option.
    is_implied = moved[2:] and all(
        e.effect.fails_on_finding and not e.item.development for e in moved
    )
    ids = [] if is_implied else [label(each.item) for each in moved]
    return shlex.join(["freshness", "fix", *ids])


def some(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    *others, last = [
        *names[:_MOST_NAMED],
        *[f"{len(names) - _MOST_NAMED:,} more"] * bool(names[_MOST_NAMED:]),
    ]
    return f"{', '.join(others)} and {last}" if others else last


def state(scanned: ScannedItem, has_date: bool = True) -> str:
    """Its findings that are not muted, with their severity, and whether only development has it."""
    return ", ".join([*_states(scanned, has_date), *["development"] * scanned.item.development])


def _states(scanned: ScannedItem, has_date: bool) -> Iterator[str]:
    found, ends_on = scanned.effect.findings, scanned.verdict.ends_on
    reasons = {each.reason for each in found}
    advisories = [each.advisory for each in found if each.advisory]
    if any(map(scanned.facts.is_exploited, advisories)):
        yield "exploited"
    days_left = (ends_on - scanned.as_of).days if ends_on else 0
    if "end_of_life" in reasons:
        yield f"ended {ends_on}" if has_date and ends_on and days_left <= 0 else "ended"
    elif days_left > 0 and (days_left <= WARNING_DAYS or ENDS_SOON in reasons):
        yield f"ends in {count(days_left, 'day')}"
    elif "deprecated_upstream" in reasons:
        yield scanned.verdict.notices[0].state
    if advisories:
        worst = min(advisories, key=advisory_tier)
        others = f" and {len(advisories) - 1:,} more" if advisories[1:] else ""
        yield f"{worst.severity or 'unrated'} advisory{others}"
    yield from (words for reason, words in _OF_REASON.items() if reason in reasons)
    if scanned.urgency and scanned.urgency.tier == Tier.ROUTINE:
        yield "changed" if scanned.facts.text else f"{scanned.behind or 'new'} release"
