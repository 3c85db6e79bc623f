"""Stops each command that records at random moments, and checks the ledger after each.

Run it on Linux, from the root of a checkout: python benchmarks/survival.py --kills 200
The tests run a short form of the same trials, which are in tests/survival.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from signal import SIGINT, SIGKILL, SIGTERM

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.server import Server
from tests.survival import stuck
from tests.survival.jobs import JOBS
from tests.survival.trials import assert_ended_by, stop, trials

SIZE, SIZE_OF_CHECK = 100, 40  # items or scores; `check` is made to commit ten at a time
GENTLE = {"SIGINT": [SIGINT], "SIGINT twice": [SIGINT, SIGINT], "SIGTERM": [SIGTERM]}
PLACES = (
    "before any record",
    "open transaction",
    "hot journal",
    "between batches",
    "after the last",
)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def timed(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.2f}, {max(seconds):.2f}"


def at_random(
    folder: Path, server: Server, command: str, kills: int, chance: random.Random
) -> None:
    size = SIZE_OF_CHECK if command == "freshness check" else SIZE
    job = JOBS[command](folder / command, server, size)
    for name, signals in {"SIGKILL": [SIGKILL], **GENTLE}.items():
        count = kills if name == "SIGKILL" else kills // 10 or 1
        done = list(trials(job, [signals] * count, chance))
        landed = Counter(each.landed for each in done)
        seconds = [each.seconds_to_exit for each in done]
        row(command, name, count, *(landed[place] for place in PLACES), timed(seconds))


def while_stuck(folder: Path, server: Server, chance: random.Random) -> None:
    for way in (stuck.on_a_server, stuck.in_the_worker, stuck.on_a_locked_ledger):
        seconds = []
        for signals in [*GENTLE.values()] * 3:
            with way(Path(tempfile.mkdtemp(dir=folder)), server) as process:
                time.sleep(chance.uniform(0, 0.3))
                taken, errors = stop(process, signals, chance)
            assert_ended_by(signals, process.returncode, errors)
            seconds.append(taken)
        where = way.__name__.replace("_", " ")
        row(f"check, stuck {where}", "each", len(seconds), *[""] * len(PLACES), timed(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="for each command")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=JOBS, help="one command")
    given = parser.parse_args()
    chance, server = random.Random(given.seed), Server()
    heads = ["Command", "Signal", "Runs", *map(str.capitalize, PLACES), "To exit: median, most s"]
    row(*heads)
    row(*["---"] * len(heads))
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"FRESHNESS_CACHE_DIR": f"{folder}/cache", "no_proxy": "127.0.0.1"}
        for command in [given.only] if given.only else JOBS:
            at_random(Path(folder), server, command, given.kills, chance)
        if given.only in (None, "freshness check"):
            while_stuck(Path(folder), server, chance)


if __name__ == "__main__":
    main()
