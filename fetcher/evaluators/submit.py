"""`scores submit`: validate a summary, and store its counts and values."""

from datetime import date
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.errors import Blocked, InputError
from fetcher.base.validation import read_text, suggest
from fetcher.evaluators.bundle import fixtures_in, frozen_files
from fetcher.evaluators.files import parse, result_in, summary_in
from fetcher.evaluators.state import (
    RESULT,
    Evaluator,
    EvaluatorReport,
    changing,
    recorded,
    report_on,
)
from fetcher.ledger import Ledger
from fetcher.run.context import Context
from policies.evaluators.records import Summary
from policies.evaluators.rules import result_id, why_impossible

_CLOSED = {
    "draft": "is not published; run `scores evaluator conform {ref} -- COMMAND`",
    "withdrawn": "is withdrawn; evaluate the data with a published release",
}


def submit(context: Context, path: Path) -> EvaluatorReport:
    name = str(path)
    summary = summary_in(parse(read_text(path, name), name), name)
    ref = summary.evaluator.ref
    with Ledger.open(context.root) as ledger:
        if ref not in (known := recorded(ledger, date.max)):
            others = f", or {suggest(ref, known)}" if known else ""
            raise Blocked(f"{name}: {ref} is not recorded; run `scores evaluator add FILE`{others}")
        with changing(context, ledger, ref) as evaluator:
            if why := _CLOSED.get(evaluator.now.state):
                raise Blocked(f"{name}: {ref} {why.format(ref=ref)}")
            if edited := [each.url for each in evaluator.documents if each.status == "edited"]:
                raise Blocked(
                    f"{name}: {edited[0]} was edited in place, so {ref} may no longer mean what "
                    "it did; restore it and run `scores evaluator check`, or use a new release"
                )
            result = result_in(summary, evaluator.now.release, name)
            _require_possible(result, evaluator, ledger, name)
            if is_new := all(each.value != result for each in evaluator.results):
                ledger.append(RESULT, ref, result, context.as_of, len(evaluator.results))
            report = report_on(context, ledger, ref, "submitted" if is_new else "no_change")
    return replace(report, submitted=result_id(result))


def _require_possible(result: Summary, evaluator: Evaluator, ledger: Ledger, name: str) -> None:
    release = evaluator.now.release
    fixtures = fixtures_in(frozen_files(ledger, evaluator.now), release)
    counts = [set(each.expected.counts) for each in fixtures if each.expected]
    # Which counts there are may depend on the data, so one that all fixtures have is enough.
    if (usual := set.intersection(*counts)) and usual.isdisjoint(result.counts):
        why: str | None = f"it has none of the counts {', '.join(sorted(usual))}"
    else:
        why = why_impossible(result, release)
    if why:
        raise InputError(f"{name}: {release.ref} cannot give this: {why}; run the evaluator again")
