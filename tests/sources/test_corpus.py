"""Recorded responses of PyPI, npm and feeds, against their model-labelled answers."""

import json
import re

import pytest

from fetcher.web import messages
from policies.licences import compare
from tests.support.project import SHARED, corpus_index, needs_shared
from tests.support.upstream import NPM, PYPI, Answer, feed_watch, pypi, watch

pytestmark = needs_shared


def is_feed(entry):
    return entry["file"].endswith((".atom", "releases.xml"))


ENTRIES = [e for e in corpus_index("upstream") if e["service"] in ("pypi", "npm") or is_feed(e)]
CASES = [
    pytest.param(entry, case, id=f"{entry['file']}-{case['pinned_version']}")
    for entry in ENTRIES
    for case in entry["cases"]
]


def recorded(entry):
    body = (SHARED / "corpus/upstream" / entry["file"]).read_bytes()
    return Answer(body, entry["status"], (("content-type", entry["content_type"]),))


def around(entry, name, pin, monkeypatch):
    """The answers with which a check comes to read this body."""
    answer = recorded(entry)
    if entry["file"].endswith("project.json"):
        # We never ask this address. Its files make a Simple page, and it is its latest's JSON.
        document = json.loads(answer.body)
        files = [file for release in document["releases"].values() for file in release]
        return {
            f"{PYPI}/simple/{name}/": {"files": files, "versions": list(document["releases"])},
            f"{PYPI}/pypi/{name}/{document['info']['version']}/json": answer,
        }
    if entry["file"].endswith("version.json") and entry["service"] == "pypi":
        return pypi(name, [pin]) | {entry["url"]: answer}
    if entry["file"].endswith("version.json"):
        monkeypatch.setattr(messages, "MAX_BODY_BYTES", len(answer.body))
        return {f"{NPM}/{name}": answer.body + b" ", entry["url"]: answer}
    return {entry["url"]: answer}


@pytest.mark.parametrize(("entry", "case"), CASES)
def test_case(project, monkeypatch, entry, case):
    name, pin, expect = case["identity"], case["pinned_version"], dict(case["expect"])
    purl = f"pkg:{entry['service']}/{name}"
    project.configure(feed_watch(name, pin, entry["url"]) if is_feed(entry) else watch(purl, pin))
    item = project.check(around(entry, name, pin, monkeypatch))
    for side in {"license", "latest_license"} & set(expect):
        assert compare(item[side], expect.pop(side)) == "same"
    if "yanked" in expect or "deprecated" in expect:
        withdrawn = expect.pop("yanked", False) | expect.pop("deprecated", False)
        assert ("deprecated_upstream" in item["flags"]) == withdrawn
    names = {name for each in item["advisories"] for name in (each["id"], *each["aliases"])}
    got = {
        "latest": item["latest"],
        "newer": "newer_upstream_version" in item["flags"],
        "advisories": sorted(name for name in names if re.match("GHSA|PYSEC", name)),
        "replacement": item["notices"][0]["replacement"] if item["notices"] else "none",
    }
    assert {key: got[key] for key in expect} == expect
    assert got["replacement"] == expect.get("replacement", "none")


def test_a_feed_of_nightlies_settles_no_latest(project):
    (entry,) = [each for each in ENTRIES if is_feed(each) and not each["cases"]]
    project.configure(feed_watch("brave/brave-browser", "v1.93.100", entry["url"]))
    item = project.check({entry["url"]: recorded(entry)})
    assert (item["check"], item["latest"], item["flags"]) == ("partial", None, [])


def test_a_404_is_unreachable(project):
    (entry,) = [each for each in ENTRIES if each["status"] == 404]
    project.configure(watch("pkg:npm/%40abcdefgh/ijklmnop@1.0.0"))
    item = project.check({entry["url"]: recorded(entry)})
    assert (item["check"], item["notices"]) == ("source_unreachable", [])
    assert "HTTP 404" in item["unknowns"][0]["reason"]
