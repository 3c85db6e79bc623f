import hashlib
import sqlite3
import threading
import zlib
from contextlib import closing
from datetime import date, timedelta

import pytest

from fetcher.base.errors import Conflict
from fetcher.ledger import Ledger, connection
from tests.support.upstream import NPM, as_answer, npm, watch

DAY = date(2026, 3, 10)


@pytest.fixture
def checked(project):
    project.configure(watch("pkg:npm/oakpipe@1.0.0"))
    project.check(npm("oakpipe", ["1.0.0"]))
    return project


def test_compare_and_set_refuses_a_stale_writer_and_rolls_its_batch_back(tmp_path):
    with Ledger.open(tmp_path) as one, Ledger.open(tmp_path) as other:
        with one.transaction():
            assert one.append("note", "a", "first", DAY, expected=0) == 1
        with pytest.raises(Conflict, match="at version 1, not 0"), other.transaction():  # noqa: PT012
            other.append("note", "b", "lost with its batch", DAY, expected=0)
            other.append("note", "a", "second", DAY, expected=0)
        assert (one.version("note", "a", 1, str).value, one.head("note", "b")) == ("first", 0)


@pytest.mark.parametrize("statement", ["DELETE FROM checks", "UPDATE contents SET json = '1'"])
def test_rows_cannot_be_changed(checked, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        checked.sql(statement)


def test_digests_are_verified_on_reading(checked):
    checked.sql("DROP TRIGGER contents_no_update")
    checked.sql("UPDATE contents SET json = CAST(replace(json, 'MIT', 'ISC') AS BLOB)")
    assert "does not match its digest" in checked.refuses("freshness scan")


@pytest.mark.parametrize(
    ("pragma", "message"),
    [
        ("user_version = 2", "a newer Freshness wrote it"),
        ("application_id = 0", "not a Freshness ledger"),
    ],
)
def test_a_ledger_that_is_not_ours_to_touch_is_refused(checked, pragma, message):
    checked.sql(f"PRAGMA {pragma}")
    assert message in checked.refuses("freshness check --replay cassette.har")


@pytest.mark.parametrize("lock", ["BEGIN", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
def test_a_writer_waits_for_a_lock_but_not_for_ever(checked, monkeypatch, lock):
    with closing(sqlite3.connect(checked.ledger, check_same_thread=False)) as other:
        other.execute(lock)
        other.execute("SELECT * FROM checks").fetchall()
        with monkeypatch.context() as impatient:
            impatient.setattr(connection, "_WAIT_FOR_LOCK_SECONDS", 0.1)
            said = checked.run("freshness check --replay cassette.har").stderr
        assert "locked; what it held is kept; wait for the process that has it open" in said
        threading.Timer(0.4, other.rollback).start()
        assert checked.json("freshness check --replay cassette.har")["exit"] == 0


def test_a_damaged_file_is_refused(checked):
    checked.ledger.write_bytes(b"garbage" * 999)
    assert "not a database" in checked.refuses("freshness scan")


def test_the_body_behind_a_notice_is_kept_and_no_other(checked):
    answers = npm("oakpipe", ["1.0.0"], details={"1.0.0": {"deprecated": "Gone."}})
    (notice,) = checked.check(answers, "2026-03-11")["notices"]
    body = as_answer(answers[f"{NPM}/oakpipe"]).content
    assert [zlib.decompress(kept) for (kept,) in checked.sql("SELECT zlib FROM bodies")] == [body]
    assert notice["content_sha256"] == hashlib.sha256(body).hexdigest()


def test_a_check_that_finds_nothing_new_adds_no_version(checked):
    checked.check(npm("oakpipe", ["1.0.0"]), "2026-03-11")
    assert checked.sql("SELECT version FROM checks") == [(1,), (1,)]


def test_an_unchanged_item_costs_under_100_bytes_a_day(project):
    sizes = []
    with Ledger.open(project.root) as ledger:
        for day in (DAY + timedelta(n) for n in range(41)):
            with ledger.transaction():
                for name in map(str, range(150)):
                    last = ledger.last_check("item", name, day, str)
                    times = (1_800_000_000,) * 3
                    ledger.add_check(
                        "item", name, day, "same", after=last, answered=True, retrieved=times
                    )
            sizes.append(project.ledger.stat().st_size)
    assert (sizes[-1] - sizes[0]) / 40 / 150 < 100
