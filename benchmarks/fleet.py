"""Shows that a fleet of repositories that share most pins asks nothing twice, in little memory.

Run it from the root of a checkout: python benchmarks/fleet.py
"""

import json
import sys
import tempfile
from pathlib import Path

import contenders
import index
import server
import timing

REPOSITORIES = 50
SHARED, OWN = 450, 50  # pins in each
MOST_MEGABYTES = 500


def main() -> None:
    size = SHARED + REPOSITORIES * OWN
    packages = list(map(index.package, range(size)))
    with index.serving(size) as url, tempfile.TemporaryDirectory() as name:
        root, pins = Path(name), {}
        for number in range(REPOSITORIES):
            own = packages[SHARED + number * OWN :][:OWN]
            pins[folder := f"repository{number:02}"] = packages[:SHARED] + own
            (root / folder).mkdir()
            contenders.requirements(root / folder, pins[folder], url)
        command = [contenders.FRESHNESS, "fleet", *pins, "--format", "json", "--output", "out.json"]
        print("| Run | Seconds | CPU s | Memory MB | Requests | Asked again |")
        print("|---|---|---|---|---|---|")
        for turn in ("Cold", "Second"):
            run = timing.run(command, root, contenders.environment(root / "home", url))
            again, answers = server.repeats(url), server.answers_since_last_asked(url)
            print(
                f"| {turn} | {run.seconds:.1f} | {run.cpu_seconds:.1f} | {run.megabytes:.0f} "
                f"| {answers.total():,} | {again} |",
                flush=True,
            )
            for each in json.loads((root / "out.json").read_text())["repositories"]:
                found = [(e["check"], e["latest"], len(e["advisories"])) for e in each["items"]]
                if found != [("ok", e.versions[-1], len(e.advisories)) for e in pins[each["path"]]]:
                    sys.exit(f"{each['path']} was not answered in full:\n{run.output[-2000:]}")
            (root / "out.json").unlink()
            if again or run.megabytes >= MOST_MEGABYTES:
                sys.exit(f"an address was asked twice, or the memory reached {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
