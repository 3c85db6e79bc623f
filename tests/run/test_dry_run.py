import json

import pytest

from fetcher.web.cassette import Replay
from tests.cli.test_processes import spied
from tests.support.project import schema
from tests.support.upstream import board, feed_watch


def dry_run(project, line):
    result = project.run(f"{line} --dry-run --format json")
    assert result.exit_code == 0, result.stderr
    schema("dry-run").validate(report := json.loads(result.stdout))
    return report


def listed(report, *fields):
    return {url for item in report["items"] for field in fields for url in item[field]}


def deferred(report):
    return {item["id"] for item in report["items"] if item.get("deferred")}


@pytest.mark.parametrize("command", ["freshness check", "scores collect", "scores refresh"])
def test_the_list_is_what_a_real_run_asks(example, command, monkeypatch):
    asked, send = [], Replay.send
    monkeypatch.setattr(
        Replay, "send", lambda self, hop, *rest: asked.append(hop.target) or send(self, hop, *rest)
    )
    line = f"{command} --as-of 2026-12-01 --replay cassette.har"
    first = dry_run(example, line)
    assert not asked
    made = example.json(line)["fetches"]
    assert set() < listed(first, "urls") <= set(asked)
    assert first["fetches"]["certain"] <= made["made"] <= first["fetches"]["expected"]
    assert first["fetches"]["max"] == made["max"]
    assert listed(dry_run(example, line), "urls", "likely_urls") <= set(asked)


def test_after_a_check_it_foresees_what_a_cap_defers(example):
    line = "freshness check --as-of 2026-11-02 --replay cassette.har"
    example.json(line)
    foreseen = deferred(dry_run(example, f"{line} --max-fetches 12"))
    items = example.json(f"{line} --max-fetches 12")["items"]
    assert set() < foreseen == {item["id"] for item in items if item["check"] == "deferred"}


def test_boards_share_robots_txt_and_follow_mirrors(project):
    pages = [board(f"https://board.example/{name}", name=name) for name in "abc"]
    project.configure(*pages, '[mirrors]\n"https://board.example" = "https://copy.example"')
    report = dry_run(project, "scores refresh --max-fetches 3")
    assert report["items"][1]["urls"] == [f"https://copy.example/{p}" for p in ("robots.txt", "b")]
    assert ([item["fetches"] for item in report["items"]], deferred(report)) == ([2, 1, 1], {"c"})


def test_an_item_with_two_sources_lists_both(project):
    urls = ["https://a.example/feed", "https://a.example/notices.json"]
    project.configure(feed_watch("sprocket", "1.0", urls[0]), f'deprecation_page = "{urls[1]}"')
    assert dry_run(project, "freshness check")["items"][0]["urls"] == urls


@pytest.mark.parametrize("command", ["freshness check", "scores refresh"])
def test_it_connects_to_nothing_claims_no_window_and_writes_nothing(example, command, tmp_path):
    before = sorted(tmp_path.rglob("*"))
    events, _ = spied(example, f"{command} --dry-run --window --record new.har")
    assert events <= {"socket.__new__"}  # the event loop's own wake-up pair
    assert sorted(tmp_path.rglob("*")) == before


def test_a_format_for_findings_is_refused(example):
    assert "use --format table or json" in example.refuses("freshness check --dry-run --format csv")


def test_a_manifest_that_cannot_be_read_is_named(project):
    project.write("package-lock.json", "{")
    result = project.run("freshness check --dry-run --format json")
    assert json.loads(result.stdout)["items"] == []
    assert "its pins are not listed: package-lock.json:1:2" in result.stderr
