"""The receipts of flag-stale."""

from collections.abc import Iterable, Iterator
from functools import partial

from fetcher.ledger import Ledger
from fetcher.output.tasks import command, refs_or_report, report_artifact, task_unknowns
from fetcher.run.context import Context
from fetcher.scores.board_state import BOARD, BoardState, recorded_scores
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.result_state import recorded_results
from fetcher.scores.score_receipts import compare_on_profile, score_ref
from fetcher.scores.watched_boards import watched_boards
from policies.receipts.envelope import (
    MOST_PROPOSALS,
    Artifact,
    FollowUp,
    Task,
    TaskUnknown,
    each_once,
    match_templates,
)
from policies.receipts.tasks import Part, split, tally, with_check
from policies.scores.acceptance import worked_example_reproduced
from policies.scores.observations import spelt
from policies.scores.records import StalenessReport

# Each contradiction is a follow-up, and one more is for all that is stale.
_LIMITS = {"scores": 60, "contradicted": MOST_PROPOSALS - 1}


def of_ledger(context: Context, result: ScoreReport) -> list[Task]:
    return _tasks(context, result, _ids(result) if result.since else _recorded_ids(context))


def of_facts(context: Context, result: ScoreReport) -> list[Task]:
    return _tasks(context, result, _ids(result))


def _ids(result: ScoreReport) -> list[str]:
    return [each.facts.id for each in result.scores]


def _recorded_ids(context: Context) -> Iterator[str]:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        for board in watched_boards(context).boards:
            check = ledger.last_check(BOARD, board.name, context.as_of, BoardState)
            listed = recorded_scores(ledger, check).items()
            yield from (name for name, each in listed if board.covers(each.entry.claim))
        yield from () if context.watch_file else recorded_results(ledger, context.as_of)


def _tasks(context: Context, result: ScoreReport, expected: Iterable[str]) -> list[Task]:
    parts = [
        Part(each, [("scores", str(n)), *[("contradicted", str(n))] * _is(each, "contradicted")])
        for n, each in enumerate(result.scores)
    ]
    unknowns = task_unknowns(result.unread, result.remarks)
    if not (parts or result.ranked_among or unknowns):
        unknowns = [
            TaskUnknown("the scores", "there are none", "Run `scores refresh` or `scores import`.")
        ]
    tasks = split(parts, _LIMITS, partial(_task, context, result), unknowns)
    reported = (e["score_ref"] for task in tasks for a in task.artifacts for e in a.value["items"])
    return with_check(tasks, each_once("every-score-checked", expected, reported))


def _is(score: FlaggedScore, status: str) -> bool:
    return score.verdict.status == status


def _task(context: Context, result: ScoreReport, batch: list[FlaggedScore]) -> Task:
    stale = [each for each in batch if _is(each, "stale")]
    entries = [
        {"score_ref": each.facts.id, "flags": each.verdict.flags, "status": each.verdict.status}
        for each in batch
    ]
    value = {"as_of": result.as_of, "items": entries, "proposed_refreshes": len(stale)}
    report = report_artifact("staleness_report", value)
    artifacts = (report,) if batch else ()
    is_quiet = result.since and not result.scores
    return Task(
        ready_outcome="staleness_reported",
        summary=f"Scores by status, as of {result.as_of}: "
        f"{tally(each.verdict.status for each in batch)}.",
        artifacts=artifacts,
        checks=(
            match_templates("report-matches-template", artifacts, staleness_report=StalenessReport),
            worked_example_reproduced(),
        ),
        follow_ups=(
            *(_compare(each, report) for each in batch if _is(each, "contradicted")),
            *([_refresh(context, stale, report)] if stale else []),
        ),
        no_change_reason=f"No score has changed since {result.since}." if is_quiet else "",
    )


def _compare(score: FlaggedScore, report: Artifact) -> FollowUp:
    facts = score.facts
    why = f"It claims {spelt(facts.value)}, and our own runs give {spelt(facts.our_value)}."
    return compare_on_profile(facts.id, why, refs_or_report([score_ref(score)], report))


def _refresh(context: Context, stale: list[FlaggedScore], report: Artifact) -> FollowUp:
    has_results = any(each.recorded and each.recorded.is_result for each in stale)
    of_files = " A score that no board lists needs `scores import FILE`." if has_results else ""
    return FollowUp(
        kind="verb.recheck_fragility",
        template_id="benchmark-scores.refresh-scores",
        title=f"Refresh the scores that are stale ({len(stale)})",
        outcome=f"Run `{command(context, 'scores', 'refresh')}` to confirm or supersede each."
        + of_files,
        why=f"Stale: {', '.join(each.facts.id for each in stale)}",
        input_refs=refs_or_report(list(map(score_ref, stale)), report),
        priority=3,
    )
