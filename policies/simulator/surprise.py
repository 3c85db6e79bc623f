"""How far an observed state is from the predicted one, and whether to go on."""

from math import fsum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from policies.simulator.grid import ENERGY_DECIMALS, Grid
from policies.simulator.state import State, latent

Decision = Literal["continue", "require_review", "trigger_rollback"]


class Surprise(Struct, frozen=True):
    energy: float
    terms: dict[str, float]  # weighted, so they add up to the energy
    decision: Decision


def gate(predicted: State, observed: State, grid: Grid) -> Surprise:
    # What the step itself broke stays broken, though no observation can show it.
    observed = replace(observed, broken=observed.broken | predicted.broken)
    quotas = [
        predicted.quotas.get(name, 0) - observed.quotas.get(name, 0)
        for name in predicted.quotas | observed.quotas
    ]
    leases = sum(
        predicted.leases.get(name) != observed.leases.get(name)
        for name in predicted.leases | observed.leases
    )
    records = len(predicted.records.keys() ^ observed.records.keys()) + sum(
        not predicted.records[key].foresees(observed.records[key])
        for key in predicted.records.keys() & observed.records.keys()
    )
    drift = [a - b for a, b in zip(latent(predicted, grid), latent(observed, grid), strict=True)]
    terms = {
        "quotas": grid.surprise_quota * _squared(quotas),
        "leases": grid.surprise_lease * leases,
        "records": grid.surprise_record * records,
        "taints": grid.surprise_taint * len(observed.taints - predicted.taints),
        "invariants": grid.surprise_invariant * len(observed.broken),
        "latent": grid.surprise_latent * _squared(drift),
    }
    energy = round(fsum(terms.values()), ENERGY_DECIMALS)
    rounded = {name: round(term, ENERGY_DECIMALS) for name, term in terms.items()}
    if observed.broken or energy >= grid.rollback_threshold:
        return Surprise(energy, rounded, "trigger_rollback")
    needs_review = energy >= grid.review_threshold
    return Surprise(energy, rounded, "require_review" if needs_review else "continue")


def _squared(differences: list[float]) -> float:
    return fsum(each * each for each in differences)
