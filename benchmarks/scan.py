"""Times start-up, and `freshness scan` of 5,000 items after one check and after a year of them.

Run it from the root of a checkout: python benchmarks/scan.py
"""

import shutil
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import contenders
import index
import timing
from contenders import FRESHNESS

from fetcher.items.item_state import KIND, ItemState
from fetcher.ledger import Ledger
from fetcher.ledger.store import PATH, Row

ITEMS, DAYS, REAL_CHECKS = 5_000, 365, 2
RUNS = 3
FIRST_DAY = date(2025, 1, 1)
EXAMPLE = Path(__file__).parent.parent / "fixtures/example"


def freshness(folder: Path, *arguments: object, expected: str) -> timing.Run:
    environment = {"HOME": str(folder.parent)}
    run = timing.run([FRESHNESS, *arguments], folder, environment)
    if expected not in run.output:
        sys.exit(f"{arguments} did not say {expected!r}:\n{run.output[-2000:]}")
    return run


def time_it(name: str, folder: Path, *arguments: object, expected: str) -> float:
    run = timing.typical([freshness(folder, *arguments, expected=expected) for _ in range(RUNS)])
    print(f"| {name} | {run.seconds:.2f} s | {run.megabytes:.0f} MB |", flush=True)
    return run.seconds


def repeat_last_check(project: Path, days: list[date]) -> None:
    """Appends the rows that real checks would, which would take over an hour."""
    with Ledger.open(project) as ledger, ledger.transaction():
        last = {n: ledger.last_check(KIND, n, date.max, ItemState) for n in ledger.names(KIND)}
        for day in days:
            for name, check in last.items():
                ledger.put_check(
                    KIND, name, Row(day, check.version.number, day, 0, check.retrieved)
                )


def start_up(folder: Path) -> None:
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns(".freshness"))
    day = ("--as-of", "2026-12-01")
    freshness(folder, "check", "--replay", "cassette.har", *day, expected="dashwick")
    time_it("`--help`", folder, "--help", expected="Usage")
    time_it("`scan` of the example", folder, "scan", *day, expected="TOMBSTONE")


def a_year(project: Path) -> None:
    project.mkdir()
    days = [FIRST_DAY + timedelta(days=number) for number in range(DAYS)]
    read = f"TOMBSTONE ({ITEMS // index.ONE_ADVISORY_IN})"
    packages, sizes = list(map(index.package, range(ITEMS))), []
    with index.serving(ITEMS) as url:
        contenders.requirements(project, packages, url)
        for day in days[:REAL_CHECKS]:
            freshness(project, "check", "--as-of", day, expected=read)
            sizes.append((project / PATH).stat().st_size)
            if day == FIRST_DAY:
                name = f"`scan` of {ITEMS:,} items after 1 check"
                first = time_it(name, project, "scan", "--as-of", day, expected=read)
    repeat_last_check(project, days[REAL_CHECKS:])
    scan = ("scan", "--as-of", days[-1])
    last = time_it(f"The same after {DAYS}", project, *scan, expected=read)
    time_it("The same as JSON", project, *scan, "--format", "json", expected='"tombstone"')
    contenders.uv_lock(project, packages, url)
    time_it("The same from `uv.lock`", project, *scan, expected=read)
    over_real_checks = (sizes[-1] - sizes[0]) / ITEMS / (REAL_CHECKS - 1)
    over_the_year = ((project / PATH).stat().st_size - sizes[0]) / ITEMS / (DAYS - 1)
    print(f"A year of checks makes a scan take {last / first:.2f} times as long.")
    print(
        f"The ledger grows by {over_real_checks:.0f} bytes an item a day over the real checks, "
        f"and by {over_the_year:.0f} over the year."
    )


if __name__ == "__main__":
    print("| Command | Time | Memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        start_up(Path(home, "example"))
        a_year(Path(home, "project"))
