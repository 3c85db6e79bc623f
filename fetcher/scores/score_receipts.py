"""A recorded score as the spec's record, and the follow-up that checks a claim."""

from fetcher.scores.board_state import SCORE, Recorded
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.result_state import RESULT
from policies.receipts.envelope import Artifact, ArtifactRef, FollowUp, artifact


def score_artifact(role: str, flagged: FlaggedScore, recorded: Recorded) -> Artifact:
    kind = RESULT if recorded.is_result else SCORE
    return artifact(role, kind, flagged.facts.id, flagged.score, recorded.version)


def score_ref(flagged: FlaggedScore) -> ArtifactRef | None:
    """None for a score that was given as bare facts."""
    return score_artifact("scores", flagged, flagged.recorded).ref if flagged.recorded else None


def compare_on_profile(claim: str, why: str, pins: tuple[ArtifactRef, ...]) -> FollowUp:
    return FollowUp(
        kind="verb.benchmark_harness",
        template_id="benchmark-scores.compare-on-profile",
        title=f"Check the claim {claim} on our own hardware",
        outcome=f"Run `scores compare {claim} -- COMMAND`, under pass marks from `scores marks`, "
        "for a verdict.",
        why=why,
        input_refs=pins,
        priority=2,
    )
