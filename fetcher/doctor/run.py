"""Asks the questions under one cap, and says what became of each. It records nothing."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, InputError
from fetcher.base.validation import suggest
from fetcher.doctor.questions import questions
from fetcher.documents.base import UnexpectedDocument
from fetcher.ecosystems import index_urls
from fetcher.run.context import Context, addresses_for
from fetcher.sources.base import Ask, Get, Question
from fetcher.web.budget import ATTEMPTS
from fetcher.web.messages import Fetch
from fetcher.web.options import Fetches, FetchOptions
from fetcher.web.run import Job, Limits, fetch_all

Status = Literal["changed", "moved", "unreachable", "deferred", "ok"]

_DEADLINE_SECONDS = 600
_GONE = (404, 410)


class Attempt(Struct, frozen=True):
    url: str | None
    status: Status
    problem: str = ""


class Diagnosis(Struct, frozen=True):
    source: str
    expected: str
    status: Status
    attempts: tuple[Attempt, ...]  # one for each address that was tried


class Checkup(Struct, frozen=True):
    as_of: date
    fetches: Fetches
    sources: tuple[Diagnosis, ...]

    @property
    def has_findings(self) -> bool:
        return any(each.status in ("changed", "moved") for each in self.sources)

    @property
    def is_incomplete(self) -> bool:
        return any(each.status != "ok" for each in self.sources)


def doctor(context: Context, options: FetchOptions, names: Sequence[str]) -> Checkup:
    asked = _selected(questions(), names)
    indexes = index_urls(context.settings)
    attempts: dict[int, list[Attempt]] = {}

    async def run(number: int, question: Question, fetch: Fetch) -> None:
        made = []
        for ask in question.asks:
            made.append(await _attempt(ask, Get(fetch, indexes.get(question.purl_type, ""))))
            if made[-1].status == "ok":
                break
        attempts[number] = made

    jobs = [Job(str(n), each.cost, partial(run, n, each)) for n, each in enumerate(asked)]
    limits = Limits(ATTEMPTS * sum(each.cost for each in asked), _DEADLINE_SECONDS)
    options = replace(options, refresh=True)
    tally = fetch_all(jobs, addresses_for(context.settings, ()), options, limits, context.as_of)
    attempts |= {int(n): [Attempt(None, "deferred", why)] for n, why in tally.deferred.items()}
    sources = (_diagnosis(each, attempts[n]) for n, each in enumerate(asked))
    return Checkup(context.as_of, tally.fetches, tuple(sources))


def _selected(every: list[Question], names: Sequence[str]) -> list[Question]:
    for name in names:
        if not any(name.lower() in each.source.lower() for each in every):
            known = dict.fromkeys(each.source.partition(" ")[0] for each in every)
            raise InputError(f"no built-in source is called {name!r}; {suggest(name, known)}")
    return [e for e in every if not names or any(n.lower() in e.source.lower() for n in names)]


async def _attempt(ask: Ask, get: Get) -> Attempt:
    try:
        is_right = await ask(get)
    except FetchFailed as failure:
        if isinstance(failure.__cause__, UnexpectedDocument):
            return Attempt(failure.url, "changed", failure.reason)
        status: Status = "moved" if failure.status in _GONE else "unreachable"
        return Attempt(failure.url, status, failure.reason)
    if get.rate_limit and not is_right:
        raise get.rate_limit
    url = next(iter(get.urls), None)
    return Attempt(url, "ok") if is_right else Attempt(url, "changed", "it gave another answer")


def _diagnosis(question: Question, attempts: list[Attempt]) -> Diagnosis:
    statuses = {each.status for each in attempts}
    # An address that could not be reached may be the one that still answers.
    order: tuple[Status, ...] = ("ok", "deferred", "unreachable", "changed", "moved")
    status = next(each for each in order if each in statuses)
    return Diagnosis(question.source, question.expected, status, tuple(attempts))
