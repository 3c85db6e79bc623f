"""What the ledger holds about scores. Part of the ledger's format: fields are only ever added."""

from datetime import date

from msgspec import Struct, field

from fetcher.ledger import Check, Ledger
from fetcher.scores.leaderboards.layout import Layout
from fetcher.sources.base import Reading
from policies.scores.observations import ScoreObservation
from policies.scores.relations import Entry, Relation, Rerun

BOARD = "leaderboard"
SCORE = "score"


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
    question: str = ""  # a digest of those, the watch list, and the code that read the board
    upstreams: dict[str, str] = field(default_factory=dict)  # by score, where cells give them
    layouts: dict[str, Layout] = field(default_factory=dict)  # by the digest of each table


class Recorded(Struct, frozen=True):
    record: ScoreVersion
    version: int
    observed_at: date
    missing: bool
    is_result: bool = False  # imported or run here, so that no board lists it
    relations: tuple[Relation, ...] = ()

    @property
    def observation(self) -> ScoreObservation:
        return self.record.observation

    @property
    def entry(self) -> Entry:
        return Entry(self.observation.id, self.version, self.observation.claim, self.record.rerun)


def recorded_scores(ledger: Ledger, check: Check[BoardState] | None) -> dict[str, Recorded]:
    if check is None or check.answered_day is None:
        return {}
    return {
        name: Recorded(
            ledger.version(SCORE, name, listed.version, ScoreVersion).value,
            listed.version,
            listed.seen or check.answered_day,
            listed.missing,
        )
        for name, listed in check.version.value.scores.items()
    }
