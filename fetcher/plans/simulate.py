"""`freshness plan simulate`, `gate` and `verify`: the simulator, run on a bundle file."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json, read_text, require_text
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page
from fetcher.plans import files
from policies import simulator
from policies.base.digests import digest
from policies.plans import trials
from policies.plans.breakdowns import in_order
from policies.plans.patterns import MEANING, Trait
from policies.plans.records import Breakdown
from policies.receipts.envelope import Artifact, FollowUp, Task, TaskUnknown, accepted, artifact
from policies.simulator import acceptance, rollouts, surprise
from policies.simulator.actions import predict
from policies.simulator.bundle import Bundle, Receipt, receipt_of
from policies.simulator.grid import REGIMES, Grid, Regime
from policies.simulator.state import Observation, encode

T = TypeVar("T")

_PACK = "jepa-world-state-and-action-simulator"
# Only these may be ignored: a misspelt `quota_deltas` would make a plan look free.
_LABEL = re.compile(
    r"(?!(actor|sequence|recommended_sequence)_id$)"
    r"(\w+_id|\w+_at|id|name|title|description|comment|notes?|timestamp|[$_].*)"
)


class BundleFile(NamedTuple):
    """A bundle from its file, with the weights and thresholds that apply to it."""

    name: str
    bundle: Bundle
    regime: Regime
    grid: Grid
    plans: Mapping[str, Breakdown] = {}  # if it was made from a proposal, by sequence_id
    risks: tuple[Trait, ...] = ()

    def required(self, key: str, value: T | None) -> T:
        if not value and self.plans:
            raise InputError(f"{self.name}: this is a plan; give it to `freshness plan simulate`")
        if not value:
            raise InputError(f"{self.name}: {key} is missing or empty; this command needs it")
        return value

    def with_regime(self, verdict: str) -> str:
        return verdict if self.plans else f"{verdict} ({self.regime} regime)"


def load(root: Path, path: Path, regime: Regime | None) -> BundleFile:
    name = str(path)
    text = read_text(root / path, name)
    data = parse_json(text, name, object_hook=_without_labels)
    require_text(data, name)
    risks: tuple[Trait, ...] = ()
    plans: dict[str, Breakdown] = {}
    if isinstance(data, dict) and files.Document(name, data, "").is_plan:
        # In a plan, keys such as `child_id` are no labels.
        with_labels = parse_json(text, name)
        require_text(with_labels, name)
        risks, plans = files.alternatives_in(files.Document(name, with_labels, ""))
        bundle = trials.bundle_of(risks, plans.values())
    else:
        bundle = convert(data, Bundle, name)
        _refuse_misspelt_keys(data, name)
    regime = regime or bundle.regime
    grid = convert(REGIMES[regime] | bundle.grid, Grid, f"{name}: grid")
    return BundleFile(name, bundle, regime, grid, plans, risks)


def _refuse_misspelt_keys(data: Any, name: str) -> None:
    """Other keys of an observation are noise, but to drop `capability_taint` would hide a taint."""
    first, last = data["initial_observation"], data.get("clean_post_observation") or {}
    for observation in (first, last, *data.get("anomaly_observations", ())):
        noise = observation.keys() - set(Observation.__struct_fields__)
        for key in (each for each in Observation.__struct_fields__ if each not in observation):
            if near := get_close_matches(key, noise, n=1, cutoff=0.85):
                raise InputError(f"{name}: an observation has {near[0]!r}; did you mean {key!r}?")


def _without_labels(fields: dict[str, Any]) -> dict[str, Any]:
    """A label is text. A quota or a record may have a label's name, and is never text."""
    return {k: v for k, v in fields.items() if not (isinstance(v, str) and _LABEL.fullmatch(k))}


class GateResult(Struct, frozen=True):
    observations: tuple[surprise.Surprise, ...]  # the clean one first


class Simulation(Struct, Generic[T], frozen=True):
    source: BundleFile
    value: T
    task: Task
    may_continue: bool = True


def simulate(source: BundleFile) -> Simulation[rollouts.Ranking]:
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
        follow_ups=(_gate_next(best, printed) if best else _plan_again(verdict, printed),),
    )
    return Simulation(source, ranking, task, bool(best))


