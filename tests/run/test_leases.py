"""The lease of a run, and the conditions on each batch that it commits."""

import os
import platform
import shutil
import signal
import time
from datetime import date
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from fetcher.items import registry
from fetcher.ledger import Ledger, lease
from fetcher.web.budget import Budget
from tests.cli.test_processes import start
from tests.support.project import Project
from tests.support.server import hang
from tests.support.upstream import atom, board, feed_watch

COMMANDS = ["freshness check", "scores refresh"]
FEED, SCORES = atom("1.0"), "model,score\nlark,1\n"
# One result a batch, and the process stops itself just before its second.
STOP_BEFORE_SECOND_BATCH = """
import itertools, os, signal
from fetcher.run import loop
from fetcher.web import run
loop._BATCH_SIZE = run._JOBS_AT_ONCE = 1
batch, numbers = loop.Writer._write, itertools.count(1)
def stopping(self, names):
    if next(numbers) == 2:
        os.kill(os.getpid(), signal.SIGSTOP)
    return batch(self, names)
loop.Writer._write = stopping
"""


@pytest.fixture
def watching(project, server):
    server.routes = {"/a": FEED, "/b": FEED, "/scores.csv": SCORES}
    feeds = (feed_watch(name, "1.0", f"{server.url}/{name}") for name in "ab")
    project.configure(*feeds, board(f"{server.url}/scores.csv"))
    return project


@pytest.fixture
def hold(watching, server):
    """Starts a run that waits for its answers. Later runs get theirs at once."""
    processes = []

    def holding(line):
        routes, server.routes, server.fallback = server.routes, {}, hang
        processes.append(start(watching, f"{line} --timeout 60"))
        while len(server.seen) < (2 if "check" in line else 1):
            assert processes[-1].poll() is None
            time.sleep(0.01)
        server.routes = routes
        return processes[-1]

    yield holding
    for process in processes:
        process.kill()
        process.communicate()


def checks(project):
    return project.sql("SELECT name FROM checks JOIN subjects ON id = subject ORDER BY name")


@pytest.mark.parametrize(
    ("first", "second", "other"),
    [
        ("freshness check", "freshness check --window", "scores refresh"),
        ("scores refresh", "scores collect", "freshness check"),
    ],
)
def test_a_second_run_says_who_holds_the_lease(watching, hold, first, second, other):
    holder = hold(first)
    assert f"process {holder.pid} on {platform.node()}, since 20" in watching.refuses(second)
    assert watching.run(f"{second} --dry-run").exit_code == 0
    assert watching.json(other)["exit"] == 0


def test_a_second_tick_of_a_running_window_is_not_blocked(watching, hold):
    hold("freshness check --window --as-of 2026-03-10")
    report = watching.json("freshness check --window --as-of 2026-03-10")
    assert (report["window"]["is_duplicate"], report["fetches"]["made"]) == (True, 0)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_killed_run_holds_nothing_even_as_a_zombie(watching, hold, command):
    holder = hold(command)
    holder.kill()
    os.waitid(os.P_PID, holder.pid, os.WEXITED | os.WNOWAIT)
    assert watching.json(command)["exit"] == 0
    assert not list(watching.ledger.parent.glob("*.lock"))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_window_that_was_cut_short_is_resumed_once(watching, hold, command, how):
    line = f"{command} --window --as-of 2026-03-10"
    holder = hold(line)
    holder.send_signal(how)
    holder.wait()
    assert watching.run(f"{line} --dry-run").stdout.count("http://") == 1 + ("check" in line)
    second, third = watching.json(line), watching.json(line)
    assert (second["exit"], second["window"]["is_resumed"]) == (0, True)
    assert (third["fetches"]["made"], third["window"]["is_duplicate"]) == (0, True)
    assert watching.json("freshness ledger verify")["exit"] == 0


def test_a_resumed_window_does_not_ask_again_for_what_it_had_recorded(watching, server):
    line = "freshness check --window --as-of 2026-03-10"
    server.routes = {"/a": "not a feed", "/b": hang}
    first = start(watching, f"{line} --timeout 60")
    while watching.json("freshness scan")["items"][0]["check"] == "never":
        time.sleep(0.05)
    first.kill()
    first.communicate()
    server.routes["/b"] = FEED
    report = watching.json(line)
    assert [item["check"] for item in report["items"]] == ["source_unreachable", "ok"]
    assert (report["exit"], server.paths.count("/a")) == (3, 1)


