"""The freshness policy: what is known of an item, and a date, give its flags and its action."""

from collections.abc import Mapping
from datetime import date
from types import MappingProxyType
from typing import get_args

from msgspec import Struct, field

from policies.items.facts import Facts, Notice
from policies.items.records import Action, Flag, Kind
from policies.licences import licences

_MAX_AGE_DAYS: Mapping[Kind, int] = MappingProxyType(
    {"package": 30, "repository": 30, "api": 14, "model": 14, "dataset": 90, "page": 30, "tool": 30}
)
_FAILURES_TO_FLAG = 2
WARNING_DAYS = 365  # an end that is nearer than this is counted down

ACTIONS: tuple[Action, ...] = get_args(Action)
REASONS: tuple[str, ...] = (*get_args(Flag), "advisory", "tombstoned")


class FreshnessPolicy(Struct, frozen=True, kw_only=True):
    max_age_days: Mapping[Kind, int] = field(default_factory=dict)  # kinds left out: the spec's

    def max_age(self, kind: Kind) -> int:
        return self.max_age_days.get(kind, _MAX_AGE_DAYS[kind])


class ItemFacts(Struct, frozen=True, kw_only=True):
    """All that the policy needs to know of one item."""

    kind: Kind
    last_checked: date | None = None
    failures_in_a_row: int = 0
    upstream: Facts = Facts()
    max_age_days: int | None = None
    license: str | None = None  # the one that the user recorded
    tombstoned: bool = False


class ItemVerdict(Struct, frozen=True, kw_only=True):
    flags: tuple[Flag, ...]
    action: Action
    reasons: tuple[str, ...]
    notices: tuple[Notice, ...]  # the deciding one first
    ends_on: date | None
    max_age_days: int
    recorded_license: str | None
    actions: tuple[Action, ...] = ()  # that of each reason


def judge_item(item: ItemFacts, as_of: date, policy: FreshnessPolicy | None = None) -> ItemVerdict:
    facts = item.upstream
    max_age = item.max_age_days or (policy or FreshnessPolicy()).max_age(item.kind)
    licence = item.license or facts.license or facts.first_license
    in_force = [notice for notice in facts.notices if notice.applies(as_of)]
    notice_actions = {notice: _action_for(notice, facts, as_of) for notice in in_force}
    notices = sorted(in_force, key=lambda notice: ACTIONS.index(notice_actions[notice]))

    raised: dict[Flag, Action] = {}
    if item.last_checked is None or (as_of - item.last_checked).days > max_age:
        raised["older_than_max_age"] = "refresh"
    if facts.newer:
        raised["newer_upstream_version"] = "refresh"
    if notices:
        action = notice_actions[notices[0]]
        raised["end_of_life" if action == "tombstone" else "deprecated_upstream"] = action
    if licences.compare(licence, facts.latest_license) == "changed":
        raised["license_changed"] = "ask_owner"
    if item.failures_in_a_row >= _FAILURES_TO_FLAG:
        raised["source_unreachable"] = "ask_owner"

    unflagged = [*["advisory"] * bool(facts.advisories), *["tombstoned"] * item.tombstoned]
    actions: list[Action] = [*raised.values()]
    actions += ["tombstone" for _ in unflagged]
    return ItemVerdict(
        flags=tuple(raised),
        action=min(actions, key=ACTIONS.index, default="none"),
        actions=tuple(actions),
        reasons=(*raised, *unflagged),
        notices=tuple(notices),
        ends_on=min((n.removal_date for n in facts.notices if n.removal_date), default=None),
        max_age_days=max_age,
        recorded_license=licence,
    )


def _action_for(notice: Notice, facts: Facts, as_of: date) -> Action:
    if notice.has_ended(as_of):
        return "tombstone"
    if notice.replacement:
        return "replace"
    return "refresh" if facts.newer and notice.scope == "release" else "ask_owner"
