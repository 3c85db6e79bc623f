"""`scores compare` reruns a claim on this machine under its marks; `withdraw` takes that back."""

import shlex
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import PurePath
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from fetcher.base.errors import InputError
from fetcher.base.validation import require_text
from fetcher.ledger import Ledger, Version
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page
from fetcher.run.context import Context, guard_date
from fetcher.sandbox.run import Sandbox
from fetcher.scores import state
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import FlaggedScore, find_score
from fetcher.scores.marks import no_marks
from fetcher.scores.measurement import Measurement, measure, our_claim, this_machine
from fetcher.scores.state import COMPARISON, MARKS, RESULT, Procedure, ScoreVersion, Trial
from fetcher.scores.views.as_json import score_fields
from fetcher.scores.views.score_words import claim_in_words, reasons
from fetcher.web.options import Progress
from policies.base.digests import digest
from policies.base.records import cut, fitted
from policies.receipts.envelope import Task, TaskUnknown, artifact, judgment, match_templates
from policies.scores.acceptance import marks_predate, two_runs
from policies.scores.comparability import MEASURED, UNKNOWN, Difference, setup_differences
from policies.scores.marks import Marks, judge_rerun
from policies.scores.observations import ScoreObservation, format_value
from policies.scores.records import Claim, Comparison, OurRun, Setup
from policies.scores.relations import Entry, Rerun

_SECONDS_FOR_ALL_RUNS = 7200
_MOST_REASONS, _LONGEST_REASON = 8, 300
_SANDBOX_HINT = (
    "In the sandbox the project is read-only. Write to {out}, and open what else the command "
    "needs with --ro-bind DIR and --env NAME."
)
_NETWORK_HINT = " It has no network without --allow-network."
_UNDECIDED = ("unknown", "not_comparable")
_COLOURS: Mapping[str, str] = {"reproduced": "green", "not_reproduced": "red"}


class RerunReport(Struct, frozen=True, kw_only=True):
    as_of: date
    claim: Entry
    now: FlaggedScore  # the claim, with our new runs counted
    procedure: Procedure
    setup: Setup
    differences: tuple[Difference, ...]
    runs: tuple[OurRun, ...]
    label: str | None  # of the score that a result file gave
    trial: Trial | None = None  # None after a dry run

    @property
    def findings(self) -> set[str]:
        if not self.trial:
            return {"incomplete"} if self.runs[0].value is None else set()
        verdict = self.trial.comparison.verdict
        return {verdict, "incomplete"} if verdict in _UNDECIDED else {verdict}


def compare(
    context: Context,
    part: str,
    procedure: Procedure,
    declared: Mapping[str, Any],
    is_dry_run: bool,
    progress: Progress,
) -> RerunReport:
    """`declared` holds the user's values for the setup fields that cannot be measured."""
    _check_options(procedure, declared)
    before, recorded = find_score(flag(context).scores, part)
    claim = recorded.entry
    marks = None if is_dry_run else _marks_in_force(context, claim, progress)
    sandbox = Sandbox(context.root, procedure.access, procedure.command)
    procedure = replace(procedure, access=procedure.access.for_the_record)
    machine = this_machine(procedure.access.gpu, sandbox.variables.get("CUDA_VISIBLE_DEVICES"))
    times = marks.value.runs if marks else 1
    measured = []
    for _ in range(times):
        with sandbox.run(procedure.time_limit or _SECONDS_FOR_ALL_RUNS / times) as finished:
            measured.append(measure(finished, claim.claim, procedure))
    same = marks.value.same if marks else ()
    ours = our_claim(context.as_of, claim, procedure, measured, declared, machine, same)
    result = RerunReport(
        as_of=context.as_of,
        claim=claim,
        now=before,
        procedure=procedure,
        setup=ours.setup,
        differences=tuple(setup_differences(claim.claim.setup, ours.setup)),
        runs=tuple(_our_run(number, each) for number, each in enumerate(measured, 1)),
        label=next((each.result.label for each in measured if each.result), None),
    )
    trial = _record(context, result, ours, marks) if marks else None
    return replace(result, trial=trial, now=find_score(flag(context).scores, claim.id)[0])


