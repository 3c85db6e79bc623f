"""The templates of the decomposition-patterns spec."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from policies.base.records import (
    Dated,
    Record,
    Text40,
    Text60,
    Text120,
    Text160,
    Text300,
    Text400,
    Text600,
)

MOST_CHILDREN = 12
MOST_AFTER = 10
MOST_CHECKS = 6
MOST_MINUTES = 10_000
MOST_USES = 500

PatternId = Literal[
    "single-verb",
    "probe-then-build",
    "fan-out-by-part",
    "independent-attempts-then-compare",
    "draft-check-review",
    "reproduce-then-repair",
    "baseline-then-variant",
    "map-then-reduce",
    "human-checkpoint",
]
Ending = Literal["succeeded", "failed", "abandoned"]
Label = Annotated[str, Meta(min_length=1, max_length=20)]
Line = Annotated[str, Meta(min_length=1, max_length=200)]
Lines = Annotated[tuple[Line, ...], Meta(min_length=1, max_length=MOST_CHECKS)]
After = Annotated[tuple[Text40, ...], Meta(max_length=MOST_AFTER)]
Minutes = Annotated[int, Meta(ge=1, le=MOST_MINUTES)]
Retries = Annotated[int, Meta(ge=0, le=5)]
Tally = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0, le=1e15)]  # the bounds keep out NaN and the infinities
Remark = Annotated[str, Meta(max_length=400)]


class Child(Record, frozen=True, kw_only=True, omit_defaults=True):
    child_id: Annotated[str, Meta(pattern=r"^[a-z0-9-]+\Z", max_length=40)]
    verb_category: Annotated[str, Meta(pattern=r"^verb\.[a-z_]+\Z", max_length=60)]
    template_id: Annotated[str, Meta(max_length=120)] = ""
    outcome: Text300
    after: After
    acceptance: Lines


class Budget(Record, frozen=True, kw_only=True):
    max_children: Annotated[int, Meta(ge=1, le=MOST_CHILDREN)]
    max_total_minutes: Minutes
    max_retries: Retries


class Breakdown(Record, frozen=True, kw_only=True):
    goal_ref: Text300
    pattern_id: Literal[PatternId, "custom"]
    alternative: Label
    children: Annotated[tuple[Child, ...], Meta(min_length=1, max_length=MOST_CHILDREN)]
    budget: Budget
    stop_rules: Lines
    why_this_shape: Text600


class TaskPreview(Record, frozen=True, kw_only=True):
    child_id: Text40
    kind: Text60
    brief_summary: Text400
    after: After


class AttemptPlan(Record, frozen=True, kw_only=True):
    breakdown_ref: Text300
    alternative: Label
    task_previews: Annotated[tuple[TaskPreview, ...], Meta(min_length=1, max_length=MOST_CHILDREN)]
    enqueued: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.enqueued:
            raise ValueError("enqueued must be false")


class Result(Record, frozen=True, kw_only=True):
    attempt: Text300
    children_succeeded: Tally
    children_total: Tally
    minutes: Amount | None
    cost_usd: Amount | None
    acceptance_passed: bool


class Comparison(Record, frozen=True, kw_only=True):
    attempts: Annotated[tuple[Text300, ...], Meta(min_length=2, max_length=3)]
    criteria: Annotated[tuple[Text120, ...], Meta(min_length=1, max_length=6)]
    results: Annotated[tuple[Result, ...], Meta(min_length=2, max_length=3)]
    winner: Text300
    reason: Text600


class Use(Record, frozen=True, kw_only=True):
    """A success entry. Part of the ledger's format: fields are only ever added."""

    pattern_id: PatternId
    task_family: Text120
    outcome: Ending
    children: Annotated[int, Meta(ge=0, le=50)]
    minutes: Amount | None = None
    cost_usd: Amount | None = None
    receipts: Annotated[tuple[Text300, ...], Meta(min_length=1, max_length=50)]
    observed_at: Dated
    lesson: Remark = ""


class SuccessRecord(Record, frozen=True, kw_only=True):
    pattern_key: Text160
    trials: Tally | None
    successes: Tally | None
    counts_reason: Remark
    uses: Annotated[tuple[Use, ...], Meta(max_length=MOST_USES)]
    by_task_family: dict[str, Any]
