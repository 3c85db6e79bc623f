"""A plan's own checks fail until what it asks for is done, and then pass."""

import re

import pytest

from tests.plans.support import DAY, children, commands, exit_of, plan
from tests.support.pages import PAGE, html
from tests.support.upstream import Answer, atom, board, pypi, watch

BEFORE, BOARD = "2026-11-30", "https://board.example/kiln.csv"


def proposed(project, part):
    report = plan(project, f"propose {part} --as-of {DAY}")
    return report, report["breakdown"]["pattern_id"], report["goal"]["outcome"]


def last_commands(report):
    return commands(report["breakdown"]["children"][-1]["acceptance"])


def refresh(project, rows, day=DAY):
    answer = Answer("model,score,version\n" + rows) if isinstance(rows, str) else rows
    return project.replay("scores refresh", {BOARD: answer}, day)["scores"]


@pytest.mark.parametrize("pin", [None, "2026-01"])
def test_a_changed_page_is_accepted(project, pin):
    project.configure(watch(PAGE, pin, kind="page"))
    for day, days in ((BEFORE, 30), (DAY, 7)):
        project.check({PAGE: html(f"<p>We keep your data for {days} days.</p>")}, day)
    report, pattern, outcome = proposed(project, "vendor")
    (show,), (check,) = commands([outcome]), last_commands(report)
    assert (pattern, exit_of(project, show), exit_of(project, check)) == ("single-verb", 0, 1)
    (digest,) = re.findall('pinned_version = "(.*)" in freshness.toml:', outcome)
    project.configure(watch(PAGE, digest, kind="page"))
    assert exit_of(project, check) == 0


def test_an_item_with_no_source_is_given_one(project):
    project.configure(watch("sprocket", "1.0", kind="dataset"))
    project.upstream_says({PAGE: atom("1.0")})
    report, pattern, outcome = proposed(project, "sprocket")
    assert (pattern, outcome) == ("single-verb", "Give sprocket 1.0 a source in freshness.toml.")
    assert "a release_feed" in report["goal"]["facts"][-1]
    (check,) = last_commands(report)
    assert exit_of(project, check) == 3
    assert children(proposed(project, "")[0])["work"]["outcome"] == outcome
    project.configure(watch("sprocket", "1.0", kind="dataset", release_feed=PAGE))
    assert exit_of(project, check) == 0


def test_a_score_follows_its_subject_to_the_newer_version(project):
    keys = 'upstream = "pkg:pypi/lark"\nsubject_version = "{version}"\nsetup.hardware = "A"'
    project.configure(board(BOARD, keys), watch("pkg:pypi/lark@1.9"))
    project.check(pypi("lark", ["1.9", "1.10"]), DAY)
    (score,) = refresh(project, "lark,61,1.9")
    report, pattern, outcome = proposed(project, score["id"])
    assert (pattern, "for subject version 1.10" in outcome) == ("probe-then-build", True)
    assert report["alternatives"]["b"] == "baseline-then-variant"
    (listing,) = last_commands(report)
    assert "64%" not in project.run(f"{listing} --as-of {DAY}").stdout
    refresh(project, "lark,61,1.9\nlark,64,1.10", "2026-12-02")
    assert re.search(r"lark.*1\.10.*64%", project.run(f"{listing} --as-of 2026-12-02").stdout)


def test_a_score_on_an_unreachable_board_is_sought(project):
    project.configure(board(BOARD, 'setup.hardware = "A"'))
    refresh(project, "lark,61,1", BEFORE)
    refresh(project, Answer("", status=404))
    report, pattern, _ = proposed(project, "lark")
    assert pattern == "probe-then-build"
    assert "HTTP 404" in " ".join(report["goal"]["facts"])
    again = last_commands(report)[-1]
    assert commands(children(proposed(project, "")[0])["work"]["acceptance"])[0] == again
    assert exit_of(project, again) == 3
    project.upstream_says({BOARD: "model,score\nlark,61"}, "2026-12-02")
    assert exit_of(project, again, "2026-12-02") == 0