def test_a_copy_of_the_folder_is_free_though_the_holders_process_id_lives(watching, hold, tmp_path):
    hold("freshness check")
    copy = Project(shutil.copytree(watching.root, tmp_path / "restored"))
    assert copy.json("freshness check")["exit"] == 0


def test_a_commit_after_a_stolen_lease_is_rolled_back_and_nothing_earlier_is_lost(
    watching, monkeypatch
):
    stopped = start(watching, "freshness check --deadline 60", STOP_BEFORE_SECOND_BATCH)
    try:
        assert os.waitid(os.P_PID, stopped.pid, os.WSTOPPED | os.WEXITED).si_code == os.CLD_STOPPED
        assert checks(watching) == [("tool:a@1.0",)]
        assert "for at most 60 s" in watching.refuses("freshness check")
        monkeypatch.setattr(lease, "time", SimpleNamespace(time=lambda: time.time() + 60))
        assert watching.json("freshness check tool:a")["exit"] == 0
    finally:
        stopped.send_signal(signal.SIGCONT)
    message = stopped.communicate()[1].splitlines()[-1]
    assert f"the check lease was taken over by process {os.getpid()}" in message
    assert (stopped.returncode, checks(watching)) == (2, [("tool:a@1.0",)] * 2)
    assert watching.json("freshness ledger verify")["exit"] == 0


@pytest.mark.parametrize(
    ("command", "path"), [("freshness check tool:a", "/a"), ("scores refresh", "/scores.csv")]
)
def test_an_import_between_reading_and_committing_rolls_back(watching, server, command, path):
    watching.json(f"{command} --as-of 2026-03-01")
    watching.run("freshness ledger export --output old.jsonl")
    shutil.rmtree(watching.ledger.parent)
    watching.json(f"{command} --as-of 2026-03-02")
    answer = server.routes[path]
    server.routes[path] = lambda _: (
        start(watching, "freshness ledger import old.jsonl").communicate(),
        answer,
    )[1]
    result = watching.run(command)
    assert ("another writer recorded" in result.stderr, result.exit_code) == (True, 2)
    assert watching.sql("SELECT count(DISTINCT day) FROM checks") == [(2,)]


def test_an_overspent_quota_rolls_back(watching, monkeypatch):
    monkeypatch.setattr(Budget, "spend", lambda self, _: setattr(self, "made", self.made + 2))
    result = watching.run("scores refresh --max-fetches 1")
    assert "2 fetches were made under a cap of 1, so a batch of 1 was rolled back" in result.stderr
    assert (result.exit_code, checks(watching)) == (2, [])


def test_text_that_was_not_validated_into_a_record_rolls_back(watching, monkeypatch):
    read = registry.read

    async def careless(*given):
        return replace(await read(*given), newer="<html>")

    monkeypatch.setattr(registry, "read", careless)
    result = watching.run("freshness check tool:a")
    assert "what was read of tool:a@1.0 is not a valid record" in result.stderr
    assert (result.exit_code, checks(watching)) == (2, [])


def test_leases_are_not_exported(watching):
    watching.json("freshness check")
    assert ("lease",) in watching.sql("SELECT kind FROM subjects")
    watching.write("saved.jsonl", export := watching.run("freshness ledger export").stdout)
    shutil.rmtree(watching.ledger.parent)
    watching.json("freshness ledger import saved.jsonl")
    assert watching.sql("SELECT DISTINCT kind FROM subjects") == [("item",)]
    assert watching.run("freshness ledger export").stdout == export


def test_a_lease_costs_under_300_bytes_a_run(project):
    sizes = []
    with Ledger.open(project.root) as ledger:
        for runs in (1, 300):
            with ledger.transaction():
                for number in range(runs):
                    with lease.held(ledger, "check", date(2026, 3, 10), 1200 + number):
                        pass
            sizes.append(project.ledger.stat().st_size)
    assert (sizes[1] - sizes[0]) / 300 < 300
