"""Runs jobs in order, many at once, under the fetch cap and the deadline."""

import asyncio
import os
import socket
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence, Set
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from fetcher.base import interrupts
from fetcher.base.errors import Deferred
from fetcher.web.addresses import Addresses, origin
from fetcher.web.answers import Answers
from fetcher.web.budget import OUT_OF_FETCHES, Allowance, Budget, OutOfFetches
from fetcher.web.cassette import Recorder, Replay
from fetcher.web.messages import Fetch, Hop, Request, Response
from fetcher.web.options import Fetches, FetchOptions
from fetcher.web.session import Sender, Session

OUT_OF_TIME = "the deadline was reached"
_JOBS_AT_ONCE = 128  # enough to fill two indexes, few enough to bound the memory
_LOOK_UPS_AT_ONCE = 4
_TICK_SECONDS = 0.25
_FOLLOW_UPS = 10  # the requests that a job's refused ones may lead to


class Job(NamedTuple):
    """The reading of one item. `usual_cost` fetches are reserved before it starts."""

    name: str
    usual_cost: int
    run: Callable[[Fetch], Awaitable[None]]
    addresses: Addresses | None = None  # its own project's, in a run of several
    favoured: Request | None = None  # an extra that jobs share, and that others may not starve


class Limits(NamedTuple):
    max_fetches: int
    deadline: float
    ample: int = 0  # a cap that is expected to do, where a lower one may be set

    def under(self, options: FetchOptions) -> "Limits":
        """These limits, unless the command line gives others."""
        return Limits(options.max_fetches or self.max_fetches, options.deadline or self.deadline)


class Tally(NamedTuple):
    """What a run spent, and what it left out."""

    fetches: Fetches
    deferred: dict[str, str]  # a job's name -> why it was left out
    fetches_to_finish: int  # a cap that would have done, if the cap left anything out; else 0
    is_cut_short: bool  # by the deadline or by a host, and not by the cap alone


def fetch_all(
    jobs: Sequence[Job],
    addresses: Addresses,
    options: FetchOptions,
    defaults: Limits,
    as_of: date,
    tick: Callable[[], None] = lambda: None,
    begin: Callable[[Sequence[str], Budget, float], bool] = lambda *_: True,
) -> Tally:
    """`tick` is called between jobs, and a few times a second while they wait.

    `begin` gets the jobs' names, the budget and the deadline, once no input can be refused any
    more and before the first request. If it says no, no job runs.
    """
    cap, deadline, _ = defaults.under(options)
    ends_at = time.monotonic() + deadline
    held_back = any(job.favoured for job in jobs)
    budget = Budget(cap, sum(job.usual_cost for job in jobs), held_back)
    recorder = Recorder(options.record) if options.record else None
    projects = {job.addresses or addresses for job in jobs}
    sender = _Senders(options, addresses, projects, ends_at, as_of)
    if not begin([job.name for job in jobs], budget, deadline):
        jobs = []
    options.progress.start(len(jobs), cap)

    def report(jobs_done: int) -> None:
        options.progress.advance(jobs_done, budget.made)
        tick()

    with closing(Answers()) as answers:
        sessions = {each: sender.session(each, answers) for each in projects}
        schedule = _Schedule(jobs, budget, lambda job: sessions[job.addresses or addresses])
        try:
            _run_to_end(schedule.run(ends_at, report), sender.close)
        finally:
            with interrupts.postponed():
                if recorder:
                    recorder.save(answers)
    short = [job for job in jobs if schedule.deferred.get(job.name) == OUT_OF_FETCHES]
    in_part = [urls for name, urls in schedule.refused.items() if name not in schedule.deferred]
    lacking = sum(job.usual_cost for job in short) + sum(len(e) + _FOLLOW_UPS for e in in_part)
    enough = max(cap + lacking, defaults.ample) if short or in_part else 0
    is_cut_short = len(schedule.deferred) > len(short)
    return Tally(Fetches(budget.made, cap), schedule.deferred, enough, is_cut_short)


