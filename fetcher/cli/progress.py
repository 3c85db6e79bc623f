"""What a fetching command says on stderr: the cap, warnings and, on a terminal, a bar."""

import sys
from typing import TYPE_CHECKING

from fetcher.cli.streams import say
from fetcher.output.terminal import count, plain

if TYPE_CHECKING:
    from rich.progress import Progress


class TerminalProgress:
    def __init__(self) -> None:
        self._bar: Progress | None = None

    def start(self, jobs: int, cap: int) -> None:
        if not jobs:
            return
        say(f"Reading {count(jobs, 'source')} with at most {count(cap, 'fetch', 'fetches')}.")
        if sys.stderr.isatty():
            from rich import console, progress

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TextColumn("{task.fields[fetches]} fetches"),
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
                transient=True,
            )
            self._bar.add_task("", total=jobs, fetches=0)
            self._bar.start()

    def advance(self, jobs_done: int, fetches: int) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=jobs_done, fetches=fetches)

    def warn(self, message: str) -> None:
        say(f"Warning: {plain(message)}")

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
