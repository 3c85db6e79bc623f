"""`scores marks`: commit the pass marks for a claim, before anything is run."""

from datetime import date

from msgspec import Struct

from fetcher.base.errors import Blocked, InputError
from fetcher.base.validation import suggest
from fetcher.ledger import Ledger, Version
from fetcher.run.context import Context, guard_date
from fetcher.scores.flag import flag
from fetcher.scores.machine import this_machine
from fetcher.scores.result_state import COMPARISON, MARKS
from fetcher.scores.show_score import find_score, revisions
from fetcher.web.options import Progress
from policies.scores.comparability import SETUP_FIELDS, Alias, is_same, stated
from policies.scores.marks import Marks, usual_match
from policies.scores.records import Setup
from policies.scores.relations import Entry


class Wanted(Struct, frozen=True, kw_only=True):
    tolerance: float
    is_relative: bool
    runs: int
    match: str | None  # a comma list, or `none`; None for the usual fields
    same: tuple[tuple[str, str], ...]


class Committed(Struct, frozen=True, kw_only=True):
    as_of: date
    claim: Entry
    revisions: tuple[Version[Marks], ...]  # newest first
    is_new: bool
    hardware_here: str | None


def commit_marks(
    context: Context, part: str, wanted: Wanted | None, progress: Progress
) -> Committed:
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
    return Committed(
        as_of=context.as_of, claim=claim, revisions=history, is_new=is_new, hardware_here=here
    )


def no_marks(claim: Entry) -> Blocked:
    return Blocked(
        f"{claim.id} has no pass marks; commit them first, as in "
        f"`scores marks {claim.id} --relative 5%`"
    )


def _marks(claim: Entry, wanted: Wanted) -> Marks:
    if claim.claim.value is None:
        raise Blocked(f"{claim.id} has no number to check")
    setup = claim.claim.setup
    match = usual_match(setup) if wanted.match is None else _fields(wanted.match)
    return Marks(
        tolerance=wanted.tolerance,
        is_relative=wanted.is_relative,
        runs=wanted.runs,
        match=match,
        same=tuple(_alias(setup, match, *pair) for pair in sorted(set(wanted.same))),
    )


def _fields(given: str) -> tuple[str, ...]:
    names = {name.strip().lower() for name in given.split(",")}
    if names != {"none"} and (unknown := sorted(names - set(SETUP_FIELDS))):
        hint = suggest(unknown[0], SETUP_FIELDS)
        raise InputError(f"--match: {unknown[0]!r} is no setup field; {hint} (or 'none' alone)")
    return tuple(name for name in SETUP_FIELDS if name in names)


def _alias(setup: Setup, match: tuple[str, ...], field: str, ours: str) -> Alias:
    if field not in match:
        raise InputError(f"--same: {field!r} is not among the fields to match; add it to --match")
    if not isinstance(theirs := stated(setup, field), str):
        raise InputError(
            f"--same: the claim gives no name for its {field}; leave it out of --match"
        )
    if is_same(theirs, ours):
        raise InputError(
            f"--same: {ours!r} is the claim's own name; give the name that it has here, which "
            "`scores compare --dry-run` shows"
        )
    return Alias(field, theirs, ours)
