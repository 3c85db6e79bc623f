"""An item's look-ups go out together, and its evidence does not show which came back first."""

import threading
import time

import pytest

from tests.support.upstream import DEPS_DEV, OSV, deps_dev, npm, osv, pypi, watch

IDS = [f"GHSA-aaaa-bbbb-000{n}" for n in range(3)]


def together(server, paths):
    """None of them is answered until all are asked, and then the last is answered first."""
    all_asked = threading.Barrier(len(paths), timeout=10)

    def held(answer, seconds):
        def route(_):
            all_asked.wait()
            time.sleep(seconds)
            return answer

        return route

    for place, path in enumerate(reversed(paths)):
        server.routes[path] = held(server.routes[path], place * 0.03)


def urls(item):
    return [each["url"] for each in item["evidence"]]


def test_the_pin_and_the_latest(project, server):
    project.configure(watch("pkg:pypi/wren@1.0"), indexes=f'[indexes]\npypi = "{server.url}"')
    server.serve(pypi("wren", ["1.0", "2.0"], index=server.url))
    together(server, paths := ["/pypi/wren/1.0/json", "/pypi/wren/2.0/json"])
    (item,) = project.json("freshness check")["items"]
    assert urls(item) == [server.url + path for path in ("/simple/wren/", *paths)]
    assert len(server.seen) == 3


@pytest.fixture
def flawed(project, server):
    mirrors = "".join(f'"{host}" = "{server.url}"\n' for host in (DEPS_DEV, OSV))
    indexes = f'[indexes]\nnpm = "{server.url}"\n[mirrors]\n{mirrors}'
    project.configure(watch("pkg:npm/wren@1.0.0"), indexes=indexes)
    answers = npm("wren", ["1.0.0"], index=server.url)
    answers |= deps_dev("npm", "wren", ["1.0.0"], advisories={"1.0.0": IDS})
    for each in IDS:
        answers |= osv(each, "npm", "wren")
    server.serve({url.removeprefix(DEPS_DEV).removeprefix(OSV): e for url, e in answers.items()})


def test_the_records_of_advisories_in_a_first_run_and_in_the_next(project, server, flawed):
    together(server, paths := [f"/v1/vulns/{each}" for each in IDS])
    for _ in range(2):
        report = project.json("freshness check --max-fetches 9")
        assert urls(report["items"][0])[2:] == [OSV + path for path in paths]
        assert report["fetches"]["made"] == 5


def test_the_cap_goes_to_the_first_of_them(project, server, flawed):
    (item,) = project.json("freshness check --max-fetches 3")["items"]
    assert (server.paths[2:], len(item["advisories"])) == ([f"/v1/vulns/{IDS[0]}"], 3)