def _our_run(number: int, measured: Measurement) -> OurRun:
    fields = {"value": measured.value, "unit": measured.unit, "reason_if_null": measured.why_null}
    return OurRun(run_index=number, **fitted(fields, OurRun))


def _check_options(procedure: Procedure, declared: Mapping[str, Any]) -> None:
    require_text([procedure, declared], "the command line")
    if measured := [name for name in declared if name in MEASURED]:
        raise InputError(
            f"--setup: {measured[0]} is read from this machine; if the claim has another name for "
            "it, say so with `scores marks --same`"
        )
    if procedure.pick and not procedure.result:
        raise InputError("--pick chooses among the scores of a file; name the file with --result")
    if procedure.result:
        parts = PurePath(procedure.result).parts
        if not parts or any(p in ("/", "..") or ("**" in p and p != "**") for p in parts):
            raise InputError("--result: give a name or a glob within the output folder")


def _marks_in_force(context: Context, claim: Entry, progress: Progress) -> Version[Marks]:
    with Ledger.open(context.root) as ledger:
        if not (last := ledger.last_check(MARKS, claim.id, context.as_of, Marks)):
            raise no_marks(claim)
        # An earlier date would bring back marks that were since revised.
        for kind in (MARKS, RESULT, COMPARISON):
            guard_date(context, ledger, kind, progress)
    return last.version


def _record(context: Context, result: RerunReport, ours: Claim, marks: Version[Marks]) -> Trial:
    claim, procedure, runs = result.claim, result.procedure, result.runs
    values = [run.value for run in runs]
    judged = judge_rerun(claim.claim, ours, values, marks.value, procedure.scale is not None)
    comparison = Comparison(
        claim_ref=claim.ref,
        profile_ref=ours.setup.hardware or UNKNOWN,
        our_runs=runs,
        comparable=not marks.value.obstacles(claim.claim, ours),
        difference_ratio=judged.difference_ratio,
        verdict=judged.verdict,
        reasons=tuple(cut(reason, _LONGEST_REASON) for reason in judged.reasons[:_MOST_REASONS]),
    )
    with Ledger.open(context.root) as ledger, ledger.transaction():
        number = ledger.head(COMPARISON, claim.id) + 1
        name = None
        if judged.verdict != "unknown":
            name = state.rerun_id(claim.id, number)
            observation = ScoreObservation(
                id=name, leaderboard=state.OUR_RUNS, key=(), claim=ours, fingerprint=digest(ours)
            )
            numbers = tuple(value for value in values if value is not None)
            rerun = Rerun(of=claim.id, marks=marks.value, values=numbers)
            record = ScoreVersion(observation=observation, rerun=rerun)
            state.record_result(ledger, record, context.as_of, observed=context.as_of)
        trial = Trial(
            number=number,
            marks_revision=marks.number,
            procedure=procedure,
            setup=ours.setup,
            differences=result.differences,
            comparison=comparison,
            our_score=name,
        )
        ledger.add_check(COMPARISON, claim.id, context.as_of, trial, after=None, answered=True)
    return trial


def list_trials(page: Page, trials: Iterable[Version[Trial]]) -> None:
    page.heading("COMPARISONS")
    for version in trials:
        trial, comparison = version.value, version.value.comparison
        under = f"{comparison.claim_ref} under revision {trial.marks_revision}"
        page.text(f"{version.day}  {comparison.verdict}: {under}", indent=2, hang=12)
        page.fields(
            [
                *_run_fields(trial.procedure, trial.setup.hardware, comparison.our_runs),
                *(("Why", reason) for reason in comparison.reasons),
                ("Our score", trial.our_score),
            ],
            4,
        )


def comparison_text(result: RerunReport, layout: Layout) -> str:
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
            *_run_fields(result.procedure, result.setup.hardware, result.runs),
            ("In the file", result.label),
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
        page.text(_SANDBOX_HINT + ("" if result.procedure.access.network else _NETWORK_HINT))
    return str(page)


