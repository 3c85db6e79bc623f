import asyncio
from datetime import date
from unittest.mock import Mock, patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.web import run
from fetcher.web.addresses import Addresses
from fetcher.web.messages import Request, Response
from fetcher.web.options import FetchOptions
from tests.support.project import by_id
from tests.support.upstream import Answer, feed_watch, npm, pypi, redirect, watch


class CountingSender:
    """Yields to the other jobs a different number of times for each address."""

    def __init__(self):
        self.sent = []

    async def send(self, hop, allowance):
        for _ in range(int(hop.url[-1]) % 4):
            await asyncio.sleep(0)
        allowance.spend()
        self.sent.append(hop.url)
        return Response(hop.url, 200, {}, b"", 0)

    async def close(self):
        pass


@given(
    st.integers(1, 25),
    st.lists(st.tuples(st.integers(1, 3), st.lists(st.integers(0, 40), max_size=5)), max_size=15),
)
def test_the_cap_holds_whatever_the_jobs_really_cost(cap, plans):
    finished = set()

    def job(name, cost, pages):
        async def work(fetch):
            for page in pages:
                await fetch(Request(f"https://site.example/{page}"))
            finished.add(name)

        return run.Job(name, cost, work)

    jobs = [job(str(number), *plan) for number, plan in enumerate(plans)]
    sender = CountingSender()
    with patch.object(run, "Replay", return_value=sender):
        options, limits = FetchOptions(progress=Mock(), replay=Mock()), run.Limits(cap, 60)
        tally = run.fetch_all(jobs, Addresses([], {}), options, limits, date(2026, 1, 1))
    assert len(set(sender.sent)) == len(sender.sent) == tally.fetches.made <= cap
    assert sorted([*finished, *tally.deferred]) == sorted(each.name for each in jobs)
    if sum(max(cost, len(pages)) for cost, pages in plans) <= cap:
        assert not tally.deferred


def index_of(project, server, packages):
    project.configure(indexes=f'[indexes]\npypi = "{server.url}"')
    project.write("requirements.txt", "".join(f"p{n:02}==1.0\n" for n in range(packages)))
    for number in range(packages):
        server.serve(pypi(f"p{number:02}", ["1.0", "2.0"], index=server.url))


def checks(report):
    return [item["check"] for item in report["items"]]


@pytest.mark.parametrize("cap", [1, 3, 7, 30])
def test_a_small_cap_gives_whole_answers(project, server, cap):
    index_of(project, server, 12)
    report = project.json(f"freshness check --max-fetches {cap}")
    assert checks(report) == ["ok"] * (cap // 3) + ["deferred"] * (12 - cap // 3)
    assert (len(server.seen), report["exit"]) == (cap, 3)
    assert report["items"][-1]["last_checked"] is None


def test_the_default_cap_finishes_a_first_run(project, server):
    index_of(project, server, 60)
    report = project.json("freshness check")
    assert (set(checks(report)), report["fetches"]) == ({"ok"}, {"made": 180, "max": 770})


def test_the_next_run_takes_up_what_was_deferred(project, server):
    index_of(project, server, 4)
    project.json("freshness check --max-fetches 6")
    assert checks(project.json("freshness check --max-fetches 6")) == ["deferred"] * 2 + ["ok"] * 2


def test_the_table_gives_a_command_that_finishes(project, server):
    index_of(project, server, 4)
    table = project.run("freshness check --max-fetches 4").stdout
    command = table.partition("To finish:\n")[2].replace("\\\n", "").splitlines()[0]
    assert set(checks(project.json(command))) == {"ok"}


def test_redirect_hops_count(project, server):
    index_of(project, server, 1)
    server.routes = {f"/moved{path}": answer for path, answer in server.routes.items()}
    server.fallback = lambda handler: redirect(f"/moved{handler.path}")
    reports = [project.json(f"freshness check --max-fetches {cap}") for cap in (5, 6)]
    assert (list(map(checks, reports)), len(server.seen)) == ([["deferred"], ["ok"]], 11)


def test_retries_take_nothing_from_other_items(project, server):
    index_of(project, server, 5)
    server.routes["/simple/p00/"] = Answer(status=500)
    report = project.json("freshness check --max-fetches 15")
    assert checks(report) == ["source_unreachable"] + ["ok"] * 4


def test_models_come_before_tools_and_direct_pins_before_the_rest(project):
    feeds = [
        feed_watch("t", "1", "https://t.example/"),
        watch("m", "1", kind="model", release_feed="https://m.example/"),
    ]
    project.configure(*feeds)
    packages = {f"node_modules/{name}": {"version": "1.0.0"} for name in ("a", "z")}
    project.write(
        "package-lock.json",
        {"lockfileVersion": 3, "packages": {"": {"dependencies": {"z": "1"}}, **packages}},
    )
    project.upstream_says({})
    order = ["model:m@1", "tool:t@1", "pkg:npm/z@1.0.0", "pkg:npm/a@1.0.0"]
    for cap in (1, 2, 3):
        items = by_id(project.json(f"freshness check --replay cassette.har --max-fetches {cap}"))
        assert {name for name in items if items[name]["check"] != "deferred"} == set(order[:cap])


def test_one_address_is_read_once_for_all_its_pins(project):
    project.configure(*(watch("pkg:npm/oakpipe", version) for version in ("1.0.0", "2.0.0")))
    report = project.replay("freshness check --max-fetches 3", npm("oakpipe", ["1.0.0", "2.0.0"]))
    assert (checks(report), report["fetches"]["made"]) == (["ok", "ok"], 3)
