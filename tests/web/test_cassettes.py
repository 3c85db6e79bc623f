import json
import shutil

import pytest

from tests.support.cassettes import serving
from tests.support.project import DAY, unknowns
from tests.support.server import hang
from tests.support.upstream import Answer, atom, feed_watch, har_entries, redirect, watch

URL = "https://sprocket.example/feed"


def replayed_item(project, answers, day=DAY):
    return project.replay("freshness check", answers, day)["items"][0]


def without_times(report):
    for item in report["items"]:
        for record in (*item["evidence"], *item["notices"]):
            record.pop("retrieved_at", None) or record.pop("read_at")
    return report["items"]


def test_a_live_run_gives_the_same_answers_as_a_replay(example):
    replayed = example.json("freshness check --replay cassette.har")
    shutil.rmtree(example.ledger.parent)
    entries = json.loads(example.cassette.read_text())["log"]["entries"]
    with serving(entries, replayed["as_of"]):
        assert without_times(example.json("freshness check")) == without_times(replayed)


def test_what_was_recorded_replays_the_same_with_no_request(project, server):
    latin = atom(("1.1", "café")).replace("UTF-8", "ISO-8859-1").encode("latin-1")
    server.routes = {"/a": redirect("/b"), "/b": latin, "/slow": hang}
    project.configure(*(feed_watch(n, "1.0", f"{server.url}/{n}") for n in ("a", "gone", "slow")))
    project.json("freshness check a --timeout 20")
    shutil.rmtree(project.ledger.parent)
    server.seen.clear()
    live = project.json("freshness check --record cassette.har --timeout 1")
    assert not any("if-none-match" in request.headers for request in server.seen)
    shutil.rmtree(project.ledger.parent)
    assert project.json("freshness check --replay cassette.har") == live
    assert (len(server.seen), live["items"][0]["latest"]) == (4, "1.1")


def test_recording_adds_to_a_cassette(project, server):
    project.upstream_says({URL: atom("1.0")})
    project.configure(feed_watch("sprocket", "1.0", server.url))
    project.json("freshness check --record cassette.har")
    entries = json.loads(project.cassette.read_text())["log"]["entries"]
    assert [entry["request"]["url"] for entry in entries] == [URL, server.url]


def test_replay_takes_the_newest_entry_up_to_the_date(project):
    project.configure(feed_watch("sprocket", "1.0", URL))
    for day, version in (("2026-03-20", "1.3"), ("2026-03-10", "1.2"), ("2026-03-05", "1.1")):
        project.upstream_says({URL: atom(version)}, day)
    assert "not in the cassette until after" in unknowns(replayed_item(project, {}, "2026-03-01"))
    item = replayed_item(project, {}, "2026-03-19")
    assert (item["latest"], item["last_checked"]) == ("1.2", "2026-03-19")
    assert item["evidence"][0]["retrieved_at"] == "2026-03-10T05:00:00Z"


def test_status_0_is_a_timeout(project):
    project.configure(feed_watch("sprocket", "1.0", URL))
    assert "timed out" in unknowns(replayed_item(project, {URL: Answer(status=0)}))


def test_a_browsers_export_replays(project):
    project.configure(feed_watch("sprocket", "1.0", URL))
    packed = (("Content-Encoding", "br"), (":status", "200"))
    project.upstream_says({URL: Answer(atom("1.1"), headers=packed)}, "2026-03-01")
    project.upstream_says({URL: Answer(status=304)}, "2026-03-02")
    (post,) = har_entries({URL: atom("9.0")}, "2026-03-03")
    project.entries.append(post | {"request": {"method": "POST", "url": URL}})
    assert replayed_item(project, {})["latest"] == "1.1"


@pytest.mark.parametrize(
    "headers",
    [None, 7, {"Accept": "*/*"}, ["Accept"], [{"name": "Accept"}, {"name": 1, "value": 2}]],
)
def test_malformed_request_headers_are_ignored(project, headers):
    project.configure(feed_watch("sprocket", "1.0", URL))
    (entry,) = har_entries({URL: atom("1.1")}, DAY)
    project.entries.append(entry | {"request": {"url": URL, "headers": headers}})
    assert replayed_item(project, {})["latest"] == "1.1"


def test_readers_with_different_accept_headers_share_a_request_and_an_entry(project, server):
    server.fallback = atom("1.1", "1.0")
    endpoint = watch(f"{server.url}/feed", kind="api")
    project.configure(feed_watch("sprocket", "1.0", f"{server.url}/feed"), endpoint)
    live = project.json("freshness check --record cassette.har")
    assert ([item["check"] for item in live["items"]], server.paths) == (["ok", "ok"], ["/feed"])
    shutil.rmtree(project.ledger.parent)
    assert project.json("freshness check --replay cassette.har") == live
