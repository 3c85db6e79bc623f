"""How each score of a report came to its value, and what our own runs gave."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from msgspec import Struct
from msgspec.structs import asdict

from fetcher.ledger import Ledger, Version
from fetcher.run.context import Context
from fetcher.scores.board_state import SCORE, Recorded, ScoreVersion
from fetcher.scores.flag import ScoreReport
from fetcher.scores.result_state import RESULT, recorded_results
from policies.scores.relations import our_values


class Trail(Struct, frozen=True):
    """Both are newest first."""

    versions: tuple[Version[ScoreVersion], ...] = ()
    our_runs: tuple[tuple[date, float], ...] = ()


class TrailedReport(ScoreReport, frozen=True, kw_only=True):
    trails: Mapping[str, Trail]  # by id; a score that was given as bare facts has none


def with_trails(context: Context, report: ScoreReport) -> TrailedReport:
    scores = {each.facts.id: each.recorded for each in report.scores if each.recorded}
    if not scores:
        return TrailedReport(**asdict(report), trails={})
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        ours = defaultdict(list)
        # The report may leave out runs of ours that bear on its scores.
        known = {e.facts.id: e.recorded for e in report.ranked_among if e.recorded} | scores
        for each in (recorded_results(ledger, report.as_of) | known).values():
            if each.entry.is_ours:
                ours[each.entry.topic].append(each)
        trails = {
            name: Trail(lineage(ledger, each), _our_runs(each, ours[each.entry.topic]))
            for name, each in scores.items()
        }
    return TrailedReport(**asdict(report), trails=trails)


def lineage(ledger: Ledger, recorded: Recorded) -> tuple[Version[ScoreVersion], ...]:
    """This version of a score, then each that it superseded."""
    kind = RESULT if recorded.is_result else SCORE
    versions = []
    number: int | None = recorded.version
    while number:
        versions.append(ledger.version(kind, recorded.entry.id, number, ScoreVersion))
        number = versions[-1].value.supersedes
    return tuple(versions)


def _our_runs(claim: Recorded, ours: list[Recorded]) -> tuple[tuple[date, float], ...]:
    runs = ((e.observed_at, value) for e in ours for value in our_values(claim.entry, e.entry))
    return tuple(sorted(runs, reverse=True))