class _Senders:
    """One cassette, or one client with its rate limits, for all the projects of a run."""

    def __init__(
        self,
        options: FetchOptions,
        addresses: Addresses,
        projects: Set[Addresses],
        ends_at: float,
        as_of: date,
    ) -> None:
        self._under: Callable[[Addresses], Sender]
        self._shared: set[tuple[str, str, int]] = set()  # origins that some project trusts
        self._look_ups: dict[tuple[str, str, int], asyncio.Task[bool]] = {}
        if options.replay:
            replay = Replay(options.replay, as_of)
            self._under, self.close = lambda _: replay, replay.close
            return
        with _without_system_certificates():
            from fetcher.web.live import Live  # httpx and aiohttp are slow to import
        from fetcher.web.tokens import WithTokens

        self._live = Live(options, ends_at)
        self._under, self.close = WithTokens(self._live, addresses).under, self._live.close
        if len(projects) > 1:
            self._shared = {trusted for each in projects for trusted in each.trusted}

    def session(self, addresses: Addresses, answers: Answers) -> Session:
        return Session(addresses, self._under(addresses), answers, self._is_anothers)

    async def _is_anothers(self, hop: Hop) -> bool:
        """Or one project would get the other's answer from there, or the other its refusal."""
        if hop.trusted or (host := origin(hop.target)) not in self._shared:
            return False
        if host not in self._look_ups:
            self._look_ups[host] = asyncio.create_task(self._live.would_refuse(hop))
        return await asyncio.shield(self._look_ups[host])


@contextmanager
def _without_system_certificates() -> Iterator[None]:
    """On import aiohttp loads them twice, for defaults that we replace."""
    before = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        yield
    finally:
        if before is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = before


class _Schedule:
    def __init__(
        self, jobs: Sequence[Job], budget: Budget, session_of: Callable[[Job], Session]
    ) -> None:
        self._waiting = deque(jobs)
        self._budget = budget
        self._session_of = session_of
        self._running: set[asyncio.Task[None]] = set()
        self._one_has_ended = asyncio.Event()
        self.deferred = {job.name: OUT_OF_TIME for job in jobs}  # until each ends
        self.refused: dict[str, set[str]] = {}  # by job, the addresses that the cap left out

    async def run(self, ends_at: float, report: Callable[[int], None]) -> None:
        jobs_done = 0
        try:
            while (self._waiting or self._running) and (left := ends_at - time.monotonic()) > 0:
                self._admit()
                # `asyncio.wait` would hook every running job, each time that one ends.
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, _TICK_SECONDS)):
                        await self._one_has_ended.wait()
                self._one_has_ended.clear()
                done = {task for task in self._running if task.done()}
                self._running -= done
                errors = [error for task in done if (error := task.exception())]
                if errors:
                    raise errors[0]
                jobs_done += len(done)
                report(jobs_done)
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    def _admit(self) -> None:
        # A job that cannot be paid for in full still gets its turn, alone: it may need less than
        # usual, or only addresses that were read already.
        while (
            self._waiting
            and len(self._running) < _JOBS_AT_ONCE
            and (self._waiting[0].usual_cost <= self._budget.free or not self._running)
        ):
            job = self._waiting.popleft()
            allowance = self._budget.admit(job.usual_cost)
            self._running.add(asyncio.create_task(self._work(job, allowance)))

    async def _work(self, job: Job, allowance: Allowance) -> None:
        try:
            await job.run(partial(self._fetch, job, allowance))
            del self.deferred[job.name]
        except Deferred as reason:
            self.deferred[job.name] = str(reason)
        finally:
            self._budget.release(allowance)
            self._one_has_ended.set()

    async def _fetch(self, job: Job, allowance: Allowance, request: Request) -> Response:
        if replace(request, asks_anew=False) == job.favoured:
            self._budget.claim_held_back(allowance)
        try:
            return await self._session_of(job).fetch(allowance, request)
        except OutOfFetches:
            self.refused.setdefault(job.name, set()).add(request.url)
            raise


def _run_to_end(
    work: Coroutine[None, None, None], close: Callable[[], Coroutine[None, None, None]]
) -> None:
    """After Ctrl-C the loop is left as it is: it may be halfway through a step of its own."""
    runner = asyncio.Runner(loop_factory=_DeadlineLoop)
    try:
        runner.run(work)
    finally:
        if not interrupts.exit_code():
            runner.run(close())
            runner.close()


class _DeadlineLoop(asyncio.SelectorEventLoop):
    """An event loop that no thread can keep past the deadline."""

    def __init__(self) -> None:
        super().__init__()
        # Each thread takes address space, and parsers would only wait for one another.
        self._look_ups = asyncio.Semaphore(_LOOK_UPS_AT_ONCE)
        self._parsers = asyncio.Semaphore(1)

    def run_in_executor(  # type: ignore[override]
        self, executor: object, func: Callable[..., Any], *args: Any
    ) -> asyncio.Future[Any]:
        """The usual executor is waited for on exit, however slow a look-up or a parse is."""
        turns = self._look_ups if func is socket.getaddrinfo else self._parsers
        return self.create_task(_in_thread(turns, partial(func, *args)))


async def _in_thread(turns: asyncio.Semaphore, func: Callable[[], Any]) -> Any:
    future: Future[Any] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(func())
            except BaseException as error:
                future.set_exception(error)

    async with turns:
        threading.Thread(target=work, daemon=True).start()
        return await asyncio.wrap_future(future)
