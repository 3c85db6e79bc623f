"""Plays candidate plans out, and ranks them."""

from collections.abc import Iterable
from math import fsum
from typing import Annotated

from msgspec import Meta, Struct

from policies.simulator.actions import Action, predict
from policies.simulator.grid import ENERGY_DECIMALS, Grid
from policies.simulator.state import INVARIANTS, Name, Number, Share, State


class Goal(Struct, frozen=True, forbid_unknown_fields=True):
    target_record_versions: dict[str, Number] = {}
    require_all_leases_released: bool = False
    forbid_taints: tuple[str, ...] = ()
    min_quota_remaining: dict[str, Share] = {}


class Candidate(Struct, frozen=True, forbid_unknown_fields=True):
    sequence_id: Name
    actions: Annotated[tuple[Action, ...], Meta(max_length=1000)]


class Plan(Struct, frozen=True):
    sequence_id: str
    feasible: bool
    violations: tuple[str, ...]
    goal_distance_energy: float
    cumulative_risk_energy: float

    def objective(self, grid: Grid) -> float:
        total = self.goal_distance_energy + grid.risk_weight * self.cumulative_risk_energy
        return round(total, ENERGY_DECIMALS)


class Ranking(Struct, frozen=True):
    recommended_sequence_id: str | None
    plans: tuple[Plan, ...]  # the best first


def rank(start: State, goal: Goal, candidates: Iterable[Candidate], grid: Grid) -> Ranking:
    plans = sorted(
        (_play(start, goal, candidate, grid) for candidate in candidates),
        key=lambda plan: (not plan.feasible, plan.objective(grid), plan.sequence_id),
    )
    return Ranking(next((plan.sequence_id for plan in plans if plan.feasible), None), tuple(plans))


def _play(state: State, goal: Goal, candidate: Candidate, grid: Grid) -> Plan:
    risks = []
    # Past the horizon too, so that `violations` names all that is wrong.
    for action in candidate.actions:
        state = predict(state, action)
        risks.append(_risk(action, state, grid))
    violations = [name for name in INVARIANTS if name in state.broken]
    if len(candidate.actions) > grid.horizon:
        violations.append("horizon_exceeded")
    if not grid.allow_irreversible and any(each.is_irreversible for each in candidate.actions):
        violations.append("irreversible_forbidden")
    return Plan(
        candidate.sequence_id,
        not violations,
        tuple(violations),
        round(_distance(state, goal, grid), ENERGY_DECIMALS),
        round(fsum(risks), ENERGY_DECIMALS),
    )


def _risk(action: Action, after: State, grid: Grid) -> float:
    spent = fsum(max(0, -delta) for delta in action.quota_deltas.values())
    shortfall = fsum(max(0, grid.low_quota - left) for left in after.quotas.values())
    return (
        grid.risk_quota * (spent + shortfall)
        + grid.risk_taint * len(after.taints)
        + grid.risk_irreversible * action.is_irreversible
        + grid.risk_invariant * len(after.broken)
    )


def _distance(state: State, goal: Goal, grid: Grid) -> float:
    versions, quotas = goal.target_record_versions.items(), goal.min_quota_remaining.items()
    return (
        grid.goal_version * sum(max(0, wanted - state.version_of(key)) for key, wanted in versions)
        + grid.goal_lease * len(state.leases) * goal.require_all_leases_released
        + grid.goal_taint * len(state.taints.intersection(goal.forbid_taints))
        + grid.goal_quota * fsum(max(0, least - state.quotas[name]) for name, least in quotas)
    )
