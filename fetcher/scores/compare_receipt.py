"""The receipts of `scores marks` and of compare-on-profile."""

from datetime import date

from fetcher.ledger import Ledger
from fetcher.output.tasks import stored
from fetcher.run.context import Context
from fetcher.scores.compare import Compared
from fetcher.scores.marks import Committed
from fetcher.scores.result_state import COMPARISON, MARKS
from policies.receipts.envelope import Task, TaskUnknown, artifact, judgment, match_templates
from policies.scores.acceptance import marks_predate, two_runs
from policies.scores.marks import Marks
from policies.scores.observations import spelt
from policies.scores.records import Comparison


def committed(context: Context, result: Committed) -> list[Task]:
    claim, newest = result.claim, result.revisions[0]
    printed, check = stored(context, "pass_marks", MARKS, claim.id, newest.number, newest.value)
    task = Task(
        ready_outcome="marks_committed",
        summary=f"Revision {newest.number} of the marks for {claim.id}: {newest.value.runs} runs, "
        f"each within {newest.value.margin(claim.claim.unit)}.",
        artifacts=(printed,),
        checks=(check,),
        no_change_reason="" if result.is_new else f"These marks were committed on {newest.day}.",
    )
    return [task]


def compared(context: Context, result: Compared) -> list[Task]:
    claim, trial = result.claim, result.trial
    unknowns = [
        TaskUnknown(f"run {run.run_index}", run.reason_if_null or "it gave no number")
        for run in result.runs
        if run.value is None
    ]
    if not trial:
        tried = TaskUnknown(claim.ref, "a dry run compares nothing", "Run it without --dry-run.")
        summary = f"A dry run gave {spelt(result.runs[0].value, result.runs[0].unit)}."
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