def gate(source: BundleFile) -> Simulation[GateResult]:
    bundle, grid = source.bundle, source.grid
    step = source.required("executed_step_action", bundle.executed_step_action)
    clean = source.required("clean_post_observation", bundle.clean_post_observation)
    predicted = predict(encode(bundle.initial_observation), step)
    seen = (clean, *bundle.anomaly_observations)
    gating = GateResult(tuple(surprise.gate(predicted, encode(each), grid) for each in seen))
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
        follow_ups=() if decision == "continue" else (_plan_again(verdict, printed),),
    )
    return Simulation(source, gating, task, decision == "continue")


def verify(source: BundleFile) -> Simulation[Receipt]:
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
        artifacts=(_artifact("verified_simulator_receipt", source, receipt),)
        if is_verified
        else (),
        unknowns=() if expected else (nothing_to_compare,),
    )
    return Simulation(source, receipt, task)


def _own_source() -> dict[str, str]:
    files = sorted(Path(simulator.__path__[0]).glob("*.py"))
    return {f"policies/simulator/{each.name}": each.read_text("utf-8") for each in files}


def _artifact(role: str, source: BundleFile, value: object) -> Artifact:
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


def _plan_again(why: str, basis: Artifact) -> FollowUp:
    return FollowUp(
        kind="verb.probe_source",
        template_id=f"{_PACK}.plan-counterfactual-rollout-trajectories",
        title="Simulate other plans from the state that was last observed",
        outcome="A feasible plan to go on with.",
        why=why,
        input_refs=(basis.ref,),
        priority=1,
    )


def as_json(as_of: date, result: Simulation[Any]) -> str:
    return document(as_of, outcome=result.task.outcome, **asdict(result.value))


def as_table(result: Simulation[Any], layout: Layout) -> str:
    page, value = Page(layout), result.value
    page.heading(result.task.summary)
    page.gap()
    if isinstance(value, rollouts.Ranking) and result.source.plans:
        _alternatives(page, value, result.source)
        if not result.task.failed:
            return str(page)
    elif isinstance(value, rollouts.Ranking):
        _plans(page, value, result.source.grid)
    elif isinstance(value, GateResult):
        page.columns(_observations(value))
    else:
        page.fields((name, _shown(field)) for name, field in asdict(value).items())
    page.gap()
    for check in result.task.checks:
        page.text(f"{check.result}  {check.id}", colour="red" if check.result == "fail" else None)
        page.text(check.evidence, indent=6)
    for gap in result.task.unknowns:
        page.gap()
        page.text(f"{gap.item}: {gap.reason}. {gap.would_resolve}")
    return str(page)


def _alternatives(page: Page, ranking: rollouts.Ranking, source: BundleFile) -> None:
    for each in ranking.plans:
        plan, total = source.plans[each.sequence_id], _shown(each.objective(source.grid))
        steps = [child.child_id for child in in_order(plan)]
        cost = f"cost {total}" if each.feasible else "not feasible"
        page.text(f"{each.sequence_id}  {', '.join(steps)} ({cost})", indent=2, hang=3)
        for risk in trials.left_open(source.risks, plan):
            page.text(f"No step deals with this: {MEANING[risk]}.", indent=5)
    page.gap()
    page.text(
        "The lowest cost is best. Each step adds to it, and so does each risk while it is open."
    )
    best = source.plans.get(ranking.recommended_sequence_id or "")
    if best and best is not next(iter(source.plans.values())):
        page.text(f"To get {best.alternative}, propose again with `--pattern {best.pattern_id}`.")


def _plans(page: Page, ranking: rollouts.Ranking, grid: Grid) -> None:
    rows = [["Plan", "Feasible", "Goal distance", "Risk", "Total"]]
    for plan in ranking.plans:
        energies = plan.goal_distance_energy, plan.cumulative_risk_energy, plan.objective(grid)
        rows.append([plan.sequence_id, "yes" if plan.feasible else "no", *map(_shown, energies)])
    page.columns(rows)
    page.gap()
    for plan in ranking.plans:
        if plan.violations:
            page.text(f"{plan.sequence_id}: {', '.join(plan.violations)}", indent=2, hang=2)


def _observations(gating: GateResult) -> Iterator[list[str]]:
    yield ["Observation", "Decision", "Energy", "From"]
    for number, each in enumerate(gating.observations):
        causes = ", ".join(name for name, energy in each.terms.items() if energy)
        name = f"anomaly {number}" if number else "clean"
        yield [name, each.decision, _shown(each.energy), causes]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:f}".rstrip("0").rstrip(".")
    return "none" if value is None else str(value)
