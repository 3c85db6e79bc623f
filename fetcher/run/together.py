"""The queues of several projects as one run, in which a project's fault stops only that one."""

import asyncio
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from fetcher.base import interrupts
from fetcher.base.errors import Deferred, FreshnessError, InputError
from fetcher.base.validation import printable
from fetcher.ledger.connection import explained
from fetcher.run.loop import Queue, Writer
from fetcher.web.addresses import Addresses
from fetcher.web.budget import Budget
from fetcher.web.messages import Fetch
from fetcher.web.options import FetchOptions
from fetcher.web.run import Job, Limits, Tally, fetch_all


class Member:
    """One project of the run. With a `problem` it takes no further part."""

    def __init__(self) -> None:
        self.problem: str | None = None
        self.queue: Queue | None = None
        self.writer: Writer[Any] | None = None

    @contextmanager
    def on_its_own(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # An import can turn an interrupt into any other error.
            if isinstance(error, Deferred) or interrupts.exit_code():
                raise
            self.problem = self.problem or _problem(error)


def _problem(error: Exception) -> str:
    if isinstance(error, sqlite3.Error):
        return str(explained(error))
    is_expected = isinstance(error, FreshnessError | OSError)
    said = str(error) if is_expected else f"internal error: {error!r:.300}"
    return printable(said)


def run_together(members: Sequence[Member], options: FetchOptions, as_of: date) -> list[Tally]:
    """A tally for each, with the fetches of the whole run. By default their caps add up."""
    queues = {n: e.queue for n, e in enumerate(members) if e.queue and not e.problem}
    _guard_recording(options, [each.writer for each in members if each.writer])

    def writers() -> Iterator[tuple[Member, Queue, Writer[Any]]]:
        return ((e, e.queue, e.writer) for e in members if e.queue and e.writer and not e.problem)

    def begin(_: Sequence[str], budget: Budget, seconds: float) -> bool:
        for member, queue, writer in writers():
            with member.on_its_own():
                writer.begin(leases, [job.name for job in queue.jobs], budget, seconds)
        return True

    def commit(is_last: bool = False) -> None:
        for member, _, writer in writers():
            with member.on_its_own():
                writer.commit() if is_last else writer.commit_if_due()

    own = [each.limits for each in queues.values()]
    deadline = max((e.deadline for e in own), default=1)
    limits = Limits(sum(e.max_fetches for e in own), deadline, sum(e.ample for e in own))
    jobs = _in_order(members)
    with ExitStack() as leases:
        try:
            tally = fetch_all(jobs, Addresses((), {}), options, limits, as_of, commit, begin)
        finally:
            commit(is_last=True)

    def deferred(number: int) -> dict[str, str]:
        names = (job.name for job in queues[number].jobs) if number in queues else ()
        return {n: why for n in names if (why := tally.deferred.get(_name(number, n)))}

    return [tally._replace(deferred=deferred(number)) for number in range(len(members))]


def _in_order(members: Sequence[Member]) -> list[Job]:
    """The projects take turns, so that a small cap reaches the most urgent of each.

    What an earlier job will have fetched costs nothing and comes last, a project at a time: it
    would only take the place of a request, and split its ledger's batches.
    """
    lanes = []
    for number, member in enumerate(members):
        if member.queue and member.writer and not member.problem:
            settings, addresses = member.writer.context.settings, member.queue.addresses
            route = repr((settings.indexes, settings.mirrors))
            lanes.append([(number, route, addresses, job) for job in member.queue.jobs])
    turns: dict[tuple[str, str], asyncio.Lock] = {}
    first: list[Job] = []
    repeats: list[list[Job]] = [[] for _ in members]
    for number, route, addresses, job in filter(None, chain(*zip_longest(*lanes))):
        is_repeat = (route, job.name) in turns
        turn = turns.setdefault((route, job.name), asyncio.Lock())
        run = partial(_run, members[number], job, turn)
        cost = 0 if is_repeat else job.usual_cost
        ours = Job(_name(number, job.name), cost, run, addresses, job.favoured)
        (repeats[number] if is_repeat else first).append(ours)
    return [*first, *chain(*repeats)]


async def _run(member: Member, job: Job, turn: asyncio.Lock, fetch: Fetch) -> None:
    async with turn:  # or each project would hold its copy of a large answer at the same time
        if not member.problem:
            with member.on_its_own():
                await job.run(fetch)


def _name(number: int, name: str) -> str:
    return f"{number} {name}"


def _guard_recording(options: FetchOptions, writers: Sequence[Writer[Any]]) -> None:
    mirrors = [each.context.settings.mirrors for each in writers]
    if options.record and any(each != mirrors[0] for each in mirrors):
        raise InputError(
            "--record: these repositories have different [mirrors], and a cassette has one answer "
            "for an address; record each with `freshness check`"
        )
