"""`scores compare` as text, JSON and a receipt."""

import shlex
from collections.abc import Iterable, Mapping
from datetime import date

from msgspec.structs import asdict

from fetcher.ledger import Ledger, Version
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page
from fetcher.run.context import Context
from fetcher.sandbox.run import WHAT_IS_CLOSED, Access
from fetcher.scores.compare import Compared
from fetcher.scores.result_state import COMPARISON, MARKS, Procedure, Trial
from fetcher.scores.views.as_json import score_fields
from fetcher.scores.views.score_words import claim_in_words, reasons
from policies.receipts.envelope import Task, TaskUnknown, artifact, judgment, match_templates
from policies.scores.acceptance import marks_predate, two_runs
from policies.scores.comparability import UNKNOWN
from policies.scores.marks import Marks
from policies.scores.observations import format_value
from policies.scores.records import Comparison, OurRun

_COLOURS: Mapping[str, str] = {"reproduced": "green", "not_reproduced": "red"}


def list_trials(page: Page, trials: Iterable[Version[Trial]]) -> None:
    page.heading("COMPARISONS")
    for version in trials:
        trial, comparison = version.value, version.value.comparison
        under = f"{comparison.claim_ref} under revision {trial.marks_revision}"
        page.text(f"{version.day}  {comparison.verdict}: {under}", indent=2, hang=12)
        page.fields(
            [
                *_how(trial.procedure, trial.setup.hardware, comparison.our_runs),
                *(("Why", reason) for reason in comparison.reasons),
                ("Our score", trial.our_score),
            ],
            4,
        )


def comparison_text(result: Compared, layout: Layout) -> str:
    page, trial, now = Page(layout), result.trial, result.now
    if trial:
        verdict = trial.comparison.verdict
        title = (
            f"{verdict.upper()}: {result.claim.ref}, under marks revision {trial.marks_revision}"
        )
        page.heading(title, _COLOURS.get(verdict, "magenta"))
        for reason in trial.comparison.reasons:
            page.text(reason, indent=2, hang=2)
    else:
        page.heading(f"Dry run for {result.claim.ref}: nothing is recorded")
    page.gap()
    page.fields(
        [
            ("Claim", claim_in_words(result.claim.claim)),
            *_how(result.procedure, result.setup.hardware, result.runs),
            ("Our score", trial and trial.our_score),
            ("Claim is", " ".join([f"{now.verdict.status}.", *reasons(now)])),
        ]
    )
    if result.differences:
        page.heading("SETUP DIFFERENCES")
    for difference in result.differences:
        page.text(str(difference), indent=2, hang=2)
    if result.procedure.access.sandboxed and any(run.value is None for run in result.runs):
        page.gap()
        page.text(WHAT_IS_CLOSED)
    return str(page)


def _how(
    procedure: Procedure, hardware: str | None, runs: Iterable[OurRun]
) -> list[tuple[str, object]]:
    return [
        ("Command", shlex.join(procedure.command)),
        ("Sandbox", _access(procedure.access)),
        ("Hardware", hardware or UNKNOWN),
        ("Picked", procedure.pick),
        ("Scale", procedure.scale and format_value(procedure.scale)),
        *((f"Run {run.run_index}", _outcome(run)) for run in runs),
    ]


def _outcome(run: OurRun) -> str:
    return ": ".join(filter(None, (format_value(run.value, run.unit), run.reason_if_null)))


def _access(access: Access) -> str:
    opened = map(" ".join, access.opened)
    return ", ".join(["bubblewrap" if access.sandboxed else "none (--no-sandbox)", *opened])


def comparison_json(result: Compared) -> str:
    tried = {
        "number": None,
        "marks_revision": None,
        "procedure": result.procedure,
        "setup": result.setup,
        "differences": result.differences,
        "comparison": None,
        "our_score": None,
    }
    return document(
        result.as_of,
        id=result.claim.id,
        outcome="comparison_ready" if result.trial else "dry_run",
        runs=result.runs,
        **(asdict(result.trial) if result.trial else tried),
        claim=score_fields(result.now),
    )


def comparison_receipt(context: Context, result: Compared) -> list[Task]:
    claim, trial = result.claim, result.trial
    unknowns = [
        TaskUnknown(f"run {run.run_index}", run.reason_if_null or "it gave no number")
        for run in result.runs
        if run.value is None
    ]
    if not trial:
        tried = TaskUnknown(claim.ref, "a dry run compares nothing", "Run it without --dry-run.")
        summary = f"A dry run gave {format_value(result.runs[0].value, result.runs[0].unit)}."
        return [
            Task(ready_outcome="comparison_ready", summary=summary, unknowns=(*unknowns, tried))
        ]
    comparison = trial.comparison
    if comparison.verdict in ("unknown", "not_comparable"):
        unknowns += [TaskUnknown(claim.ref, reason) for reason in comparison.reasons]
    with Ledger.open(context.root) as ledger:
        days = {each.number: each.day for each in ledger.versions(MARKS, claim.id, date.max, Marks)}
    printed = artifact("comparison", COMPARISON, claim.id, comparison, trial.number)
    task = Task(
        ready_outcome="comparison_ready",
        summary=f"{claim.ref} is {comparison.verdict}: {'; '.join(comparison.reasons)}",
        artifacts=(printed,),
        checks=(
            match_templates("comparison-matches-template", [printed], comparison=Comparison),
            two_runs(printed.value["our_runs"]),
            marks_predate(trial.marks_revision, days, result.as_of),
            judgment("fair"),
        ),
        unknowns=tuple(unknowns),
    )
    return [task]
