"""Failures that must leave nothing incomplete under the default settings."""

import json
import threading
import time

import pytest

from tests.support.project import unknowns
from tests.support.server import in_turn
from tests.support.upstream import DEPS_DEV, LOGIN_PAGE, Answer, as_answer, atom, board, npm, watch
from tests.support.upstream import feed_watch as feed
from tests.web.test_budget import checks, index_of

CHUNK = 2**13


def test_a_503_on_one_address_in_twenty_leaves_nothing_incomplete(project, server):
    index_of(project, server, 300)
    for path in list(server.routes)[::20]:
        server.routes[path] = in_turn(Answer(status=503), server.routes[path])
    report = project.json("freshness check")
    assert (set(checks(report)), report["fetches"]["made"]) == ({"ok"}, 945)


@pytest.mark.parametrize("waits_for_the_next_request", [False, True])
def test_a_server_that_closes_after_each_answer_is_read_in_full(
    project, server, waits_for_the_next_request
):
    def answer_and_close(handler):
        handler.answer(as_answer(routes[handler.path]))
        if waits_for_the_next_request:
            handler.rfile.readline()

    index_of(project, server, 80)
    routes, server.routes, server.fallback = server.routes, {}, answer_and_close
    assert set(checks(project.json("freshness check"))) == {"ok"}


@pytest.mark.parametrize(
    ("command", "good"), [("freshness check", atom("1.0")), ("scores refresh", "model,score\na,1")]
)
def test_a_body_that_failed_to_parse_is_not_confirmed_by_a_304(project, server, command, good):
    def under_one_etag(handler):
        body = bodies.pop(0).encode()
        if handler.headers["if-none-match"]:
            return Answer(status=304)
        head = b'HTTP/1.1 200 OK\r\netag: "1"\r\ncontent-length: %d\r\n\r\n' % len(body)
        handler.wfile.write(head + body)
        return None

    bodies, server.fallback = [LOGIN_PAGE, good, good], under_one_etag
    project.configure(feed("sprocket", "1.0", server.url), board(f"{server.url}/board.csv"))
    assert [project.json(command)["exit"] for _ in range(3)] == [3, 0, 0]
    assert server.statuses == [304]


@pytest.fixture
def slow_line(project, server, start_server):
    """An npm index whose documents all come down one line, of about 800 KB a second."""
    line = threading.Lock()

    def send(handler, body):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n" % len(body))
        for start in range(0, len(body), CHUNK):
            with line:
                time.sleep(0.01)
            handler.wfile.write(body[start : start + CHUNK])

    def start(packages, size):
        deps_dev = start_server()
        deps_dev.fallback = {"advisoryKeys": []}
        pins = [watch(f"pkg:npm/p{n}@1.0.0") for n in range(packages)]
        mirror = f'[mirrors]\n"{DEPS_DEV}" = "{deps_dev.url}"'
        project.configure(*pins, mirror, indexes=f'[indexes]\nnpm = "{server.url}"')
        for name in (f"p{n}" for n in range(packages)):
            document = npm(name, ["1.0.0", "2.0.0"], index="")[f"/{name}"] | {"readme": "x" * size}
            body = json.dumps(document).encode()
            server.routes[f"/{name}"] = lambda handler, body=body: send(handler, body)

    return start


def test_downloads_that_share_a_slow_line_do_not_time_each_other_out(project, server, slow_line):
    slow_line(packages=10, size=250_000)
    assert checks(project.json("freshness check --timeout 2")) == ["ok"] * 10
    assert len(server.seen) == 10


def test_an_npm_document_that_is_too_slow_even_alone_is_read_as_two_manifests(
    project, server, slow_line
):
    slow_line(packages=1, size=8_000_000)
    server.serve({"/p0/1.0.0": {"version": "1.0.0"}, "/p0/latest": {"version": "2.0.0"}})
    for line in ("--record slow.har", "--replay slow.har"):
        (item,) = project.json(f"freshness check --timeout 1 {line}")["items"]
        assert (item["check"], item["latest"]) == ("ok", "2.0.0")


def test_any_other_document_that_is_too_slow_alone_names_the_option(project, server, slow_line):
    slow_line(packages=1, size=8_000_000)
    project.configure(feed("sprocket", "1.0", f"{server.url}/p0"))
    (item,) = project.json("freshness check --timeout 1")["items"]
    assert "with the body still coming; raise --timeout" in unknowns(item)
