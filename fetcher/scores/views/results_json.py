"""`scores situate`, `marks` and `compare` as JSON."""

from msgspec.structs import asdict

from fetcher.output.as_json import document
from fetcher.scores.compare import Compared
from fetcher.scores.marks import Committed
from fetcher.scores.situate import Situation
from fetcher.scores.views.as_json import marks_of, score_fields


def situation(result: Situation) -> str:
    stopped = [
        {"target": other.ref, "obstacles": found, "reason": "; ".join(map(str, found))}
        for other, found in result.stopped
    ]
    return document(
        result.as_of,
        id=result.score.id,
        version=result.score.version,
        outcome="score_situated" if result.is_new else "no_change",
        relations=[relation for _, relation in result.related],
        not_comparable=stopped,
    )


def committed(result: Committed) -> str:
    return document(
        result.as_of,
        id=result.claim.id,
        outcome="marks_committed" if result.is_new else "no_change",
        marks=marks_of(result.revisions),
    )


def compared(result: Compared) -> str:
    tried = {
        "number": None,
        "marks_revision": None,
        "procedure": result.procedure,
        "setup": result.setup,
        "differences": result.differences,
        "comparison": None,
        "our_score": None,
    }
    return document(
        result.as_of,
        id=result.claim.id,
        outcome="comparison_ready" if result.trial else "dry_run",
        runs=result.runs,
        **(asdict(result.trial) if result.trial else tried),
        claim=score_fields(result.now),
    )
