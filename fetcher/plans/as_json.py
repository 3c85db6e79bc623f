"""`--format json` of the plan commands (docs/schemas/plans.schema.json)."""

from msgspec.structs import asdict

from fetcher.output.as_json import document
from fetcher.plans.compare import Ranking
from fetcher.plans.preview import Preview
from fetcher.plans.propose import Proposal
from fetcher.plans.record import Recording
from fetcher.plans.uses import Library
from policies.plans import success
from policies.plans.traits import MEANING


def patterns(library: Library) -> str:
    listed = [
        {
            "pattern_id": pattern.id,
            "summary": pattern.summary,
            "use_when": {trait: MEANING[trait] for trait in pattern.use_when},
            "avoid_when": {trait: MEANING[trait] for trait in pattern.avoid_when},
            "stages": [
                {"stage": stage.name, "verb_category": stage.verb_category, "runs": stage.runs}
                for stage in pattern.stages
            ],
            "stop_rules": pattern.stop_rules,
            "failure_modes": pattern.failure_modes,
            "rank": each.rank,
            "version": each.version,
            **success.counts(each.uses),
            "by_task_family": success.by_task_family(each.uses),
            "success_records": each.records,
        }
        for each in library.standings
        for pattern in [each.pattern]
    ]
    return document(library.as_of, patterns=listed)


def proposal(result: Proposal) -> str:
    task = result.task
    return document(
        result.as_of,
        outcome=task.outcome,
        no_change_reason=task.no_change_reason if task.outcome == "no_change" else None,
        use_when_applies=result.applies,
        alternatives=result.alternatives,
        **asdict(result.plan),
        unknowns=result.unknowns,
    )


def preview(result: Preview) -> str:
    outcome = result.tasks[0].outcome
    return document(
        result.as_of, outcome=outcome, attempt_plan=result.attempt_plan, **asdict(result.plan)
    )


def ranking(result: Ranking) -> str:
    return document(
        result.as_of,
        outcome=result.task.outcome,
        comparison=result.comparison,
        attempts=result.attempts,
        unknowns=result.unknowns,
    )


def recording(result: Recording) -> str:
    entries = [
        {
            "outcome": each.task.outcome,
            "use": each.use,
            "version": each.version,
            **success.counts(each.all_uses),
        }
        for each in result.entries
    ]
    return document(result.as_of, outcome=result.outcome, entries=entries, unknowns=result.unknowns)
