import threading
import time
from email.utils import formatdate

import pytest

from fetcher.web import hosts
from tests.support.project import unknowns
from tests.support.server import in_turn
from tests.support.upstream import DEPS_DEV, Answer, atom, board, feed_watch, npm, redirect, watch

FEED = atom("1.0")


def feeds(project, server, number):
    project.configure(*(feed_watch(f"t{n:02}", "1.0", f"{server.url}/{n}") for n in range(number)))


def checks(report):
    return [item["check"] for item in report["items"]]


def test_a_transient_failure_is_retried_and_counted(project, server):
    feeds(project, server, 1)
    server.fallback = in_turn(Answer(status=503), None, FEED)
    report = project.json("freshness check")
    assert (checks(report), report["fetches"]["made"]) == (["ok"], 3)


def test_retry_after_is_obeyed(project, server):
    feeds(project, server, 1)
    server.fallback = in_turn(Answer(status=429, headers=(("retry-after", "1"),)), FEED)
    assert checks(project.json("freshness check")) == ["ok"]
    assert server.seen[1].at - server.seen[0].at >= 1


def test_retry_after_is_digits_or_a_date():
    texts = (formatdate(time.time() + 100, usegmt=True), "nan", "-5", "inf", "")
    dated, *others = (hosts.retry_after({"retry-after": text}) for text in texts)
    assert (90 < dated <= 100, others) == (True, [None] * 4)


@pytest.mark.parametrize(
    "headers",
    [
        (("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", str(int(time.time()) + 86400))),
        (("ratelimit", '"api";r=0;t=3000'),),
    ],
)
def test_a_spent_quota_defers_the_rest(project, server, headers):
    feeds(project, server, 12)
    server.fallback = Answer(FEED, headers=headers)
    assert set(checks(project.json("freshness check"))) == {"ok", "deferred"}
    assert len(server.seen) <= hosts.IN_FLIGHT_ELSEWHERE


def test_a_host_that_only_fails_is_left_alone(project, server):
    feeds(project, server, 30)
    server.fallback = Answer(status=500)
    first = checks(project.json("freshness check --max-fetches 200"))
    assert (first[0], first[-1]) == ("source_unreachable", "deferred")
    asked = set(server.paths)
    assert len(asked) < hosts.FAILURES_TO_GIVE_UP * 2
    project.json("freshness check --max-fetches 200")
    assert len(set(server.paths) - asked) >= hosts.FAILURES_TO_GIVE_UP


@pytest.mark.parametrize(("at_index", "limit"), [(False, 4), (True, 50)])
def test_requests_in_flight_reach_the_hosts_limit_and_stay_there(project, server, at_index, limit):
    together, arrived = threading.Barrier(limit, lambda: time.sleep(0.1), timeout=20), []

    def wait_for_the_others(handler):
        if together.wait() == 0:
            arrived.append(len(server.seen))
        together.wait()
        return Answer(status=404)

    server.fallback = wait_for_the_others
    feeds(project, server, limit * 2)
    if at_index:
        pins = (watch(f"pkg:npm/p{n}@1.0.0") for n in range(limit * 2))
        project.configure(*pins, indexes=f'[indexes]\nnpm = "{server.url}"')
    project.json("freshness check --max-fetches 300")
    assert arrived == [limit, limit * 2]


def test_no_cookies_or_credentials_and_a_user_agent_that_names_us(project, server, monkeypatch):
    project.write("netrc", "default login name password secret")
    monkeypatch.setenv("NETRC", str(project.root / "netrc"))
    feeds(project, server, 1)
    server.routes["/0"] = Answer(status=302, headers=(("location", "/1"), ("set-cookie", "a=b")))
    server.routes["/1"] = FEED
    assert checks(project.json("freshness check")) == ["ok"]
    names = {"host", "accept", "accept-encoding", "accept-language", "user-agent"}
    assert (set(server.seen[1].headers), server.seen[1].headers["accept-language"]) == (names, "en")
    assert server.seen[1].headers["user-agent"].startswith("Freshness/")


ROWS = Answer("model,score\nlark,1", headers=(("content-type", "text/csv"),))


@pytest.mark.parametrize(
    ("robots", "is_read"),
    [
        ("User-agent: *\nDisallow: /*board$", False),
        ("User-agent: Freshness\nDisallow: /", False),
        ("User-agent: *\nDisallow: /\nAllow: /leaderboard", True),
        (Answer(status=404), True),
        (Answer(status=500), False),
    ],
)
def test_robots_txt_governs_what_may_be_a_page(project, server, robots, is_read):
    project.configure(board(f"{server.url}/leaderboard"))
    server.routes = {"/robots.txt": robots, "/leaderboard": ROWS}
    report = project.json("scores collect")
    assert (bool(report["scores"]), "/leaderboard" in server.paths) == (is_read, is_read)
    assert ("robots.txt" in unknowns(report)) != is_read
    assert report["fetches"]["made"] == len(server.seen)


def test_robots_txt_governs_where_a_page_redirects_to(project, server):
    project.configure(board(f"{server.url}/open"))
    server.routes = {"/robots.txt": "User-agent: *\nDisallow: /shut", "/open": redirect("/shut")}
    project.json("scores collect")
    assert server.paths == ["/robots.txt", "/open"]


def test_robots_txt_does_not_govern_data_for_programs(project, server, start_server):
    tables = board(f"{server.url}/board.csv"), watch("pkg:npm/oakpipe@1.0.0")
    deps_dev = start_server()
    deps_dev.fallback = {"advisoryKeys": []}
    mirror = f'[mirrors]\n"{DEPS_DEV}" = "{deps_dev.url}"'
    project.configure(*tables, mirror, indexes=f'[indexes]\nnpm = "{server.url}"')
    server.serve({"/robots.txt": "User-agent: *\nDisallow: /", "/board.csv": ROWS})
    server.serve(npm("oakpipe", ["1.0.0"], index=server.url))
    assert [project.json(line)["exit"] for line in ("scores collect", "freshness check")] == [0, 0]
    assert server.paths == ["/board.csv", "/oakpipe"]
