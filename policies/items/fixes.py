"""The smallest move that clears an item's findings, and how far behind its pin is."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from policies.items import commands
from policies.items.facts import Facts
from policies.items.freshness import WARNING_DAYS, ItemVerdict
from policies.items.item import Item, Lock, Need
from policies.items.tombstones import TombstoneIndex
from policies.versions import ranges
from policies.versions.schemes import tag

_CARET = re.compile(r"v?((?:0+\.)*\d+)")

Distance = Literal["major", "minor", "patch"]


class Fix(Struct, frozen=True, kw_only=True):
    to: str  # a version of the same thing, as upstream spells it; for a model, another model
    needs: str | None = None  # what must go with that model, such as a setting
    in_range: bool | None = None  # every range that asks for it allows `to`; None if unknown
    command: str | None = None  # for a shell, in the project's root
    held_by: tuple[str, ...] = ()  # the ids of the direct pins that have to move first


def fix_for(
    item: Item,
    facts: Facts,
    verdict: ItemVerdict,
    as_of: date,
    tombstones: TombstoneIndex,
    syntax: ranges.RangeSyntax | None = None,
) -> Fix | None:
    """None if there is nothing to fix, or if no move is known to do it."""
    if item.kind == "model":
        live = next(filter(None, (notice.successor(as_of) for notice in verdict.notices)), None)
        return Fix(to=live.name, needs=live.needs) if live else None
    to = _supported_cycle(facts, verdict, as_of) or _target(item, facts, verdict)
    if not to or tombstones.covering(replace(item, pinned_version=to, range=None), as_of):
        return None
    if not (item.locks or item.range):
        return Fix(to=to)
    locks = _one_for_each_file(item.locks)
    needs = [need for lock in locks for need in lock.needs]
    needs += [Need(item.range)] if item.range else []
    pin = facts.resolved or item.pinned_version or ""
    # A range that does not allow the pin is overridden, or is about another copy.
    allows = {
        need: _allows(syntax, need.range, to) if _allows(syntax, need.range, pin) else None
        for need in needs
    }
    relicensed = facts if "license_changed" in verdict.flags else None
    each = [_command(item, e, to, allows, syntax, relicensed) for e in locks if not e.is_typed]
    return Fix(
        to=to,
        in_range=_is_allowed(needs, allows),
        command=" && ".join(dict.fromkeys(filter(None, each))) if each and all(each) else None,
        held_by=tuple(sorted({n.through for n in needs if n.through and allows[n] is False})),
    )


def _one_for_each_file(locks: Sequence[Lock]) -> Sequence[Lock]:
    """A file may hold several copies of one release."""
    if len(locks) < 2:
        return locks
    files: dict[str, Lock] = {}
    for lock in locks:
        earlier = files[lock.path].needs if lock.path in files else ()
        files[lock.path] = replace(lock, needs=earlier + lock.needs)
    return list(files.values())


def _supported_cycle(facts: Facts, verdict: ItemVerdict, as_of: date) -> str | None:
    """For a pin whose cycle has ended or soon will: the lowest cycle that raises no warning.

    Failing that, the one that lasts longest. A cycle with no date may end with the next release.
    """
    ends_on = verdict.ends_on or date.max
    if not (facts.later_cycles and (verdict.notices or (ends_on - as_of).days <= WARNING_DAYS)):
        return None
    after = as_of if verdict.notices else ends_on
    lasting = [each for each in facts.later_cycles if (each.ends_on or date.max) > after]
    settled = (e for e in lasting if e.ends_on and (e.ends_on - as_of).days > WARNING_DAYS)
    longest = max(reversed(lasting), key=lambda each: each.ends_on or date.max, default=None)
    chosen = next(settled, longest)
    return chosen.version if chosen else None


def too_new_until(facts: Facts, verdict: ItemVerdict, least_days: int, as_of: date) -> date | None:
    """The day on which a routine upgrade's release is old enough, if that is still to come.

    A move that clears another finding does not wait.
    """
    is_routine = set(verdict.reasons) - {"older_than_max_age"} == {"newer_upstream_version"}
    day = facts.latest_on or facts.newer_since
    if not (is_routine and day and max(0, (as_of - day).days) < least_days):
        return None
    return day + timedelta(min(least_days, (date.max - day).days))


def _target(item: Item, facts: Facts, verdict: ItemVerdict) -> str | None:
    of_release = [notice for notice in verdict.notices if notice.scope == "release"]
    if facts.advisories or (verdict.notices and item.kind == "package"):
        # No release escapes a notice on the whole project, but its advisories are still worth it.
        is_worth_it = facts.advisories or len(of_release) == len(verdict.notices)
        remedy = facts.remedy
        return remedy.version if is_worth_it and remedy and remedy.keeps_license else None
    if len(of_release) < len(verdict.notices) or "license_changed" in verdict.flags:
        return None
    if (
        not facts.newer
        or facts.text
        or facts.is_latest_faulty is not False
        or facts.latest == item.pinned_version
    ):
        return None
    # Where the registry offers no tag, it is the product's version.
    if item.purl_type == "docker" and not facts.latest_ref:
        pin, latest = tag(item.pinned_version or ""), tag(facts.latest or "")
        if pin and latest and pin.family != latest.family:
            return None
    return facts.latest


def _allows(syntax: ranges.RangeSyntax | None, written: str | None, version: str) -> bool | None:
    return _is_in_range(syntax, written, version) if written else None


@lru_cache(maxsize=64)  # the dependents of a package often give one range
def _is_in_range(syntax: ranges.RangeSyntax | None, written: str, version: str) -> bool | None:
    wanted = ranges.parse(syntax, written)
    return wanted.allows(version) if wanted else None


def _is_allowed(needs: Sequence[Need], allows: Mapping[Need, bool | None]) -> bool | None:
    """pnpm's `catalog:` only points to a range, which is a need of its own."""
    answers = {allows[need] for need in needs if not (need.range or "").startswith("catalog:")}
    return False if False in answers else True if answers == {True} else None


def _command(
    item: Item,
    lock: Lock,
    to: str,
    allows: Mapping[Need, bool | None],
    syntax: ranges.RangeSyntax | None,
    relicensed: Facts | None,
) -> str | None:
    """`relicensed` are the facts, if a later release is under another licence."""
    own: set[bool | None] = set()
    of_parents: set[bool | None] = set()
    for need in lock.needs:
        (of_parents if need.through else own).add(allows[need])
    if False in of_parents or {allows[need] for need in lock.needs if need.range} == {None}:
        return None  # held back; or an alias or an override, which the usual command does not move
    in_range = _is_allowed(lock.needs, allows)
    if in_range is None:  # the usual range is then worth a try. Go has none.
        in_range = lock.manager == "go" or _is_compatible(item.pinned_version or "", to)
    update = None
    if in_range:
        # An update to the newest release in the ranges must not cross the change of licence.
        first = relicensed and relicensed.license_changed_in
        is_out_of_reach = first and any(
            _allows(syntax, n.range, first) is False for n in lock.needs
        )
        update = commands.update(item, lock, to, bool(relicensed and not is_out_of_reach))
    return update or (None if None in own else commands.install(item, lock, to))


def _is_compatible(pin: str, to: str) -> bool:
    """As for a caret range: they agree up to the first number that is not zero."""
    old, new = _CARET.match(pin), _CARET.match(to)
    return bool(old and new and old[1] == new[1])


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
