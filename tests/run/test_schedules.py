import hashlib
import shlex
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from fetcher.items import check
from policies.base.schedules import DAILY_CHECK
from tests.support.upstream import board, pypi


def test_the_proposal_activates_nothing(project):
    proposal = project.json("freshness schedule --as-of 2026-03-10")
    identity = hashlib.sha256(b'["schedule.daily-check",1,"2026-03-10T05:00:00Z"]').hexdigest()
    assert (proposal["activation"], proposal["window"]["id"]) == ("not_activated", identity)
    assert project.json("scores schedule")["per_window"]["max_sources"] == 20
    assert [path.name for path in project.root.iterdir()] == ["freshness.toml"]


def test_before_the_hour_it_is_still_yesterdays_window():
    moments = (datetime(2026, 3, 10, hour, tzinfo=UTC) for hour in (4, 5))
    assert [DAILY_CHECK.window_at(moment).day for moment in moments] == [9, 10]


def test_cron_and_systemd_quote_the_folder(project):
    project.root = project.root.rename(project.root.with_name("100% $fresh"))
    line = project.run("freshness schedule --format cron").stdout.splitlines()[-1]
    assert shlex.split(line)[:2] == ["0", "5"]
    assert shlex.split(line)[-3].endswith(r"100\% $fresh")
    unit = project.run("scores schedule --format systemd").stdout
    assert '100%% $$fresh" "refresh" "--window"' in unit
    assert "OnCalendar=*-*-* 06:00:00 UTC\nPersistent=false" in unit


@pytest.mark.parametrize("command", ["freshness check", "scores refresh"])
def test_a_second_tick_does_nothing_and_missed_windows_are_not_caught_up(example, command):
    def made(day):
        return example.json(f"{command} --window --replay cassette.har --as-of {day}")["fetches"][
            "made"
        ]

    assert made("2026-11-02") > 0
    before = example.ledger.read_bytes()
    assert (made("2026-11-02"), example.ledger.read_bytes()) == (0, before)
    assert made("2026-11-09") > 0
    assert example.sql("SELECT count(*) FROM subjects WHERE kind = 'window'") == [(2,)]


def test_what_a_window_has_no_room_for_is_deferred_and_comes_first_next_time(project, monkeypatch):
    small = replace(DAILY_CHECK, per_window=replace(DAILY_CHECK.per_window, max_items=1))
    monkeypatch.setattr(check, "RUN", check.RUN._replace(schedule=small))
    project.write("requirements.txt", "a==1.0\nb==1.0")
    answers = pypi("a", ["1.0"]) | pypi("b", ["1.0"])
    first, second = (
        project.replay("freshness check --window", answers, day)
        for day in ("2026-03-10", "2026-03-11")
    )
    assert ([item["check"] for item in first["items"]], first["exit"]) == (["ok", "deferred"], 3)
    assert [item["last_checked"] for item in second["items"]] == ["2026-03-10", "2026-03-11"]


def test_a_windows_limits_cannot_be_raised(project):
    urls = [f"https://board.example/{number}.csv" for number in range(21)]
    project.configure(*(board(url, name=url) for url in urls))
    report = project.replay(
        "scores refresh --window --max-fetches 99", dict.fromkeys(urls, "model,score\nlark,1\n")
    )
    assert (report["fetches"], report["exit"]) == ({"made": 20, "max": 40}, 3)
