"""`scores marks` and `scores compare` as text."""

import shlex
from collections.abc import Iterable, Mapping

from fetcher.ledger import Version
from fetcher.output.terminal import Layout, Page
from fetcher.sandbox.run import WHAT_IS_CLOSED, Access
from fetcher.scores.compare import Compared
from fetcher.scores.marks import Committed
from fetcher.scores.result_state import Procedure, Trial
from fetcher.scores.views.score_words import benchmark_title, reasons
from policies.scores.comparability import UNKNOWN, stated
from policies.scores.marks import Marks
from policies.scores.observations import spelt
from policies.scores.records import Claim, OurRun

_COLOURS: Mapping[str, str] = {"reproduced": "green", "not_reproduced": "red"}


def committed(result: Committed, layout: Layout) -> str:
    page, claim, newest = Page(layout), result.claim.claim, result.revisions[0]
    done = "Committed" if result.is_new else "In force:"
    page.heading(f"{done} revision {newest.number} of the pass marks for {result.claim.id}")
    wanted = [(name, stated(claim.setup, name)) for name in newest.value.match]
    page.fields(
        [
            ("Claim", _claimed(claim)),
            *((f"Its {name}", UNKNOWN if value is None else value) for name, value in wanted),
            ("This machine", result.hardware_here or UNKNOWN),
        ]
    )
    list_marks(page, result.revisions, claim.unit)
    page.gap()
    if unknown := [name for name, value in wanted if value is None]:
        page.text(
            f"The claim does not state its {unknown[0]}, so no run can match it. If the number "
            "does not depend on it, commit marks that leave it out, such as --match none."
        )
    else:
        page.text("Next:")
        page.command(f"scores compare {result.claim.id} -- COMMAND")
    return str(page)


def list_marks(page: Page, revisions: Iterable[Version[Marks]], unit: str) -> None:
    page.heading("PASS MARKS")
    for revision in revisions:
        marks = revision.value
        terms = [
            f"{marks.runs} runs within {marks.margin(unit)} of the claim",
            f"must match: {', '.join(marks.match) or 'nothing'}",
            *(f"{each.ours!r} is the same {each.field} as {each.theirs!r}" for each in marks.same),
        ]
        page.text(f"{revision.day}  revision {revision.number}: {'; '.join(terms)}", 2, hang=12)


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


def compared(result: Compared, layout: Layout) -> str:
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
            ("Claim", _claimed(result.claim.claim)),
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


def _claimed(claim: Claim) -> str:
    return f"{spelt(claim.value, claim.unit)} for {claim.subject.name} on {benchmark_title(claim)}"


def _how(
    procedure: Procedure, hardware: str | None, runs: Iterable[OurRun]
) -> list[tuple[str, object]]:
    return [
        ("Command", shlex.join(procedure.command)),
        ("Sandbox", _access(procedure.access)),
        ("Hardware", hardware or UNKNOWN),
        ("Picked", procedure.pick),
        ("Scale", procedure.scale and spelt(procedure.scale)),
        *((f"Run {run.run_index}", _outcome(run)) for run in runs),
    ]


def _outcome(run: OurRun) -> str:
    return ": ".join(filter(None, (spelt(run.value, run.unit), run.reason_if_null)))


def _access(access: Access) -> str:
    opened = map(" ".join, access.opened)
    return ", ".join(["bubblewrap" if access.sandboxed else "none (--no-sandbox)", *opened])
