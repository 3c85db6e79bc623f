"""What the ledger holds of evaluator releases, and the report that each command gives."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Literal

from msgspec import Struct

from fetcher.base.errors import Blocked, InputError
from fetcher.ledger import Ledger, Version
from fetcher.run.context import Context, only, resolve
from fetcher.web.options import Fetches
from policies.evaluators.records import Release, Summary
from policies.evaluators.rules import Document, Standing, State, standings

RELEASE = "evaluator"
BUNDLE = "evaluator_bundle"
RESULT = "evaluator_result"
DOCUMENTS = "evaluator_documents"
Outcome = Literal["added", "published", "passed", "failed", "withdrawn", "submitted", "no_change"]


class ReleaseVersion(Struct, frozen=True, kw_only=True):
    """A later version differs from the first only in its state and note."""

    release: Release
    bundle_sha256: str
    state: State = "draft"
    note: str | None = None  # the options and command that passed, or the reason for withdrawing


class Evaluator(Struct, frozen=True, kw_only=True):
    """One release, with its documents and submitted results."""

    history: tuple[Version[ReleaseVersion], ...]
    documents: tuple[Document, ...]
    results: tuple[Version[Summary], ...]

    @property
    def now(self) -> ReleaseVersion:
        return self.history[-1].value

    @property
    def ref(self) -> str:
        return self.now.release.ref

    @property
    def standings(self) -> list[Standing]:
        return list(standings(self.now.release, [each.value for each in self.results]))


class FixtureRun(Struct, frozen=True):
    name: str
    problems: tuple[str, ...]


class EvaluatorReport(Struct, frozen=True, kw_only=True):
    as_of: date
    evaluators: tuple[Evaluator, ...]
    outcome: Outcome | None = None
    fetches: Fetches | None = None
    fixtures: tuple[FixtureRun, ...] = ()
    sandboxed: bool = False  # the fixtures ran in the sandbox
    submitted: str | None = None  # a result's id
    warnings: tuple[str, ...] = ()
    unfrozen: tuple[str, ...] = ()  # documents that were never read, and are not in the bundle


def recorded(ledger: Ledger, as_of: date) -> dict[str, Evaluator]:
    found = {}
    for ref in ledger.names(RELEASE):
        if history := ledger.versions(RELEASE, ref, as_of, ReleaseVersion):
            check = ledger.last_check(DOCUMENTS, ref, as_of, tuple[Document, ...])
            unread = (Document(url=url) for url in history[0].value.release.urls)
            found[ref] = Evaluator(
                history=tuple(history),
                documents=check.version.value if check else tuple(unread),
                results=tuple(ledger.versions(RESULT, ref, as_of, Summary)),
            )
    return found


def select(part: str | None, evaluators: dict[str, Evaluator]) -> list[str]:
    if not evaluators:
        raise Blocked("no evaluator release is recorded; run `scores evaluator add FILE`")
    names = {ref: (each.now.release.id,) for ref, each in evaluators.items()}
    return list(names) if part is None else resolve(part, names, "evaluator release")


def select_one(part: str | None, ledger: Ledger) -> Evaluator:
    evaluators = recorded(ledger, date.max)
    found = select(part, evaluators)
    if part is None and found[1:]:
        raise InputError(f"name the release before `--`; give one of {', '.join(found)}")
    return evaluators[only(part or "", found, "evaluator release")]


@contextmanager
def changing(context: Context, ledger: Ledger, ref: str) -> Iterator[Evaluator]:
    """A release as it stands, which no other writer can change meanwhile."""
    with ledger.transaction():
        evaluator = recorded(ledger, date.max)[ref]
        newest = max([evaluator.history[-1].day, *(each.day for each in evaluator.results)])
        if context.as_of < newest:
            raise InputError(
                f"--as-of {context.as_of} is before the newest record of {ref} ({newest}); "
                "record on that date or later"
            )
        yield evaluator


def report_on(context: Context, ledger: Ledger, ref: str, outcome: Outcome) -> EvaluatorReport:
    as_of = context.as_of
    future = f"--as-of {as_of} is in the future; reports will skip it until then"
    return EvaluatorReport(
        as_of=as_of,
        evaluators=(recorded(ledger, date.max)[ref],),
        outcome=outcome,
        warnings=(future,) if as_of > context.today else (),
    )
