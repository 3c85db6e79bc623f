"""Sends a job a signal at a random moment, and holds what is left to the ledger's promises."""

import os
import signal
import sqlite3
import time
from collections.abc import KeysView
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from tests.survival.jobs import start

AIMS = ("a commit", "a transaction", "after a commit", "any moment")
_HOT = bytes.fromhex("d9d505f920a163d7")  # how a journal starts once the ledger itself is changing
_POLL_SECONDS = 0.0002
_MOST_MISSES = 40


class Trial(NamedTuple):
    landed: str
    seconds_to_exit: float


class Course(NamedTuple):
    """What the job does when it is left alone."""

    seconds: float
    transactions: list[float]  # the seconds of each
    before: KeysView  # of the rows, whose content has the time in it
    after: KeysView
    findings: str


class Watcher:
    """Follows a run by its journal, and notes the rows that a reader sees after each commit."""

    def __init__(self, job):
        self._job, self._opened_at = job, None
        self.transactions, self.seen = [], job.rows()
        environment = os.environ | {"FRESHNESS_CACHE_DIR": str(job.cache)}
        self.process = start(job.root, job.line, job.before, env=environment)
        wait_until_it_listens(self.process)

    def wait(self, until):
        """False if the run ended first."""
        while self.process.poll() is None:
            journal = journal_of(self._job)
            if journal is not None:
                self._opened_at = self._opened_at or time.monotonic()
            elif self._opened_at:
                self.transactions.append(time.monotonic() - self._opened_at)
                self._opened_at = None
                with suppress(sqlite3.OperationalError):  # the next one has begun to commit
                    self.seen |= self._job.rows()
            if until(journal):
                return True
            time.sleep(_POLL_SECONDS)
        return False

    def pause(self, seconds):
        ends_at = time.monotonic() + seconds
        return self.wait(lambda _: time.monotonic() >= ends_at)

    def reach(self, aim, course, chance):
        if aim == "any moment":
            return self.pause(chance.uniform(0, course.seconds))
        number = chance.randrange(len(course.transactions))
        if not self.wait(lambda journal: journal is not None and len(self.transactions) >= number):
            return False
        if aim == "a transaction":
            return self.pause(chance.uniform(0, course.transactions[number]))
        if aim == "a commit":
            is_hot = self.wait(lambda journal: journal == _HOT)
            return is_hot and self.pause(chance.uniform(-0.001, 0.001))
        return self.wait(lambda journal: journal is None) and self.pause(chance.uniform(0, 0.01))


def wait_until_it_listens(process):
    """Before that, only Python itself is starting."""
    status = Path(f"/proc/{process.pid}/status")
    while process.poll() is None:
        caught = int(status.read_text().partition("SigCgt:")[2].split()[0], 16)
        if caught >> (signal.SIGTERM - 1) & 1:
            return
        time.sleep(_POLL_SECONDS)


def journal_of(job):
    with suppress(FileNotFoundError), Path(f"{job.ledger}-journal").open("rb") as journal:
        return journal.read(len(_HOT))
    return None


def course_of(job, starting_point):
    job.reset(starting_point)
    before, watcher, started = job.rows(), Watcher(job), time.monotonic()
    watcher.wait(lambda _: False)
    seconds, errors = time.monotonic() - started, watcher.process.communicate()[1]
    assert watcher.process.returncode == 0, errors
    return Course(
        seconds, watcher.transactions or [0], before.keys(), job.rows().keys(), job.findings()
    )


def trials(job, plan, chance):
    """One for each list of signals in the plan. A run that ends before they reach it is none."""
    courses = {name: course_of(job, name) for name in ("cold", "warm")}
    aims = cycle(AIMS)
    for signals in plan:
        for aim in islice(aims, _MOST_MISSES):
            starting_point, course = chance.choice(list(courses.items()))
            job.reset(starting_point)
            watcher = Watcher(job)
            is_reached = watcher.reach(aim, course, chance)
            seconds, errors = stop(watcher.process, signals if is_reached else (), chance)
            if watcher.process.returncode != 0:
                break
        assert_ended_by(signals, watcher.process.returncode, errors)
        yield Trial(_assert_survived(job, course, watcher.seen), seconds)


def stop(process, signals, chance):
    """Signals the whole group, as a terminal does. Gives the seconds until the exit, and stderr."""
    started = time.monotonic()
    for turn, number in enumerate(signals):
        time.sleep(chance.uniform(0, 0.02) if turn else 0)
        os.killpg(process.pid, number)
    errors = process.communicate()[1]
    return time.monotonic() - started, errors


def assert_ended_by(signals, code, errors):
    said = [line for line in errors.splitlines() if line and not line.startswith("Reading")]
    if signal.SIGKILL in signals:
        assert (code, said) == (-signal.SIGKILL, []), errors
    else:
        assert code - 128 in signals, (code, errors)
        assert len(said) <= 1, errors  # none, if the report was out already
        assert all(line.endswith("interrupted; what was recorded is kept") for line in said), errors


def _assert_survived(job, course, seen):
    """Returns where the signal had landed."""
    journal = journal_of(job)
    job.findings()  # a command that only reads is the first to meet what was left
    if job.ledger.exists():
        assert (verified := job.run("freshness ledger verify")).exit_code == 0, verified.output
    rows = job.rows()
    assert seen.items() <= rows.items(), "a committed row is lost"
    assert rows.keys() <= course.after, "there is a row too many"
    if "import" in job.line:
        assert rows.keys() in (course.before, course.after)
    assert (again := job.run(job.line)).exit_code == 0, again.stderr
    assert "Warning" not in again.stderr, again.stderr
    assert job.findings() == course.findings
    assert {each.name for each in job.ledger.parent.iterdir()} <= {
        ".gitignore",
        "ledger.sqlite",
        "ledger.sqlite-journal",  # an empty one stays until something is written
    }
    assert job.ledger.with_name(".gitignore").read_text() == "*\n"
    if journal is not None:
        return "hot journal" if journal == _HOT else "open transaction"
    if rows.keys() == course.before:
        return "before any record"
    return "after the last" if rows.keys() == course.after else "between batches"
