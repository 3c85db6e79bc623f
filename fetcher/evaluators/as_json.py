"""`--format json` of the evaluator commands; see docs/schemas/evaluators.schema.json."""

from msgspec.structs import asdict

from fetcher.evaluators.state import Evaluator, EvaluatorReport
from fetcher.ledger import Version
from fetcher.output.as_json import document
from policies.evaluators.records import Release, ScoreDefinition, Summary
from policies.evaluators.rules import row_for
from policies.evaluators.standings import Standing, result_id


def render(report: EvaluatorReport) -> str:
    return document(
        report.as_of,
        outcome=report.outcome,
        fetches=report.fetches,
        submitted=report.submitted,
        fixtures=[asdict(run) | {"passed": not run.problems} for run in report.fixtures],
        releases=list(map(_release, report.evaluators)),
        warnings=report.warnings,
    )


def _release(evaluator: Evaluator) -> dict[str, object]:
    now = evaluator.now
    return {
        **asdict(now.release),
        "source_bundle_artifact": {"sha256": now.bundle_sha256},
        "state": now.state,
        "history": [
            {"state": each.value.state, "recorded_at": each.day, "note": each.value.note}
            for each in evaluator.history
        ],
        "documents": evaluator.documents,
        "results": [_result(each, now.release) for each in evaluator.results],
        "standings": list(map(_standing, evaluator.standings)),
    }


def _result(stored: Version[Summary], release: Release) -> dict[str, object]:
    result = stored.value
    rows = [
        asdict(row) | _meaning(definition)
        for definition in release.score_definitions
        if (row := row_for(definition, result))
    ]
    return {"id": result_id(result), "recorded_at": stored.day, **asdict(result), "scores": rows}


def _standing(standing: Standing) -> dict[str, object]:
    return _meaning(standing.definition) | {
        "conditions": standing.conditions,
        "entries": standing.entries,
        "why_unranked": standing.why_unranked,
    }


def _meaning(definition: ScoreDefinition) -> dict[str, object]:
    names = ("key", "unit", "direction", "primary_value_kind", "is_provisional")
    return {name: getattr(definition, name) for name in names}
