"""The receipts of the commands that record evaluator releases and their results."""

from fetcher.evaluators.state import DOCUMENTS, RELEASE, RESULT, Evaluator, EvaluatorReport
from fetcher.ledger import Ledger
from fetcher.output.tasks import allowance, stored
from fetcher.run.context import Context
from policies.evaluators.acceptance import documents_unedited, fixtures_pass
from policies.evaluators.rules import result_id
from policies.receipts.envelope import Artifact, Task, TaskUnknown, artifact
from policies.receipts.tasks import Part, split, tally, with_check

_MOST_RELEASES = 20


def added(context: Context, result: EvaluatorReport) -> list[Task]:
    return _of_change(context, result, "release_added")


def withdrawn(context: Context, result: EvaluatorReport) -> list[Task]:
    return _of_change(context, result, "release_withdrawn")


def conformed(context: Context, result: EvaluatorReport) -> list[Task]:
    problems = {run.name: run.problems for run in result.fixtures}
    return with_check(_of_change(context, result, "conformance_passed"), fixtures_pass(problems))


def submitted(context: Context, result: EvaluatorReport) -> list[Task]:
    return _of_change(context, result, "result_submitted")


def checked(context: Context, result: EvaluatorReport) -> list[Task]:
    with Ledger.open(context.root) as ledger:
        last = {
            each.ref: check.version.number
            for each in result.evaluators
            if (check := ledger.last_check(DOCUMENTS, each.ref, result.as_of, object))
        }

    def printed(evaluator: Evaluator) -> Artifact:
        value = {"release": evaluator.ref, "documents": evaluator.documents}
        return artifact("documents", DOCUMENTS, evaluator.ref, value, last[evaluator.ref])

    def task_of(batch: list[Evaluator]) -> Task:
        documents = [document for each in batch for document in each.documents]
        statuses = [each.status for each in documents]
        is_quiet = set(statuses) <= {"unchanged", "unknown"}
        return Task(
            ready_outcome="documents_checked",
            summary=f"Documents by status, on {result.as_of}: {tally(statuses)}.",
            artifacts=tuple(map(printed, batch)),
            checks=(documents_unedited(documents), *allowance(result.fetches)),
            no_change_reason="Every document has its first digest." if is_quiet else "",
        )

    def part(evaluator: Evaluator) -> Part[Evaluator]:
        unread = [TaskUnknown(d.url, d.problem) for d in evaluator.documents if d.problem]
        return Part(evaluator, [("releases", evaluator.ref)], unread)

    return split(map(part, result.evaluators), {"releases": _MOST_RELEASES}, task_of)


def _of_change(context: Context, result: EvaluatorReport, ready_outcome: str) -> list[Task]:
    (evaluator,) = result.evaluators
    ref, newest = evaluator.ref, evaluator.history[-1]
    submitted = (each for each in evaluator.results if result_id(each.value) == result.submitted)
    if kept := next(submitted, None):
        printed, check = stored(context, "result", RESULT, ref, kept.number, kept.value)
    else:
        printed, check = stored(context, "release", RELEASE, ref, newest.number, newest.value)
    task = Task(
        ready_outcome=ready_outcome,
        summary=f"{ref} has the state {evaluator.now.state}. Results: {len(evaluator.results)}.",
        artifacts=(printed,),
        checks=(check,),
        no_change_reason="It is recorded already." if result.outcome == "no_change" else "",
    )
    unknowns = [TaskUnknown(ref, warning) for warning in result.warnings]
    failed = [run for run in result.fixtures if run.problems]
    unknowns += [TaskUnknown(run.name, "; ".join(run.problems)) for run in failed]
    return split((), {}, lambda _: task, unknowns)
