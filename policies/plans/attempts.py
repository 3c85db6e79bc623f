"""What became of a plan's children, and which of several attempts did better."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Meta, Struct

from policies.base.records import Text40, Text120, Text300, cut
from policies.plans import breakdowns
from policies.plans.goals import Unplannable
from policies.plans.records import Breakdown, Comparison, Ending, Remark, Result, Use
from policies.receipts.envelope import Acceptance, accepted, judgment, matches_template
from policies.scores.staleness import exact

_Spent = Annotated[float, Meta(ge=0, le=1e12)]

TIE = "tie"

# Lower is better. Children count as a share, or a plan would win by being split more finely.
_CRITERIA: dict[str, Callable[[Result], float | Fraction | None]] = {
    "acceptance": lambda each: not each.acceptance_passed,
    "children succeeded": lambda each: -Fraction(each.children_succeeded, each.children_total),
    "time": lambda each: each.minutes,
    "cost": lambda each: each.cost_usd,
}


class ChildOutcome(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: Text40
    outcome: Literal[Ending, "pending"] = "pending"
    # Four for each of twelve children, and the breakdown's ref, fit into one use.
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
    """A breakdown, with the outcomes that were reported for its children."""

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

    def ids_with(self, outcome: str) -> list[str]:
        return [each.id for each in self.children if each.outcome == outcome]

    @property
    def ending(self) -> Ending | None:
        """A child that failed or was given up ends it, though those after it never ran."""
        stated = self.outcomes.acceptance_passed
        if stated or (stated is None and len(self.ids_with("succeeded")) == len(self.children)):
            return "succeeded"
        if self.ids_with("failed") or stated is False:
            return "failed"
        return "abandoned" if self.ids_with("abandoned") else None

    @property
    def why_not_ended(self) -> str:
        pending = ", ".join(self.ids_with("pending"))
        return (
            f"it has not ended, as there is no outcome for {pending}; "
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
        unfinished = [
            name for name in names if name not in {*followed, *self.ids_with("succeeded")}
        ]
        if self.outcomes.acceptance_passed and unfinished:
            yield f"acceptance_passed is true, but the last child, {unfinished[0]}, did not succeed"


def result_of(attempt: Attempt) -> Result:
    children = attempt.children
    return Result(
        attempt=attempt.name,
        children_succeeded=len(attempt.ids_with("succeeded")),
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


def beats(one: Result, other: Result) -> str | None:
    """The criterion on which `one` wins, if it does. One with an unknown value is skipped."""
    for name, measure in _CRITERIA.items():
        ours, theirs = measure(one), measure(other)
        if ours is not None and theirs is not None and ours != theirs:
            return name if ours < theirs else None
    return None


def compared(attempts: Sequence[Attempt]) -> Comparison:
    results = list(map(result_of, attempts))
    ranked = sorted(results, key=lambda each: (_rank_key(each, results), each.attempt))
    best, *others = ranked
    wins = all(beats(best, each) for each in others)
    sentences = [
        f"{best.attempt} beats {each.attempt} on {criterion}."
        if (criterion := beats(best, each))
        else f"{best.attempt} does not beat {each.attempt}."
        for each in others
    ]
    if not wins:
        sentences.insert(0, "It is a tie.")
    return Comparison(
        attempts=tuple(each.name for each in attempts),
        criteria=tuple(_CRITERIA),
        results=tuple(ranked),
        winner=best.attempt if wins else TIE,
        reason=cut(" ".join([*sentences, *_caveats(ranked)]), 600),
    )


def _rank_key(result: Result, among: Sequence[Result]) -> tuple[int, int]:
    defeats = sum(bool(beats(each, result)) for each in among)
    return defeats, -sum(bool(beats(result, each)) for each in among)


def _caveats(results: Sequence[Result]) -> Iterator[str]:
    if not any(each.acceptance_passed for each in results):
        yield "No attempt passed its acceptance checks."
    for name, measure in _CRITERIA.items():
        if unknown := [each.attempt for each in results if measure(each) is None]:
            whose = "every attempt" if len(unknown) == len(results) else " and ".join(unknown)
            yield f"The {name} of {whose} is unknown, and did not count."


def comparison_checks(
    comparison: Comparison, attempts: Sequence[Attempt]
) -> tuple[Acceptance, ...]:
    counted = {each.attempt: each.children_succeeded for each in comparison.results}
    cited = {
        attempt.name: sum(c.outcome == "succeeded" for c in attempt.outcomes.child if c.receipts)
        for attempt in attempts
    }
    wrong = (
        f"{name} counts {counted.get(name)} children as succeeded, and its receipts show {count}"
        for name, count in cited.items()
        if counted.get(name) != count
    )
    return (
        matches_template("comparison-matches-template", comparison, "comparison"),
        accepted("counts-from-receipts", wrong, "Each child that counts cites a receipt."),
        judgment("fair"),
    )
