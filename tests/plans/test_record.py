import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from fetcher.ledger import Ledger
from tests.cli.test_processes import start
from tests.plans.support import attempt, did, plan, receipts
from tests.support.project import Project
from tests.transfer.support import exported, swap, take

PATTERN = "fan-out-by-part"


def standings(project, *more):
    return {each["pattern_id"]: each for each in plan(project, "patterns", *more)["patterns"]}


def counts(project, *more):
    found = standings(project, *more)[PATTERN]
    return found["trials"], found["successes"]


def use(receipt, outcome="succeeded", pattern=PATTERN):
    fields = {"task_family": "f", "children": 1, "observed_at": "2026-03-01"}
    return {"pattern_id": pattern, "outcome": outcome, "receipts": [receipt], **fields}


def record(project, entry, day="2026-03-01"):
    project.write("use.json", entry)
    return plan(project, f"record use.json --as-of {day}")


def test_a_pattern_is_null_and_unranked_until_it_has_a_use(project):
    found = standings(project).values()
    assert [(each["trials"], each["successes"], each["rank"]) for each in found] == [
        (None,) * 3
    ] * 9
    assert not project.ledger.exists()
    record(project, use("1", "failed"))
    record(project, use("2"), "2026-03-05")
    for pattern in ("single-verb", "map-then-reduce"):
        record(project, use("3", pattern=pattern))
    assert [each["rank"] for each in standings(project).values()][:4] == [1, 1, 3, None]
    days = ("2026-02-28", "2026-03-04", "2026-03-05")
    assert [counts(project, "--as-of", day) for day in days] == [(None, None), (1, 0), (2, 1)]
    project.write("use.json", use("4"))
    assert "before the newest" in project.refuses(
        f"freshness plan record use.json --as-of {days[1]}"
    )


@pytest.mark.parametrize(
    ("outcomes", "ending"),
    [
        ([did(), did()], "succeeded"),
        ([did("failed"), None], "failed"),
        ([did(), did("abandoned")], "abandoned"),
    ],
)
def test_a_use_is_recorded_once_however_it_comes(project, outcomes, ending):
    file = attempt(project, "a", *outcomes)
    first = plan(project, f"record {file} --as-of 2026-03-01")
    (entry,) = first["entries"]
    assert (first["outcome"], entry["use"]["outcome"]) == ("record_updated", ending)
    before = project.ledger.read_bytes()
    assert plan(project, f"record {file} --expect-version 0")["outcome"] == "no_change"
    assert record(project, entry["use"] | {"lesson": "More."})["outcome"] == "no_change"
    assert project.ledger.read_bytes() == before
    other_goal = attempt(project, "a", *outcomes, goal_ref="another")
    assert plan(project, f"record {other_goal}")["entries"][0]["trials"] == 2


def test_what_cannot_be_recorded_is_refused(project):
    for outcomes, more, message in [
        ([did(), None], {}, "no outcome for c1"),
        ([{"outcome": "failed"}], {}, "no child cites a receipt"),
        ([did()], {"pattern_id": "custom"}, "no success record"),
    ]:
        attempt(project, "a", *outcomes, **more)
        assert message in project.refuses("freshness plan record a.out")
    assert "--format outcomes" in project.refuses("freshness plan record a.json")
    project.write("use.json", use("1") | {"receipts": []})
    assert "receipts" in project.refuses("freshness plan record use.json")
    project.write("use.json", use("1"))
    assert "version 0, not 1" in project.refuses(
        "freshness plan record use.json --expect-version 1"
    )
    record(project, use("1"))
    project.write("use.json", use("1", "failed"))
    assert "recorded as succeeded" in project.refuses("freshness plan record use.json")


def test_a_comparison_records_each_attempt_that_it_can(project):
    files = [attempt(project, "a", did()), attempt(project, "b", did("failed"))]
    files.append(attempt(project, "c", None))
    project.write("all.json", plan(project, "compare", *files, exit_code=3))
    assert "holds 2 uses" in project.refuses("freshness plan record all.json --expect-version 0")
    report = plan(project, "record all.json", exit_code=3)
    assert [each["item"][0] for each in report["unknowns"]] == ["c"]
    assert counts(project) == (2, 1)
    assert plan(project, "record all.json", exit_code=3)["outcome"] == "unknown"
    assert {each["outcome"] for each in receipts(project, "record all.json")} == {"unknown"}


def test_the_use_after_the_500th_starts_another_record(project):
    with Ledger.open(project.root) as ledger, ledger.transaction():
        for number in range(500):
            ledger.append("pattern_use", PATTERN, use(f"run {number}"), date(2026, 3, 1), number)
    project.write("use.json", use("last", "failed") | {"observed_at": "2026-03-02"})
    (receipt,) = receipts(project, "record use.json --expect-version 500")
    (artifact,) = receipt["artifacts"]
    assert (receipt["outcome"], artifact["ref"]["version"]) == ("record_updated", 501)
    found = standings(project)[PATTERN]
    assert [each["trials"] for each in found["success_records"]] == [500, 1]
    assert (found["trials"], found["successes"]) == (501, 500)
    assert record(project, use("run 7"))["outcome"] == "no_change"


# Each process has read the record before either may write.
MEET = """
import sys
from fetcher.ledger import Ledger
real = Ledger.transaction
Ledger.transaction = lambda self: (print(flush=True), sys.stdin.read(), real(self))[-1]
"""


@pytest.mark.parametrize(
    ("second", "option", "exits", "trials"),
    [("2", "", [0, 0], 2), ("1", "", [0, 0], 1), ("2", "--expect-version 0", [0, 2], 1)],
)
def test_of_two_racing_processes_neither_is_silently_lost(project, second, option, exits, trials):
    project.write("x.json", use("1"))
    project.write("y.json", use(second))
    lines = (f"freshness plan record {name}.json {option}" for name in "xy")
    racers = [start(project, line, MEET, stdin=subprocess.PIPE) for line in lines]
    assert [each.stdout.readline() for each in racers] == ["\n", "\n"]
    with ThreadPoolExecutor() as pool:
        said = "".join(map("".join, pool.map(lambda each: each.communicate(), racers)))
    assert sorted(each.returncode for each in racers) == exits
    assert (said.count("Recorded:"), counts(project)) == (trials, (trials, trials))
    assert said.count("at version 1, not 0; nothing was recorded") == exits.count(2)


def test_merged_ledgers_keep_the_uses_of_both_once_each(tmp_path):
    ours, theirs, empty = (Project(tmp_path / name) for name in ("ours", "theirs", "empty"))
    record(ours, use("ours"))
    record(theirs, use("theirs", "failed"))
    for project, day in ((ours, "2026-03-02"), (theirs, "2026-03-03")):
        plan(project, f"record {attempt(project, 'a', did())} --as-of {day}")
    take(empty, exported(ours))
    assert standings(empty) == standings(ours)
    swap(ours, theirs)
    assert counts(ours) == (3, 2)
    assert standings(ours) == standings(theirs)
    assert plan(theirs, "record a.out")["outcome"] == "no_change"


def test_a_damaged_use_is_found(project):
    with Ledger.open(project.root) as ledger, ledger.transaction():
        ledger.append("pattern_use", PATTERN, use("1") | {"receipts": []}, date(2026, 3, 1), 0)
    assert "cannot be read" in project.json("freshness ledger verify")["damage"][0]
