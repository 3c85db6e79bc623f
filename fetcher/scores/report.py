"""What the commands that flag scores give to their views."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.run.context import Unknown
from fetcher.run.window import Window
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.settings import FILE_NAME
from fetcher.web.options import Fetches
from policies.scores import ranking
from policies.scores.moves import Move, QuietBoard, moves
from policies.scores.observations import Change, ScoreObservation
from policies.scores.records import Benchmark


class ScoreReport(Struct, frozen=True, kw_only=True):
    as_of: date
    scores: tuple[FlaggedScore, ...]
    unread: tuple[Unknown, ...] = ()  # these make the run incomplete
    warnings: tuple[Unknown, ...] = ()  # these do not
    changes: Mapping[str, Change] | None = None
    fetches: Fetches | None = None
    fetches_to_finish: int = 0  # a cap under which the same command would defer nothing
    definitions: tuple[Benchmark, ...] = ()
    since: date | None = None
    ranked_among: tuple[FlaggedScore, ...] = ()  # all scores, where `scores` has only the changed
    window: Window | None = None
    unreachable: Mapping[str, str] = field(default_factory=dict)  # a board -> why it was not read
    has_failed_preset: bool = False
    moves: tuple[Move, ...] | None = None  # None: there is no earlier reading to compare with
    quiet_boards: tuple[QuietBoard, ...] = ()

    @property
    def listed(self) -> dict[str, ScoreObservation]:
        recorded = (each.recorded for each in self.ranked_among or self.scores if each.recorded)
        return {each.observation.id: each.observation for each in recorded if not each.missing}

    @property
    def ranks(self) -> dict[str, ranking.Rank]:
        return ranking.ranks(self.listed.values(), self.definitions)

    def with_moves(self, before: Mapping[str, ScoreObservation]) -> "ScoreReport":
        """`before` holds the rows that were listed. Those no longer watched have not vanished."""
        watched = {each.facts.id for each in self.ranked_among or self.scores}
        before = {name: each for name, each in before.items() if name in watched}
        found = moves(before, self.listed, self.definitions)
        return replace(self, moves=tuple(found)) if before else self

    def ranked_groups(self) -> list[list[tuple[ranking.Rank, FlaggedScore]]]:
        """Scores that have another to compare with: the largest group first, each best first."""
        ranks, groups = self.ranks, defaultdict(list)
        for each in self.scores:
            if (rank := ranks.get(each.facts.id)) and rank.of > 1:
                groups[rank.group].append((rank, each))
        by_size = sorted(groups.values(), key=len, reverse=True)
        return [sorted(group, key=lambda pair: pair[0].position) for group in by_size]

    @property
    def findings(self) -> set[str]:
        """The names that `--fail-on` can ask for, and that hold here."""
        found: set[str] = {n for s in self.scores for n in (s.verdict.status, *s.verdict.flags)}
        return found | {"incomplete"} if self.unread else found


def incomplete_if_empty(report: ScoreReport) -> ScoreReport:
    """A run in the wrong folder, or with a lost ledger, must not pass."""
    if report.scores or report.ranked_among or report.unread:
        return report
    reason = "nothing is watched; add a [[leaderboard]], or run `scores import`"
    return replace(report, unread=(Unknown(FILE_NAME, reason, "nothing_watched"),))
