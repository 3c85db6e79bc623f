"""`scores evaluator conform`: run an implementation on the frozen fixtures; a pass publishes."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from fetcher import processes
from fetcher.errors import Blocked, InputError
from fetcher.ledger import Ledger
from fetcher.validation import read_text
from fetcher.verbs.common import Context
from fetcher.verbs.evaluators import bundle
from fetcher.verbs.evaluators.files import parse, result_in, summary_in
from fetcher.verbs.evaluators.fixtures import Fixture, fixtures_in
from fetcher.verbs.evaluators.state import (
    RELEASE,
    EvaluatorReport,
    FixtureRun,
    Outcome,
    ReleaseVersion,
    changing,
    report_on,
    select_one,
)
from policies.evaluators import disagreements
from policies.records.base import cut
from policies.records.evaluators import Release

_REFUSED = 2  # one exit code, so that a crash does not count as a refusal
_OUTPUT = "the output"


class Implementation(NamedTuple):
    command: Sequence[str]
    time_limit: float


def conform(context: Context, part: str | None, implementation: Implementation) -> EvaluatorReport:
    with Ledger.open(context.root) as ledger:
        frozen = select_one(part, ledger).now
        release = frozen.release
        _refuse_withdrawn(frozen)
        files = bundle.frozen_files(ledger, frozen)
        try:
            fixtures = fixtures_in(files, release)
        except InputError as error:
            raise Blocked(f"{release.ref}: {error}; mend that in a new version") from error
        runs = tuple(_try(implementation, each, release, context.root) for each in fixtures)
        outcome: Outcome = "failed" if any(run.problems for run in runs) else "passed"
        with changing(context, ledger, release.ref) as evaluator:
            _refuse_withdrawn(evaluator.now)
            if outcome == "passed" and evaluator.now.state == "draft":
                outcome = "published"
                passed = replace(frozen, state=outcome, note=shlex.join(implementation.command))
                ledger.append(RELEASE, release.ref, passed, context.as_of, len(evaluator.history))
            return replace(report_on(context, ledger, release.ref, outcome), fixtures=runs)


def _refuse_withdrawn(frozen: ReleaseVersion) -> None:
    if frozen.state == "withdrawn":
        raise Blocked(f"{frozen.release.ref} is withdrawn for good; add a new version")


def _try(
    implementation: Implementation, fixture: Fixture, release: Release, root: Path
) -> FixtureRun:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # Only the endings of its name, which must not give the answer away.
        given = folder / ("fixture" + "".join(PurePosixPath(fixture.name).suffixes))
        given.write_bytes(fixture.input)
        code = _run(implementation, given, root)
        try:
            if code is None:
                problems = [f"no answer within {implementation.time_limit:g} s; see --time-limit"]
            else:
                problems = _problems(code, folder, fixture, release)
        except InputError as error:
            problems = [str(error)]
    return FixtureRun(fixture.name, tuple(problems))


def _problems(code: int, folder: Path, fixture: Fixture, release: Release) -> list[str]:
    wanted = 0 if fixture.expected else _REFUSED
    if code != wanted:
        said = read_text(folder / "stderr", "stderr", "replace").strip().rpartition("\n")[2]
        return [f"exit code {code}, not {wanted}" + (f": {cut(said, 300)}" if said else "")]
    printed = read_text(folder / "stdout", _OUTPUT).strip()
    if fixture.expected is None:
        return ["it printed an answer for an input that it must refuse"] if printed else []
    if not printed:
        return ["it printed no summary"]
    result = result_in(summary_in(parse(printed, _OUTPUT), _OUTPUT), release, _OUTPUT)
    return list(disagreements(fixture.expected, result, release))


def _run(implementation: Implementation, given: Path, root: Path) -> int | None:
    """The exit code, or None at the time limit. What it prints lands beside the input."""
    words = [word.replace("{input}", str(given)) for word in implementation.command]
    with (
        given.open("rb") as stdin,
        given.with_name("stdout").open("wb") as stdout,
        given.with_name("stderr").open("wb") as stderr,
    ):
        try:
            process = subprocess.Popen(
                words, cwd=root, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"{words[0]}: cannot be run: {error.strerror}") from error
    return processes.finish(process, implementation.time_limit)
