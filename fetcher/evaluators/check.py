"""`scores evaluator check`: read each contract and definition, and notice an edit in place."""

from datetime import date

from msgspec.structs import replace

from fetcher.base.errors import FetchFailed
from fetcher.evaluators.bundle import documents_in
from fetcher.evaluators.state import DOCUMENTS, EvaluatorReport, recorded, select
from fetcher.ledger import Ledger
from fetcher.run.context import Context, addresses_for, guard_date
from fetcher.sources import page_requests
from fetcher.web.messages import Fetch, Response
from fetcher.web.options import FetchOptions
from fetcher.web.run import Job, Limits, fetch_all
from policies.base.records import timestamp
from policies.evaluators.rules import Document, after_failure, after_reading, frozen_at_copy

_COST_OF_A_PAGE = 2  # with robots.txt
_DEADLINE = 1200
_SPARE_FETCHES = 20

_Readings = dict[str, Response | str]  # a URL -> its answer, or why there is none


def check(context: Context, options: FetchOptions, part: str | None) -> EvaluatorReport:
    as_of = context.as_of
    with Ledger.open(context.root) as ledger:
        guard_date(context, ledger, DOCUMENTS, options.progress)
        evaluators = recorded(ledger, as_of)
        refs = select(part, evaluators)
        documents = [each for ref in refs for each in evaluators[ref].documents]
        # Longest unread first, so that runs under a small cap get round to all of them.
        documents.sort(key=lambda each: each.retrieved_at or "")
        readings: _Readings = {}
        jobs = [_job(url, readings) for url in dict.fromkeys(each.url for each in documents)]
        usual_cap = _SPARE_FETCHES + sum(job.usual_cost for job in jobs)
        limits = Limits(context.settings.scores.max_fetches or usual_cap, _DEADLINE)
        # A release file may come from anyone, so its URLs are not trusted.
        tally = fetch_all(jobs, addresses_for(context.settings, ()), options, limits, as_of)
        deferred: _Readings = {url: f"deferred: {why}" for url, why in tally.deferred.items()}
        checked = []
        with ledger.transaction():
            evaluators = recorded(ledger, as_of)
            for ref in refs:
                copies = documents_in(ledger, evaluators[ref].now)
                now = _updated_documents(evaluators[ref].documents, readings, copies, as_of)
                last = ledger.last_check(DOCUMENTS, ref, as_of, tuple[Document, ...])
                answered = not any(each.problem for each in now)
                ledger.add_check(DOCUMENTS, ref, as_of, now, after=last, answered=answered)
                checked.append(
                    replace(evaluators[ref], documents=_updated_documents(now, deferred, {}, as_of))
                )
    return EvaluatorReport(as_of=as_of, evaluators=tuple(checked), fetches=tally.fetches)


def findings(report: EvaluatorReport) -> set[str]:
    documents = [each for evaluator in report.evaluators for each in evaluator.documents]
    unread = {"incomplete" for each in documents if each.problem}
    return unread | {each.status for each in documents}


def _job(url: str, readings: _Readings) -> Job:
    async def run(fetch: Fetch) -> None:
        try:
            # A cached copy could be older than the edit that the last check found.
            response = await fetch(replace(page_requests.request_for(url), asks_anew=True))
        except FetchFailed as failure:
            readings[url] = failure.reason
            return
        if response.body.strip():
            readings[url] = response
        else:
            readings[url] = "the document is empty"
            response.reject()

    return Job(url, _COST_OF_A_PAGE, run)


def _updated_documents(
    documents: tuple[Document, ...], readings: _Readings, copies: dict[str, bytes], day: date
) -> tuple[Document, ...]:
    def updated(document: Document) -> Document:
        reading = readings.get(document.url)
        if isinstance(reading, Response):
            if copy := copies.get(document.url):
                document = frozen_at_copy(document, copy, reading.body)
            return after_reading(document, reading.sha256, timestamp(reading.retrieved_at), day)
        return after_failure(document, reading) if reading else document

    return tuple(map(updated, documents))
