"""A report of scores as JSON."""

from collections import Counter

from msgspec.structs import replace

from fetcher.output.as_json import document
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from fetcher.scores.state import ScoreVersion
from policies.scores.moves import Move
from policies.scores.observations import CHANGES


def render(report: ScoreReport) -> str:
    counts = Counter((report.changes or {}).values())
    ranks = report.ranks
    return document(
        report.as_of,
        fetches=report.fetches,
        changes=None if report.changes is None else {name: counts[name] for name in CHANGES},
        moves=None if report.moves is None else [_move(each) for each in report.moves],
        quiet_boards=report.quiet_boards,
        scores=[score_fields(each) | {"rank": ranks.get(each.facts.id)} for each in report.scores],
        unknowns=[
            *(replace(each, kind=each.kind or "missing") for each in report.unread),
            *(replace(each, kind="remark") for each in report.warnings),
        ],
        since=report.since,
        window=report.window,
    )


def _move(move: Move) -> dict[str, object]:
    earlier = move.earlier and {"id": move.earlier.id, "value": move.earlier.claim.value}
    score = move.score
    return {"kind": move.kind, "id": score.id, "value": score.claim.value, "earlier": earlier}


def score_fields(flagged: FlaggedScore) -> dict[str, object]:
    recorded = flagged.recorded
    return {
        "id": flagged.facts.id,
        "version": recorded.version if recorded else 1,
        "leaderboard": recorded.observation.leaderboard if recorded else None,
        "observed_at": flagged.facts.observed_at,
        "missing": flagged.is_missing,
        "flags": flagged.verdict.flags,
        "status": flagged.verdict.status,
        "changes": flagged.changes,
        "relations": [*supersession(recorded.record), *recorded.relations] if recorded else [],
        "our_value": flagged.facts.our_value,
        "needs_hardware": flagged.needs_hardware,
        "retirement": flagged.retirement,
        "score": flagged.score,
    }


def supersession(record: ScoreVersion) -> list[dict[str, str]]:
    if not record.supersedes:
        return []
    target = f"{record.observation.id}@{record.supersedes}"
    return [{"type": "supersedes", "target": target, "note": record.why}]
