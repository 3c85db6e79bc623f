"""One command's time, memory and output."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str
    exit_code: int = 0


def run(command: Sequence[object], folder: Path, environment: Mapping[str, str]) -> Run:
    """Through a small process, as a child's peak memory is never below its parent's at the fork."""
    launcher = [sys.executable, "-S", __file__, *map(str, command)]
    done = subprocess.run(launcher, cwd=folder, env=environment, capture_output=True, text=True)
    return Run(*map(float, done.stdout.split()), done.stderr, done.returncode)


def _measure(command: Sequence[str]) -> None:
    started = time.perf_counter()
    done = subprocess.run(command, stdout=sys.stderr)
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
    sys.exit(done.returncode)


def typical(runs: Sequence[Run]) -> Run:
    """The median times, and the highest memory."""
    return Run(
        statistics.median(each.seconds for each in runs),
        statistics.median(each.cpu_seconds for each in runs),
        max(each.megabytes for each in runs),
        runs[-1].output,
    )


if __name__ == "__main__":
    _measure(sys.argv[1:])
