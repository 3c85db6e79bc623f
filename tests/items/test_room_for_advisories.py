"""A small, old project needs more requests for its advisories than for its pins."""

import re

import pytest

from fetcher.sources import kev
from tests.support.project import DAY
from tests.support.upstream import NPM, Answer, deps_dev, npm, osv

RELEASES = ["1.0.0", "1.0.1", "1.2.0"]
CHECK = f"freshness check --replay cassette.har --as-of {DAY}"


def old_pins(project, pins, advisories):
    """1.0.1 fixes them all, and the first advisory of each pin is exploited."""
    names = [f"oak{number}" for number in range(pins)]
    project.write("package.json", {"dependencies": dict.fromkeys(names, "1.0.0")})
    answers = {kev.URL: {"vulnerabilities": [{"cveID": f"CVE-{name}-000"} for name in names]}}
    for name in names:
        ids = [f"{name}-{number:03}" for number in range(advisories)]
        answers |= npm(name, RELEASES) | deps_dev("npm", name, RELEASES, advisories={"1.0.0": ids})
        for each in ids:
            answers |= osv(each, "npm", name, "introduced:0 fixed:1.0.1", aliases=[f"CVE-{each}"])
    project.upstream_says(answers)


def outcomes(report):
    return {
        (item["fix"] and item["fix"]["to"], item["advisories"][0]["exploited"])
        for item in report["items"]
    }


@pytest.mark.parametrize(("pins", "advisories"), [(1, 31), (8, 10), (1, 400)])
def test_the_default_cap_finds_the_fixes_on_the_first_run(project, pins, advisories):
    old_pins(project, pins, advisories)
    assert outcomes(project.json(CHECK)) == {("1.0.1", True)}
    assert "--max-fetches" not in project.run(CHECK).stdout


@pytest.mark.parametrize(("pins", "cap"), [(1, 4), (1, 33), (8, 54)])
def test_records_do_not_starve_the_list_of_exploited_advisories(project, pins, cap):
    old_pins(project, pins, 40)
    report = project.json(f"{CHECK} --max-fetches {cap}")
    assert (None, True) in outcomes(report)
    assert report["fetches"]["made"] <= cap


@pytest.mark.parametrize(
    ("advisories", "option"),
    [(31, "--max-fetches 1"), (31, "--max-fetches 20 --format markdown"), (600, "")],
)
def test_a_cap_that_leaves_details_out_names_one_that_would_do(project, advisories, option):
    old_pins(project, 1, advisories)
    said = " ".join(project.run(f"{CHECK} {option}").stdout.replace("\\", "").split())
    assert "no release is known" not in said
    (cap,) = re.findall(r"give --max-fetches (\d+)", said)
    assert outcomes(project.json(f"{CHECK} --max-fetches {cap}")) == {("1.0.1", True)}


def test_the_request_that_is_kept_for_that_list_is_used_after_a_failed_check(project):
    old_pins(project, 1, 40)
    failed = project.replay("freshness check", {f"{NPM}/oak0": Answer(status=503)}, DAY)
    assert failed["items"][0]["check"] == "source_unreachable"
    old_pins(project, 1, 40)
    report = project.json(f"{CHECK} --max-fetches 9")
    assert (outcomes(report), report["fetches"]["made"]) == ({(None, True)}, 9)
