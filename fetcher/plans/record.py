"""`freshness plan record`: append a use to its pattern's success record, exactly once."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from msgspec import Struct

from fetcher.base.errors import Conflict, InputError
from fetcher.ledger import Ledger
from fetcher.output.as_json import document
from fetcher.output.tasks import task_unknowns
from fetcher.output.terminal import Layout, Page
from fetcher.plans import files, patterns
from fetcher.run.context import Context, Unknown
from policies.base.digests import digest
from policies.plans import success
from policies.plans.attempts import Attempt, use_of
from policies.plans.goals import Unplannable
from policies.plans.records import Use
from policies.receipts.envelope import Task, artifact
from policies.receipts.tasks import of_one_run


class Entry(Struct, frozen=True, kw_only=True):
    use: Use
    all_uses: list[Use]  # of its pattern
    version: int  # of the record
    expected: int | None  # the version that it was written on; None if it was there already

    @property
    def task(self) -> Task:
        use, pattern = self.use, self.use.pattern_id
        record = next(each for each in success.records(pattern, self.all_uses) if use in each.uses)
        name = f"{pattern} {digest(record.uses[:1])}"  # each full record keeps its own key
        printed = artifact("success_record", "success_record", name, record, self.version)
        known = f"A use with these receipts was observed on {use.observed_at}, and is recorded."
        return Task(
            ready_outcome="record_updated",
            summary=f"A use of {pattern} that ended as {use.outcome}. {record.counts_reason}",
            checks=success.record_checks(use, record, self.expected, self.version),
            artifacts=(printed,),
            no_change_reason=known if self.expected is None else "",
        )


class Recording(Struct, frozen=True):
    as_of: date
    entries: list[Entry]
    unknowns: list[Unknown]  # the attempts of a comparison that cannot be recorded

    @property
    def tasks(self) -> list[Task]:
        tasks = [each.task for each in self.entries]
        if unknowns := tuple(task_unknowns(self.unknowns)):
            tasks.append(Task(ready_outcome="", summary="Not recorded.", unknowns=unknowns))
        return of_one_run(tasks)

    @property
    def outcome(self) -> str:
        outcomes = [each.outcome for each in self.tasks]
        return "record_updated" if "record_updated" in outcomes else outcomes[-1]


class _Compared(Struct):
    attempts: list[Attempt]


def record(
    context: Context, path: Path, required: int | None, warn: Callable[[str], None]
) -> Recording:
    given, unknowns = _uses_in(context, files.load(context.root, path))
    if required is not None and len(given) > 1:
        raise InputError(f"--expect-version applies to one record; {path} holds {len(given)} uses")
    with Ledger.open(context.root) as ledger:
        # Checked before the transaction too, so that an error does not create a ledger.
        for use in given:
            _expected(context, ledger, use, required)
        with ledger.transaction():
            entries = [_append(context, ledger, use, required) for use in given]
    if context.as_of > context.today:
        warn(f"--as-of {context.as_of} is in the future; reports will skip it until then")
    return Recording(context.as_of, entries, unknowns)


def _uses_in(context: Context, document: files.Document) -> tuple[list[Use], list[Unknown]]:
    if "comparison" in document.data:
        attempts = [files.checked(a, document.name) for a in document.read_as(_Compared).attempts]
    elif not document.is_plan and document.data.keys() & {"pattern_id", "observed_at"}:
        use = document.read_as(Use)
        if "" in success.identity(use):
            raise InputError(f"{document.name}: a receipt is blank")
        return [use], []
    else:
        attempts = [files.attempt_in(context.root, document)]
    found, unknowns = [], []
    for attempt in attempts:
        try:
            found.append(use_of(attempt, context.as_of))
        except Unplannable as error:
            unknowns.append(Unknown(attempt.name, str(error)))
    if not found:
        problems = "; ".join(f"attempt {each.item}: {each.reason}" for each in unknowns)
        raise InputError(f"{document.name}: {problems or 'it holds no attempt'}")
    return found, unknowns


def _expected(context: Context, ledger: Ledger, use: Use, required: int | None) -> int | None:
    """The version to write on; None if the use is recorded."""
    stored = patterns.versions(ledger, use.pattern_id)
    if copy := success.recorded_copy(use, success.distinct(each.value for each in stored)):
        if (copy.outcome, copy.task_family) != (use.outcome, use.task_family):
            raise InputError(
                f"a use with these receipts is recorded as {copy.outcome} ({copy.task_family}), "
                "and cannot be changed; a new use has to cite a receipt of its own"
            )
        return None
    newest = max((each.day for each in stored), default=date.min)
    if context.as_of < min(newest, context.today):
        raise InputError(
            f"--as-of {context.as_of} is before the newest use of {use.pattern_id} ({newest}); "
            "record on that date or later"
        )
    if required not in (None, len(stored)):
        raise Conflict(
            f"the record of {use.pattern_id} is at version {len(stored)}, not {required}; nothing "
            "was recorded. Read `freshness plan patterns`, and run again"
        )
    return len(stored)


def _append(context: Context, ledger: Ledger, use: Use, required: int | None) -> Entry:
    expected = _expected(context, ledger, use, required)
    if expected is not None:
        ledger.append(patterns.USES.name, use.pattern_id, use, context.as_of, expected)
    stored = patterns.versions(ledger, use.pattern_id)
    all_uses = success.distinct(each.value for each in stored)
    return Entry(
        use=success.recorded_copy(use, all_uses) or use,
        all_uses=all_uses,
        version=stored[-1].number,
        expected=expected,
    )


def as_table(result: Recording, layout: Layout) -> str:
    page = Page(layout)
    for each in result.entries:
        use = each.use
        done = "Already recorded" if each.expected is None else "Recorded"
        page.heading(f"{done}: a use of {use.pattern_id} ({use.task_family}), {use.outcome}")
        page.text(
            f"Its record is at version {each.version}: {patterns.tally(each.all_uses)}.", indent=2
        )
    for unknown in result.unknowns:
        page.heading(f"Not recorded: attempt {unknown.item}", "yellow")
        page.text(unknown.reason, indent=2)
    return str(page)


def as_json(result: Recording) -> str:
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
