"""kill -9, Ctrl-C and SIGTERM. benchmarks/survival.py is the long form, and times the exits."""

import json
import random
from signal import SIGINT, SIGKILL, SIGTERM

import pytest

from tests.survival import stuck
from tests.survival.jobs import JOBS, start
from tests.survival.trials import AIMS, assert_ended_by, stop, trials

LATER = "--replay cassette.har --as-of 2026-12-01"


def signal_in(owner, method, sending):
    """Code that makes the process signal itself as it first enters a method."""
    module, _, name = owner.rpartition(".")
    return f"""
import itertools, os, time
from {module} import {name} as owner
send = lambda number: os.kill(os.getpid(), number)
real, calls = owner.{method}, itertools.count(1)
def signalling(*given, **named):
    if next(calls) == 1:
        {sending}
    return real(*given, **named)
owner.{method} = signalling
"""


def ended(project, line, before, *signals):
    process = start(project.root, line, before)
    errors = process.communicate()[1]
    assert_ended_by(signals, process.returncode, errors)
    return errors


def checks(project):
    return project.sql("SELECT count(*) FROM checks")[0][0]


@pytest.mark.parametrize("command", JOBS)
def test_the_ledger_survives_a_signal_at_a_random_moment(tmp_path, server, command):
    """Each trial asserts the promises itself."""
    plan = [*[[SIGKILL]] * len(AIMS), [SIGINT, SIGINT], [SIGTERM]]
    done = trials(JOBS[command](tmp_path, server, 40), plan, random.Random(8))
    assert len(list(done)) == len(plan)


@pytest.mark.parametrize(
    ("way", "number"),
    [(stuck.on_a_server, SIGINT), (stuck.on_a_server, SIGTERM), (stuck.in_the_worker, SIGINT)],
)
def test_a_stuck_run_records_what_it_read_and_no_failure(project, server, way, number):
    with way(project.root, server) as process:
        errors = stop(process, [number], random.Random(8))[1]
    assert_ended_by([number], process.returncode, errors)
    assert project.sql("SELECT name, failures FROM checks JOIN subjects ON id = subject") == [
        ("tool:quick@1.0", 0)
    ]
    assert not list(project.ledger.parent.glob("*.lock"))


def test_waiting_for_a_locked_ledger_can_be_interrupted(project, server):
    with stuck.on_a_locked_ledger(project.root, server) as process:
        errors = stop(process, [SIGINT], random.Random(8))[1]
    assert_ended_by([SIGINT], process.returncode, errors)


@pytest.mark.parametrize("module", ["click", "fetcher.items.check"])
@pytest.mark.parametrize(
    "where",
    [
        "send()",
        "type('Dropped', (), {'__del__': send})(); time.sleep(60)",
        "type('Wrapped', (), {'field': type('Field', (), {'__set_name__': send})()})",
    ],
)
def test_ctrl_c_during_an_import(project, module, where):
    before = f"""
import os, time
def send(*_):
    os.kill(os.getpid(), 2)
def hook(event, given):
    if event == "import" and given[0] == {module!r}:
        {where}
sys.addaudithook(hook)
"""
    assert "freshness: interrupted" in ended(project, "freshness check", before, SIGINT)


def test_ctrl_c_between_making_a_coroutine_and_awaiting_it(example):
    before = signal_in("fetcher.items.checker.Checker", "_stage", "(wait(), send(2))")
    before += "async def wait(): pass\n"
    assert "awaited" not in ended(example, f"freshness check {LATER}", before, SIGINT)


def test_nothing_of_ours_is_imported_after_ctrl_c(project):
    before = """
import os
sent = []
def hook(event, given):
    if event == "import" and sent and given[0].startswith(("fetcher", "msgspec")):
        os._exit(9)
    if event == "import" and given[0] == "msgspec":
        sent.append(True)
        os.kill(os.getpid(), 2)
sys.addaudithook(hook)
"""
    assert "scores: interrupted" in ended(project, "scores refresh", before, SIGINT)


@pytest.mark.parametrize(("command", "count"), [("freshness check", 13), ("scores refresh", 1)])
def test_a_commit_under_way_is_finished_despite_two_signals(example, command, count):
    before = "from fetcher.run import loop; loop._BATCH_SECONDS = 9999"
    before += signal_in("fetcher.ledger.Ledger", "put_check", "send(2); send(15)")
    ended(example, f"{command} {LATER}", before, SIGINT)
    assert checks(example) == count


def test_a_later_ctrl_c_gives_up_the_commit(checked):
    count, sending = checks(checked), "send(2); time.sleep(1.1); send(2)"
    before = signal_in("fetcher.ledger.Ledger", "put_check", sending)
    ended(checked, f"scores refresh {LATER}", before, SIGINT)
    assert (checked.json("freshness ledger verify")["exit"], checks(checked)) == (0, count)


def test_an_interrupted_recording_keeps_its_answers(project, server):
    with stuck.on_a_server(project.root, server, "--record new.har") as process:
        stop(process, [SIGINT], random.Random(8))
    (entry,) = json.loads((project.root / "new.har").read_text())["log"]["entries"]
    assert entry["request"]["url"] == f"{server.url}/quick"


def test_a_run_killed_before_its_lease_was_committed_leaves_no_lock_for_good(example):
    before = signal_in("fetcher.ledger.Ledger", "check_counts", "send(9)")
    ended(example, f"freshness check {LATER}", before, SIGKILL)
    assert len(list(example.ledger.parent.glob("*.lock"))) == 1
    example.json(f"freshness check {LATER}")
    assert not list(example.ledger.parent.glob("*.lock"))


def test_a_run_killed_as_it_made_the_folder_still_gets_it_ignored(example):
    example.write(".freshness/.gitignore", "")
    example.json(f"freshness check {LATER}")
    assert (example.ledger.parent / ".gitignore").read_text() == "*\n"
