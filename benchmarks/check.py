"""Times `freshness check` beside its peers, against one loopback index.

Run it from the root of a checkout: python benchmarks/check.py FOLDER-OF-THE-PEERS'-PROGRAMS
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import contenders
import index
import server
import timing
from contenders import OURS, OURS_FROM_LOCK, Contender

PINS, MANY_PINS = 500, 2_000
FEW_PINS = 100  # for pip-audit, which asks about one at a time
RUNS = 3
SLOW_SECONDS = 5  # a contender that takes longer runs once


class Pair(NamedTuple):
    """A run with empty caches, and the run after it."""

    cold: timing.Run
    second: timing.Run
    requests: list[float]  # a package, cold and second


def cold_then_second(contender: Contender, pins: int, url: str) -> Pair:
    packages = list(map(index.package, range(pins)))
    runs, requests = [], []
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
        contender.write_files(Path(project), packages, url)
        for _ in range(2):
            environment = contenders.environment(Path(home), url)
            runs.append(timing.run(contender.command, Path(project), environment))
            answers = server.answers_since_last_asked(url)
            requests.append(answers.total() / pins)
            if answers.keys() - {"found"} or contender.misses(packages, runs[-1].output):
                sys.exit(f"{contender.name} did not answer in full:\n{runs[-1].output[-2000:]}")
    return Pair(*runs, requests)


def race(entries: list[tuple[Contender, int]], url: str) -> list[Pair]:
    """They take turns, so that a slow minute on the machine falls on all alike."""
    pairs: list[list[Pair]] = [[] for _ in entries]
    for _ in range(RUNS):
        for entry, found in zip(entries, pairs, strict=True):
            if not found or found[0].cold.seconds < SLOW_SECONDS:
                found.append(cold_then_second(*entry, url))
    return [
        Pair(*map(timing.typical, list(zip(*found, strict=True))[:2]), found[-1].requests)
        for found in pairs
    ]


def main() -> None:
    with index.serving(MANY_PINS) as url:
        *peers, pip_audit = contenders.peers(Path(sys.argv[1]).absolute(), url)
        entries = [(each, PINS) for each in (OURS, OURS_FROM_LOCK, *peers)]
        entries += [(pip_audit, FEW_PINS), (OURS, MANY_PINS)]
        pairs = race(entries, url)
    print("| Command | Pins | Cold s | Second s | CPU s | Memory MB | Requests a package |")
    print("|---|---|---|---|---|---|---|")
    for (contender, pins), (cold, second, requests) in zip(entries, pairs, strict=True):
        print(
            f"| {contender.name} | {pins:,} | {cold.seconds:.2f} | {second.seconds:.2f} "
            f"| {cold.cpu_seconds:.2f}, {second.cpu_seconds:.2f} "
            f"| {max(cold.megabytes, second.megabytes):.0f} "
            f"| {requests[0]:.3g}, {requests[1]:.3g} |"
        )
    ours, _, outdated, audit, *_, many = pairs
    for turn, name in enumerate(("Cold", "Second")):
        both = outdated[turn].seconds + audit[turn].seconds
        print(
            f"{name}: {ours[turn].seconds / both:.2f} times the two uv commands; "
            f"{MANY_PINS:,} pins take {many[turn].seconds / ours[turn].seconds:.1f} times {PINS}"
        )


if __name__ == "__main__":
    main()
