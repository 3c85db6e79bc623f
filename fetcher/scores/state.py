"""What the ledger holds about scores. Part of its format: fields are only ever added."""

from datetime import UTC, date, datetime, time
from typing import TypeVar

from msgspec import Struct, field

from fetcher.ledger import Check, Ledger, Version
from fetcher.sandbox.run import Access
from fetcher.scores.leaderboards.tables import Layout
from fetcher.sources.base import Reading
from policies.base.digests import digest
from policies.scores.comparability import Difference
from policies.scores.observations import ID_LENGTH, ScoreObservation
from policies.scores.records import Comparison, Setup
from policies.scores.relations import Entry, Relation, Rerun

BOARD = "leaderboard"
SCORE = "score"
RESULT = "result"  # a score that was imported, or that a comparison gave
RELATIONS = "relations"
MARKS = "marks"
COMPARISON = "comparison"
OUR_RUNS = "our runs"  # stands where a leaderboard's name would
T = TypeVar("T")


class ScoreVersion(Struct, frozen=True, kw_only=True, omit_defaults=True):
    observation: ScoreObservation = field(name="sighting")
    supersedes: int | None = None
    why: str = ""
    rerun: Rerun | None = None  # set for a score that `scores compare` gave


class Listed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One score's place on its board."""

    version: int
    # None: on the day the board last answered. So an unchanged board needs no new version.
    seen: date | None = None
    missing: bool = False


class BoardState(Struct, frozen=True, kw_only=True, omit_defaults=True):
    scores: dict[str, Listed] = field(default_factory=dict)
    problem: str = ""  # why the board could not be read
    unreadable: tuple[str, ...] = ()  # why single rows could not
    evidence: tuple[Reading, ...] = ()
    mapping: str = ""  # a digest of the tables with which the board was last read
    # A digest of those, the watch list, and the code that read the board.
    reuse_key: str = field(default="", name="question")
    upstreams: dict[str, str] = field(default_factory=dict)  # by score, where cells give them
    layouts: dict[str, Layout] = field(default_factory=dict)  # by the digest of each table
    is_narrowed: bool = False  # read with `--watch`, so other subjects' rows went unrecorded


class Recorded(Struct, frozen=True):
    """A score as the ledger has it on one date."""

    record: ScoreVersion
    version: int
    observed_at: date
    missing: bool
    is_result: bool = False  # imported or run here, so that no board lists it
    relations: tuple[Relation, ...] = ()
    required_setup: tuple[str, ...] | None = None  # as in `Entry`

    @property
    def observation(self) -> ScoreObservation:
        return self.record.observation

    @property
    def entry(self) -> Entry:
        seen = self.observation
        return Entry(seen.id, self.version, seen.claim, self.record.rerun, self.required_setup)


class Situated(Struct, frozen=True, kw_only=True):
    """What `scores situate` recorded for a score."""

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


def recorded_scores(ledger: Ledger, check: Check[BoardState] | None) -> dict[str, Recorded]:
    if check is None or check.answered_day is None:
        return {}
    return {
        name: Recorded(
            record=ledger.version(SCORE, name, listed.version, ScoreVersion).value,
            version=listed.version,
            observed_at=listed.seen or check.answered_day,
            missing=listed.missing,
        )
        for name, listed in check.version.value.scores.items()
    }


def recorded_results(ledger: Ledger, as_of: date) -> dict[str, Recorded]:
    checks = {n: ledger.last_check(RESULT, n, as_of, ScoreVersion) for n in ledger.names(RESULT)}
    return {
        name: Recorded(
            record=check.version.value,
            version=check.version.number,
            observed_at=observed_at(check),
            missing=False,
            is_result=True,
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


def rerun_id(claim: str, trial: int) -> str:
    return digest([OUR_RUNS, claim, trial])[:ID_LENGTH]
