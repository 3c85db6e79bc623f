"""The two daily proposals, and the window that a moment falls in."""

from datetime import UTC, date, datetime, time, timedelta

from msgspec import Struct

from policies.base.digests import digest


class PerWindow(Struct, frozen=True, kw_only=True, omit_defaults=True):
    max_items: int | None = None
    max_sources: int | None = None
    max_fetches: int | None = None
    max_outstanding: int
    max_runtime_seconds: int


class Schedule(Struct, frozen=True, kw_only=True):
    key: str
    version: int
    hour: int  # UTC
    enqueues: tuple[str, ...]
    per_window: PerWindow
    command: tuple[str, ...]  # carries it out

    def start_on(self, day: date) -> datetime:
        return datetime.combine(day, time(self.hour), UTC)

    def window_at(self, moment: datetime) -> datetime:
        """Only ever the latest start, so a missed window is not caught up."""
        start = self.start_on(moment.date())
        return start if start <= moment else start - timedelta(days=1)

    def identity(self, start: datetime) -> str:
        return digest([self.key, self.version, start.strftime("%Y-%m-%dT%H:%M:%SZ")])


DAILY_CHECK = Schedule(
    key="schedule.daily-check",
    version=1,
    hour=5,
    enqueues=("freshness-checks.scan-staleness",),
    per_window=PerWindow(max_items=500, max_outstanding=1, max_runtime_seconds=600),
    command=("freshness", "check", "--window"),
)
DAILY_REFRESH = Schedule(
    key="schedule.daily-refresh",
    version=1,
    hour=6,
    enqueues=("benchmark-scores.refresh-scores", "benchmark-scores.flag-stale"),
    per_window=PerWindow(
        max_sources=20, max_fetches=40, max_outstanding=2, max_runtime_seconds=1200
    ),
    command=("scores", "refresh", "--window"),
)
