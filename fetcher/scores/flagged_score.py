"""A recorded score with its verdict."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

from msgspec import Struct
from msgspec.structs import asdict

from fetcher.run.context import Context
from fetcher.scores.board_state import Recorded
from fetcher.scores.current_versions import CurrentVersions
from fetcher.scores.watched_boards import Board
from fetcher.settings.leaderboard import columns_in
from policies.scores import observations
from policies.scores.records import Score
from policies.scores.staleness import ScoreFacts, ScoreVerdict, judge_score


class FlaggedScore(Struct, frozen=True):
    facts: ScoreFacts
    verdict: ScoreVerdict
    recorded: Recorded | None = None  # None for a score that was given as bare facts
    changes: tuple[str, ...] = ()

    @property
    def score(self) -> Score | None:
        if not self.recorded:
            return None
        return Score(
            **asdict(self.recorded.record.observation.claim),
            status=self.verdict.status,
            checked_at=self.facts.observed_at.isoformat(),
        )


def judged(
    context: Context,
    recorded: dict[str, Recorded],
    current: CurrentVersions,
    board: Board | None = None,
    upstreams: Mapping[str, str] = MappingProxyType({}),
) -> Iterator[FlaggedScore]:
    """The scores of one source: a board, or else an imported file."""
    seen = [each.record.observation for each in recorded.values()]
    missing = {name for name, each in recorded.items() if each.missing}
    subject_versions = observations.current_subject_versions(seen, missing)
    benchmark_versions = observations.current_benchmark_versions(seen, missing)
    for observation in sorted(
        seen, key=lambda s: (s.claim.benchmark.name, s.claim.subject.name, s.id)
    ):
        name, claim = observation.id, observation.claim
        upstream = board.upstream(claim) if board else ""
        if board and columns_in(upstream):
            if name not in upstreams and name not in missing:
                current.doubt(board.name, "`upstream` has not been read yet; run `scores refresh`")
            upstream = upstreams.get(name, "")
        facts = ScoreFacts(
            id=name,
            reported_by=claim.reported_by,
            observed_at=recorded[name].observed_at,
            subject_version=claim.subject.exact_version,
            current_subject_version=current.of_subject(claim, upstream, subject_versions[name]),
            benchmark_version=claim.benchmark.version,
            current_benchmark_version=current.of_benchmark(claim, benchmark_versions[name]),
            value=claim.value,
            hardware=claim.setup.hardware,
            max_age_days=board.max_age(claim) if board else None,
        )
        verdict = judge_score(facts, context.as_of, context.settings.scores.policy)
        yield FlaggedScore(facts, verdict, recorded[name])
