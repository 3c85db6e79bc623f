"""The loop of a fetching command: work through a queue, and commit what is read in batches."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from typing import Any, Generic, NamedTuple, TypeVar

from fetcher.base import interrupts
from fetcher.base.errors import Conflict, LedgerError
from fetcher.ledger import PATH, Check, Ledger, lease
from fetcher.run.context import Context
from fetcher.run.window import WindowClaim
from fetcher.web.addresses import Addresses
from fetcher.web.budget import Budget
from fetcher.web.options import FetchOptions
from fetcher.web.run import Job, Limits, Tally, fetch_all
from policies.base.schedules import Schedule

S = TypeVar("S")  # what the ledger holds of one record

_BATCH_SIZE = 200
_BATCH_SECONDS = 1


class Queue(NamedTuple):
    """The jobs of a run, in order, and the limits that they share."""

    jobs: Sequence[Job]
    addresses: Addresses
    options: FetchOptions
    limits: Limits
    left_out: Mapping[str, str] = {}  # a name -> why the window has no room for it


class RunKind(NamedTuple, Generic[S]):
    """What a command's runs record, and under which lease."""

    lease: str
    record_kind: str
    record_type: type[S]
    schedule: Schedule
    is_atomic: bool = False  # one commit at the end, and none after an error


class Writer(Generic[S]):
    """One run's writes to one ledger: its window, its lease, and the checks not yet committed."""

    def __init__(self, context: Context, ledger: Ledger, kind: RunKind[S], in_window: bool) -> None:
        self.context, self.ledger, self.kind = context, ledger, kind
        self.claim = WindowClaim(context, ledger, kind.schedule if in_window else None)
        self._staged: dict[str, Callable[[], None]] = {}
        self._committed_at = time.monotonic()

    def last(self, name: str) -> Check[S] | None:
        kind = self.kind
        return self.ledger.last_check(kind.record_kind, name, self.context.as_of, kind.record_type)

    def has_read(self, name: str) -> bool:
        """In this window, before it was cut short. To ask again would count one outage as two."""
        started = self.claim.first_day
        return bool(started and (last := self.last(name)) and last.day >= started)

    def stage(self, name: str, write: Callable[[], None]) -> None:
        """`write` is called in the next commit, and adds one check to the record `name`."""
        self._staged[name] = write

    def begin(self, stack: ExitStack, names: Sequence[str], budget: Budget, seconds: float) -> bool:
        """Holds the lease until `stack` exits. False if another run has the window."""
        if not (names or self.claim.is_open):
            return True
        with self.ledger.transaction():
            self.claim.look_again()
            if self.claim.is_duplicate:
                return False
            held = lease.held(self.ledger, self.kind.lease, self.context.today, seconds)
            self._lease, self._budget = stack.enter_context(held), budget
            self.claim.take(self.kind.lease, self._lease.number)
            self._checks_before = self.ledger.check_counts(self.kind.record_kind, names)
        return True

    def commit_if_due(self) -> None:
        is_late = time.monotonic() - self._committed_at >= _BATCH_SECONDS
        if not self.kind.is_atomic and (is_late or len(self._staged) >= _BATCH_SIZE):
            self.commit()

    def commit(self) -> None:
        with interrupts.postponed():
            batch, self._staged = self._staged, {}
            if batch:
                self._write(batch)
        self._committed_at = time.monotonic()

    def _write(self, batch: Mapping[str, Callable[[], None]]) -> None:
        names = sorted(batch)
        with self.ledger.transaction():
            for name in names:
                batch[name]()
            if cause := self._conflict(names):
                raise Conflict(
                    f"{PATH}: {cause}, so a batch of {len(names)} was rolled back; "
                    "all that was recorded before is kept; run again"
                )

    def _conflict(self, names: Sequence[str]) -> str | None:
        """Why a batch that has just been written must not be committed."""
        holder = lease.newest(self.ledger, self.kind.lease)
        if holder != self._lease:
            other = holder.value if holder else "another writer"
            return f"the {self.kind.lease} lease was taken over by {other}"
        if self._budget.made > self._budget.cap:
            return f"{self._budget.made} fetches were made under a cap of {self._budget.cap}"
        if invalid := [name for name in names if not self._reads_back(name)]:
            return f"what was read of {invalid[0]} is not a valid record"
        counts = self.ledger.check_counts(self.kind.record_kind, names)
        if raced := [n for n in names if counts[n] != self._checks_before.get(n, 0) + 1]:
            return f"another writer recorded {raced[0]} meanwhile"
        return None

    def _reads_back(self, name: str) -> bool:
        try:
            return bool(self.last(name))
        except LedgerError:
            return False


class AtOnce(Writer[S]):
    """For a ledger in memory, which needs no lease and no batches. `run_queue` is not given it."""

    def stage(self, name: str, write: Callable[[], None]) -> None:
        with self.ledger.transaction():
            write()


def run_queue(queue: Queue, as_of: date, *writers: Writer[Any]) -> Tally:
    """Runs the jobs under one cap, with a writer for each ledger that they record in, if any."""

    def begin(names: Sequence[str], budget: Budget, seconds: float) -> bool:
        return all(writer.begin(leases, names, budget, seconds) for writer in writers)

    def tick() -> None:
        for writer in writers:
            writer.commit_if_due()

    with ExitStack() as leases:
        try:
            tally = fetch_all(
                queue.jobs, queue.addresses, queue.options, queue.limits, as_of, tick, begin
            )
            for writer in writers:
                writer.commit()
        except BaseException as error:  # not `finally`, which a Ctrl-C could meet on its first line
            for writer in writers:
                if isinstance(error, KeyboardInterrupt) or not writer.kind.is_atomic:
                    writer.commit()
            raise
        if not tally.is_cut_short:  # or the next tick resumes the window
            for writer in writers:
                writer.claim.finish()
    if any(writer.claim.is_duplicate for writer in writers):
        return tally
    return tally._replace(deferred={**tally.deferred, **queue.left_out})
