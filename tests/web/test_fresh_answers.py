"""An answer that its headers call fresh is not asked for again, and keeps its own date."""

import shutil
import time
from contextlib import contextmanager
from datetime import date
from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from fetcher.base.errors import FetchFailed
from fetcher.web import cache, live
from fetcher.web.addresses import Addresses
from fetcher.web.messages import Hop, Request
from fetcher.web.options import FetchOptions
from fetcher.web.run import Job, Limits, fetch_all
from tests.support.project import values
from tests.support.server import in_turn
from tests.support.upstream import (
    DEPS_DEV,
    LOGIN_PAGE,
    OSV,
    Answer,
    atom,
    board,
    deps_dev,
    feed_watch,
    pypi,
    watch,
)

NOON = 1_773_144_000  # 2026-03-10
FIVE_MINUTES = (("cache-control", "public, max-age=300"),)


@pytest.fixture
def clock(monkeypatch):
    fake = SimpleNamespace(now=NOON, time=lambda: fake.now, monotonic=time.monotonic)
    monkeypatch.setattr(cache, "time", fake)
    monkeypatch.setattr(live, "time", fake)
    return fake


@pytest.fixture
def check(project, server, clock):
    """Checks so many seconds after noon, and gives the fetches and the item."""
    project.configure(feed_watch("sprocket", "1.0", server.url))
    server.fallback = Answer(atom("1.1", "1.0"), headers=FIVE_MINUTES)

    def run(seconds, options=""):
        clock.now = NOON + seconds
        report = project.json(f"freshness check {options}")
        return report["fetches"]["made"], report["items"][0]

    return run


def test_it_costs_no_fetch_and_keeps_its_date_until_a_304_renews_it(check, server):
    runs = [check(seconds) for seconds in (0, 299, 300, 599)]
    assert ([made for made, _ in runs], server.statuses) == ([1, 0, 1, 0], [200, 304])
    times = [item["evidence"][0]["retrieved_at"][11:16] for _, item in runs]
    assert times == ["12:00", "12:00", "12:05", "12:05"]
    assert {(item["check"], item["latest"]) for _, item in runs} == {("ok", "1.1")}


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"cache-control": "max-age=31536000, immutable"}, 3600),
        ({"cache-control": 'Public, MAX-AGE="60"'}, 60),
        ({"cache-control": "max-age=300", "age": "280"}, 20),
        ({"cache-control": "max-age=86400", "age": "3500"}, 100),
        ({"cache-control": "max-age=300", "age": "400"}, 0),
        ({"cache-control": "max-age=300", "age": "-900"}, 0),
        ({"cache-control": "max-age=300, no-cache"}, 0),
        ({"cache-control": "no-store, max-age=300"}, 0),
        ({"cache-control": "max-age=300, max-age=0"}, 0),
        ({"cache-control": "max-age=" + "9" * 5000}, 0),
        ({"cache-control": "s-maxage=300"}, 0),
        ({"cache-control": "max-age=300", "vary": "*"}, 0),
        ({}, 0),
    ],
)
def test_how_long_an_answer_is_fresh(headers, seconds):
    assert cache.Entry(headers, b"").fresh_seconds == seconds


def test_a_clock_that_was_set_back_makes_nothing_fresh(check):
    assert [check(seconds)[0] for seconds in (0, -5)] == [1, 1]


@pytest.mark.parametrize("option", ["--refresh", "--record cassette.har"])
@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (Answer(atom("1.2", "1.0"), headers=FIVE_MINUTES), ("ok", "1.2")),
        (Answer(atom("1.2", "1.0")), ("ok", "1.2")),
        (Answer(status=404), ("source_unreachable", "1.1")),
    ],
)
def test_what_is_read_anew_is_not_undone_by_the_next_run(check, server, option, answer, outcome):
    check(0)
    server.fallback = answer
    for _, item in (check(1, option), check(2)):
        assert (item["check"], item["latest"]) == outcome


def test_a_login_page_is_not_kept_however_fresh(check, server):
    feed, server.fallback = server.fallback, Answer("<html>Sign in</html>", headers=FIVE_MINUTES)
    assert check(0)[1]["check"] == "source_unreachable"
    server.fallback = feed
    assert check(1)[1]["check"] == "ok"


