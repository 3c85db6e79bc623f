"""A bundle: the plans to try, the step to gate, and the receipt that both should give."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from policies.simulator.actions import Action
from policies.simulator.grid import ENERGY_DECIMALS, Grid, Regime
from policies.simulator.rollouts import Candidate, Goal, Ranking
from policies.simulator.state import Observation
from policies.simulator.surprise import Decision, Surprise


class Receipt(Struct, frozen=True):
    recommended_sequence_id: str | None
    feasible_sequence_count: int
    best_goal_distance_energy: float | None
    best_cumulative_risk_energy: float | None
    best_total_objective_energy: float | None
    clean_observation_energy: float
    clean_observation_decision: Decision
    anomaly_case_count: int
    anomaly_rollback_recall: float | None
    max_anomaly_energy: float | None


class Bundle(Struct, frozen=True, forbid_unknown_fields=True):
    initial_observation: Observation
    goal: Goal | None = None
    candidate_sequences: Annotated[tuple[Candidate, ...], Meta(max_length=1000)] = ()
    executed_step_action: Action | None = None
    clean_post_observation: Observation | None = None
    anomaly_observations: Annotated[tuple[Observation, ...], Meta(max_length=1000)] = ()
    expected_receipt: Receipt | None = None
    regime: Regime = "production"
    grid: dict[str, Any] = {}  # what differs from the regime

    def __post_init__(self) -> None:
        for name, uses in Counter(each.sequence_id for each in self.candidate_sequences).items():
            if uses > 1:
                raise ValueError(f"{uses} plans have the sequence_id {name!r}; give each its own")
        steps = [action for each in self.candidate_sequences for action in each.actions]
        named = [step.quota_deltas for step in (*steps, self.executed_step_action) if step]
        named.append(self.goal.min_quota_remaining if self.goal else {})
        if unknown := set().union(*named) - self.initial_observation.resource_quotas.keys():
            raise ValueError(
                f"the quota {min(unknown)!r} is not among the resource_quotas of "
                "initial_observation; add it there, or correct its name"
            )


def receipt_of(ranking: Ranking, surprises: Sequence[Surprise], grid: Grid) -> Receipt:
    """`surprises` has the clean observation's first. What there is nothing to measure is None."""
    feasible = [plan for plan in ranking.plans if plan.feasible]
    best = feasible[0] if feasible else None
    clean, *anomalies = surprises
    caught = sum(each.decision == "trigger_rollback" for each in anomalies)
    recall = round(caught / len(anomalies), ENERGY_DECIMALS) if anomalies else None
    return Receipt(
        recommended_sequence_id=ranking.recommended_sequence_id,
        feasible_sequence_count=len(feasible),
        best_goal_distance_energy=best.goal_distance_energy if best else None,
        best_cumulative_risk_energy=best.cumulative_risk_energy if best else None,
        best_total_objective_energy=best.objective(grid) if best else None,
        clean_observation_energy=clean.energy,
        clean_observation_decision=clean.decision,
        anomaly_case_count=len(anomalies),
        anomaly_rollback_recall=recall,
        max_anomaly_energy=max((each.energy for each in anomalies), default=None),
    )
