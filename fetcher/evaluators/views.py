"""The evaluator commands as text, and as JSON (docs/schemas/evaluators.schema.json)."""

import shlex

from msgspec.structs import asdict

from fetcher.evaluators.state import Evaluator, EvaluatorReport
from fetcher.ledger import Version
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count, spent
from fetcher.sandbox.run import SANDBOX_HINT
from policies.evaluators.records import Release, ScoreDefinition, Summary
from policies.evaluators.rules import Document, Standing, result_id, row_for, title

_PREFERRED = {"lower": "lower is better", "higher": "higher is better", "neither": "no direction"}


def releases(report: EvaluatorReport, layout: Layout) -> str:
    page = Page(layout)
    page.heading(f"Evaluators as of {report.as_of}: {count(len(report.evaluators), 'release')}")
    for evaluator in report.evaluators:
        _release(page, evaluator)
        for standing in evaluator.standings:
            _standing(page, standing)
        if empty := [result_id(each.value) for each in evaluator.results if not each.value.scores]:
            page.gap()
            page.text(f"Results with no score: {', '.join(empty)}", indent=2, hang=2)
    if not report.evaluators:
        page.text("Run `scores evaluator add FILE` to freeze one.")
    return str(page)


def addition(report: EvaluatorReport, layout: Layout) -> str:
    page, (evaluator,) = Page(layout), report.evaluators
    is_new = report.outcome == "added"
    page.heading("Froze a release" if is_new else "This release is frozen already")
    _release(page, evaluator)
    if report.unfrozen:
        page.heading("The bundle has no copy of these documents, so they are not frozen:", "yellow")
        for url in report.unfrozen:
            page.text(url, indent=2, hang=2)
        page.heading("An edit goes unseen until they are first read. Read them now:")
        page.command(f"scores evaluator check {shlex.quote(evaluator.ref)}")
    if evaluator.now.state == "draft":
        page.heading("To publish it, pass its fixtures:")
        page.command(f"scores evaluator conform {shlex.quote(evaluator.ref)} -- COMMAND")
    return _with_warnings(page, report)


def conformance(report: EvaluatorReport, layout: Layout) -> str:
    page, now = Page(layout), report.evaluators[0].now
    passed = sum(not run.problems for run in report.fixtures)
    page.heading(f"{now.release.ref}: {passed} of {count(len(report.fixtures), 'fixture')} passed")
    for run in report.fixtures:
        page.text(f"{'FAILED' if run.problems else 'passed'}  {run.name}", indent=2, hang=8)
        for problem in run.problems:
            page.text(problem, indent=10, hang=2)
    if report.outcome == "failed":
        stays = "a draft" if now.state == "draft" else now.state
        page.heading(f"This implementation does not conform. The release stays {stays}.", "red")
        if report.sandboxed:
            page.text(SANDBOX_HINT)
    else:
        when = "now" if report.outcome == "published" else "already"
        page.heading(f"This implementation conforms. The release is {when} published.", "green")
        page.text("That shows agreement with the fixtures; it verifies nobody's raw data.")
    return _with_warnings(page, report)


def withdrawal(report: EvaluatorReport, layout: Layout) -> str:
    page, (evaluator,) = Page(layout), report.evaluators
    when = "now" if report.outcome == "withdrawn" else "already"
    page.heading(f"{evaluator.ref} is {when} withdrawn")
    page.text(f"It keeps its {count(len(evaluator.results), 'result')}, and takes no more.")
    return _with_warnings(page, report)


def submission(report: EvaluatorReport, layout: Layout) -> str:
    page, (evaluator,) = Page(layout), report.evaluators
    release = evaluator.now.release
    result = next(r.value for r in evaluator.results if result_id(r.value) == report.submitted)
    done = "Recorded" if report.outcome == "submitted" else "Already recorded:"
    page.heading(f"{done} result {report.submitted} of {release.ref}")
    page.fields(
        [
            ("Subject", result.subject),
            ("Conditions", _conditions(result.conditions)),
            ("Counts", ", ".join(f"{name} {number:,}" for name, number in result.counts.items())),
        ]
    )
    page.gap()
    for definition in release.score_definitions:
        row = row_for(definition, result)
        page.text(title(definition), indent=2, hang=2)
        page.text(f"{row.value:.9g} {_meaning(definition)}" if row else "absent", indent=4, hang=2)
    page.gap()
    page.text("The numbers are the submitter's; the raw data was not seen.")
    return _with_warnings(page, report)


