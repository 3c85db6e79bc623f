"""The three verbs' acceptance checks. Each finds faults by its own means, not the verb's."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from policies.simulator.actions import FENCED, WRITES, Action
from policies.simulator.bundle import Bundle, Receipt
from policies.simulator.grid import QUOTA_DECIMALS, Grid
from policies.simulator.rollouts import Ranking
from policies.simulator.state import BLOCKING_TAINTS, Entry, Lease, Observation, State, encode
from policies.simulator.surprise import Surprise, gate

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def ranking_faults(bundle: Bundle, ranking: Ranking, grid: Grid) -> Iterator[str]:
    passed = {plan.sequence_id for plan in ranking.plans if plan.feasible}
    for each in bundle.candidate_sequences:
        is_recommended = each.sequence_id == ranking.recommended_sequence_id
        if is_recommended or each.sequence_id in passed:
            claim = "recommended" if is_recommended else "marked feasible"
            for breach in _breaches(bundle.initial_observation, each.actions, grid):
                yield f"{each.sequence_id} is {claim}, though {breach}"


def _breaches(start: Observation, actions: Sequence[Action], grid: Grid) -> Iterator[str]:
    """A second walk through a plan, which shares no code with `predict`."""
    if len(actions) > grid.horizon:
        yield "it passes the horizon"
    for name, share in start.resource_quotas.items():
        deltas = [action.quota_deltas.get(name, 0) for action in actions]
        left = (fsum([share, *deltas[: step + 1]]) for step in range(len(deltas)))
        if share < 0 or any(round(each, QUOTA_DECIMALS) < 0 for each in left):
            yield f"it overspends {name}"
    holders: dict[Any, Any] = {key: lease.holder for key, lease in start.leases.items()}
    versions: dict[Any, int] = {key: each.version for key, each in start.record_digests.items()}
    taints = set(start.capability_taints)
    for step, action in enumerate(actions, 1):
        op, key = action.op, action.target_key
        taints = {*taints, *action.adds_taints} - {*action.clears_taints}
        if op == "sanitize_taints" and not action.clears_taints:
            taints -= BLOCKING_TAINTS
        if action.is_irreversible and not grid.allow_irreversible:
            yield f"step {step} is irreversible"
        if op == "acquire_lease":
            holders.setdefault(key, action.actor_id)
        if op in FENCED and holders.get(key) != action.actor_id:
            yield f"step {step} lacks the lease"
        if op == "release_lease":
            holders.pop(key, None)
        if op in WRITES:
            if taints & BLOCKING_TAINTS:
                yield f"step {step} writes under a blocking taint"
            if action.expected_version not in (None, versions.get(key, 0)):
                yield f"step {step} expects another version"
            versions[key] = versions.get(key, 0) + 1


def gate_faults(
    predicted: State, observations: Sequence[Observation], verdicts: Sequence[Surprise], grid: Grid
) -> Iterator[str]:
    """Holds the verdicts to the rule, and tries noise and each anomaly on this very step."""
    for number, (seen, verdict) in enumerate(zip(observations, verdicts, strict=True)):
        name = f"anomaly {number}" if number else "the clean observation"
        if (anomaly := _anomaly(predicted, seen)) and verdict.decision != "trigger_rollback":
            yield f"{name} has {anomaly}, and is not rolled back"
        noise = gate(encode(seen), encode(_with_noise(seen)), grid).terms
        if any(energy for term, energy in noise.items() if term != "invariants"):
            yield f"noise in {name} has an energy above 0"
    # One more character than any name has makes a name that nothing has.
    names = [*predicted.leases, *predicted.records, *predicted.taints]
    new = max(names, key=len, default="") + "?"
    records = {key: replace(each, is_rewritten=False) for key, each in predicted.records.items()}
    calm = replace(predicted, records=records)
    planted = {
        "a stolen lease": replace(calm, leases=calm.leases | {new: Lease(new, 1)}),
        "a phantom write": replace(calm, records=records | {new: Entry(1, new)}),
        "an unpredicted taint": replace(calm, taints=calm.taints | {new}),
    }
    for anomaly, state in planted.items():
        if gate(calm, state, grid).decision != "trigger_rollback":
            yield f"{anomaly} would not be rolled back"


def _anomaly(predicted: State, seen: Observation) -> str:
    versions = {key: each.version for key, each in seen.record_digests.items()}
    if seen.leases != predicted.leases:
        return "a stolen lease"
    if versions != {key: each.version for key, each in predicted.records.items()}:
        return "a phantom write"
    return "" if predicted.taints.issuperset(seen.capability_taints) else "an unpredicted taint"


def _with_noise(seen: Observation) -> Observation:
    plain = msgspec.to_builtins(seen)
    for record in plain["record_digests"].values():
        if record["semantic_payload"] is not None:
            record["semantic_payload"] = f" {record['semantic_payload']}\r\n"
    taints = plain.pop("capability_taints")
    noisy: dict[str, Any] = {key: dict(reversed(part.items())) for key, part in plain.items()}
    noisy |= {"capability_taints": [*reversed(taints), *taints], "trace_id": "noise"}
    return msgspec.convert(noisy, Observation)


def receipt_faults(expected: Receipt, recomputed: Receipt) -> Iterator[str]:
    for name, value in asdict(recomputed).items():
        if value != (claimed := getattr(expected, name)):
            yield f"{name} is {_shown(value)}, and the bundle expects {_shown(claimed)}"


def _shown(value: object) -> str:
    return msgspec.json.encode(value).decode()


def number_faults(sources: Mapping[str, str]) -> Iterator[str]:
    """Each number but -1, 0 and 1 inside a function. `sources` is Python text by file name."""
    if not sources:
        yield "the simulator's source was not found"
    for name, text in sources.items():
        found = {
            (node.lineno, repr(node.value))
            for function in ast.walk(ast.parse(text))
            if isinstance(function, _FUNCTIONS)
            for node in ast.walk(function)
            if isinstance(node, ast.Constant)
            and isinstance(node.value, int | float | complex)
            and node.value not in (0, 1)  # a minus sign is a node of its own
        }
        yield from (f"{name}:{line}: {number} inside a function" for line, number in sorted(found))
