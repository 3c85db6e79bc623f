import socket
import ssl
import threading

import pytest
import trustme

from fetcher.web.addresses import is_public
from tests.support.project import unknowns
from tests.support.upstream import atom, feed_watch, redirect

FEED = atom("1.0")


def check(project, url, *tables, options=""):
    project.configure(feed_watch("sprocket", "1.0", url), *tables)
    return project.json(f"freshness check {options}")["items"][0]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_redirect_cannot_reach_a_private_address(project, server, start_server, scheme):
    inside = start_server()
    server.fallback = redirect(inside.url.replace("http", scheme))
    assert "redirect refused" in unknowns(check(project, server.url))
    assert inside.seen == []


def test_a_redirect_cannot_reach_a_name_that_resolves_to_one(
    project, server, start_server, monkeypatch
):
    inside = start_server()
    found = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", inside.server_address)]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: found)
    server.fallback = redirect(f"https://inside.example:{inside.server_port}/")
    assert "a private address" in unknowns(check(project, server.url))


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
)
def test_loopback_is_private_however_it_is_spelt(address):
    assert not is_public(address)


def test_a_stuck_name_look_up_does_not_outlast_the_deadline(project, monkeypatch):
    released, returned = threading.Event(), []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: returned.append(released.wait(30)))
    assert check(project, "https://slow.example/", options="--deadline 0.5")["check"] == "deferred"
    assert returned == []
    released.set()


def test_a_mirror_is_asked_and_evidence_keeps_the_original(project, server):
    server.routes = {"/eol/old": redirect("/eol/feed"), "/eol/feed": FEED}
    mirrors = f'[mirrors]\n"https://vendor.example" = "{server.url}/eol"'
    item = check(project, "https://vendor.example/old", mirrors)
    assert (item["check"], item["evidence"][0]["url"]) == ("ok", "https://vendor.example/old")
    assert server.paths == ["/eol/old", "/eol/feed"]


def test_a_redirect_cannot_climb_out_of_a_mirror(project, server, start_server):
    mirror = start_server()
    server.fallback = redirect("https://vendor.example/%2e%2e/admin")
    item = check(project, server.url, f'[mirrors]\n"https://vendor.example" = "{mirror.url}/eol"')
    assert (item["check"], mirror.seen) == ("source_unreachable", [])


def test_https_trusts_ssl_cert_file_and_nothing_less(project, start_server, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    secure = start_server(tls)
    secure.fallback = FEED
    assert "CERTIFICATE_VERIFY_FAILED" in unknowns(check(project, secure.url))
    project.write("ca.pem", authority.cert_pem.bytes())
    monkeypatch.setenv("SSL_CERT_FILE", str(project.root / "ca.pem"))
    assert check(project, secure.url)["check"] == "ok"


def test_https_proxy_is_used(project, server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", server.url)
    assert check(project, "https://vendor.example/feed")["check"] == "source_unreachable"
    assert {(seen.method, seen.path) for seen in server.seen} == {("CONNECT", "vendor.example:443")}


def test_a_host_in_no_proxy_is_asked_directly(project, server, start_server, monkeypatch):
    proxy = start_server()
    server.fallback = proxy.fallback = FEED
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    check(project, f"{server.url}/feed")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    check(project, f"{server.url}/feed")
    assert (proxy.paths, server.paths) == ([f"{server.url}/feed"], ["/feed"])


def test_a_proxys_password_goes_to_the_proxy_and_into_no_report(project, server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", server.url.replace("//", "//name:secret@"))
    assert "secret" not in str(check(project, "https://vendor.example/feed"))
    assert server.seen[0].headers["proxy-authorization"] == "Basic bmFtZTpzZWNyZXQ="


def test_a_socks_proxy_is_refused(project, server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", server.url.replace("http", "socks5"))
    project.configure(feed_watch("sprocket", "1.0", server.url))
    result = project.run("freshness check")
    assert (result.exit_code, server.seen) == (2, [])
    assert "must name an http:// or https:// proxy" in result.stderr