def moved(location):
    return Answer(status=301, headers=(("location", location), *FIVE_MINUTES))


@pytest.mark.parametrize(
    "end",
    [
        pytest.param(Answer(LOGIN_PAGE, headers=FIVE_MINUTES), id="rejected"),
        pytest.param(Answer(status=404, headers=FIVE_MINUTES), id="absent"),
        pytest.param(Answer(status=503), id="failed"),
        pytest.param(Answer(status=429), id="limited"),
        pytest.param(moved("ftp://127.0.0.1/"), id="refused"),
        pytest.param(moved("/"), id="loop"),
    ],
)
def test_no_redirect_is_kept_that_led_to_no_document(check, project, server, end):
    server.routes = {"/": moved("/a"), "/a": moved("/b"), "/b": end}
    assert check(0)[1]["check"] != "ok"
    shutil.rmtree(project.ledger.parent)  # so that only the cache remembers
    server.routes = {"/": moved("/a")}
    server.seen.clear()
    assert (check(1)[1]["check"], server.paths) == ("ok", ["/", "/a"])


def test_a_small_cap_gets_further_along_redirects_in_each_run(check, server):
    server.routes = {"/": moved("/a"), "/a": moved("/b")}
    checks = [check(seconds, "--max-fetches 2")[1]["check"] for seconds in (0, 1)]
    assert (checks, server.paths) == (["deferred", "ok"], ["/", "/a", "/b"])


def test_a_redirect_that_the_cap_cut_short_is_forgotten_once_it_fails(check, project, server):
    server.routes = {"/": moved("/a"), "/a": Answer(LOGIN_PAGE, headers=FIVE_MINUTES)}
    check(0, "--max-fetches 1")
    assert check(1)[1]["check"] == "source_unreachable"
    shutil.rmtree(project.ledger.parent)  # so that only the cache remembers
    server.routes = {}
    assert check(2)[1]["check"] == "ok"


def test_the_doctor_always_asks(project, server):
    mirrors = f'[mirrors]\n"https://api.deps.dev" = "{server.url}"'
    project.configure(indexes=f'[indexes]\nnpm = "{server.url}"\n{mirrors}')
    server.fallback = lambda asked: Answer(
        {"name": asked.path[1:], "versions": {"1.0.0": {}}}, headers=FIVE_MINUTES
    )
    made = [project.json("freshness doctor npm")["fetches"]["made"] for _ in "12"]
    assert made[0] == made[1] > 0


def test_what_may_have_come_from_a_private_address_answers_only_who_named_it(clock):
    def hop(trusted):
        return Hop("https://it.example/", "https://it.example/", trusted, Request(""))

    private, public = (
        cache.Entry(dict(FIVE_MINUTES), b"", "", NOON, each) for each in (True, False)
    )
    assert [e.answers(hop(t)) for e in (private, public) for t in (True, False)] == [
        True,
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("url", "requests"),
    [
        ("https://go.example/a.example/m/@v/v1.2.0.mod", 1),
        ("https://go.example/a.example/m/@v/list", 2),
        ("https://repo1.maven.org/maven2/g/a/1/a-1.pom", 1),
        ("https://repo1.maven.org/maven2/g/a/1-SNAPSHOT/a-1-SNAPSHOT.pom", 2),
        ("https://repo1.maven.org/maven2/g/a/maven-metadata.xml", 2),
        ("https://maven.example/g/a/1/a-1.pom", 2),
    ],
)
def test_what_cannot_change_is_asked_for_once(server, clock, url, requests):
    server.fallback, times = "text", set()
    addresses = Addresses([], {url.rpartition("/")[0]: server.url})

    async def read(fetch):
        times.add((await fetch(Request(url, at_index=True))).retrieved_at)

    for clock.now in (NOON, NOON + 10**7):
        options = FetchOptions(progress=Mock())
        fetch_all([Job("it", 1, read)], addresses, options, Limits(1, 60), date(2026, 3, 10))
    assert (len(server.seen), len(times), min(times)) == (requests, requests, NOON)


