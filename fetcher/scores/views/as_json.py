"""Scores and their histories as JSON."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import asdict, replace

from fetcher.ledger import Version
from fetcher.output.as_json import document
from fetcher.scores.board_state import ScoreVersion
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.show_score import ScoreHistory
from policies.scores.marks import Marks
from policies.scores.observations import CHANGES


def scores(report: ScoreReport) -> str:
    counts = Counter((report.changes or {}).values())
    ranks = report.ranks
    return document(
        report.as_of,
        fetches=report.fetches,
        changes=None if report.changes is None else {name: counts[name] for name in CHANGES},
        scores=[score_fields(each) | {"rank": ranks.get(each.facts.id)} for each in report.scores],
        unknowns=[
            *(replace(each, kind=each.kind or "missing") for each in report.unread),
            *(replace(each, kind="remark") for each in report.remarks),
        ],
        since=report.since,
        window=report.window,
    )


def score_history(history: ScoreHistory) -> str:
    versions = [
        {
            "version": each.number,
            "recorded_at": each.day,
            "relations": _relations(each.value),
            "claim": each.value.observation.claim,
        }
        for each in history.versions
    ]
    return document(
        history.as_of,
        score=score_fields(history.now),
        history=versions,
        marks=marks_of(history.marks),
        comparisons=[{"recorded_at": each.day, **asdict(each.value)} for each in history.trials],
    )


def marks_of(revisions: Iterable[Version[Marks]]) -> list[dict[str, object]]:
    return [{"revision": r.number, "committed_at": r.day, **asdict(r.value)} for r in revisions]


def score_fields(flagged: FlaggedScore) -> dict[str, object]:
    recorded = flagged.recorded
    return {
        "id": flagged.facts.id,
        "version": recorded.version if recorded else 1,
        "leaderboard": recorded.record.observation.leaderboard if recorded else None,
        "observed_at": flagged.facts.observed_at,
        "missing": bool(recorded and recorded.missing),
        "flags": flagged.verdict.flags,
        "status": flagged.verdict.status,
        "changes": flagged.changes,
        "relations": [*_relations(recorded.record), *recorded.relations] if recorded else [],
        "our_value": flagged.facts.our_value,
        "score": flagged.score,
    }


def _relations(record: ScoreVersion) -> list[dict[str, str]]:
    if not record.supersedes:
        return []
    target = f"{record.observation.id}@{record.supersedes}"
    return [{"type": "supersedes", "target": target, "note": record.why}]
