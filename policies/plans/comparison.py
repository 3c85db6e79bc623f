"""Which of two or three attempts did better, by what their children achieved."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from policies.base.records import cut
from policies.plans.attempts import Attempt, result_of
from policies.plans.records import Comparison, Result
from policies.receipts.envelope import Acceptance, accepted, judgment, template_faults

TIE = "tie"

# Lower is better. Children count as a share, or a plan would win by being split more finely.
_CRITERIA: dict[str, Callable[[Result], float | Fraction | None]] = {
    "acceptance": lambda each: not each.acceptance_passed,
    "children succeeded": lambda each: -Fraction(each.children_succeeded, each.children_total),
    "time": lambda each: each.minutes,
    "cost": lambda each: each.cost_usd,
}


def beats(one: Result, other: Result) -> str | None:
    """The criterion on which it does. One that either does not know is passed over."""
    for name, measure in _CRITERIA.items():
        ours, theirs = measure(one), measure(other)
        if ours is not None and theirs is not None and ours != theirs:
            return name if ours < theirs else None
    return None


def compared(attempts: Sequence[Attempt]) -> Comparison:
    results = list(map(result_of, attempts))
    ranked = sorted(results, key=lambda each: (_standing(each, results), each.attempt))
    best, *others = ranked
    wins = all(beats(best, each) for each in others)
    said = [
        f"{best.attempt} beats {each.attempt} on {criterion}."
        if (criterion := beats(best, each))
        else f"{best.attempt} does not beat {each.attempt}."
        for each in others
    ]
    return Comparison(
        attempts=tuple(each.name for each in attempts),
        criteria=tuple(_CRITERIA),
        results=tuple(ranked),
        winner=best.attempt if wins else TIE,
        reason=cut(" ".join([*["It is a tie."] * (not wins), *said, *_caveats(ranked)]), 600),
    )


def _standing(result: Result, among: Sequence[Result]) -> tuple[int, int]:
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
        accepted(
            "comparison-matches-template",
            template_faults([comparison], Comparison),
            "Read back from its JSON, it is a template.comparison.",
        ),
        accepted("counts-from-receipts", wrong, "Each child that counts cites a receipt."),
        judgment("fair"),
    )
