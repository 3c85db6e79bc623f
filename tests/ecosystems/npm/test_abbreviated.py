"""A range is resolved from the abbreviated document when the full one is too large."""

import gzip
import json
import shutil

import pytest

from fetcher.web import messages
from tests.support.server import gzipped
from tests.support.upstream import DEPS_DEV, deps_dev, npm, watch

RELEASES = ["1.0.0", "1.1.0", "2.0.0"]
FULL, ABBREVIATED = "application/json", "application/vnd.npm.install-v1+json"


@pytest.fixture(params=["as sent", "once unpacked"])
def accepts(request, project, server, monkeypatch):
    """The `Accept` of each request for the package's document."""
    monkeypatch.setattr(messages, "MAX_BODY_BYTES", 2000)
    document = npm("wren", RELEASES, index="")["/wren"]
    full = json.dumps(document | {"readme": "x" * 2000}).encode()
    bodies = {FULL: full if request.param == "as sent" else gzipped(gzip.compress(full))}
    bodies[ABBREVIATED] = document | {"versions": {each: {"version": each} for each in RELEASES}}
    seen = []

    def negotiate(asked):
        seen.append(asked.headers["accept"])
        return bodies[seen[-1]]

    manifests = document["versions"] | {"latest": document["versions"]["2.0.0"]}
    server.routes = {f"/wren/{name}": each for name, each in manifests.items()}
    server.routes["/wren"] = negotiate
    for url, answer in deps_dev("npm", "wren", RELEASES).items():
        server.routes[url.removeprefix(DEPS_DEV)] = answer
    indexes = f'[indexes]\nnpm = "{server.url}"\n[mirrors]\n"{DEPS_DEV}" = "{server.url}"'
    project.configure(watch("pkg:npm/wren", "2.0.0"), indexes=indexes)
    project.write("package.json", {"dependencies": {"wren": "^1.0.0"}})
    project.write("tools/package.json", {"dependencies": {"wren": "~1.0.0"}})
    return seen


def resolved(report):
    assert {item["check"] for item in report["items"]} == {"ok"}
    return {item["range"]: item["resolved"] for item in report["items"] if item["range"]}


def test_each_document_is_requested_once_for_all_the_pins(project, accepts):
    assert resolved(project.json("freshness check")) == {"^1.0.0": "1.1.0", "~1.0.0": "1.0.0"}
    assert accepts == [FULL, ABBREVIATED]


def test_a_cassette_keeps_both_documents(project, accepts):
    live = project.json("freshness check --record cassette.har")
    shutil.rmtree(project.ledger.parent)
    assert project.json("freshness check --replay cassette.har") == live
    assert (resolved(live)["^1.0.0"], accepts) == ("1.1.0", [FULL, ABBREVIATED])
