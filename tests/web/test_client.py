import gzip
import hashlib
import os
import socket
import ssl
import struct
import time

import pytest
import trustme

from tests.support.project import unknowns
from tests.support.server import gzipped, in_turn
from tests.support.upstream import Answer, atom, feed_watch

FEED = atom("1.1", "1.0").encode()
OK = b"HTTP/1.1 200 OK\r\n"
SIZED = OK + b"content-length: %d\r\n\r\n%b"
WHOLE = SIZED % (len(FEED), FEED)


def sends(*parts, then_closes=False):
    def route(handler):
        for part in parts:
            handler.wfile.write(part)
            time.sleep(0.02)
        if not then_closes:
            handler.handle_one_request()

    return route


def latest(project, server, feeds=1):
    project.configure(*(feed_watch(f"t{n}", "1.0", f"{server.url}/{n}") for n in range(feeds)))
    return [item["latest"] for item in project.json("freshness check")["items"]]


@pytest.mark.parametrize(
    "route",
    [
        sends(b"HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n", WHOLE),
        sends(OK + b"transfer-encoding: chunked\r\n\r\n%x\r\n" % len(FEED), FEED, b"\r\n0\r\n\r\n"),
        sends(b"HTTP/1.0 200 OK\r\n\r\n", FEED[:50], FEED[50:], then_closes=True),
        gzipped(gzip.compress(FEED[:50]) + gzip.compress(FEED[50:])),
    ],
    ids=["an interim answer", "chunks", "ended by the close", "two gzip members"],
)
def test_every_way_to_frame_a_body_gives_the_whole_of_it(project, server, route):
    server.fallback = route
    assert latest(project, server) == ["1.1"]


@pytest.mark.parametrize("status", [200, 203])
@pytest.mark.parametrize("encoding", ["", "none", "UTF-8", "identity, identity", "identity, GZIP"])
def test_a_203_and_an_encoding_that_means_none_are_taken(project, server, status, encoding):
    body = gzip.compress(FEED) if "GZIP" in encoding else FEED
    server.fallback = Answer(body, status, (("content-encoding", encoding),))
    assert latest(project, server) == latest(project, server) == ["1.1"]


def test_connections_are_used_again_after_a_200_and_a_304(project, server):
    clients = set()
    server.fallback = lambda handler: clients.add(handler.client_address) or FEED
    for status in (200, 304):
        clients.clear()
        assert latest(project, server, feeds=12) == ["1.1"] * 12
        assert (server.statuses[-12:], len(clients)) == ([status] * 12, 4)


def test_an_answer_that_nobody_asked_for_is_never_taken_for_the_next(project, server):
    other = atom("9.9").encode()
    server.fallback = sends(WHOLE + SIZED % (len(other), other))
    assert latest(project, server, feeds=12) == ["1.1"] * 12


def test_an_answer_that_comes_on_an_idle_connection_is_never_taken_for_the_next(project, server):
    other = atom("9.9").encode()
    pause = WHOLE.replace(OK, OK + b"ratelimit: r=0;t=1\r\n")
    server.fallback = sends(WHOLE)
    server.routes["/0"] = sends(pause, SIZED % (len(other), other))
    assert latest(project, server, feeds=12) == ["1.1"] * 12


def test_a_request_on_a_dropped_connection_is_never_sent_again_uncounted(project, server):
    def answers_once(handler):
        handler.wfile.write(WHOLE)
        if handler.rfile.readline():
            lost.append(handler.client_address)

    lost, server.fallback = [], answers_once
    project.configure(*(feed_watch(f"t{n}", "1.0", f"{server.url}/{n}") for n in range(12)))
    made = project.json("freshness check")["fetches"]["made"]
    assert made == len(server.seen) + len(lost) > 12


@pytest.mark.parametrize(
    ("lines", "size", "expected"), [(1, 50_000, "1.1"), (1, 200_000, None), (40, 5_000, None)]
)
def test_headers_may_be_long_but_have_a_limit(project, server, lines, size, expected):
    server.fallback = Answer(FEED, headers=[(f"x-{n}", "x" * size) for n in range(lines)])
    assert latest(project, server) == [expected]


@pytest.mark.parametrize(
    "parts", [[b"nonsense\r\n\r\n"], [OK + b"transfer-encoding: chunked\r\n\r\n", b"zz\r\n"]]
)
def test_what_is_not_http_fails_its_item_alone(project, server, parts):
    server.fallback = sends(*parts, then_closes=True)
    assert latest(project, server) == [None]


def test_a_connection_that_the_server_closes_is_not_used_again(project, server):
    server.fallback = sends(WHOLE.replace(OK, OK + b"connection: close\r\n"), then_closes=True)
    assert (latest(project, server, feeds=12), len(server.seen)) == (["1.1"] * 12, 12)


def test_a_server_that_hangs_up_is_named_as_such(project, server):
    server.fallback = in_turn(None)
    latest(project, server)
    assert "hung up without an answer" in unknowns(project.json("freshness scan")["items"][0])


@pytest.fixture
def secure(start_server, project, monkeypatch):
    authority = trustme.CA()
    project.write("ca.pem", authority.cert_pem.bytes())
    monkeypatch.setenv("SSL_CERT_FILE", str(project.root / "ca.pem"))

    def start(name):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(tls)
        return start_server(tls)

    return start


@pytest.mark.parametrize("then_closes", [False, True])
def test_a_large_body_comes_whole_over_tls(project, secure, then_closes):
    server, body = secure("127.0.0.1"), FEED + b"\n" * 3_000_000
    server.fallback = sends(SIZED % (len(body), body), then_closes=then_closes)
    assert latest(project, server) == ["1.1"]
    (evidence,) = project.json("freshness scan")["items"][0]["evidence"]
    assert evidence["content_sha256"] == hashlib.sha256(body).hexdigest()


def test_a_certificate_for_another_name_is_refused(project, secure):
    server = secure("other.example")
    server.fallback = FEED
    assert (latest(project, server), server.seen) == ([None], [])
    assert "SSL_CERT_FILE" in unknowns(project.json("freshness scan")["items"][0])


def test_a_reset_is_not_taken_for_the_end_of_a_body(project, server):
    def resets(handler):
        sends(b"HTTP/1.0 200 OK\r\n\r\n" + FEED, then_closes=True)(handler)
        handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(handler.connection.detach())

    server.fallback = resets
    assert latest(project, server) == [None]
