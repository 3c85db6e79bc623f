"""The simulator on our own runs: a lease for each run, and a gate on each batch that it commits."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import reduce

from fetcher.base.errors import Conflict, LedgerError
from fetcher.ledger import PATH, Ledger, Version, lease
from fetcher.run.context import Context
from fetcher.run.window import WindowClaim
from fetcher.web.budget import Budget
from fetcher.web.run import Tally
from policies.simulator.actions import Action, predict
from policies.simulator.grid import Grid
from policies.simulator.state import UNTRUSTED_INPUT, Entry, Lease, State, overspent
from policies.simulator.surprise import gate

_GRID = Grid()


class Guard(ExitStack):
    """Holds the lease `name` from `begin` to its exit, over records of one kind and type."""

    def __init__(
        self, ledger: Ledger, context: Context, name: str, kind: str, of: type, turn: WindowClaim
    ) -> None:
        super().__init__()
        self._ledger, self._context, self._turn = ledger, context, turn
        self._name, self._kind, self._of = name, kind, of

    def begin(self, names: Sequence[str], budget: Budget, deadline: float) -> bool:
        """False for a second tick of a window. A run that is blocked claims no window."""
        if not (names or self._turn.is_open):
            return True
        with self._ledger.transaction():
            self._turn.look_again()
            if self._turn.is_duplicate:
                return False
            held = lease.held(self._ledger, self._name, self._context.today, deadline)
            self._lease, self._budget = self.enter_context(held), budget
            self._turn.claim(self._name, self._lease.number)
            self._checks_as_read = self._ledger.check_counts(self._kind, names)
        return True

    def finish(self, tally: Tally) -> None:
        """A run that was cut short leaves its window to the next tick."""
        if not tally.is_cut_short:
            self._turn.finish()

    @contextmanager
    def batch(self, names: Sequence[str]) -> Iterator[None]:
        """A transaction that adds one check to each record, and commits only as predicted."""
        with self._ledger.transaction():
            yield
            holder = lease.newest(self._ledger, self._name)
            counts = self._ledger.check_counts(self._kind, names)
            writes = {
                name: counts.get(name, 0) - self._checks_as_read.get(name, 0) for name in names
            }
            invalid = [name for name in names if not self._reads_back(name)]
            made, cap = self._budget.made, self._budget.cap
            # To the simulator a batch is one record, whose version counts writes since the reading.
            start = self._state(self._lease, 1, 0, is_tainted=True)
            observed = self._state(holder, 1 - made / cap, max(writes.values()), bool(invalid))
            plan = (
                Action("sanitize_taints", quota_deltas={"fetches": -made / cap}),
                Action("transform_record"),
                Action("commit_cas_write", str(self._lease.value), self._name, expected_version=0),
            )
            if gate(reduce(predict, plan, start), observed, _GRID).decision == "continue":
                return
            if holder and holder != self._lease:
                cause = f"the {self._name} lease was taken over by {holder.value}"
            elif made > cap:
                cause = f"{made} fetches were made under a cap of {cap}"
            elif invalid:
                cause = f"what was read of {invalid[0]} is not a valid record"
            else:
                cause = f"another writer recorded {max(names, key=writes.__getitem__)} meanwhile"
            raise Conflict(
                f"{PATH}: {cause}, so a batch of {len(names)} was rolled back; "
                "all that was recorded before is kept; run again"
            )

    def _state(
        self, held: Version[lease.Holder] | None, fetches: float, writes: int, is_tainted: bool
    ) -> State:
        quotas = {"fetches": fetches}
        return State(
            leases={self._name: Lease(str(held.value), held.number)} if held else {},
            quotas=quotas,
            records={self._name: Entry(writes, str(writes))},
            taints=frozenset([UNTRUSTED_INPUT] if is_tainted else []),
            broken=overspent(quotas),
        )

    def _reads_back(self, name: str) -> bool:
        """Fetched text is tainted until what was staged of it decodes as its record's type."""
        try:
            return bool(self._ledger.last_check(self._kind, name, self._context.as_of, self._of))
        except LedgerError:
            return False
