"""The receipts of collect-scores and refresh-scores. An import collects from files."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from fetcher.ledger import Ledger
from fetcher.output.tasks import allowance, repeated_window, task_unknowns
from fetcher.run.context import Context
from fetcher.scores.board_state import SCORE, Recorded, ScoreVersion
from fetcher.scores.flag import ScoreReport
from fetcher.scores.score_receipts import score_artifact
from policies.receipts.envelope import Acceptance, Artifact, Task, TaskUnknown, match_templates
from policies.receipts.tasks import Part, split, tally
from policies.scores.acceptance import Value, only_changed, provenance_complete
from policies.scores.observations import Change
from policies.scores.records import Score


class _Verb(NamedTuple):
    ready_outcome: str
    role: str
    limits: Mapping[str, int]


_COLLECT = _Verb("scores_collected", "scores", {"scores": 30, "sources": 20})
_REFRESH = _Verb("scores_refreshed", "refreshed_scores", {"scores": 60})


class _Seen(NamedTuple):
    id: str
    change: Change
    printed: Artifact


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
