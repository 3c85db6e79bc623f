"""A scheduled run's window: its limits, and its identity, which one run alone can claim."""

from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.verbs.common import Context
from fetcher.web.options import FetchOptions
from policies.schedules import Schedule

KIND = "window"


class Window(Struct, frozen=True):
    id: str
    start: datetime
    is_duplicate: bool = False


def window_of(context: Context, schedule: Schedule) -> Window:
    if context.is_dated:
        start = schedule.start_on(context.as_of)
    else:
        start = schedule.window_at(datetime.now(UTC))
    return Window(schedule.identity(start), start)


class Turn:
    """A run's window, if it has a `schedule`. Only `claim` writes."""

    def __init__(self, context: Context, ledger: Ledger, schedule: Schedule | None) -> None:
        self._ledger, self._as_of, self._schedule = ledger, context.as_of, schedule
        self.window = self._as_it_stands(window_of(context, schedule)) if schedule else None

    @property
    def is_duplicate(self) -> bool:
        return bool(self.window and self.window.is_duplicate)

    @property
    def is_open(self) -> bool:
        return bool(self.window) and not self.is_duplicate

    def claim(self) -> bool:
        """In a transaction before the first request, so that of two ticks only one goes on."""
        if self._schedule and self.window:
            self.window = window = self._as_it_stands(self.window)
            if not window.is_duplicate:
                key, version = self._schedule.key, self._schedule.version
                value = {"schedule": key, "version": version, "start": window.start}
                self._ledger.append(KIND, window.id, value, self._as_of, expected=0)
        return not self.is_duplicate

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

    def _as_it_stands(self, window: Window) -> Window:
        return replace(window, is_duplicate=bool(self._ledger.head(KIND, window.id)))
