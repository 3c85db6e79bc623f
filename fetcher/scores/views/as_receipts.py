"""The receipts of `scores collect`, `import`, `refresh` and `flag`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from fetcher.ledger import Ledger
from fetcher.output import tasks
from fetcher.run.context import Context
from fetcher.scores import state
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from fetcher.scores.watched_boards import watched_boards
from policies.receipts import envelope
from policies.receipts.envelope import Acceptance, FollowUp, Task, TaskUnknown, match_templates
from policies.receipts.tasks import Part, split, tally, with_check
from policies.scores import acceptance
from policies.scores.acceptance import Value
from policies.scores.observations import format_value
from policies.scores.records import Score, StalenessReport

# Each contradiction is a follow-up, and one more is for all that is stale.
_FLAG_LIMITS = {"scores": 60, "contradicted": envelope.MOST_PROPOSALS - 1}


class _Template(NamedTuple):
    ready_outcome: str
    role: str
    limits: Mapping[str, int]


_COLLECT = _Template("scores_collected", "scores", {"scores": 30, "sources": 20})
_REFRESH = _Template("scores_refreshed", "refreshed_scores", {"scores": 60})


def collected(context: Context, result: ScoreReport) -> list[Task]:
    return _tasks(_COLLECT, result, acceptance.provenance_complete, _no_board(context))


def imported(context: Context, result: ScoreReport) -> list[Task]:
    return _tasks(_COLLECT, result, acceptance.provenance_complete, [])


def refreshed(context: Context, result: ScoreReport) -> list[Task]:
    superseded = {}
    with Ledger.open(context.root) as ledger:
        for each in result.scores:
            name, earlier = each.facts.id, each.recorded and each.recorded.record.supersedes
            if earlier and (result.changes or {}).get(name) == "superseded":
                record = ledger.version(state.SCORE, name, earlier, state.ScoreVersion).value
                superseded[name] = record.observation.claim

    check = partial(acceptance.only_changed, superseded=superseded)
    return _tasks(_REFRESH, result, check, _no_board(context))


def _no_board(context: Context) -> list[TaskUnknown]:
    unknown = TaskUnknown(
        "the watch list", "it has no [[leaderboard]]", "Run `scores inspect URL`."
    )
    return [] if context.settings.leaderboard else [unknown]


def _tasks(
    template: _Template,
    result: ScoreReport,
    own_check: Callable[[Mapping[str, Value]], Acceptance],
    unknowns: list[TaskUnknown],
) -> list[Task]:
    changes = result.changes or {}
    printed, parts = {}, []
    for each in result.scores:
        if each.recorded and (name := each.facts.id) in changes:
            printed[name] = score_artifact(template.role, each, each.recorded)
            seen = each.recorded.observation
            takes = (("scores", name), ("sources", seen.leaderboard))
            reason = f"the row of {seen.claim.subject.name} has left {seen.leaderboard}"
            missing = [TaskUnknown(name, reason)] if changes[name] == "missing" else []
            parts.append(Part(name, [t for t in takes if t[0] in template.limits], missing))

    def task_of(batch: list[str]) -> Task:
        written = {name: printed[name] for name in batch if changes[name] in ("new", "superseded")}
        artifacts = tuple(written.values())
        return Task(
            ready_outcome=template.ready_outcome,
            summary=f"Scores by change, on {result.as_of}: {tally(changes[n] for n in batch)}.",
            artifacts=artifacts,
            checks=(
                match_templates("scores-match-template", artifacts, **{template.role: Score}),
                own_check({name: each.value for name, each in written.items()}),
                *tasks.allowance(result.fetches),
            ),
            no_change_reason="" if written else "No score of this task is new or has changed.",
        )

    unread = tasks.task_unknowns(result.unread, result.warnings)
    return split(
        parts, template.limits, task_of, [*unknowns, *tasks.repeated_window(result.window), *unread]
    )


def flagged_ledger(context: Context, result: ScoreReport) -> list[Task]:
    if result.since:
        return flagged_facts(context, result)
    return _flag_tasks(context, result, _recorded_ids(context))


def flagged_facts(context: Context, result: ScoreReport) -> list[Task]:
    return _flag_tasks(context, result, [each.facts.id for each in result.scores])


def _recorded_ids(context: Context) -> Iterator[str]:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        for board in watched_boards(context).boards:
            check = ledger.last_check(state.BOARD, board.name, context.as_of, state.BoardState)
            listed = state.recorded_scores(ledger, check).items()
            yield from (name for name, each in listed if board.covers(each.entry.claim))
        yield from () if context.watch_file else state.recorded_results(ledger, context.as_of)


def _flag_tasks(context: Context, result: ScoreReport, expected: Iterable[str]) -> list[Task]:
    parts = []
    for number, each in enumerate(result.scores):
        limits = ["scores", "contradicted"] if each.verdict.status == "contradicted" else ["scores"]
        parts.append(Part(each, [(limit, str(number)) for limit in limits]))
    unknowns = tasks.task_unknowns(result.unread, result.warnings)
    if not (parts or result.ranked_among or unknowns):
        unknowns = [
            TaskUnknown("the scores", "there are none", "Run `scores refresh` or `scores import`.")
        ]
    found = split(parts, _FLAG_LIMITS, partial(_flag_task, context, result), unknowns)
    reported = (e["score_ref"] for task in found for a in task.artifacts for e in a.value["items"])
    return with_check(found, envelope.each_once("every-score-checked", expected, reported))


def _flag_task(context: Context, result: ScoreReport, batch: list[FlaggedScore]) -> Task:
    stale = [each for each in batch if each.verdict.status == "stale"]
    contradicted = [each for each in batch if each.verdict.status == "contradicted"]
    entries = [
        {"score_ref": each.facts.id, "flags": each.verdict.flags, "status": each.verdict.status}
        for each in batch
    ]
    value = {"as_of": result.as_of, "items": entries, "proposed_refreshes": len(stale)}
    report = tasks.report_artifact("staleness_report", value)
    artifacts = (report,) if batch else ()
    is_quiet = result.since and not result.scores
    return Task(
        ready_outcome="staleness_reported",
        summary=f"Scores by status, as of {result.as_of}: "
        f"{tally(each.verdict.status for each in batch)}.",
        artifacts=artifacts,
        checks=(
            match_templates("report-matches-template", artifacts, staleness_report=StalenessReport),
            acceptance.worked_example_reproduced(),
        ),
        follow_ups=(
            *(compare_on_profile(each, _gap(each), report) for each in contradicted),
            *([_refresh(context, stale, report)] if stale else []),
        ),
        no_change_reason=f"No score has changed since {result.since}." if is_quiet else "",
    )


def _gap(score: FlaggedScore) -> str:
    claimed, ours = format_value(score.facts.value), format_value(score.facts.our_value)
    return f"It claims {claimed}, and our own runs give {ours}."


def _refresh(context: Context, stale: list[FlaggedScore], report: envelope.Artifact) -> FollowUp:
    has_results = any(each.is_result for each in stale)
    of_files = " A score that no board lists needs `scores import FILE`." if has_results else ""
    return FollowUp(
        kind="verb.recheck_fragility",
        template_id="benchmark-scores.refresh-scores",
        title=f"Refresh the scores that are stale ({len(stale)})",
        outcome=f"Run `{tasks.command(context, 'scores', 'refresh')}` to confirm or supersede each."
        + of_files,
        why=f"Stale: {', '.join(each.facts.id for each in stale)}",
        input_refs=_refs(stale, report),
        priority=3,
    )


def score_artifact(role: str, flagged: FlaggedScore, recorded: state.Recorded) -> envelope.Artifact:
    kind = state.RESULT if recorded.is_result else state.SCORE
    return envelope.artifact(role, kind, flagged.facts.id, flagged.score, recorded.version)


def _refs(
    scores: list[FlaggedScore], report: envelope.Artifact
) -> tuple[envelope.ArtifactRef, ...]:
    """A score that was given as bare facts has no record to refer to."""
    refs = [score_artifact("scores", e, e.recorded).ref if e.recorded else None for e in scores]
    return tasks.refs_or_report(refs, report)


def compare_on_profile(score: FlaggedScore, why: str, report: envelope.Artifact) -> FollowUp:
    """The follow-up that asks for a rerun of a claim."""
    claim = score.facts.id
    return FollowUp(
        kind="verb.benchmark_harness",
        template_id="benchmark-scores.compare-on-profile",
        title=f"Check the claim {claim} on our own hardware",
        outcome=f"Run `scores compare {claim} -- COMMAND`, under pass marks from `scores marks`, "
        "for a verdict.",
        why=why,
        input_refs=_refs([score], report),
        priority=2,
    )
