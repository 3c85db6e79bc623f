"""A pattern's success record, which is derived from its uses and nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from policies.base.digests import canonical
from policies.plans.records import MOST_USES, SuccessRecord, Use
from policies.receipts.envelope import Acceptance, accepted, matches_template


def identity(use: Use) -> frozenset[str]:
    """Within a pattern, a use is known by its receipts, whenever and wherever it is recorded."""
    return frozenset(each.strip() for each in use.receipts)


def distinct(uses: Iterable[Use]) -> list[Use]:
    """Oldest first. Of two ledgers' copies of a use, both ledgers keep the same one."""
    found: dict[frozenset[str], Use] = {}
    for use in sorted(uses, key=lambda each: (each.observed_at, canonical(each))):
        found.setdefault(identity(use), use)
    return list(found.values())


def recorded_copy(use: Use, among: Iterable[Use]) -> Use | None:
    return next((each for each in among if identity(each) == identity(use)), None)


def counts(uses: Sequence[Use]) -> dict[str, int | None]:
    successes = sum(each.outcome == "succeeded" for each in uses)
    return {"trials": len(uses) or None, "successes": successes if uses else None}


def by_task_family(uses: Sequence[Use]) -> dict[str, dict[str, int | None]]:
    families = defaultdict(list)
    for each in uses:
        families[each.task_family].append(each)
    return {name: counts(families[name]) for name in sorted(families)}


def records(pattern: str, uses: Sequence[Use]) -> list[SuccessRecord]:
    """As many as the uses fill, and at least one."""
    found = []
    for start in range(0, len(uses) or 1, MOST_USES):
        held = tuple(uses[start : start + MOST_USES])
        reason = f"Counted from uses {start + 1} to {start + len(held)} of {len(uses)}."
        found.append(
            SuccessRecord(
                pattern_key=f"pattern.{pattern}",
                **counts(held),
                counts_reason=reason if uses else "It has no use yet, so nothing is counted.",
                uses=held,
                by_task_family=by_task_family(held),
            )
        )
    return found


def ranks(uses: Mapping[str, Sequence[Use]]) -> dict[str, int]:
    """By the share of successes, then by the number of uses. Equals share a rank."""
    merit = {
        name: (Fraction(counts(each)["successes"] or 0, len(each)), len(each))
        for name, each in uses.items()
        if each
    }
    return {name: 1 + sum(other > own for other in merit.values()) for name, own in merit.items()}


def record_checks(
    use: Use, record: SuccessRecord, expected: int | None, written: int
) -> tuple[Acceptance, ...]:
    """`written` is the version that the ledger gives back; `expected` is None with no write."""
    update = Acceptance("cas-update", "not_run", "Nothing was written.")
    if expected is not None:
        follows = written == expected + 1
        skipped = [] if follows else [f"version {written} does not follow {expected}"]
        update = accepted(update.id, skipped, f"Version {written} was written on {expected}.")
    return (
        matches_template("entry-matches-template", use, "success-entry"),
        accepted("counts-consistent", _miscounts(record), record.counts_reason),
        update,
    )


def _miscounts(record: SuccessRecord) -> Iterator[str]:
    outcomes = [each.outcome for each in record.uses]
    if record.trials != (len(outcomes) or None):
        yield f"trials is {record.trials}, and the entries are {len(outcomes)}"
    succeeded = outcomes.count("succeeded")
    if record.successes != (succeeded if outcomes else None):
        yield f"successes is {record.successes}, and {succeeded} succeeded"
