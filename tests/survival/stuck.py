"""Checks that have read one item and are stuck on another, in each way that they can be."""

import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path
from subprocess import PIPE

from tests.support.server import hang
from tests.support.upstream import Answer, atom, feed_watch, watch
from tests.survival.jobs import start

# No batch falls due, so only the stop itself can record. The run says when an item is read.
_TELL = """
from fetcher.cli.progress import TerminalProgress
from fetcher.run import loop
loop._BATCH_SECONDS = 9999
TerminalProgress.advance = lambda _, done, fetches: done and print(flush=True)
"""


@contextmanager
def _checking(root, server, stuck_watch, options=""):
    server.routes["/quick"] = atom("1.0")
    settings = feed_watch("quick", "1.0", f"{server.url}/quick") + stuck_watch
    (root / "freshness.toml").write_text(settings)
    with start(root, f"freshness check --timeout 600 {options}", _TELL, stdout=PIPE) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


@contextmanager
def on_a_server(root, server, options=""):
    server.routes["/stuck"] = hang
    feed = feed_watch("stuck", "1.0", f"{server.url}/stuck")
    with _checking(root, server, feed, options) as process:
        yield process


@contextmanager
def in_the_worker(root, server):
    slow = "<!doctype html><p>lark-2</p>" + "<div>" * 200_000
    server.routes["/page"] = Answer(slow, headers=(("content-type", "text/html"),))
    page = watch("lark-2", kind="model", deprecation_page=f"{server.url}/page")
    with _checking(root, server, page) as process:
        while process.poll() is None and not _has_a_child(process):
            time.sleep(0.005)
        yield process


@contextmanager
def on_a_locked_ledger(root, server):
    """The exception: it cannot have read anything."""
    (root / ".freshness").mkdir()
    ledger = root / ".freshness/ledger.sqlite"
    tell = "import sqlite3; connect = sqlite3.connect\n"
    tell += "sqlite3.connect = lambda *a, **k: (print(flush=True), connect(*a, **k))[1]"
    with closing(sqlite3.connect(ledger)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with start(root, "freshness check", tell, stdout=PIPE) as process:
            process.stdout.readline()
            time.sleep(0.2)
            yield process


def _has_a_child(process):
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{process.pid}\n" in status.read_text():
                return True
        except OSError:
            continue
    return False
