import gzip
import hashlib
import pickle
import random
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from fetcher.items import checker
from fetcher.sources import release_feed
from tests.support.server import gzipped
from tests.support.upstream import atom, feed_watch

FEED = atom("1.1", "1.0")


@pytest.fixture
def database(project, server, tmp_path):
    """The cache, after one check."""
    server.fallback = gzipped(gzip.compress(FEED.encode()))
    project.configure(feed_watch("sprocket", "1.0", server.url))
    project.json("freshness check")
    return tmp_path / "cache" / "cache.db"


@pytest.fixture
def parses(monkeypatch):
    monkeypatch.setattr(release_feed, "parse_feed", spy := Mock(wraps=release_feed.parse_feed))
    return spy


def test_a_second_read_is_conditional_counted_and_not_parsed(project, server, database, parses):
    report = project.json("freshness check")
    (item,) = report["items"]
    assert (server.statuses, report["fetches"]["made"], parses.call_count) == ([200, 304], 1, 0)
    assert item["evidence"][0]["content_sha256"] == hashlib.sha256(FEED.encode()).hexdigest()
    assert item["latest"] == "1.1"


def test_a_changed_body_item_or_reader_is_parsed_again(
    project, server, database, parses, monkeypatch
):
    server.fallback = atom("1.2", "1.0")
    assert project.json("freshness check")["items"][0]["latest"] == "1.2"
    monkeypatch.setattr(checker, "reader_version", lambda: "another")
    project.json("freshness check")
    project.configure(feed_watch("sprocket", "1.2", server.url))
    assert project.json("freshness check")["items"][0]["flags"] == []
    assert parses.call_count == 3


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_rows_are_never_unpickled_and_their_file_names_never_used(project, server, database):
    planted, bystander = database.with_name("planted"), database.with_name("bystander")
    bystander.touch()
    with closing(sqlite3.connect(database)) as connection, connection:
        row = (pickle.dumps(Planted(planted)), str(bystander))
        connection.execute("UPDATE Cache SET mode = 4, value = ?, filename = ?", row)
    assert project.json("freshness check")["items"][0]["check"] == "ok"
    assert (planted.exists(), bystander.exists(), server.statuses) == (False, True, [200, 200])


def test_a_damaged_row_is_not_believed(project, server, database):
    with closing(sqlite3.connect(database)) as connection, connection:
        (value,) = connection.execute("SELECT value FROM Cache").fetchone()
        connection.execute("UPDATE Cache SET value = ?", (value[:-1] + b"?",))
    assert project.json("freshness check")["items"][0]["check"] == "ok"
    assert server.statuses == [200, 200]


@pytest.mark.parametrize("trouble", ["garbage", "cut", "overwritten", "setting", "locked"])
def test_the_run_goes_on_without_a_bad_cache(project, database, trouble):
    whole = database.read_bytes()
    damaged = {
        "garbage": b"not a database" * 99,
        "cut": whole[:5000],
        "overwritten": whole[:4096] + random.Random(8).randbytes(len(whole) - 4096),
        "setting": whole.replace(b"least-recently-stored", b"least-recently-stirex"),
    }
    database.write_bytes(damaged.get(trouble, whole))
    with closing(sqlite3.connect(database)) as other:
        if trouble == "locked":
            other.execute("BEGIN EXCLUSIVE")
        result = project.run("freshness check")
    assert result.exit_code == 0
    assert result.stderr.count(f"without the cache in {database.parent}, which is safe") == 1
