"""`scores situate`: compare a score with the others of its benchmark and subject."""

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.output.as_json import document
from fetcher.output.tasks import task_unknowns
from fetcher.output.terminal import Layout, Page
from fetcher.run.context import Context, guard_date
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import find_score
from fetcher.scores.report import ScoreReport
from fetcher.scores.state import RELATIONS, Situated
from fetcher.scores.views.as_receipts import compare_on_profile, score_artifact
from fetcher.scores.views.score_words import benchmark_title
from fetcher.web.options import Progress
from policies.receipts.envelope import MOST_PROPOSALS, Task, judgment, match_templates
from policies.receipts.tasks import Part, split, tally
from policies.scores.acceptance import comparable_only
from policies.scores.comparability import Difference
from policies.scores.observations import format_value
from policies.scores.records import Score
from policies.scores.relations import Entry, Relation, relate

_COLOURS = {"contradicts": "red", "corroborates": "green"}
_OPTIONS = {
    "benchmark.version": "--benchmark-version",
    "benchmark.split": "--split",
    "benchmark.metric": "--metric",
    "unit": "--scale and --unit",
}
_LIMITS = {"earlier_scores": 40, "contested": MOST_PROPOSALS}


class SituationReport(Struct, frozen=True, kw_only=True):
    among: ScoreReport
    score: Entry
    related: tuple[tuple[Entry, Relation], ...]
    incomparable: tuple[tuple[Entry, tuple[Difference, ...]], ...]
    is_new: bool


def situate(context: Context, part: str, progress: Progress) -> SituationReport:
    among = flag(replace(context, watch_file=None))
    score = find_score(among.scores, part)[1].entry
    tolerance = context.settings.scores.policy.contradiction_tolerance_ratio
    others = (each.recorded.entry for each in among.scores if each.recorded)
    found = [
        (other, relate(score, other, tolerance))
        for other in others
        if other.topic == score.topic and other.id != score.id
    ]
    related = tuple((other, it) for other, it in found if isinstance(it, Relation))
    state = Situated(version=score.version, relations=tuple(it for _, it in related))
    with Ledger.open(context.root) as ledger, ledger.transaction():
        last = ledger.last_check(RELATIONS, score.id, context.as_of, Situated)
        is_new = last.version.value != state if last else bool(related)
        if is_new:
            guard_date(context, ledger, RELATIONS, progress)
            ledger.add_check(RELATIONS, score.id, context.as_of, state, after=last, answered=True)
    return SituationReport(
        among=among,
        score=score,
        related=related,
        incomparable=tuple((other, tuple(it)) for other, it in found if isinstance(it, list)),
        is_new=is_new,
    )


def situation_text(result: SituationReport, layout: Layout) -> str:
    page, claim = Page(layout), result.score.claim
    page.heading(f"{claim.subject.name} on {benchmark_title(claim)}, as of {result.among.as_of}")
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
        if _is_imported_run(result.score):
            page.text(
                "If a board has other names for them, import it with --benchmark and --subject."
            )
    elif options := _options_to_align(result):
        page.gap()
        page.text(
            "If these are only other names or units for the same measurement, import it with "
            f"--benchmark, {', '.join(options)}."
        )
    elif _is_unsettled(result):
        page.gap()
        page.text("To settle it on this machine: `scores marks`, then `scores compare`.")
    return str(page)


def _is_imported_run(score: Entry) -> bool:
    return score.is_ours and not score.rerun


def _options_to_align(result: SituationReport) -> list[str]:
    if result.related or not _is_imported_run(result.score):
        return []
    fields = {each.field for _, found in result.incomparable for each in found if each.theirs}
    return [option for field, option in _OPTIONS.items() if field in fields]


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
        result.among.as_of,
        id=result.score.id,
        version=result.score.version,
        outcome="score_situated" if result.is_new else "no_change",
        relations=[relation for _, relation in result.related],
        not_comparable=incomparable,
    )


def situation_receipt(context: Context, result: SituationReport) -> list[Task]:
    report = result.among
    scores = {each.facts.id: each for each in report.scores}
    claims = {e.recorded.entry.ref: e.recorded.entry.claim for e in report.scores if e.recorded}
    printed = score_artifact("situated_score", *find_score(report.scores, result.score.id))
    relation_to = {other.id: relation for other, relation in result.related}
    contested = _contested(result)
    parts = []
    for other, _ in (*result.related, *result.incomparable):
        doubted = [("contested", contested[other.id])] if other.id in contested else []
        parts.append(Part(other.id, [("earlier_scores", other.id), *doubted]))

    def task_of(batch: list[str]) -> Task:
        relations = [relation_to[name] for name in batch if name in relation_to]
        kinds = (relation_to[n].type if n in relation_to else "not comparable" for n in batch)
        notes = {contested[name]: relation_to[name].note for name in batch if name in contested}
        return Task(
            ready_outcome="score_situated",
            summary=f"{result.score.ref} against earlier scores: {tally(kinds)}.",
            artifacts=(printed,),
            checks=(
                match_templates("score-matches-template", [printed], situated_score=Score),
                comparable_only(printed.value, relations, claims),
                judgment("reasoned"),
            ),
            follow_ups=tuple(
                compare_on_profile(scores[n], why, printed) for n, why in notes.items()
            ),
            no_change_reason="" if result.is_new else _why_unchanged(result),
        )

    return split(parts, _LIMITS, task_of, task_unknowns(report.unread))


def _contested(result: SituationReport) -> dict[str, str]:
    """By the other score's id, the claim that a contradiction calls into doubt; never our run."""
    return {
        other.id: other.id if result.score.is_ours else result.score.id
        for other, relation in result.related
        if relation.type == "contradicts" and not (result.score.is_ours and other.is_ours)
    }


def _why_unchanged(result: SituationReport) -> str:
    if result.related:
        return "Its relations are recorded already."
    incomparable = (f" {entry.ref}: {found[0]}." for entry, found in result.incomparable if found)
    return "No earlier score is comparable." + "".join(incomparable)
