"""`scores situate`: compare a score with the others of its benchmark and subject."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.output.as_json import document
from fetcher.output.tasks import task_unknowns
from fetcher.output.terminal import Layout, Page
from fetcher.run.context import Context, guard_date
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import find_score
from fetcher.scores.state import RELATIONS, Situated
from fetcher.scores.views.as_receipts import compare_on_profile, score_artifact, score_ref
from fetcher.scores.views.score_words import benchmark_title
from fetcher.web.options import Progress
from policies.receipts.envelope import MOST_PROPOSALS, FollowUp, Task, judgment, match_templates
from policies.receipts.tasks import Part, split, tally
from policies.scores.acceptance import comparable_only
from policies.scores.comparability import Difference
from policies.scores.observations import format_value
from policies.scores.records import Score
from policies.scores.relations import Entry, Relation, relate

_COLOURS = {"contradicts": "red", "corroborates": "green"}
_LIMITS = {"earlier_scores": 40, "contested": MOST_PROPOSALS}


class SituationReport(Struct, frozen=True, kw_only=True):
    as_of: date
    score: Entry
    related: tuple[tuple[Entry, Relation], ...]
    incomparable: tuple[tuple[Entry, tuple[Difference, ...]], ...]
    is_new: bool


class _Earlier(NamedTuple):
    entry: Entry
    relation: Relation | None = None  # None if the two cannot be compared
    contested: str | None = None  # the id of the claim that a contradiction calls into doubt


def situate(context: Context, part: str, progress: Progress) -> SituationReport:
    scores = flag(replace(context, watch_file=None)).scores
    score = find_score(scores, part)[1].entry
    tolerance = context.settings.scores.policy.contradiction_tolerance_ratio
    others = (each.recorded.entry for each in scores if each.recorded)
    found = [
        (other, relate(score, other, tolerance))
        for other in others
        if other.topic == score.topic and other.id != score.id
    ]
    related = tuple((other, it) for other, it in found if isinstance(it, Relation))
    state = Situated(version=score.version, relations=tuple(it for _, it in related))
    with Ledger.open(context.root) as ledger, ledger.transaction():
        last = ledger.last_check(RELATIONS, score.id, context.as_of, Situated)
        if is_new := last.version.value != state if last else bool(related):
            guard_date(context, ledger, RELATIONS, progress)
            ledger.add_check(RELATIONS, score.id, context.as_of, state, after=last, answered=True)
    return SituationReport(
        as_of=context.as_of,
        score=score,
        related=related,
        incomparable=tuple((other, tuple(it)) for other, it in found if isinstance(it, list)),
        is_new=is_new,
    )


def situation_text(result: SituationReport, layout: Layout) -> str:
    page, claim = Page(layout), result.score.claim
    page.heading(f"{claim.subject.name} on {benchmark_title(claim)}, as of {result.as_of}")
    page.text(_described(result.score), indent=2, hang=2)
    for kind, colour in _COLOURS.items():
        if group := [(other, it) for other, it in result.related if it.type == kind]:
            page.heading(f"{kind.upper()} ({len(group):,})", colour)
        for other, relation in group:
            page.text(_described(other), indent=2, hang=2)
            page.text(f"{relation.note}.", indent=4)
    if result.incomparable:
        page.heading(f"NOT COMPARABLE ({len(result.incomparable):,})", "magenta")
    for other, obstacles in result.incomparable:
        page.text(_described(other), indent=2, hang=2)
        for obstacle in obstacles:
            page.text(str(obstacle), indent=4, hang=2)
    if not (result.related or result.incomparable):
        page.gap()
        page.text("No other score of this benchmark and subject is recorded.")
    elif _is_unsettled(result):
        page.gap()
        page.text("To settle it on this machine: `scores marks`, then `scores compare`.")
    return str(page)


def _is_unsettled(result: SituationReport) -> bool:
    """Two scores contradict each other, and no run of ours bears on them."""
    compared = [result.score, *(other for other, _ in result.related)]
    is_contradicted = any(relation.type == "contradicts" for _, relation in result.related)
    return is_contradicted and not any(each.is_ours for each in compared)


def _described(entry: Entry) -> str:
    claim = entry.claim
    value = format_value(claim.value, claim.unit)
    return f"{entry.ref}  {value}  {claim.reported_by}, {claim.source.ref}"


def situation_json(result: SituationReport) -> str:
    incomparable = [
        {"target": other.ref, "obstacles": found, "reason": "; ".join(map(str, found))}
        for other, found in result.incomparable
    ]
    return document(
        result.as_of,
        id=result.score.id,
        version=result.score.version,
        outcome="score_situated" if result.is_new else "no_change",
        relations=[relation for _, relation in result.related],
        not_comparable=incomparable,
    )


def situation_receipt(context: Context, result: SituationReport) -> list[Task]:
    report = flag(replace(context, watch_file=None))
    scores = {each.facts.id: each for each in report.scores}
    claims = {e.recorded.entry.ref: e.recorded.entry.claim for e in report.scores if e.recorded}
    printed = score_artifact("situated_score", *find_score(report.scores, result.score.id))
    earlier = [
        *(_Earlier(e, it, _contested(result.score, e, it)) for e, it in result.related),
        *(_Earlier(entry) for entry, _ in result.incomparable),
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


def _why_unchanged(result: SituationReport) -> str:
    if result.related:
        return "Its relations are recorded already."
    incomparable = (f" {entry.ref}: {found[0]}." for entry, found in result.incomparable if found)
    return "No earlier score is comparable." + "".join(incomparable)
