"""The smallest move that clears an item's findings, and how far behind its pin is."""

from datetime import date
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from policies.items.facts import Facts
from policies.items.freshness import ItemVerdict
from policies.items.item import Item
from policies.versions.schemes import tag

Distance = Literal["major", "minor", "patch"]


class Fix(Struct, frozen=True, kw_only=True):
    to: str  # a version of the same thing, as upstream spells it; for a model, another model
    needs: str | None = None  # what must go with that model, such as a setting
    in_range: bool | None = None  # every range that asks for it allows `to`; None if unknown
    command: str | None = None  # for a shell, in the project's root
    held_by: tuple[str, ...] = ()  # the ids of the direct pins that have to move first


def fix_for(item: Item, facts: Facts, verdict: ItemVerdict, as_of: date) -> Fix | None:
    """None if there is nothing to fix, or if no move is known to do it."""
    if item.kind == "model":
        live = next(filter(None, (notice.successor(as_of) for notice in verdict.notices)), None)
        return Fix(to=live.name, needs=live.needs) if live else None
    is_merely_behind = set(verdict.reasons) - {"older_than_max_age"} == {"newer_upstream_version"}
    return Fix(to=facts.latest) if is_merely_behind and facts.latest and not facts.text else None


def behind(item: Item, facts: Facts) -> Distance | None:
    """By the first number in which the pin and the latest differ. None if it is not behind."""
    if not facts.newer or facts.text:
        return None
    pin, latest = tag(facts.resolved or item.pinned_version or ""), tag(facts.latest or "")
    if not (pin and latest):
        return None
    same = [
        ours == theirs for ours, theirs in zip_longest(pin.numbers, latest.numbers, fillvalue=0)
    ]
    return "major" if not same[0] else "patch" if all(same[:2]) else "minor"
