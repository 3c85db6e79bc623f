import json

import msgspec
import pytest

from policies.scores import staleness, worked_example
from tests.support.project import SHARED, needs_shared
from tests.support.upstream import board


def write_facts(project):
    scores = msgspec.to_builtins(worked_example.SCORES)
    project.write("facts.json", {"as_of": "2026-10-29", "scores": scores})


def statuses(report):
    return " ".join(each["status"] for each in report["scores"])


@needs_shared
def test_facts_reproduces_the_specs_file(project):
    nouns = json.loads((SHARED / "spec/benchmark-scores.json").read_text())["nouns"]
    (example,) = [each["value"] for each in nouns if each["slug"] == "example.staleness"]
    project.write("facts.json", example)
    report = project.json("scores flag --facts facts.json")
    got = {
        each["id"]: {"flags": each["flags"], "status": each["status"]} for each in report["scores"]
    }
    assert (got, report["unknowns"], report["exit"]) == (example["expected"], [], 1)


def test_settings_override_the_policy_without_blocking_it(project):
    write_facts(project)
    project.configure(
        "[scores]\ncontradiction_tolerance_ratio = 0.3\nmax_age_days = { vendor = 90 }"
    )
    report = project.json("scores flag --facts facts.json")
    assert statuses(report) == "current current stale stale current unverified"


def test_fail_on_takes_statuses(project):
    write_facts(project)
    result = project.run("scores flag --facts facts.json --fail-on contradicted")
    assert (result.exit_code, "Our own run gave 60." in result.stdout) == (1, True)


def test_a_policy_that_cannot_reproduce_the_example_blocks(project, monkeypatch):
    monkeypatch.setattr(staleness, "contradicts", lambda *_: False)
    assert "does not reproduce its worked example (s5)" in project.refuses("scores flag")


def test_a_board_that_was_never_read_is_incomplete(project):
    project.configure(board("https://board.example/r.csv"))
    report = project.json("scores flag")
    assert (report["exit"], report["changes"], report["fetches"]) == (3, None, None)


@pytest.mark.parametrize("command", ["flag", "flag --since 2026-01-01", "collect", "refresh"])
def test_watching_nothing_is_incomplete(project, command):
    report = project.json(f"scores {command}")
    assert (report["exit"], report["unknowns"][0]["reason"][:18]) == (3, "nothing is watched")