def documents(report: EvaluatorReport, layout: Layout) -> str:
    page = Page(layout)
    page.heading(f"Evaluator documents as of {report.as_of}{spent(report.fetches)}")
    for evaluator in report.evaluators:
        page.heading(f"{evaluator.ref} ({evaluator.now.state})")
        for each in evaluator.documents:
            page.text(each.url, indent=2, hang=2)
            page.text(_status(each), 4, 2, colour="red" if each.status == "edited" else None)
            if each.status == "edited":
                page.text("-> Restore it, and put the change in a new release.", 4, 3)
    if any(each.problem for evaluator in report.evaluators for each in evaluator.documents):
        page.gap()
        page.text("A private or plain http address is read only if you name it under [mirrors].")
    return str(page)


def _status(document: Document) -> str:
    frozen, last = (document.frozen_sha256 or "")[:12], (document.content_sha256 or "")[:12]
    if document.status == "unknown":
        return f"COULD NOT TELL: {document.problem or 'never read; run `scores evaluator check`'}"
    read = f"read {(document.retrieved_at or '')[:10]}"
    if document.status == "edited":
        since = f"; not read since: {document.problem}" if document.problem else ""
        return f"EDITED IN PLACE: sha256 was {frozen}, is {last}, {read}{since}"
    undone = f"; an edit seen on {document.edited_on} was undone" if document.edited_on else ""
    return f"{document.status}: sha256 {frozen}, {read}{undone}"


def _release(page: Page, evaluator: Evaluator) -> None:
    now, release = evaluator.now, evaluator.now.release
    page.heading(f"{release.ref} ({now.state}, {count(len(evaluator.results), 'result')})")
    statuses = [each.status for each in evaluator.documents]
    tally = ", ".join(f"{statuses.count(status)} {status}" for status in sorted(set(statuses)))
    page.fields(
        [
            ("Source", f"{release.source_url} at {release.source_revision}"),
            ("Bundle", now.bundle_sha256),
            *(
                (each.value.state.title(), " ".join(filter(None, (str(each.day), each.value.note))))
                for each in evaluator.history
            ),
            (
                "Documents",
                tally + ("; run `scores evaluator check`" if "unknown" in statuses else ""),
            ),
            *(("Edited", each.url) for each in evaluator.documents if each.status == "edited"),
            *(("Score", title(each)) for each in release.score_definitions),
        ]
    )


def _standing(page: Page, standing: Standing) -> None:
    page.gap()
    page.text(title(standing.definition), indent=2, hang=2)
    page.text(_meaning(standing.definition), indent=4, hang=2)
    page.text(_conditions(standing.conditions), indent=4, hang=2)
    if standing.why_unranked:
        page.text(f"Not compared: {standing.why_unranked}.", indent=4, hang=2)
    rows = [
        (f"{each.rank or '-'}  {each.subject or 'unnamed'}", f"{each.value:.9g}", each.result)
        for each in standing.entries
    ]
    page.columns(rows, indent=6)


def _meaning(definition: ScoreDefinition) -> str:
    kind = definition.primary_value_kind.replace("_", " ")
    return f"{definition.unit} ({kind}, {_PREFERRED[definition.direction]})"


def _conditions(conditions: dict[str, str | None]) -> str:
    return "; ".join(f"{name}: {text}" for name, text in conditions.items() if text)


def _with_warnings(page: Page, report: EvaluatorReport) -> str:
    for warning in report.warnings:
        page.heading(f"Warning: {warning}", "yellow")
    return str(page)


def as_json(report: EvaluatorReport) -> str:
    return document(
        report.as_of,
        outcome=report.outcome,
        fetches=report.fetches,
        submitted=report.submitted,
        fixtures=[asdict(run) | {"passed": not run.problems} for run in report.fixtures],
        releases=list(map(_release_fields, report.evaluators)),
        warnings=report.warnings,
    )


def _release_fields(evaluator: Evaluator) -> dict[str, object]:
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
        "results": [_result_fields(each, now.release) for each in evaluator.results],
        "standings": list(map(_standing_fields, evaluator.standings)),
    }


def _result_fields(stored: Version[Summary], release: Release) -> dict[str, object]:
    result = stored.value
    rows = [
        asdict(row) | _meaning_fields(definition)
        for definition in release.score_definitions
        if (row := row_for(definition, result))
    ]
    return {"id": result_id(result), "recorded_at": stored.day, **asdict(result), "scores": rows}


def _standing_fields(standing: Standing) -> dict[str, object]:
    return _meaning_fields(standing.definition) | {
        "conditions": standing.conditions,
        "entries": standing.entries,
        "why_unranked": standing.why_unranked,
    }


def _meaning_fields(definition: ScoreDefinition) -> dict[str, object]:
    names = ("key", "unit", "direction", "primary_value_kind", "is_provisional")
    return {name: getattr(definition, name) for name in names}
