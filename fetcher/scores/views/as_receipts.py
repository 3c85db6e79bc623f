"""The receipts of `scores collect`, `import`, `refresh` and `flag`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from fetcher.ledger import Ledger
from fetcher.output.tasks import (
    allowance,
    command,
    refs_or_report,
    repeated_window,
    report_artifact,
    task_unknowns,
)
from fetcher.run.context import Context
from fetcher.scores.board_state import (
    BOARD,
    SCORE,
    BoardState,
    Recorded,
    ScoreVersion,
    recorded_scores,
)
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.result_state import RESULT, recorded_results
from fetcher.scores.watched_boards import watched_boards
from policies.receipts.envelope import (
    MOST_PROPOSALS,
    Acceptance,
    Artifact,
    ArtifactRef,
    FollowUp,
    Task,
    TaskUnknown,
    artifact,
    each_once,
    match_templates,
)
from policies.receipts.tasks import Part, split, tally, with_check
from policies.scores.acceptance import (
    Value,
    only_changed,
    provenance_complete,
    worked_example_reproduced,
)
from policies.scores.observations import Change, spelt
from policies.scores.records import Score, StalenessReport

# Each contradiction is a follow-up, and one more is for all that is stale.
_FLAG_LIMITS = {"scores": 60, "contradicted": MOST_PROPOSALS - 1}


class _Verb(NamedTuple):
    ready_outcome: str
    role: str
    limits: Mapping[str, int]


class _Seen(NamedTuple):
    id: str
    change: Change
    printed: Artifact


_COLLECT = _Verb("scores_collected", "scores", {"scores": 30, "sources": 20})

_REFRESH = _Verb("scores_refreshed", "refreshed_scores", {"scores": 60})


def collected(context: Context, result: ScoreReport) -> list[Task]:
    return _tasks(_COLLECT, result, provenance_complete, _no_board(context))


def imported(context: Context, result: ScoreReport) -> list[Task]:
    return _tasks(_COLLECT, result, provenance_complete, [])


def refreshed(context: Context, result: ScoreReport) -> list[Task]:
    superseded = {}
    with Ledger.open(context.root) as ledger:
        for each in result.scores:
            name, earlier = each.facts.id, each.recorded and each.recorded.record.supersedes
            if earlier and (result.changes or {}).get(name) == "superseded":
                record = ledger.version(SCORE, name, earlier, ScoreVersion).value
                superseded[name] = record.observation.claim

    def check(scores: Mapping[str, Value]) -> Acceptance:
        return only_changed(scores, {n: old for n, old in superseded.items() if n in scores})

    return _tasks(_REFRESH, result, check, _no_board(context))


def _no_board(context: Context) -> list[TaskUnknown]:
    gap = TaskUnknown("the watch list", "it has no [[leaderboard]]", "Run `scores inspect URL`.")
    return [] if context.settings.leaderboard else [gap]


def _tasks(
    verb: _Verb,
    result: ScoreReport,
    own_check: Callable[[Mapping[str, Value]], Acceptance],
    unknowns: list[TaskUnknown],
) -> list[Task]:
    parts = [
        _part(verb, _Seen(name, change, score_artifact(verb.role, each, recorded)), recorded)
        for each in result.scores
        if (recorded := each.recorded)
        and (change := (result.changes or {}).get(name := each.facts.id))
    ]
    unknowns = [
        *unknowns,
        *repeated_window(result.window),
        *task_unknowns(result.unread, result.remarks),
    ]
    return split(parts, verb.limits, partial(_task, verb, result, own_check), unknowns)


def _part(verb: _Verb, seen: _Seen, recorded: Recorded) -> Part[_Seen]:
    source = recorded.record.observation.leaderboard
    takes = [each for each in (("scores", seen.id), ("sources", source)) if each[0] in verb.limits]
    reason = f"the row of {recorded.entry.claim.subject.name} has left {source}"
    return Part(seen, takes, [TaskUnknown(seen.id, reason)] if seen.change == "missing" else [])


def _task(
    verb: _Verb,
    result: ScoreReport,
    own_check: Callable[[Mapping[str, Value]], Acceptance],
    batch: list[_Seen],
) -> Task:
    written = {each.id: each.printed for each in batch if each.change in ("new", "superseded")}
    artifacts = tuple(written.values())
    return Task(
        ready_outcome=verb.ready_outcome,
        summary=f"Scores by change, on {result.as_of}: {tally(each.change for each in batch)}.",
        artifacts=artifacts,
        checks=(
            match_templates("scores-match-template", artifacts, **{verb.role: Score}),
            own_check({name: each.value for name, each in written.items()}),
            *allowance(result.fetches),
        ),
        no_change_reason="" if written else "No score of this task is new or has changed.",
    )


def flagged_ledger(context: Context, result: ScoreReport) -> list[Task]:
    return _flag_tasks(context, result, _ids(result) if result.since else _recorded_ids(context))


def flagged_facts(context: Context, result: ScoreReport) -> list[Task]:
    return _flag_tasks(context, result, _ids(result))


def _ids(result: ScoreReport) -> list[str]:
    return [each.facts.id for each in result.scores]


def _recorded_ids(context: Context) -> Iterator[str]:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        for board in watched_boards(context).boards:
            check = ledger.last_check(BOARD, board.name, context.as_of, BoardState)
            listed = recorded_scores(ledger, check).items()
            yield from (name for name, each in listed if board.covers(each.entry.claim))
        yield from () if context.watch_file else recorded_results(ledger, context.as_of)


def _flag_tasks(context: Context, result: ScoreReport, expected: Iterable[str]) -> list[Task]:
    parts = [
        Part(each, [("scores", str(n)), *[("contradicted", str(n))] * _is(each, "contradicted")])
        for n, each in enumerate(result.scores)
    ]
    unknowns = task_unknowns(result.unread, result.remarks)
    if not (parts or result.ranked_among or unknowns):
        unknowns = [
            TaskUnknown("the scores", "there are none", "Run `scores refresh` or `scores import`.")
        ]
    tasks = split(parts, _FLAG_LIMITS, partial(_flag_task, context, result), unknowns)
    reported = (e["score_ref"] for task in tasks for a in task.artifacts for e in a.value["items"])
    return with_check(tasks, each_once("every-score-checked", expected, reported))


def _is(score: FlaggedScore, status: str) -> bool:
    return score.verdict.status == status


def _flag_task(context: Context, result: ScoreReport, batch: list[FlaggedScore]) -> Task:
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
