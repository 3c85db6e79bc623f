"""Whether an advisory is exploited, and the severity of PyPI's, are best effort."""

import pytest

from fetcher.sources import kev
from tests.support.project import DAY, by_id, unknowns
from tests.support.upstream import LOGIN_PAGE, OSV, Answer, osv, pypi, watch

NEXT_DAY = "2026-03-11"


def listing(*cves):
    return {kev.URL: {"count": len(cves), "vulnerabilities": [{"cveID": cve} for cve in cves]}}


def vulnerable(name, **severities):
    """Each advisory `A1` is also `CVE-A1`, but for `bare`, which has no CVE."""
    found = [{"id": id_, "aliases": [f"CVE-{id_}"] * (id_ != "bare")} for id_ in severities]
    answers = pypi(name, ["1.0"], advisories={"1.0": found})
    for id_, severity in severities.items():
        answers |= osv(id_, "PyPI", name, database_specific={"severity": severity})
    return answers


def field(item, name):
    return {each["id"]: each[name] for each in item["advisories"]}


@pytest.fixture
def wren(project):
    project.configure(watch("pkg:pypi/wren@1.0"))
    return project


def test_one_request_marks_every_item_and_a_scan_replays_it(project):
    project.configure(watch("pkg:pypi/ash@1.0"), watch("pkg:pypi/wren@1.0"))
    answers = vulnerable("ash", A1="CRITICAL") | vulnerable("wren", W1="LOW", W2="HIGH", bare="LOW")
    report = project.replay("freshness check", answers | listing("CVE-W1"))
    ash, wren = report["items"]
    assert report["fetches"]["made"] == len(answers) + 1
    assert field(ash, "exploited") == {"A1": False}
    assert field(wren, "exploited") == {"W1": True, "W2": False, "bare": None}
    assert field(wren, "severity") == {"W1": "low", "W2": "high", "bare": "low"}
    assert (wren["priority"], ash["priority"]) == (1, 2)
    assert kev.URL in [each["url"] for each in wren["evidence"]]
    assert by_id(project.json(f"freshness scan --as-of {DAY}")) == by_id(report)
    assert "exploited, high advisory" in project.run(f"freshness scan --as-of {DAY}").stdout


@pytest.mark.parametrize("severities", [{}, {"bare": "LOW"}])
def test_the_list_is_not_asked_for_with_no_cve(wren, severities):
    answers = vulnerable("wren", **severities)
    assert wren.replay("freshness check", answers)["fetches"]["made"] == len(answers)


@pytest.mark.parametrize(
    "answer", [Answer(status=404), Answer(status=429), LOGIN_PAGE, {"vulnerabilities": []}, {}]
)
def test_a_list_that_is_not_read_clears_nothing_and_fails_nothing(wren, answer):
    answers = vulnerable("wren", W1="LOW") | {kev.URL: answer}
    report = wren.replay("freshness check --fail-on incomplete", answers)
    assert (report["exit"], field(report["items"][0], "exploited")) == (0, {"W1": None})
    assert "was not read for 1 item" in wren.run(f"freshness scan --as-of {DAY}").stdout


def test_a_new_entry_is_seen_though_the_package_is_unchanged(wren):
    wren.replay("freshness check", vulnerable("wren", W1="LOW") | listing("CVE-other"))
    (item,) = wren.replay("freshness check", listing("CVE-W1"), NEXT_DAY)["items"]
    (earlier,) = wren.json(f"freshness scan --as-of {DAY}")["items"]
    assert (field(earlier, "exploited"), field(item, "exploited")) == ({"W1": False}, {"W1": True})
    assert [each["url"] for each in item["evidence"]].count(kev.URL) == 1
    (changed,) = wren.json(f"freshness scan --as-of {NEXT_DAY} --since {DAY}")["items"]
    assert changed["changes"] == ["new: exploited CVE-W1"]


def test_what_was_known_stands_with_its_evidence_through_an_outage(wren):
    answers = vulnerable("wren", W1="LOW", W2="HIGH") | listing("CVE-W1")
    (before,) = wren.replay("freshness check", answers)["items"]
    down = dict.fromkeys((kev.URL, f"{OSV}/v1/vulns/W1"), Answer(status=404))
    (item,) = wren.replay("freshness check", down, NEXT_DAY)["items"]
    assert field(item, "exploited") == {"W1": True, "W2": None}
    assert (field(item, "severity"), item["unknowns"]) == ({"W1": "low", "W2": "high"}, [])
    assert item["evidence"] == before["evidence"]


def test_a_severity_that_is_not_read_mutes_nothing(wren):
    answers = vulnerable("wren", W1="LOW")
    down = answers | {f"{OSV}/v1/vulns/W1": Answer(status=404)}
    report = wren.replay("freshness check --min-severity high", down)
    assert (report["exit"], report["items"][0]["check"]) == (1, "ok")
    assert "the severity of W1 was not read" in unknowns(report["items"][0])
    assert wren.replay("freshness check --min-severity high", answers, NEXT_DAY)["exit"] == 0


def test_under_a_small_cap_the_list_comes_first_and_each_run_gets_further(wren):
    answers = vulnerable("wren", W1="LOW", W2="HIGH") | listing("CVE-W2")
    (item,) = wren.replay("freshness check --max-fetches 4", answers)["items"]
    assert field(item, "exploited") == {"W1": False, "W2": True}
    assert field(item, "severity") == {"W1": "low", "W2": None}
    (item,) = wren.replay("freshness check --max-fetches 4", {}, NEXT_DAY)["items"]
    assert field(item, "severity") == {"W1": "low", "W2": "high"}


def test_a_dry_run_names_both_hosts(wren):
    printed = wren.run("freshness check --dry-run").stdout
    assert "api.osv.dev" in printed
    assert "raw.githubusercontent.com" in printed


@pytest.mark.parametrize(("cve", "status"), [("CVE-2021-44228", "ok"), ("CVE-1", "changed")])
def test_the_doctor_asks_the_list(project, cve, status):
    (source,) = project.replay("freshness doctor kev", listing(cve))["sources"]
    assert source["status"] == status


@pytest.mark.parametrize(("listed", "exit_code"), [("CVE-W1", 1), ("CVE-other", 0)])
def test_the_least_severity_does_not_mute_what_is_exploited(wren, listed, exit_code):
    answers = vulnerable("wren", W1="LOW") | listing(listed)
    assert wren.replay("freshness check --min-severity high", answers)["exit"] == exit_code
