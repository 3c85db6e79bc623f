"""What the ledger holds beside the boards. Part of its format: fields are only ever added."""

from datetime import UTC, date, datetime, time
from typing import TypeVar

from msgspec import Struct

from fetcher.ledger import Check, Ledger, Version
from fetcher.sandbox.run import Access
from fetcher.scores.board_state import SCORE, Recorded, ScoreVersion
from policies.scores.comparability import Difference
from policies.scores.records import Comparison, Setup
from policies.scores.relations import Relation

RESULT = "result"  # a score that was imported, or that a comparison gave
RELATIONS = "relations"
MARKS = "marks"
COMPARISON = "comparison"
T = TypeVar("T")


class Situated(Struct, frozen=True, kw_only=True):
    version: int  # of the score that the relations are about
    relations: tuple[Relation, ...]


class Procedure(Struct, frozen=True, kw_only=True):
    """How a run is made, and how its number is found."""

    command: tuple[str, ...]
    access: Access
    time_limit: float | None = None  # seconds a run
    result: str | None = None  # a file in the output folder; None for the last line of output
    pick: str | None = None
    scale: float | None = None


class Trial(Struct, frozen=True, kw_only=True):
    """One `scores compare`."""

    number: int
    marks_revision: int
    procedure: Procedure
    setup: Setup
    differences: tuple[Difference, ...]
    comparison: Comparison
    our_score: str | None  # the id of the score that it gave


def recorded_results(ledger: Ledger, as_of: date) -> dict[str, Recorded]:
    checks = {n: ledger.last_check(RESULT, n, as_of, ScoreVersion) for n in ledger.names(RESULT)}
    return {
        name: Recorded(
            check.version.value, check.version.number, observed_at(check), False, is_result=True
        )
        for name, check in checks.items()
        if check
    }


def observed_at(check: Check[ScoreVersion]) -> date:
    return datetime.fromtimestamp(check.retrieved[0], UTC).date()


def record_result(
    ledger: Ledger,
    record: ScoreVersion,
    as_of: date,
    observed: date,
    after: Check[ScoreVersion] | None = None,
) -> None:
    seconds = int(datetime.combine(observed, time(), UTC).timestamp())
    ledger.add_check(
        RESULT,
        record.observation.id,
        as_of,
        record,
        after=after,
        answered=True,
        retrieved=(seconds,),
    )


def lineage(ledger: Ledger, recorded: Recorded) -> tuple[Version[ScoreVersion], ...]:
    """This version of a score, then each that it superseded."""
    kind = RESULT if recorded.is_result else SCORE
    versions = []
    number: int | None = recorded.version
    while number:
        versions.append(ledger.version(kind, recorded.entry.id, number, ScoreVersion))
        number = versions[-1].value.supersedes
    return tuple(versions)


def revisions(
    ledger: Ledger, kind: str, name: str, as_of: date, of: type[T]
) -> tuple[Version[T], ...]:
    # After a merge, the checks of several machines can name one version.
    found = {check.version.number: check.version for check in ledger.checks(kind, name, as_of, of)}
    return tuple(found.values())