def _run_fields(
    procedure: Procedure, hardware: str | None, runs: Iterable[OurRun]
) -> list[tuple[str, object]]:
    sandbox = "bubblewrap" if procedure.access.sandboxed else "none (--no-sandbox)"
    return [
        ("Command", shlex.join(procedure.command)),
        ("Sandbox", ", ".join([sandbox, *map(" ".join, procedure.access.opened)])),
        ("Hardware", hardware or UNKNOWN),
        ("Picked", procedure.pick),
        ("Scale", procedure.scale and format_value(procedure.scale)),
        *((f"Run {run.run_index}", _outcome(run)) for run in runs),
    ]


def _outcome(run: OurRun) -> str:
    return ": ".join(filter(None, (format_value(run.value, run.unit), run.reason_if_null)))


def comparison_json(result: RerunReport) -> str:
    dry_run = dict.fromkeys(Trial.__struct_fields__) | {
        "procedure": result.procedure,
        "setup": result.setup,
        "differences": result.differences,
    }
    return document(
        result.as_of,
        id=result.claim.id,
        outcome="comparison_ready" if result.trial else "dry_run",
        runs=result.runs,
        **(asdict(result.trial) if result.trial else dry_run),
        claim=score_fields(result.now),
    )


def comparison_receipt(context: Context, result: RerunReport) -> list[Task]:
    claim, trial, access = result.claim, result.trial, result.procedure.access
    # First, as a long summary is cut.
    where = f"It ran {access.where}. " if access.network or not access.sandboxed else ""
    unknowns = [
        TaskUnknown(f"run {run.run_index}", run.reason_if_null or "it gave no number")
        for run in result.runs
        if run.value is None
    ]
    if not trial:
        tried = TaskUnknown(claim.ref, "a dry run compares nothing", "Run it without --dry-run.")
        (run,) = result.runs
        summary = f"{where}A dry run gave {format_value(run.value, run.unit)}."
        return [
            Task(ready_outcome="comparison_ready", summary=summary, unknowns=(*unknowns, tried))
        ]
    comparison = trial.comparison
    if comparison.verdict in _UNDECIDED:
        unknowns += [TaskUnknown(claim.ref, reason) for reason in comparison.reasons]
    with Ledger.open(context.root) as ledger:
        days = {each.number: each.day for each in ledger.versions(MARKS, claim.id, date.max, Marks)}
    printed = artifact("comparison", COMPARISON, claim.id, comparison, trial.number)
    task = Task(
        ready_outcome="comparison_ready",
        summary=f"{where}{claim.ref} is {comparison.verdict}: {'; '.join(comparison.reasons)}",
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


def withdraw(context: Context, part: str, reason: str, progress: Progress) -> str:
    """Supersedes our run by a version with no number, so that it stays on record. Gives its id."""
    require_text([reason], "the command line")
    if not reason.strip():
        raise InputError("--reason: say what was wrong with the run")
    name = find_score(flag(context).scores, part)[0].facts.id
    with Ledger.open(context.root) as ledger:
        guard_date(context, ledger, RESULT, progress)
        with ledger.transaction():
            last = ledger.last_check(RESULT, name, context.as_of, ScoreVersion)
            if not (last and last.version.value.observation.claim.reported_by == "our_run"):
                raise InputError(
                    f"{name} is no rerun; `scores show {name}` lists those of a claim, each as "
                    '"Our score"'
                )
            old, rerun = last.version.value.observation, last.version.value.rerun
            if old.claim.value is not None:
                claim = replace(old.claim, value=None, sample_size=None)
                record = ScoreVersion(
                    observation=replace(old, claim=claim, fingerprint=digest(claim)),
                    supersedes=last.version.number,
                    why=f"withdrawn: {reason.strip()}",
                    rerun=rerun and replace(rerun, values=()),
                )
                state.record_result(ledger, record, context.as_of, context.as_of, last)
    return name
