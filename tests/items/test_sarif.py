"""SARIF, as GitHub's code scanning reads it."""

import json
import sys
from pathlib import Path

import jsonschema
import pytest

from fetcher.items.views import as_sarif
from tests.items.test_noise import WREN, ignore, wren
from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY, Project
from tests.support.upstream import pypi, watch

SCHEMA = Path(sys.prefix) / "sarif-schema.json"
NEWER = "newer_upstream_version"


def sarif(project, answers=None, options=""):
    if answers:
        project.replay("freshness check", answers)
    return json.loads(project.run(f"freshness scan --as-of {DAY} --format sarif {options}").stdout)


def results(log):
    return log["runs"][0]["results"]


def levels(log):
    return [(each["ruleId"], each["level"]) for each in results(log)]


def rules(log):
    return {each["id"]: each for each in log["runs"][0]["tool"]["driver"]["rules"]}


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_each_advisory_is_a_rule_with_its_severity_and_the_worst_comes_first(project):
    project.configure(WREN)
    severities = {"A-1": "LOW", "A-2": "MODERATE", "A-3": None, "A-4": "HIGH", "A-5": "CRITICAL"}
    log = sarif(project, wren(*severities.items()))
    scores = [rules(log)[name]["properties"].get("security-severity") for name in severities]
    assert scores == ["2.0", "5.5", None, "8.0", "9.5"]
    assert levels(log) == [*((f"A-{n}", "error") for n in "53421"), (NEWER, "note")]
    assert "CVE-A-1" in rules(log)["A-1"]["fullDescription"]["text"]
    for rule in rules(log).values():
        assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))


def test_an_advisorys_words_stay_text_in_its_rule(project):
    project.configure(watch("pkg:pypi/wren@1.0"))
    said = {"id": "A-1", "summary": "[a](b) <img> {0}", "link": "https://a.example/> [c](d)"}
    said["aliases"] = [f"CVE-{number}" for number in range(300)]
    rule = rules(sarif(project, pypi("wren", ["1.0"], advisories={"1.0": [said]})))["A-1"]
    assert rule["shortDescription"]["text"] == r"A-1: \[a\](b) <img> {{0}}."
    assert rule["help"]["markdown"].startswith(r"A-1: \[a\](b) &lt;img&gt; {{0}}.")
    assert rule["help"]["markdown"].endswith("<https://a.example/%3E%20%5Bc%5D%28d%29>.")
    assert len(rule["fullDescription"]["text"]) == 1024


def test_a_fingerprint_follows_its_pin_and_tells_the_pins_of_one_line_apart(project):
    def fingerprints(text):
        project.write("pyproject.toml", f'[project]\nname = "it"\n{text}')
        found = results(sarif(project))
        return {e["partialFingerprints"]["primaryLocationLineHash"] for e in found}

    first = fingerprints('dependencies = ["lark==1.0", "wren==1.0"]')
    moved = fingerprints('\n\ndependencies = ["lark==1.0", "wren==2.0"]')
    assert (len(first), len(first & moved)) == (2, 1)


@pytest.mark.parametrize("marker", [".git/HEAD", ".git", "workspace", None])
def test_paths_start_at_the_repositorys_root(project, monkeypatch, marker):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    if marker == "workspace":
        monkeypatch.setenv("GITHUB_WORKSPACE", str(project.root))
    elif marker:
        project.write(marker, "")
    service = Project(project.root / "apps/shop")
    service.write("requirements.txt", "\nwren==1.0")
    service.write("a b/uv.lock", "broken")
    above = "apps/shop/" if marker else ""
    assert [place(each["locations"][0]) for each in results(sarif(service))] == [
        (f"{above}a%20b/uv.lock", 1),
        (f"{above}requirements.txt", 2),
    ]


def test_a_linked_file_is_named_by_its_target(project):
    project.write("pins/all.in", "wren==1.0")
    (project.root / "requirements.txt").symlink_to("pins/all.in")
    assert place(results(sarif(project))[0]["locations"][0]) == ("pins/all.in", 1)


def test_the_message_links_to_a_pins_other_places(project):
    for letter in "abcdefghijkl":
        project.write(f"{letter}/requirements.txt", "wren==1.0")
    (result,) = results(sarif(project))
    assert result["message"]["text"].endswith("[j/requirements.txt:1](9), and 2 more.")
    last = result["relatedLocations"][-1]
    assert (last["id"], place(last)) == (9, ("j/requirements.txt", 1))


@pytest.mark.parametrize(
    ("setting", "left"),
    [
        (ignore("A-1"), ["A-2", NEWER]),
        (ignore("pkg:npm/wren"), []),
        (ignore("pkg:npm/wren", until="2026-01-01"), ["A-1", "A-2", NEWER]),
        ('[check]\nmin_severity = "high"', ["A-1", NEWER]),
    ],
)
def test_what_is_muted_is_no_result(project, setting, left):
    project.configure(WREN, setting)
    log = sarif(project, wren(("A-1", "HIGH"), ("A-2", "LOW")))
    assert [each["ruleId"] for each in results(log)] == left


@pytest.mark.parametrize(
    ("page", "found"),
    [
        ("`lark-1` is deprecated.", ("no_notice", "note")),
        (
            table("Model | Status | Shutdown date", "lark-2 | Active | 2026-09-01"),
            ("fail_within", "warning"),
        ),
    ],
)
def test_an_ignore_also_covers_what_fails_no_run(project, page, found):
    project.configure(model_watch())
    assert levels(sarif(project, {PAGE: page})) == [found]
    project.configure(model_watch(), ignore("*lark-2"))
    assert levels(sarif(project)) == []


@pytest.mark.parametrize(("options", "level"), [("", "error"), ("--fail-on none", "warning")])
def test_what_was_not_read_is_an_error_if_it_fails_the_run(project, options, level):
    project.write("uv.lock", "broken")
    project.write("requirements.txt", "wren==1.0")
    log = sarif(project, options=options)
    assert levels(log) == [("incomplete", level), ("older_than_max_age", level)]


def test_past_the_limit_the_last_result_counts_the_rest(project, monkeypatch):
    monkeypatch.setattr(as_sarif, "_MOST_RESULTS", 2)
    project.configure(WREN)
    log = sarif(project, wren(("A-1", "LOW"), ("A-2", "HIGH")))
    assert levels(log) == [("A-2", "error"), ("incomplete", "error")]
    assert results(log)[1]["message"]["text"].startswith("2 more findings")
    assert len(results(sarif(project, options="--all"))) == 3


@pytest.mark.skipif(not SCHEMA.exists(), reason="run `make .venv/sarif-schema.json`")
def test_it_passes_its_schema(example):
    example.write("a b/uv.lock", "broken")
    example.write("api/requirements.txt", (example.root / "requirements.txt").read_text())
    line = "freshness check --replay cassette.har --as-of 2026-12-01 --format sarif"
    log = json.loads(example.run(line).stdout)
    jsonschema.validate(log, json.loads(SCHEMA.read_text("utf-8-sig")))
    assert {each["ruleId"] for each in results(log)} <= rules(log).keys()
