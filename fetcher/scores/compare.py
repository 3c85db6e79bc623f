"""compare-on-profile: rerun a claim on this machine, under the marks that were committed for it."""

from collections.abc import Mapping
from datetime import date
from pathlib import PurePath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.base.validation import require_text
from fetcher.ledger import Ledger, Version
from fetcher.run.context import Context, guard_date
from fetcher.sandbox.run import Sandbox
from fetcher.scores.board_state import ScoreVersion
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import FlaggedScore, find_score
from fetcher.scores.importers.additions import ID_LENGTH
from fetcher.scores.machine import MEASURED, this_machine
from fetcher.scores.marks import no_marks
from fetcher.scores.measurement import Measurement, measure, our_claim
from fetcher.scores.result_state import COMPARISON, MARKS, RESULT, Procedure, Trial, record_result
from fetcher.web.options import Progress
from policies.base.digests import digest
from policies.base.records import cut, fitted
from policies.scores.comparability import UNKNOWN, Difference, setup_differences
from policies.scores.marks import Marks, judge_rerun
from policies.scores.observations import ScoreObservation
from policies.scores.records import Claim, Comparison, OurRun, Setup
from policies.scores.relations import Entry, Rerun

_OUR_RUNS = "our runs"  # stands where a leaderboard's name would
_SECONDS_FOR_ALL_RUNS = 7200
_MOST_REASONS, _LONGEST_REASON = 8, 300


class Compared(Struct, frozen=True, kw_only=True):
    as_of: date
    claim: Entry
    now: FlaggedScore  # the claim, with our new runs counted
    procedure: Procedure
    setup: Setup
    differences: tuple[Difference, ...]
    runs: tuple[OurRun, ...]
    trial: Trial | None  # None after a dry run

    @property
    def findings(self) -> set[str]:
        if not self.trial:
            return {"incomplete"} if self.runs[0].value is None else set()
        verdict = self.trial.comparison.verdict
        return {verdict, "incomplete"} if verdict in ("unknown", "not_comparable") else {verdict}


def compare(
    context: Context,
    part: str,
    procedure: Procedure,
    declared: Mapping[str, Any],
    is_dry_run: bool,
    progress: Progress,
) -> Compared:
    """`declared` is the user's word for the setup fields that cannot be measured."""
    _check(procedure, declared)
    claim = find_score(flag(context).scores, part)[1].entry
    marks = None if is_dry_run else _governing_marks(context, claim, progress)
    sandbox = Sandbox(context.root, procedure.access, procedure.command)
    procedure = replace(procedure, access=procedure.access.for_the_record)
    machine = this_machine(procedure.access.gpu, sandbox.variables.get("CUDA_VISIBLE_DEVICES"))
    times = marks.value.runs if marks else 1
    measured = []
    for _ in range(times):
        with sandbox.run(procedure.time_limit or _SECONDS_FOR_ALL_RUNS / times) as finished:
            measured.append(measure(finished, claim.claim, procedure))
    ours = our_claim(context.as_of, claim, procedure, measured, declared, machine)
    runs = tuple(_our_run(number, each) for number, each in enumerate(measured, 1))
    differences = tuple(setup_differences(claim.claim.setup, ours.setup))
    trial = _record(context, claim, ours, marks, procedure, runs, differences) if marks else None
    return Compared(
        as_of=context.as_of,
        claim=claim,
        now=find_score(flag(context).scores, claim.id)[0],
        procedure=procedure,
        setup=ours.setup,
        differences=differences,
        runs=runs,
        trial=trial,
    )


def rerun_id(claim: str, trial: int) -> str:
    return digest([_OUR_RUNS, claim, trial])[:ID_LENGTH]


def _our_run(number: int, measured: Measurement) -> OurRun:
    fields = {"value": measured.value, "unit": measured.unit, "reason_if_null": measured.why_null}
    return OurRun(run_index=number, **fitted(fields, OurRun))


def _check(procedure: Procedure, declared: Mapping[str, Any]) -> None:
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


def _governing_marks(context: Context, claim: Entry, progress: Progress) -> Version[Marks]:
    with Ledger.open(context.root) as ledger:
        if not (last := ledger.last_check(MARKS, claim.id, context.as_of, Marks)):
            raise no_marks(claim)
        # An earlier date would bring back marks that were since revised.
        for kind in (MARKS, RESULT, COMPARISON):
            guard_date(context, ledger, kind, progress)
    return last.version


def _record(
    context: Context,
    claim: Entry,
    ours: Claim,
    marks: Version[Marks],
    procedure: Procedure,
    runs: tuple[OurRun, ...],
    differences: tuple[Difference, ...],
) -> Trial:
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
            name = rerun_id(claim.id, number)
            observation = ScoreObservation(
                id=name, leaderboard=_OUR_RUNS, key=(), claim=ours, fingerprint=digest(ours)
            )
            numbers = tuple(value for value in values if value is not None)
            rerun = Rerun(of=claim.id, marks=marks.value, values=numbers)
            record = ScoreVersion(observation=observation, rerun=rerun)
            record_result(ledger, record, context.as_of, observed=context.as_of)
        trial = Trial(
            number=number,
            marks_revision=marks.number,
            procedure=procedure,
            setup=ours.setup,
            differences=differences,
            comparison=comparison,
            our_score=name,
        )
        ledger.add_check(COMPARISON, claim.id, context.as_of, trial, after=None, answered=True)
    return trial
