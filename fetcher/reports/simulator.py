"""`freshness plan simulate`, `gate` and `verify`, as text, as JSON and as a receipt's task."""

import json
from typing import Any

import msgspec
from msgspec.structs import asdict

from fetcher.reports.page import Layout, Page, count
from fetcher.verbs.simulate import Gated, Simulated, Verified
from policies.digests import digest
from policies.receipts import FollowUp, Task, artifact

Result = Simulated | Gated | Verified

_PACK = "jepa-world-state-and-action-simulator"
_NAMES = {  # the outcome of success, and the role of the artifact
    Simulated: ("rollout_trajectories_ranked", "rollout_plan_receipt"),
    Gated: ("epistemic_surprise_gated", "surprise_gate_receipt"),
    Verified: ("world_state_simulator_verified", "verified_simulator_receipt"),
}


def as_json(result: Result) -> str:
    return json.dumps({"schema": 1, **_fields(result)}, indent=2) + "\n"


def table(result: Result, layout: Layout) -> str:
    page = Page(layout)
    page.heading(_summary(result))
    page.gap()
    if isinstance(result, Simulated):
        _plans(page, result)
    elif isinstance(result, Gated):
        _observations(page, result)
    else:
        page.fields((name, _shown(value)) for name, value in asdict(result.receipt).items())
    page.gap()
    for check in result.checks:
        page.text(f"{check.result}  {check.id}", colour="red" if check.result == "fail" else None)
        page.text(check.evidence, indent=6)
    return str(page)


def tasks(result: Result) -> list[Task]:
    outcome, role = _NAMES[type(result)]
    inputs = digest([result.source.bundle, result.source.grid])
    task = Task(
        ready_outcome=outcome,
        summary=_summary(result),
        checks=result.checks,
        artifacts=(artifact(role, role, inputs, _fields(result)),),
        follow_ups=_follow_ups(result),
    )
    return [task]


def _fields(result: Result) -> dict[str, Any]:
    if isinstance(result, Gated):
        return {"observations": msgspec.to_builtins(result.observations)}
    value = result.ranking if isinstance(result, Simulated) else result.receipt
    return dict(msgspec.to_builtins(value))


def _summary(result: Result) -> str:
    regime = f"({result.source.regime} regime)"
    if isinstance(result, Simulated):
        best, plans = result.ranking.recommended_sequence_id, result.ranking.plans
        feasible = f"{sum(plan.feasible for plan in plans)} of {count(len(plans), 'plan')} feasible"
        return f"Recommended: {best or 'none'}, with {feasible} {regime}"
    if isinstance(result, Gated):
        return f"Decision on the clean observation: {result.observations[0].decision} {regime}"
    if any(check.result == "fail" for check in result.checks):
        return f"Not verified {regime}"
    if result.source.bundle.expected_receipt:
        return f"Verified: the receipt is reproduced {regime}"
    return f"Recomputed, with no expected_receipt to compare {regime}"


def _plans(page: Page, result: Simulated) -> None:
    rows = [["Plan", "Feasible", "Goal distance", "Risk", "Total"]]
    for plan in result.ranking.plans:
        total = plan.objective(result.source.grid)
        energies = map(_shown, (plan.goal_distance_energy, plan.cumulative_risk_energy, total))
        rows.append([plan.sequence_id, "yes" if plan.feasible else "no", *energies])
    page.columns(rows)
    page.gap()
    for plan in result.ranking.plans:
        if plan.violations:
            page.text(f"{plan.sequence_id}: {', '.join(plan.violations)}", indent=2, hang=2)


def _observations(page: Page, result: Gated) -> None:
    rows = [["Observation", "Decision", "Energy", "From"]]
    for number, each in enumerate(result.observations):
        causes = ", ".join(name for name, energy in each.terms.items() if energy)
        name = f"anomaly {number}" if number else "clean"
        rows.append([name, each.decision, _shown(each.energy), causes])
    page.columns(rows)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:f}".rstrip("0").rstrip(".")
    return "none" if value is None else str(value)


def _follow_ups(result: Result) -> tuple[FollowUp, ...]:
    if isinstance(result, Simulated) and (best := result.ranking.recommended_sequence_id):
        gate = FollowUp(
            kind="verb.generate_seed",
            template_id=f"{_PACK}.gate-step-by-epistemic-surprise-energy",
            title=f"Gate each step of {best}",
            outcome="A decision after each step: continue, review or roll back.",
            why="The ranking is a prediction, which only an observation can confirm.",
            priority=2,
        )
        return (gate,)
    if isinstance(result, Verified) or (
        isinstance(result, Gated) and result.observations[0].decision == "continue"
    ):
        return ()
    again = FollowUp(
        kind="verb.probe_source",
        template_id=f"{_PACK}.plan-counterfactual-rollout-trajectories",
        title="Simulate other plans from the state that was last observed",
        outcome="A feasible plan to go on with.",
        why=_summary(result),
        priority=1,
    )
    return (again,)