@pytest.mark.parametrize(
    ("status", "headers", "requests"),
    [
        (404, FIVE_MINUTES, [1, 1, 2]),
        (410, FIVE_MINUTES, [1, 1, 2]),
        (404, (), [1, 2, 3]),
        (403, FIVE_MINUTES, [1, 2, 3]),
        (301, FIVE_MINUTES, [1, 1, 2]),
        (302, FIVE_MINUTES, [1, 2, 3]),
    ],
)
def test_what_is_absent_or_has_moved_is_believed_while_fresh(
    server, clock, status, headers, requests
):
    server.fallback, sent = Answer(status=status, headers=(*headers, ("etag", '"1"'))), []

    async def read(fetch):
        with pytest.raises(FetchFailed, match=f"HTTP {status}"):
            await fetch(Request(f"{server.url}/m/@v/v2.0.0.mod", at_index=True))

    for clock.now in (NOON, NOON + 299, NOON + 300):
        options, addresses = FetchOptions(progress=Mock()), Addresses([server.url], {})
        fetch_all([Job("it", 1, read)], addresses, options, Limits(1, 60), date(2026, 3, 10))
        sent.append(len(server.seen))
    assert sent == requests


@pytest.fixture
def other_cache(monkeypatch, tmp_path):
    """Around a run that shares the ledger and not the cache."""

    @contextmanager
    def using():
        with monkeypatch.context() as patch:
            patch.setenv("FRESHNESS_CACHE_DIR", str(tmp_path / "other"))
            yield

    return using


@pytest.mark.parametrize("seconds", [0, 60])
def test_an_older_answer_does_not_erase_an_advisory(project, server, clock, other_cache, seconds):
    def check(*advisories):
        for url, body in pypi("wren", ["1.0"], advisories={"1.0": advisories}, index="").items():
            server.routes[url] = Answer(body, headers=FIVE_MINUTES)
        return project.json("freshness check")

    mirrors = f'[mirrors]\n"{OSV}" = "{server.url}"'
    project.configure(indexes=f'[indexes]\npypi = "{server.url}"\n{mirrors}')
    project.write("requirements.txt", "wren==1.0")
    assert check()["exit"] == 0
    clock.now += seconds
    with other_cache():
        newer = check({"id": "GHSA-1"})
    later = check({"id": "GHSA-1"})
    assert (later["exit"], later["items"]) == (1, newer["items"])


@pytest.mark.parametrize(
    "older",
    [
        Answer(atom("1.0"), headers=FIVE_MINUTES),
        Answer(atom("1.1", "1.0"), headers=FIVE_MINUTES),
        Answer(status=404, headers=FIVE_MINUTES),
        moved("/old"),
    ],
)
def test_an_answer_older_than_the_record_is_asked_for_once(check, server, other_cache, older):
    server.routes = {"/": older, "/old": Answer(atom("1.0"), headers=FIVE_MINUTES)}
    check(0)
    del server.routes["/"]
    with other_cache():
        check(60)
    runs = [check(seconds) for seconds in (120, 180)]
    assert [made for made, _ in runs] == [1, 0]
    said = {(e["check"], e["latest"], e["evidence"][0]["retrieved_at"][11:16]) for _, e in runs}
    assert said == {("ok", "1.1", "12:02")}


@pytest.mark.parametrize("seconds", [0, 60])
@pytest.mark.parametrize(
    "first", [moved("/old"), Answer(status=302, headers=(("location", "/a"),))]
)
def test_an_older_redirect_to_an_uncached_answer_does_not_undo_the_record(
    check, server, other_cache, first, seconds
):
    server.routes = {"/": first, "/a": moved("/old"), "/old": atom("1.0")}
    check(0)
    del server.routes["/a" if first.status == 302 else "/"]
    with other_cache():
        assert check(seconds)[1]["latest"] == "1.1"
    assert check(120)[1]["latest"] == "1.1"


def test_a_redirect_that_leads_to_the_recorded_body_is_reused(check, server):
    server.routes = {"/": moved("/a"), "/a": atom("1.0")}
    runs = [check(seconds) for seconds in (0, 60, 120)]
    assert server.paths == ["/", "/a", "/a", "/a"]
    assert runs[-1][1]["evidence"][0]["retrieved_at"][11:16] == "12:02"


def test_an_older_answer_does_not_erase_a_failure(check, server, other_cache):
    check(0)
    server.fallback = Answer(status=404)
    with other_cache():
        check(60)
    assert check(120)[1]["check"] == "source_unreachable"


