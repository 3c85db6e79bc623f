"""Every weight and threshold of the simulator, with its bounds."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from policies.base.records import Record

ENERGY_DECIMALS = 6
QUOTA_DECIMALS = 12  # so that 0.3 - 0.1 - 0.2 is not below 0

Weight = Annotated[float, Meta(ge=0, le=100)]
Threshold = Annotated[float, Meta(gt=0, le=100)]
Size = Annotated[int, Meta(ge=1, le=64)]


class Grid(Record, frozen=True, kw_only=True):
    """The defaults are those of the production regime."""

    horizon: Size = 6
    review_threshold: Threshold = 0.2
    rollback_threshold: Threshold = 1
    risk_weight: Weight = 1
    allow_irreversible: bool = True

    low_quota: Annotated[float, Meta(ge=0, le=1)] = 0.15
    risk_quota: Weight = 0.25
    risk_taint: Weight = 0.35
    risk_irreversible: Weight = 0.3
    risk_invariant: Weight = 5

    goal_version: Weight = 3
    goal_lease: Weight = 1
    goal_taint: Weight = 2
    goal_quota: Weight = 2.5

    surprise_quota: Weight = 2
    surprise_lease: Weight = 1.5
    surprise_record: Weight = 1.5
    surprise_taint: Weight = 2
    surprise_invariant: Weight = 4
    surprise_latent: Weight = 0.5

    latent_leases: Size = 8
    latent_taints: Size = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.review_threshold > self.rollback_threshold:
            raise ValueError("review_threshold is above rollback_threshold; lower it")


Regime = Literal["production", "read-only-planning"]
REGIMES: dict[Regime, dict[str, Any]] = {
    "production": {},
    "read-only-planning": {
        "horizon": 8,
        "review_threshold": 0.4,
        "rollback_threshold": 1.5,
        "risk_weight": 0.5,
        "allow_irreversible": False,
    },
}
