"""`scores submit`: validate a summary, and store its counts and values."""

from datetime import date
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.errors import Blocked
from fetcher.base.validation import read_text, suggest
from fetcher.evaluators.files import parse, result_in, summary_in
from fetcher.evaluators.state import RESULT, EvaluatorReport, changing, recorded, report_on
from fetcher.ledger import Ledger
from fetcher.run.context import Context
from policies.evaluators.rules import result_id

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
            result = result_in(summary, evaluator.now.release, name)
            if is_new := all(each.value != result for each in evaluator.results):
                ledger.append(RESULT, ref, result, context.as_of, len(evaluator.results))
            report = report_on(context, ledger, ref, "submitted" if is_new else "no_change")
    return replace(report, submitted=result_id(result))
