"""`scores evaluator conform`: run an implementation on the frozen fixtures; a pass publishes."""

import shlex
from collections.abc import Sequence
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.base.errors import Blocked, InputError
from fetcher.base.validation import read_text, require_text
from fetcher.evaluators import bundle, state
from fetcher.evaluators.bundle import Fixture, fixtures_in
from fetcher.evaluators.files import parse, result_in, summary_in
from fetcher.evaluators.state import RELEASE, EvaluatorReport, FixtureRun, Outcome, ReleaseVersion
from fetcher.ledger import Ledger
from fetcher.run.context import Context
from fetcher.sandbox.run import Access, Finished, Input, Sandbox
from policies.base.records import cut
from policies.evaluators.records import Release
from policies.evaluators.rules import disagreements

_REFUSED = 2  # one exit code, so that a crash does not count as a refusal
_OUTPUT = "the output"


class Implementation(NamedTuple):
    command: Sequence[str]
    access: Access
    time_limit: float


def conform(context: Context, part: str | None, implementation: Implementation) -> EvaluatorReport:
    require_text([_as_typed(implementation)], "the command line")
    with Ledger.open(context.root) as ledger:
        frozen = state.select_one(part, ledger).now
        release = frozen.release
        _refuse_withdrawn(frozen)
        files = bundle.frozen_files(ledger, frozen)
        try:
            fixtures = fixtures_in(files, release)
        except InputError as error:
            raise Blocked(f"{release.ref}: {error}; fix that in a new version") from error
        sandbox = Sandbox(context.root, implementation.access, implementation.command)
        runs = tuple(
            _run_fixture(sandbox, implementation.time_limit, each, release) for each in fixtures
        )
        outcome: Outcome = "failed" if any(run.problems for run in runs) else "passed"
        with state.changing(context, ledger, release.ref) as evaluator:
            _refuse_withdrawn(evaluator.now)
            if outcome == "passed" and evaluator.now.state == "draft":
                outcome = "published"
                passed = replace(frozen, state=outcome, note=_as_typed(implementation))
                ledger.append(RELEASE, release.ref, passed, context.as_of, len(evaluator.history))
            report = state.report_on(context, ledger, release.ref, outcome)
    return replace(report, fixtures=runs, sandboxed=implementation.access.sandboxed)


def _refuse_withdrawn(frozen: ReleaseVersion) -> None:
    if frozen.state == "withdrawn":
        raise Blocked(f"{frozen.release.ref} is withdrawn for good; add a new version")


def _as_typed(implementation: Implementation) -> str:
    access = implementation.access.for_the_record
    options = [] if access.sandboxed else ["--no-sandbox"]
    options += chain(*access.opened)
    return shlex.join(
        [*options, "--", *implementation.command] if options else implementation.command
    )


def _run_fixture(
    sandbox: Sandbox, seconds: float, fixture: Fixture, release: Release
) -> FixtureRun:
    # Only the endings of its name, which must not give the answer away.
    given = Input("fixture" + "".join(PurePosixPath(fixture.name).suffixes), fixture.input)
    with sandbox.run(seconds, given) as finished:
        try:
            if finished.code is None:
                problems = [f"no answer within {seconds:g} s; see --time-limit"]
            else:
                problems = _problems(finished, fixture, release)
        except InputError as error:
            problems = [str(error)]
    return FixtureRun(fixture.name, tuple(problems))


def _problems(finished: Finished, fixture: Fixture, release: Release) -> list[str]:
    wanted = 0 if fixture.expected else _REFUSED
    if finished.code != wanted:
        said = f": {cut(finished.last_error, 300)}" if finished.last_error else ""
        return [f"exit code {finished.code}, not {wanted}{said}"]
    printed = read_text(finished.stdout, _OUTPUT).strip()
    if fixture.expected is None:
        return ["it printed an answer for an input that it must refuse"] if printed else []
    if not printed:
        return ["it printed no summary"]
    result = result_in(summary_in(parse(printed, _OUTPUT), _OUTPUT), release, _OUTPUT)
    return list(disagreements(fixture.expected, result, release))
