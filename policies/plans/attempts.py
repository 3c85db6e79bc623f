"""What became of a plan's children, and what that adds up to."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from policies.base.records import Text40, Text120, Text300
from policies.plans import breakdowns
from policies.plans.goals import Unplannable
from policies.plans.records import Breakdown, Ending, Remark, Result, Use
from policies.scores.staleness import exact

_Spent = Annotated[float, Meta(ge=0, le=1e12)]


class ChildOutcome(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: Text40
    outcome: Literal[Ending, "pending"] = "pending"
    # Four for each of twelve children, and the breakdown's pin, fit into one use.
    receipts: Annotated[tuple[Text300, ...], Meta(max_length=4)] = ()
    minutes: _Spent | None = None
    cost_usd: _Spent | None = None

    def __post_init__(self) -> None:
        if not all(each.strip() for each in self.receipts):
            raise ValueError(f"a receipt of {self.id} is blank")
        if self.outcome == "succeeded" and not self.receipts:
            raise ValueError(f"{self.id} succeeded, but cites no receipt; add one to `receipts`")


class Outcomes(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    child: tuple[ChildOutcome, ...] = ()
    acceptance_passed: bool | None = None  # None: if every child succeeded
    lesson: Remark = ""


class Attempt(Struct, frozen=True, kw_only=True):
    task_family: Text120
    breakdown: Breakdown
    outcomes: Outcomes

    @property
    def name(self) -> str:
        return f"{self.breakdown.alternative} ({self.breakdown.pattern_id})"

    @property
    def children(self) -> list[ChildOutcome]:
        """One for each child of the breakdown."""
        given = {each.id: each for each in self.outcomes.child}
        names = (each.child_id for each in self.breakdown.children)
        return [given.get(name, ChildOutcome(id=name)) for name in names]

    def those(self, outcome: str) -> list[str]:
        return [each.id for each in self.children if each.outcome == outcome]

    @property
    def ending(self) -> Ending | None:
        """A child that failed or was given up ends it, though those after it never ran."""
        stated = self.outcomes.acceptance_passed
        if stated or (stated is None and len(self.those("succeeded")) == len(self.children)):
            return "succeeded"
        if self.those("failed") or stated is False:
            return "failed"
        return "abandoned" if self.those("abandoned") else None

    @property
    def why_not_ended(self) -> str:
        return (
            f"it has not ended, as there is no outcome for {', '.join(self.those('pending'))}; "
            'if it was given up, set one to "abandoned"'
        )

    def faults(self) -> Iterator[str]:
        names = [each.id for each in self.children]
        for name, times in Counter(each.id for each in self.outcomes.child).items():
            if name not in names:
                yield f"the plan has no child {name!r} (its children are {', '.join(names)})"
            elif times > 1:
                yield f"{name} has {times} outcomes; keep one"
        followed = {name for each in self.breakdown.children for name in each.after}
        unfinished = [name for name in names if name not in {*followed, *self.those("succeeded")}]
        if self.outcomes.acceptance_passed and unfinished:
            yield f"acceptance_passed is true, but the last child, {unfinished[0]}, did not succeed"


def result_of(attempt: Attempt) -> Result:
    children = attempt.children
    return Result(
        attempt=attempt.name,
        children_succeeded=len(attempt.those("succeeded")),
        children_total=len(children),
        minutes=_total([each.minutes for each in children]),
        cost_usd=_total([each.cost_usd for each in children]),
        acceptance_passed=attempt.ending == "succeeded",
    )


def _total(amounts: list[float | None]) -> float | None:
    known = [exact(each) for each in amounts if each is not None]
    return float(sum(known)) if len(known) == len(amounts) else None


def use_of(attempt: Attempt, as_of: date) -> Use:
    pattern, result = attempt.breakdown.pattern_id, result_of(attempt)
    receipts = [receipt.strip() for each in attempt.children for receipt in each.receipts]
    if pattern == "custom":
        raise Unplannable("a custom breakdown follows no pattern, so it has no success record")
    if not receipts:
        raise Unplannable("no child cites a receipt, and a use needs at least one")
    if not attempt.ending:
        raise Unplannable(attempt.why_not_ended)
    return Use(
        pattern_id=pattern,
        task_family=attempt.task_family,
        outcome=attempt.ending,
        children=result.children_total,
        minutes=result.minutes,
        cost_usd=result.cost_usd,
        receipts=(breakdowns.ref(attempt.breakdown), *dict.fromkeys(receipts)),
        observed_at=str(as_of),
        lesson=attempt.outcomes.lesson,
    )
