"""`scores evaluator withdraw`: close a release to new results, and keep it with its old ones."""

from msgspec.structs import replace

from fetcher.evaluators.state import RELEASE, EvaluatorReport, changing, report_on, select_one
from fetcher.ledger import Ledger
from fetcher.run.context import Context


def withdraw(context: Context, part: str, reason: str | None) -> EvaluatorReport:
    with Ledger.open(context.root) as ledger:
        ref = select_one(part, ledger).now.release.ref
        with changing(context, ledger, ref) as evaluator:
            if evaluator.now.state == "withdrawn":
                return report_on(context, ledger, ref, "no_change")
            withdrawn = replace(evaluator.now, state="withdrawn", note=reason)
            ledger.append(RELEASE, ref, withdrawn, context.as_of, len(evaluator.history))
            return report_on(context, ledger, ref, "withdrawn")
