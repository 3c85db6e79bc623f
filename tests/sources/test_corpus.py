"""Recorded responses against their model-labelled answers, each read by a whole check."""

import re

import pytest

from policies.licences.licences import compare
from tests.sources.recorded import ENTRIES, is_feed, recorded, surroundings
from tests.support.project import needs_shared, unknowns
from tests.support.upstream import feed_watch, watch

pytestmark = needs_shared

CASES = [
    pytest.param(entry, case, id=f"{entry['file']}-{case['pinned_version']}")
    for entry in ENTRIES
    for case in entry["cases"]
]


@pytest.mark.parametrize(("entry", "case"), CASES)
def test_case(project, monkeypatch, entry, case):
    name, pin, expect = case["identity"], case["pinned_version"], dict(case["expect"])
    if is_feed(entry):
        project.configure(feed_watch(name, pin, entry["url"]))
        item = project.check({entry["url"]: recorded(entry)})
    else:
        identity, pin, answers = surroundings(entry, name, pin, monkeypatch)
        project.configure(watch(identity, pin))
        item = project.check(answers)
    assert item["check"] in ("ok", "partial")
    if entry["file"] == "github/renamed.repo.json":
        # A new name is no notice, so it is told among the unknowns.
        assert expect.pop("replacement") in unknowns(item)
    for side in {"license", "latest_license"} & set(expect):
        assert compare(item[side], expect.pop(side)) == "same"
    if "yanked" in expect or "deprecated" in expect:
        withdrawn = expect.pop("yanked", False) | expect.pop("deprecated", False)
        assert ("deprecated_upstream" in item["flags"]) == withdrawn
    names = {name for each in item["advisories"] for name in (each["id"], *each["aliases"])}
    # An OSV record's label is its own id, without the aliases that it gives.
    labelled = f"{entry['url'].rpartition('/')[2]}$" if entry["service"] == "osv" else "GHSA|PYSEC"
    got = {
        "latest": item["latest"],
        "newer": "newer_upstream_version" in item["flags"],
        "advisories": sorted(name for name in names if re.match(labelled, name)),
        "replacement": item["notices"][0]["replacement"] if item["notices"] else "none",
    }
    assert {key: got[key] for key in expect} == expect
    assert got["replacement"] == expect.get("replacement", "none")


def test_a_feed_of_nightlies_settles_no_latest(project):
    (entry,) = [each for each in ENTRIES if is_feed(each) and not each["cases"]]
    project.configure(feed_watch("brave/brave-browser", "v1.93.100", entry["url"]))
    item = project.check({entry["url"]: recorded(entry)})
    assert (item["check"], item["latest"], item["flags"]) == ("partial", None, [])


@pytest.mark.parametrize(
    ("identity", "check", "unknown"),
    [
        ("pkg:npm/%40abcdefgh/ijklmnop", "source_unreachable", "HTTP 404"),
        ("pkg:gem/gem_that_does_not_exist", "source_unreachable", "HTTP 404"),
        ("pkg:nuget/NLog", "partial", "releases 4.6.0-rc3 to 5.0.0-beta11 could not be read"),
    ],
)
def test_a_body_that_settles_nothing(check_pin, identity, check, unknown):
    answers = {entry["url"]: recorded(entry) for entry in ENTRIES if not entry["cases"]}
    item = check_pin(identity, "1.0.0", answers)
    assert (item["check"], item["latest"], item["notices"]) == (check, None, [])
    assert unknown in unknowns(item)
