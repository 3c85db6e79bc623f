"""What is observed of the world, and the state that is left when the noise is dropped."""

import hashlib
import math
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from policies.simulator.grid import Grid

Invariant = Literal["lease_fenced", "quota_non_negative", "taint_isolated", "cas_version_monotonic"]
INVARIANTS = get_args(Invariant)
BLOCKING_TAINTS = frozenset({"untrusted_input", "unverified_draft"})

Name = Annotated[str, Meta(min_length=1)]
Number = Annotated[int, Meta(ge=0, le=2**53)]
Share = Annotated[float, Meta(ge=-1000, le=1000)]  # 1 is all


class Lease(Struct, frozen=True):
    holder: Name
    epoch: Number


class ObservedRecord(Struct, frozen=True):
    version: Number
    digest: str | None = None
    semantic_payload: str | None = None

    def __post_init__(self) -> None:
        if self.digest is None and self.semantic_payload is None:
            raise ValueError("give the record a digest or a semantic_payload")


class Observation(Struct, frozen=True):
    """Any other key is noise."""

    leases: dict[str, Lease] = {}
    resource_quotas: dict[str, Share] = {}
    record_digests: dict[str, ObservedRecord] = {}
    capability_taints: tuple[str, ...] = ()


class Entry(Struct, frozen=True):
    version: int
    digest: str
    # An action does not say what it writes, so all that is foreseen is that `digest` has gone.
    is_rewritten: bool = False

    def foresees(self, observed: "Entry") -> bool:
        has_changed = observed.digest != self.digest
        return observed.version == self.version and has_changed == self.is_rewritten


class State(Struct, frozen=True):
    leases: dict[str, Lease]
    quotas: dict[str, float]
    records: dict[str, Entry]
    taints: frozenset[str]
    broken: frozenset[Invariant]  # these stay broken

    def version_of(self, key: str) -> int:
        return self.records[key].version if key in self.records else 0

    def breaking(self, invariant: Invariant) -> "State":
        return replace(self, broken=self.broken | {invariant})


def encode(observation: Observation) -> State:
    return State(
        observation.leases,
        observation.resource_quotas,
        {key: _entry(record) for key, record in observation.record_digests.items()},
        frozenset(observation.capability_taints),
        overspent(observation.resource_quotas),
    )


def overspent(quotas: dict[str, float]) -> frozenset[Invariant]:
    return frozenset(["quota_non_negative"] if min(quotas.values(), default=0) < 0 else [])


def latent(state: State, grid: Grid) -> list[float]:
    shares = list(state.quotas.values()) or [1]
    features = [
        math.fsum(shares) / len(shares),
        min(shares),
        min(1, len(state.leases) / grid.latent_leases),
        min(1, len(state.taints) / grid.latent_taints),
        1 - len(state.broken) / len(INVARIANTS),
    ]
    length = math.hypot(*features) or 1
    return [feature / length for feature in features]


def _entry(record: ObservedRecord) -> Entry:
    text = (record.semantic_payload or "").strip()
    return Entry(record.version, record.digest or hashlib.sha256(text.encode()).hexdigest())
