"""What only a real process shows."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.support.project import REPOSITORY, by_id
from tests.support.server import hang
from tests.support.upstream import atom, feed_watch

SPY = """
import atexit, json, sys
events = []
sys.addaudithook(lambda name, _: events.append(name) if name.startswith("socket.") else None)
# Until it runs, a lazily imported module is of another type.
loaded = lambda: [name for name, m in sys.modules.items() if type(m).__name__ != "_LazyModule"]
atexit.register(lambda: print(json.dumps([events, loaded()]), file=sys.stderr))
"""


def start(project, line, before="", **streams):
    program, *words = line.split()
    code = f"{before}\nfrom fetcher.cli.{program} import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    command = [sys.executable, "-c", code, "-C", project.root, *words]
    return subprocess.Popen(command, cwd=REPOSITORY, text=True, **streams)


def spied(project, line):
    errors = start(project, line, SPY).communicate()[1]
    assert "Traceback" not in errors
    events, modules = json.loads(errors.splitlines()[-1])
    return set(events), set(modules)


@pytest.mark.parametrize("line", ["freshness scan", "freshness show oakpipe", "scores flag"])
def test_reading_commands_open_no_socket_and_write_nothing(example, line):
    example.json("freshness check --replay cassette.har")
    example.json("scores refresh --replay cassette.har")
    before = example.ledger.read_bytes()
    events, modules = spied(example, line)
    assert (events, modules & {"httpx", "rich", "feedparser"}) == (set(), set())
    assert example.ledger.read_bytes() == before


def test_replay_connects_to_nothing_and_uses_no_cache(example, tmp_path):
    events, modules = spied(example, "freshness check --replay cassette.har")
    assert events <= {"socket.__new__"}  # the event loop's own wake-up pair
    assert "httpx" not in modules
    assert not (tmp_path / "cache").exists()


def test_a_project_with_no_model_loads_no_reader_of_models(project):
    project.write("requirements.txt", "oakpipe==1.0\n")
    project.write("app.py", 'print("hello")\n')
    readers = {"fetcher.models.in_source.reader", "fetcher.notices", "policies.items.witnesses"}
    assert not spied(project, "freshness scan")[1] & readers


def test_help_imports_no_command(project):
    assert not spied(project, "freshness check --help")[1] & {"msgspec", "policies", "httpx"}


def test_of_four_processes_that_start_one_ledger_one_goes_on(project, server):
    others_ended = threading.Event()
    server.fallback = lambda _: (others_ended.wait(60), "not a feed")[1]
    project.configure(feed_watch("sprocket", "1.0", server.url))
    processes = [start(project, "freshness check --timeout 60") for _ in range(4)]
    while sum(process.poll() is None for process in processes) > 1:
        time.sleep(0.05)
    others_ended.set()
    assert sum("holds the check lease" in process.communicate()[1] for process in processes) == 3
    assert project.sql("SELECT failures FROM checks") == [(1,)]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_what_it_had_checked(project, server, how):
    server.routes = {"/quick": atom("1.0"), "/stuck": hang}
    project.configure(
        *(feed_watch(name, "1.0", f"{server.url}/{name}") for name in ("quick", "stuck"))
    )
    process = start(project, "freshness check --timeout 60")
    while process.poll() is None and project.json("freshness scan")["items"][0]["check"] != "ok":
        time.sleep(0.05)
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    items = by_id(project.json("freshness scan"))
    assert [item["check"] for item in items.values()] == ["ok", "never"]


def test_a_terminal_gets_a_progress_bar(example, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = os.openpty()
    start(example, "freshness check --replay cassette.har", stderr=theirs).communicate()
    assert b"13/13" in os.read(ours, 2**16)
    os.close(ours)
    os.close(theirs)
