"""A report of scores as CSV: a row for each score, and one for each source that was not read."""

from collections.abc import Mapping

from fetcher.output.escaping import csv_table
from fetcher.output.terminal import Layout
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from policies.scores.ranking import Rank

_COLUMNS = (
    *("id", "leaderboard", "benchmark", "benchmark_version", "metric", "subject"),
    *("subject_version", "value", "unit", "our_value", "hardware", "reported_by", "observed_at"),
    *("status", "flags", "missing", "rank", "rank_group", "source", "changes", "unknowns"),
)


def render(report: ScoreReport, layout: Layout) -> str:
    ranks = report.ranks
    rows: list[Mapping[str, object]] = [_row(s, ranks.get(s.facts.id)) for s in report.scores]
    rows += ({"leaderboard": each.item, "unknowns": each.reason} for each in report.unread)
    return csv_table(_COLUMNS, ([row.get(name) for name in _COLUMNS] for row in rows))


def _row(score: FlaggedScore, rank: Rank | None) -> dict[str, object]:
    facts = score.facts
    same_name = ("id", "benchmark_version", "subject_version", "value", "our_value", "hardware")
    row = {name: getattr(facts, name) for name in (*same_name, "reported_by", "observed_at")}
    row |= {
        "status": score.verdict.status,
        "flags": " ".join(score.verdict.flags),
        "rank": rank.position if rank else None,
        "rank_group": rank.group if rank else None,
        "changes": "; ".join(score.changes),
    }
    if recorded := score.recorded:
        claim = recorded.observation.claim
        row |= {
            "leaderboard": recorded.observation.leaderboard,
            "benchmark": claim.benchmark.name,
            "metric": claim.benchmark.metric,
            "subject": claim.subject.name,
            "unit": claim.unit,
            "missing": str(recorded.missing).lower(),
            "source": claim.source.ref,
        }
    return row
