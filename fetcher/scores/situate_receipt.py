"""The receipts of situate-score."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.output.tasks import task_unknowns
from fetcher.run.context import Context
from fetcher.scores.flag import flag
from fetcher.scores.score_receipts import compare_on_profile, score_artifact, score_ref
from fetcher.scores.show_score import find_score
from fetcher.scores.situate import Situation
from policies.receipts.envelope import MOST_PROPOSALS, FollowUp, Task, judgment, match_templates
from policies.receipts.tasks import Part, split, tally
from policies.scores.acceptance import comparable_only
from policies.scores.records import Score
from policies.scores.relations import Entry, Relation

_LIMITS = {"earlier_scores": 40, "contested": MOST_PROPOSALS}


class _Earlier(NamedTuple):
    entry: Entry
    relation: Relation | None = None  # None if the two cannot be compared
    contested: str | None = None  # the id of the claim that a contradiction calls into doubt


def situated(context: Context, result: Situation) -> list[Task]:
    report = flag(replace(context, watch_file=None))
    scores = {each.facts.id: each for each in report.scores}
    claims = {e.recorded.entry.ref: e.recorded.entry.claim for e in report.scores if e.recorded}
    printed = score_artifact("situated_score", *find_score(report.scores, result.score.id))
    earlier = [
        *(_Earlier(e, it, _contested(result.score, e, it)) for e, it in result.related),
        *(_Earlier(entry) for entry, _ in result.stopped),
    ]

    def follow_ups(batch: list[_Earlier]) -> Iterable[FollowUp]:
        notes = {each.contested: each.relation.note for each in batch if each.relation}
        return (
            compare_on_profile(claim, note, tuple(filter(None, [score_ref(scores[claim])])))
            for claim, note in notes.items()
            if claim
        )

    def task_of(batch: list[_Earlier]) -> Task:
        relations = [each.relation for each in batch if each.relation]
        kinds = (each.relation.type if each.relation else "not comparable" for each in batch)
        return Task(
            ready_outcome="score_situated",
            summary=f"{result.score.ref} against earlier scores: {tally(kinds)}.",
            artifacts=(printed,),
            checks=(
                match_templates("score-matches-template", [printed], situated_score=Score),
                comparable_only(printed.value, relations, claims),
                judgment("reasoned"),
            ),
            follow_ups=tuple(follow_ups(batch)),
            no_change_reason="" if result.is_new else _why_unchanged(result),
        )

    return split(map(_part, earlier), _LIMITS, task_of, task_unknowns(report.unread))


def _part(earlier: _Earlier) -> Part[_Earlier]:
    contested = [("contested", earlier.contested)] if earlier.contested else []
    return Part(earlier, [("earlier_scores", earlier.entry.id), *contested])


def _contested(score: Entry, other: Entry, relation: Relation) -> str | None:
    """A run of ours is no claim."""
    claims = (each.id for each in (score, other) if not each.is_ours)
    return next(claims, None) if relation.type == "contradicts" else None


def _why_unchanged(result: Situation) -> str:
    if result.related:
        return "Its relations are recorded already."
    stopped = (f" {entry.ref}: {found[0]}." for entry, found in result.stopped if found)
    return "No earlier score is comparable." + "".join(stopped)
