"""The simulator's verbs on a bundle: rank its plans, gate its step, and verify its receipt."""

from itertools import chain
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from fetcher.plans.bundles import Loaded
from policies import simulator
from policies.base.digests import digest
from policies.receipts.envelope import Artifact, FollowUp, Task, TaskUnknown, accepted, artifact
from policies.simulator import acceptance, rollouts, surprise
from policies.simulator.actions import predict
from policies.simulator.bundle import Receipt, receipt_of
from policies.simulator.state import encode

T = TypeVar("T")

_PACK = "jepa-world-state-and-action-simulator"


class Gating(Struct, frozen=True):
    observations: tuple[surprise.Surprise, ...]  # the clean one first


class Simulation(Struct, Generic[T], frozen=True):
    source: Loaded
    value: T
    task: Task
    may_go_on: bool = True


def simulate(source: Loaded) -> Simulation[rollouts.Ranking]:
    bundle, grid = source.bundle, source.grid
    goal = source.required("goal", bundle.goal)
    candidates = source.required("candidate_sequences", bundle.candidate_sequences)
    ranking = rollouts.rank(encode(bundle.initial_observation), goal, candidates, grid)
    best, feasible = ranking.recommended_sequence_id, sum(each.feasible for each in ranking.plans)
    check = accepted(
        "infeasible-plans-fenced-pre-execution",
        acceptance.ranking_faults(bundle, ranking, grid),
        "A second walk finds no breach in any plan that is marked feasible or recommended.",
    )
    printed = _artifact("rollout_plan_receipt", source, ranking)
    verdict = f"Recommended: {best}" if best else "No plan is recommended"
    task = Task(
        ready_outcome="rollout_trajectories_ranked",
        summary=source.with_regime(f"{verdict}, with {feasible} of {len(candidates)} feasible"),
        checks=(check,),
        artifacts=(printed,),
        follow_ups=(_gate_next(best, printed) if best else _plan_anew(verdict, printed),),
    )
    return Simulation(source, ranking, task, bool(best))


def gate(source: Loaded) -> Simulation[Gating]:
    bundle, grid = source.bundle, source.grid
    step = source.required("executed_step_action", bundle.executed_step_action)
    clean = source.required("clean_post_observation", bundle.clean_post_observation)
    predicted = predict(encode(bundle.initial_observation), step)
    seen = (clean, *bundle.anomaly_observations)
    gating = Gating(tuple(surprise.gate(predicted, encode(each), grid) for each in seen))
    check = accepted(
        "surface-jitter-invariance-and-anomaly-recall",
        acceptance.gate_faults(predicted, seen, gating.observations, grid),
        "Noise gives 0. A stolen lease, a phantom write and an unpredicted taint roll back.",
    )
    printed = _artifact("surprise_gate_receipt", source, gating)
    decision = gating.observations[0].decision
    verdict = f"Decision on the clean observation: {decision}"
    task = Task(
        ready_outcome="epistemic_surprise_gated",
        summary=source.with_regime(verdict),
        checks=(check,),
        artifacts=(printed,),
        follow_ups=() if decision == "continue" else (_plan_anew(verdict, printed),),
    )
    return Simulation(source, gating, task, decision == "continue")


def verify(source: Loaded) -> Simulation[Receipt]:
    simulated, gated = simulate(source), gate(source)
    receipt = receipt_of(simulated.value, gated.value.observations, source.grid)
    expected, code = source.bundle.expected_receipt, _own_source()
    check = accepted(
        "ast-conformance-and-receipt-reproduction",
        chain(
            acceptance.receipt_faults(expected, receipt) if expected else (),
            acceptance.number_faults(code),
        ),
        f"No function in {len(code)} source files has a number but -1, 0 and 1. "
        + ("The expected_receipt is reproduced." if expected else "No receipt was compared."),
    )
    if not expected and check.result == "pass":
        check = replace(check, result="not_run")
    checks = (check, *simulated.task.checks, *gated.task.checks)
    is_verified = all(each.result == "pass" for each in checks)
    nothing_to_compare = TaskUnknown(
        source.name,
        "it has no expected_receipt, so nothing was compared",
        "Add one, with the fields that `freshness plan verify --format json` prints.",
    )
    task = Task(
        ready_outcome="world_state_simulator_verified",
        summary=source.with_regime("Verified" if is_verified else "Not verified"),
        checks=checks,
        artifacts=(_artifact("verified_simulator_receipt", source, receipt),) * is_verified,
        unknowns=() if expected else (nothing_to_compare,),
    )
    return Simulation(source, receipt, task)


def _own_source() -> dict[str, str]:
    files = sorted(Path(simulator.__path__[0]).glob("*.py"))
    return {f"policies/simulator/{each.name}": each.read_text("utf-8") for each in files}


def _artifact(role: str, source: Loaded, value: object) -> Artifact:
    return artifact(role, role, digest([source.bundle, source.grid]), value)


def _gate_next(best: str, ranking: Artifact) -> FollowUp:
    return FollowUp(
        kind="verb.generate_seed",
        template_id=f"{_PACK}.gate-step-by-epistemic-surprise-energy",
        title=f"Gate each step of {best}",
        outcome="A decision after each step: continue, review or roll back.",
        why="The ranking is a prediction, which only an observation can confirm.",
        input_refs=(ranking.ref,),
        priority=2,
    )


def _plan_anew(why: str, grounds: Artifact) -> FollowUp:
    return FollowUp(
        kind="verb.probe_source",
        template_id=f"{_PACK}.plan-counterfactual-rollout-trajectories",
        title="Simulate other plans from the state that was last observed",
        outcome="A feasible plan to go on with.",
        why=why,
        input_refs=(grounds.ref,),
        priority=1,
    )
