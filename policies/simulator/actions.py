"""An action, and the state that it leads to."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from policies.simulator.grid import QUOTA_DECIMALS
from policies.simulator.state import BLOCKING_TAINTS, Entry, Lease, Number, Share, State, overspent

WRITES = ("commit_cas_write", "irreversible_effect")
FENCED = ("acquire_lease", "release_lease", *WRITES)


class Action(Struct, frozen=True, forbid_unknown_fields=True):
    op: Literal[
        "sanitize_taints",
        "acquire_lease",
        "release_lease",
        "transform_record",
        "commit_cas_write",
        "irreversible_effect",
    ]
    actor_id: str | None = None
    target_key: str | None = None
    expected_version: Number | None = None
    irreversible: bool = False
    quota_deltas: dict[str, Share] = {}  # spending is negative
    adds_taints: tuple[str, ...] = ()
    clears_taints: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.op in FENCED and not (self.actor_id and self.target_key):
            raise ValueError(f"{self.op} needs an actor_id and a target_key")

    @property
    def is_irreversible(self) -> bool:
        return self.irreversible or self.op == "irreversible_effect"


def predict(state: State, action: Action) -> State:
    """Quotas first, then taints, then the op. An op that breaks an invariant has no effect."""
    quotas = state.quotas | {
        name: round(state.quotas[name] + delta, QUOTA_DECIMALS)
        for name, delta in action.quota_deltas.items()
    }
    by_default = BLOCKING_TAINTS if action.op == "sanitize_taints" else ()
    taints = state.taints.union(action.adds_taints).difference(action.clears_taints or by_default)
    state = replace(state, quotas=quotas, taints=taints, broken=state.broken | overspent(quotas))
    if action.op not in FENCED:
        return state
    actor, target = action.actor_id or "", action.target_key or ""
    lease = state.leases.get(target)
    is_holder = lease is not None and lease.holder == actor
    if action.op == "acquire_lease" and (is_holder or not lease):
        taken = Lease(actor, (lease.epoch if lease else 0) + 1)
        return replace(state, leases=state.leases | {target: taken})
    if not is_holder:
        state = state.breaking("lease_fenced")
    elif action.op == "release_lease":
        return replace(state, leases={k: v for k, v in state.leases.items() if k != target})
    return _write(state, target, action.expected_version) if action.op in WRITES else state


def _write(state: State, target: str, expected_version: int | None) -> State:
    old = state.records.get(target, Entry(0, ""))
    if state.taints & BLOCKING_TAINTS:
        state = state.breaking("taint_isolated")
    if expected_version not in (None, old.version):
        state = state.breaking("cas_version_monotonic")
    written = Entry(old.version + 1, old.digest, is_rewritten=True)
    return state if state.broken else replace(state, records=state.records | {target: written})
