"""What a command decides about a run, and what it hears back. Cheap to import."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct


class Progress(Protocol):
    def start(self, jobs: int, cap: int) -> None:
        """Called before the first request."""

    def advance(self, jobs_done: int, fetches: int) -> None: ...

    def warn(self, message: str) -> None: ...


class FetchOptions(Struct, frozen=True, kw_only=True):
    """None leaves the choice to the settings, or to the command."""

    progress: Progress
    max_fetches: int | None = None
    timeout: float = 20
    deadline: float | None = None
    record: Path | None = None
    replay: Path | None = None
    refresh: bool = False  # ask upstream even for an answer that is still fresh


class Fetches(Struct, frozen=True):
    """How many requests a run sent, and its cap."""

    made: int
    max: int
