"""`scores marks`: commit the pass marks for a claim, before anything is run."""

from collections.abc import Iterable
from datetime import date
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import asdict

from fetcher.base.errors import Blocked, InputError
from fetcher.base.validation import suggest
from fetcher.ledger import Ledger, Version
from fetcher.output.as_json import document
from fetcher.output.tasks import stored
from fetcher.output.terminal import Layout, Page
from fetcher.run.context import Context, guard_date
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import find_score
from fetcher.scores.measurement import this_machine
from fetcher.scores.state import COMPARISON, MARKS, revisions
from fetcher.scores.views.score_words import claim_in_words
from fetcher.web.options import Progress
from policies.receipts.envelope import Task
from policies.scores.comparability import SETUP_FIELDS, UNKNOWN, Alias, is_same, stated
from policies.scores.marks import NAMES, Marks, usual_match
from policies.scores.records import Claim
from policies.scores.relations import Entry


class RequestedMarks(Struct, frozen=True, kw_only=True):
    tolerance: float
    is_relative: bool
    runs: int
    match: str | None  # a comma list, or `none`; None for the usual fields
    same: tuple[tuple[str, str], ...]


class MarksReport(Struct, frozen=True, kw_only=True):
    as_of: date
    claim: Entry
    revisions: tuple[Version[Marks], ...]  # newest first
    is_new: bool
    hardware_here: str | None


def commit_marks(
    context: Context, part: str, wanted: RequestedMarks | None, progress: Progress
) -> MarksReport:
    """With nothing `wanted`, it only shows the marks that there are."""
    claim = find_score(flag(context).scores, part)[1].entry
    is_new = False
    with Ledger.open(context.root) as ledger:
        if wanted:
            marks = _marks(claim, wanted)
            # Marks dated before a comparison would seem to have governed it.
            guard_date(context, ledger, COMPARISON, progress)
            guard_date(context, ledger, MARKS, progress)
            with ledger.transaction():
                last = ledger.last_check(MARKS, claim.id, context.as_of, Marks)
                if is_new := not last or last.version.value != marks:
                    ledger.add_check(
                        MARKS, claim.id, context.as_of, marks, after=last, answered=True
                    )
        if not (history := revisions(ledger, MARKS, claim.id, context.as_of, Marks)):
            raise no_marks(claim)
    here = this_machine(gpu=True)["hardware"] or this_machine(gpu=False)["hardware"]
    return MarksReport(
        as_of=context.as_of, claim=claim, revisions=history, is_new=is_new, hardware_here=here
    )


def no_marks(claim: Entry) -> Blocked:
    return Blocked(
        f"{claim.id} has no pass marks; commit them first, as in "
        f"`scores marks {claim.id} --relative 5%`"
    )


def _marks(claim: Entry, wanted: RequestedMarks) -> Marks:
    if claim.claim.value is None:
        raise Blocked(f"{claim.id} has no number to check")
    setup = claim.claim.setup
    match = usual_match(setup, claim.is_hosted) if wanted.match is None else _fields(wanted.match)
    return Marks(
        tolerance=wanted.tolerance,
        is_relative=wanted.is_relative,
        runs=wanted.runs,
        match=match,
        same=tuple(_alias(claim.claim, match, *pair) for pair in sorted(set(wanted.same))),
    )


def _fields(given: str) -> tuple[str, ...]:
    names = {name.strip().lower() for name in given.split(",")}
    if names != {"none"} and (unknown := sorted(names - set(SETUP_FIELDS))):
        hint = suggest(unknown[0], SETUP_FIELDS)
        raise InputError(f"--match: {unknown[0]!r} is no setup field; {hint} (or 'none' alone)")
    return tuple(name for name in SETUP_FIELDS if name in names)


def _alias(claim: Claim, match: tuple[str, ...], field: str, ours: str) -> Alias:
    if field in NAMES:
        return Alias(field, attrgetter(NAMES[field])(claim), ours)
    if field not in SETUP_FIELDS:
        raise InputError(f"--same: {field!r} is no field; {suggest(field, [*NAMES, *match])}")
    if field not in match:
        raise InputError(f"--same: {field!r} is not among the fields to match; add it to --match")
    if not isinstance(theirs := stated(claim.setup, field), str):
        raise InputError(
            f"--same: the claim gives no name for its {field}; leave it out of --match"
        )
    if is_same(theirs, ours):
        raise InputError(
            f"--same: {ours!r} is the claim's own name; give the name that it has here, which "
            "`scores compare --dry-run` shows"
        )
    return Alias(field, theirs, ours)


def marks_text(result: MarksReport, layout: Layout) -> str:
    page, claim, newest = Page(layout), result.claim.claim, result.revisions[0]
    done = "Committed" if result.is_new else "In force:"
    page.heading(f"{done} revision {newest.number} of the pass marks for {result.claim.id}")
    wanted = [(name, stated(claim.setup, name)) for name in newest.value.match]
    page.fields(
        [
            ("Claim", claim_in_words(claim)),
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


def marks_json(result: MarksReport) -> str:
    return document(
        result.as_of,
        id=result.claim.id,
        outcome="marks_committed" if result.is_new else "no_change",
        marks=marks_of(result.revisions),
    )


def marks_of(revisions: Iterable[Version[Marks]]) -> list[dict[str, object]]:
    return [{"revision": r.number, "committed_at": r.day, **asdict(r.value)} for r in revisions]


def marks_receipt(context: Context, result: MarksReport) -> list[Task]:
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