def test_items_that_share_an_older_answer_ask_for_it_once(check, project, server, other_cache):
    check(0)
    server.fallback = Answer(atom("1.2", "1.0"), headers=FIVE_MINUTES)
    project.configure(*(feed_watch(name, "1.0", server.url) for name in "bc"))
    with other_cache():
        check(60)
    # The item with no record comes first, and takes the cached answer.
    project.configure(*(feed_watch(name, "1.0", server.url) for name in "abc"))
    made, _ = check(120)
    items = project.json("freshness scan")["items"]
    assert (made, [item["latest"] for item in items]) == (1, ["1.1", "1.2", "1.2"])


def test_asking_anew_leaves_other_readers_the_body_that_they_read(server, clock):
    server.fallback = in_turn(*(Answer(body, headers=FIVE_MINUTES) for body in ("old", "new")))
    bodies = []

    async def read(turns, fetch):
        bodies.extend([(await fetch(Request(server.url, asks_anew=each))).body for each in turns])

    for turns in ([False], [False, True, False, True]):
        options, addresses = FetchOptions(progress=Mock()), Addresses([server.url], {})
        jobs = [Job("it", 1, partial(read, turns))]
        fetch_all(jobs, addresses, options, Limits(9, 60), date(2026, 3, 10))
    assert (bodies[1:], len(server.seen)) == ([b"old", b"new", b"old", b"new"], 2)


def test_one_cached_404_is_one_failure(check, project, server):
    feed, server.fallback = server.fallback, Answer(status=404, headers=FIVE_MINUTES)
    assert [check(seconds)[0] for seconds in (0, 1)] == [1, 1]
    server.fallback = feed
    runs = [check(seconds) for seconds in (2, 3)]
    assert [(made, item["check"]) for made, item in runs] == [(1, "ok"), (0, "ok")]
    assert "asks_anew" not in str(project.sql("SELECT * FROM versions"))


def test_one_cached_robots_txt_is_one_failure(project, server, clock):
    project.configure(watch(f"{server.url}/terms", kind="page"))
    server.routes["/terms"] = "<html><p>The terms of use.</p></html>"
    rules = (Answer(f"User-agent: *\nDisallow: {e}", headers=FIVE_MINUTES) for e in ("/", "/x"))
    server.routes["/robots.txt"] = in_turn(*rules)
    checks = [project.json("freshness check")["items"][0]["check"] for _ in "12"]
    assert checks == ["source_unreachable", "ok"]


def test_a_healthy_items_routine_404_is_reused(project, server, clock):
    project.configure(
        watch("pkg:golang/reed.example/m", "v1.0.0"),
        indexes=f'[indexes]\ngolang = "{server.url}"\n[mirrors]\n"{DEPS_DEV}" = "{server.url}"',
    )
    answers = deps_dev("go", "reed.example/m", ["v1.0.0"]) | {
        "/reed.example/m/@v/list": "v1.0.0",
        "/reed.example/m/@v/v1.0.0.mod": "module reed.example/m",
    }
    for url, body in answers.items():
        server.routes[url.removeprefix(DEPS_DEV)] = Answer(body, headers=FIVE_MINUTES)
    server.fallback = Answer(status=404, headers=FIVE_MINUTES)
    project.json("freshness check")
    clock.now += 60
    report = project.json("freshness check")
    assert 404 in server.statuses
    assert (report["fetches"]["made"], report["items"][0]["check"]) == (0, "ok")


def test_a_board_takes_no_answer_that_undoes_or_repeats_its_record(
    project, server, clock, other_cache
):
    def refresh(body, status=200):
        clock.now += 10
        server.fallback = Answer(f"model,score\n{body}", status, FIVE_MINUTES)
        report = project.json("scores refresh")
        return report["fetches"]["made"], values(report)

    project.configure(board(f"{server.url}/results.csv"))
    assert [refresh("", 404), refresh("lark,1")] == [(1, {}), (1, {"lark": 1})]
    with other_cache():
        refresh("lark,2")
    assert [refresh("lark,2") for _ in "12"] == [(1, {"lark": 2}), (0, {"lark": 2})]
