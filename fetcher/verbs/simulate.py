"""The simulator's verbs on a bundle: rank its plans, gate its step, and verify its receipt."""

from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import Struct

from fetcher.errors import InputError
from fetcher.validation import convert, read_json, require_text
from policies import simulator
from policies.receipts import Acceptance, accepted
from policies.simulator import acceptance, rollouts, surprise
from policies.simulator.actions import predict
from policies.simulator.bundle import Bundle, Receipt, receipt_of
from policies.simulator.grid import REGIMES, Grid, Regime
from policies.simulator.state import encode

T = TypeVar("T")


class Loaded(NamedTuple):
    name: str
    bundle: Bundle
    regime: Regime
    grid: Grid

    def required(self, key: str, value: T | None) -> T:
        if not value:
            raise InputError(f"{self.name}: {key} is missing or empty; this command needs it")
        return value


class Simulated(Struct, frozen=True):
    source: Loaded
    ranking: rollouts.Ranking
    checks: tuple[Acceptance, ...]


class Gated(Struct, frozen=True):
    source: Loaded
    observations: tuple[surprise.Surprise, ...]  # the clean one first
    checks: tuple[Acceptance, ...]


class Verified(Struct, frozen=True):
    source: Loaded
    receipt: Receipt
    checks: tuple[Acceptance, ...]


def load(path: Path, regime: Regime | None) -> Loaded:
    data = read_json(path)
    require_text(data, str(path))
    bundle = convert(data, Bundle, str(path))
    regime = regime or bundle.regime
    grid = convert(REGIMES[regime] | bundle.grid, Grid, f"{path}: grid")
    return Loaded(str(path), bundle, regime, grid)


def simulate(source: Loaded) -> Simulated:
    bundle, grid = source.bundle, source.grid
    goal = source.required("goal", bundle.goal)
    candidates = source.required("candidate_sequences", bundle.candidate_sequences)
    ranking = rollouts.rank(encode(bundle.initial_observation), goal, candidates, grid)
    check = accepted(
        "infeasible-plans-fenced-pre-execution",
        acceptance.ranking_faults(bundle, ranking, grid),
        "A second walk finds no breach in any plan that is marked feasible or recommended.",
    )
    return Simulated(source, ranking, (check,))


def gate(source: Loaded) -> Gated:
    bundle, grid = source.bundle, source.grid
    step = source.required("executed_step_action", bundle.executed_step_action)
    clean = source.required("clean_post_observation", bundle.clean_post_observation)
    predicted = predict(encode(bundle.initial_observation), step)
    seen = (clean, *bundle.anomaly_observations)
    verdicts = tuple(surprise.gate(predicted, encode(each), grid) for each in seen)
    check = accepted(
        "surface-jitter-invariance-and-anomaly-recall",
        acceptance.gate_faults(predicted, seen, verdicts, grid),
        "Noise gives 0. A stolen lease, a phantom write and an unpredicted taint roll back.",
    )
    return Gated(source, verdicts, (check,))


def verify(source: Loaded) -> Verified:
    simulated, gated = simulate(source), gate(source)
    receipt = receipt_of(simulated.ranking, gated.observations, source.grid)
    expected, code = source.bundle.expected_receipt, _own_source()
    compared = (
        "The bundle's expected_receipt is reproduced."
        if expected
        else "The bundle has no expected_receipt to compare with."
    )
    check = accepted(
        "ast-conformance-and-receipt-reproduction",
        chain(
            acceptance.receipt_faults(expected, receipt) if expected else (),
            acceptance.number_faults(code),
        ),
        f"{compared} No function in {len(code)} source files has a number but -1, 0 and 1.",
    )
    return Verified(source, receipt, (check, *simulated.checks, *gated.checks))


def _own_source() -> dict[str, str]:
    files = sorted(Path(simulator.__path__[0]).glob("*.py"))
    return {f"policies/simulator/{each.name}": each.read_text("utf-8") for each in files}
