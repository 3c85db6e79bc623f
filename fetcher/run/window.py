"""A scheduled run's window: its limits, and its identity, which one run at a time can claim."""

from datetime import UTC, date, datetime

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ledger import Ledger, Version, lease
from fetcher.run.context import Context
from fetcher.web.options import FetchOptions
from policies.base.schedules import Schedule

KIND = "window"


class Window(Struct, frozen=True):
    id: str
    start: datetime
    is_duplicate: bool = False
    is_resumed: bool = False  # an earlier run of it was cut short


class _Claim(Struct, frozen=True, omit_defaults=True):
    schedule: str
    version: int
    start: datetime
    held_by: tuple[str, int] | None = None  # a lease and its epoch; None once the run has ended


def window_of(context: Context, schedule: Schedule) -> Window:
    if context.is_dated:
        start = schedule.start_on(context.as_of)
    else:
        start = schedule.window_at(datetime.now(UTC))
    return Window(schedule.identity(start), start)


class WindowClaim:
    """A run's window, if it has a `schedule`. Only `take` and `finish` write."""

    def __init__(self, context: Context, ledger: Ledger, schedule: Schedule | None) -> None:
        self._ledger, self._as_of, self._schedule = ledger, context.as_of, schedule
        self.window = window_of(context, schedule) if schedule else None
        self._claims: list[Version[_Claim]] = []
        self.look_again()

    @property
    def is_duplicate(self) -> bool:
        return bool(self.window and self.window.is_duplicate)

    @property
    def is_open(self) -> bool:
        return bool(self.window) and not self.is_duplicate

    def look_again(self) -> None:
        if self.window:
            self._claims = self._ledger.versions(KIND, self.window.id, date.max, _Claim)
            is_taken = any(self._stands(claim.value) for claim in self._claims)
            is_resumed = bool(self._claims) and not is_taken
            self.window = replace(self.window, is_duplicate=is_taken, is_resumed=is_resumed)

    @property
    def first_day(self) -> date | None:
        """When an earlier run first took this window."""
        return self._claims[0].day if self._claims else None

    def room(self, already_read: int) -> int | None:
        """How many more records the window may read; None without a window."""
        most = self._schedule and self._schedule.per_window
        limit = most and (most.max_items or most.max_sources)
        return max(0, limit - already_read) if limit else None

    def take(self, lease_name: str, epoch: int) -> None:
        """In one transaction with `look_again`, so that of two ticks only one goes on."""
        self._append((lease_name, epoch))

    def finish(self) -> None:
        if self.is_open:
            with self._ledger.transaction():
                self._append(None)

    def limited(self, options: FetchOptions, usual_cap: int | None) -> FetchOptions:
        """Options and settings can lower the window's limits, and not raise them."""
        if not self._schedule:
            return options
        most = self._schedule.per_window
        caps = (options.max_fetches or usual_cap, most.max_fetches)
        return replace(
            options,
            max_fetches=min(filter(None, caps), default=None),
            deadline=min(filter(None, (options.deadline, most.max_runtime_seconds))),
        )

    def _stands(self, claim: _Claim) -> bool:
        """Its run came to its end, or is still going."""
        if claim.held_by is None:
            return True
        name, epoch = claim.held_by
        last = lease.newest(self._ledger, name)
        return last is not None and last.number == epoch and lease.is_live(self._ledger, name, last)

    def _append(self, held_by: tuple[str, int] | None) -> None:
        if self._schedule and self.window:
            claim = _Claim(self._schedule.key, self._schedule.version, self.window.start, held_by)
            head = self._ledger.head(KIND, self.window.id)
            self._ledger.append(KIND, self.window.id, claim, self._as_of, expected=head)
