import socket
from datetime import date

import pytest

from fetcher.items.fleet import run
from fetcher.ledger import Ledger, lease
from tests.items.test_priority import locked
from tests.support import browser
from tests.support.project import DAY, Project, by_id, unknowns
from tests.support.upstream import atom, feed_watch, pypi

ADVISORY = {"id": "PYSEC-2026-1", "fixed_in": ["1.0.1"], "summary": "<b>bold</b> | @all"}
PUBLIC = "https://pypi.example"


def dashwick(index, advisories=(ADVISORY,)):
    return pypi("dashwick", ["1.0.0", "1.0.1"], advisories={"1.0.0": list(advisories)}, index=index)


def repository(project, name, pins, *settings, index=PUBLIC):
    made = Project(project.root / name)
    osv = "" if index == PUBLIC else f'[mirrors]\n"https://api.osv.dev" = "{index}"'
    made.configure(*settings, osv, indexes=f'[indexes]\npypi = "{index}"\n')
    made.write("requirements.txt", pins)
    return made


def by_path(report):
    return {each["path"]: each for each in report["repositories"]}


@pytest.fixture
def two(project, server):
    server.serve(dashwick(server.url) | pypi("oakpipe", ["3.0"], index=server.url))
    repository(project, "till", "dashwick==1.0.0\n", index=server.url)
    repository(project, "web", "oakpipe==3.0\ndashwick==1.0.0\n", index=server.url)
    return project


def test_no_address_is_asked_twice_and_each_ledger_has_its_own(two, server):
    report = two.json("freshness fleet till web ./till/")
    assert len(set(server.paths)) == len(server.paths) == report["fetches"]["made"]
    (finding,) = report["findings"]
    users = [(each["path"], each["used_in"][0]["line"]) for each in finding["used_by"]]
    assert (users, report["exit"]) == ([("till", 1), ("web", 2)], 1)
    for name, each in by_path(report).items():
        assert Project(two.root / name).json("freshness scan")["items"] == each["items"]
    assert not two.ledger.exists()


def test_each_is_judged_by_its_own_settings(two, server):
    repository(two, "web", "dashwick==1.0.0\n", '[check]\nfail_on = "none"', index=server.url)
    two.write("freshness.toml", "not read [")
    fails = {path: e["fails"] for path, e in by_path(two.json("freshness fleet till web")).items()}
    assert fails["till"]
    assert not fails["web"]


def test_one_cap_holds_for_all_and_what_it_leaves_is_incomplete(two, server):
    report = two.json("freshness fleet till web --max-fetches 1")
    assert (len(server.paths), report["exit"]) == (1, 3)
    assert {e["check"] for r in report["repositories"] for e in r["items"]} == {"deferred"}


def test_a_cap_that_fits_one_repository_fits_all_that_are_like_it(two, server):
    repository(two, "web", "dashwick==1.0.0\n", index=server.url)
    needed = two.json("freshness fleet till")["fetches"]["made"]
    report = two.json(f"freshness fleet web till --max-fetches {needed}")
    assert [e["check"] for r in report["repositories"] for e in r["items"]] == ["ok", "ok"]


def test_a_mirror_hears_and_answers_only_its_own_repository(project, start_server):
    ours, theirs = start_server(), start_server()
    ours.serve(dashwick(ours.url) | pypi("secret", ["1.0"], index=ours.url))
    theirs.serve(dashwick(theirs.url, advisories=()))
    mirror = f'[mirrors]\n"{PUBLIC}" = "{{}}"\n"https://api.osv.dev" = "{{}}"'.format
    repository(project, "a", "dashwick==1.0.0\nsecret==1.0\n", mirror(ours.url, ours.url))
    b = repository(project, "b", "dashwick==1.0.0\n", 'public = ["*"]', mirror(*[theirs.url] * 2))
    project.write("a/more-requirements.txt", "-i https://wheels.corp.example\nhidden==1.0\n")
    report = project.json("freshness fleet b a")
    assert "secret" not in str(theirs.paths)
    assert "hidden" not in str(ours.paths + theirs.paths)
    actions = {p: by_id(e)["pkg:pypi/dashwick@1.0.0"]["action"] for p, e in by_path(report).items()}
    assert actions == {"a": "tombstone", "b": "refresh"}
    assert [[use["path"] for use in e["used_by"]] for e in report["findings"]] == [["a"], ["b"]]
    assert b"secret" not in b.ledger.read_bytes()
    assert "different [mirrors]" in project.refuses("freshness fleet a b --record all.har")


@pytest.mark.parametrize("order", ["a b", "b a"])
def test_a_private_host_that_one_names_is_not_opened_to_another(
    project, server, monkeypatch, order
):
    """Both lead to the same address, but only one repository's own settings name its host."""
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: real("127.0.0.1", *a, **k))
    host = f"https://git.wood.example:{server.server_port}"
    repository(project, "a", "", feed_watch("saw", "1.0", f"{host}/feed"))
    hook = f"repos:\n  - repo: {host}/saw\n    rev: v1.0\n"
    for name in "ab":
        project.write(f"{name}/.pre-commit-config.yaml", hook)
    server.routes["/feed"] = atom("1.0")
    found = by_path(project.json(f"freshness fleet {order} --timeout 2"))
    said = {p: unknowns(by_id(e)[f"repository:{host}/saw@v1.0"]) for p, e in found.items()}
    assert "a private address" in said["b"]
    assert "a private address" not in said["a"]


@pytest.mark.parametrize(
    ("file", "problem"),
    [
        ("freshness.toml", "not valid TOML"),
        (".freshness/ledger.sqlite", "not a database"),
        (".freshness", "cannot be written"),
        (None, "no such folder"),
    ],
)
def test_a_broken_repository_stops_no_other_and_never_passes(two, server, file, problem):
    if file:
        repository(two, "bad", "oakpipe==3.0\n", index=server.url).write(file, "[broken" * 99)
    report = two.json("freshness fleet bad web --fail-on none")
    bad, web = report["repositories"]
    assert problem in bad["problem"]
    assert (unknowns(bad), bad["fails"], report["exit"]) == (bad["problem"], ["incomplete"], 3)
    assert [each["check"] for each in web["items"]] == ["ok", "ok"]
    for form in ("table", "markdown", "html"):
        assert "1 not checked" in two.run(f"freshness fleet bad --format {form}").stdout


def test_a_repository_that_another_run_holds_is_left_alone(two):
    with Ledger.open(two.root / "till") as ledger:
        with ledger.transaction():
            held = lease.held(ledger, "check", date(2026, 1, 1), 600)
            held.__enter__()
        till, web = two.json("freshness fleet till web")["repositories"]
        held.__exit__(None, None, None)
    assert "another run holds" in till["problem"]
    assert web["counts"]["tombstone"] == 1


def test_a_fault_of_our_own_in_one_repository_stops_no_other(two, monkeypatch):
    real = run.watched_items
    monkeypatch.setattr(run, "watched_items", lambda c: real(c) if c.root.name == "web" else 1 / 0)
    till, web = two.json("freshness fleet till web")["repositories"]
    assert ("ZeroDivisionError" in till["problem"], web["problem"]) == (True, None)


def test_a_mistake_in_an_option_is_bad_input(two):
    assert "--fail-on" in two.refuses("freshness fleet till --fail-on advisry")


def test_the_table_and_markdown_name_the_users_and_keep_text_as_text(two):
    table = " ".join(two.run("freshness fleet till web").stdout.split())
    assert "web failed 2 1 0 0 0 0 0" in table
    assert "Used by 2: till (requirements.txt:1), web (requirements.txt:2)" in table
    text = two.run("freshness fleet till web --format markdown").stdout
    assert "&lt;b&gt;bold&lt;/b&gt; \\|" in text


@browser.needs_browser
def test_the_page_shows_the_totals_and_who_uses_a_finding(two):
    path = browser.written(two, "freshness fleet till web gone", DAY)
    with browser.opened(path, viewport={"width": 390, "height": 800}) as page:
        assert page.inner_text("h1") == "2 of 3 repositories failed"
        assert browser.tiles(page) == ["1 All", "1 Tombstone"]
        assert page.locator(".totals .badge").all_text_contents() == [
            *["failed"] * 2,
            "not checked",
        ]
        row = browser.expanded(page, "pkg:pypi/dashwick@1.0.0")
        assert row.locator("dt").all_text_contents() == ["till", "web"]
        assert "<b>bold</b>" in row.text_content()
        assert browser.overflow(page) == 0


def beside_a_private_index(project, option, *settings, indexes=""):
    project.write("a/requirements.txt", f"{option} https://wheels.corp.example\ndashwick==2.0\n")
    Project(project.root / "b").configure(*settings, indexes=indexes)
    project.write("b/requirements.txt", "dashwick==1.0.0\n")


@pytest.mark.parametrize("order", ["a b", "b a"])
@pytest.mark.parametrize("option", ["--index-url", "--extra-index-url"])
def test_a_name_that_is_private_in_one_is_sent_for_no_other(project, order, option):
    beside_a_private_index(project, option)
    report = project.replay(f"freshness fleet {order}", {})
    other = by_path(report)["b"]
    assert (report["fetches"]["made"], other["items"], other["fails"]) == (0, [], ["incomplete"])
    assert "a shows that pkg:pypi/dashwick may be private" in unknowns(other)


def test_a_repository_can_say_that_the_name_is_public(project):
    beside_a_private_index(project, "--index-url", 'public = ["pkg:pypi/dashwick"]')
    found = by_path(project.replay("freshness fleet a b", {}))
    assert (len(found["a"]["items"]), found["b"]["items"][0]["check"]) == (0, "source_unreachable")


def test_a_declared_index_is_still_asked_and_no_third_party(project, server):
    server.serve(dashwick(server.url))
    mirror = f'[mirrors]\n"https://api.osv.dev" = "{server.url}"'
    beside_a_private_index(
        project, "--index-url", mirror, indexes=f'[indexes]\npypi = "{server.url}"\n'
    )
    assert by_path(project.json("freshness fleet a b"))["b"]["items"][0]["advisories"]
    assert not any("vulns" in path for path in server.paths)


LOADS = 'from transformers import AutoModel\nAutoModel.from_pretrained("acme/secret-7b"{})\n'
HOOK = "repos: [{{repo: '{}acme/secret.git', rev: v1}}]"


@pytest.mark.parametrize(
    ("shows_it", "uses_it"),
    [
        (
            {
                "Chart.yaml": "name: shop",
                "values.yaml": "image: {repository: acme/secret, tag: '1'}",
                "env/prod.yaml": "image: {registry: registry.internal}",
            },
            {"Dockerfile": "FROM acme/secret:2"},
        ),
        (
            {"a.py": LOADS.format(", local_files_only=True")},
            {"a.py": LOADS.format("").replace("acme", "Acme")},
        ),
        (
            {".pre-commit-config.yaml": HOOK.format("git@github.com:")},
            {".pre-commit-config.yaml": HOOK.format("https://github.com/")},
        ),
    ],
)
def test_an_image_a_hub_id_or_a_repository_is_held_back_as_a_package_is(project, shows_it, uses_it):
    for folder, files in {"a": shows_it, "b": uses_it}.items():
        for name, text in files.items():
            project.write(f"{folder}/{name}", text)
    report = project.replay("freshness fleet b a", {})
    assert report["fetches"]["made"] == 0
    assert "a shows that" in unknowns(by_path(report)["b"])
    project.write("b/freshness.toml", 'public = ["*/acme/secret*"]')
    assert project.replay("freshness fleet b a", {})["fetches"]["made"]


def test_a_private_parent_pom_is_read_for_no_other(project):
    named = "<groupId>corp.acme</groupId><artifactId>base</artifactId><version>1</version>"
    pom = "<project>{}<dependencies><dependency>{}</dependency></dependencies></project>"
    own = "<repository><id>central</id><url>https://maven.corp.example</url></repository>"
    project.write("a/pom.xml", pom.format(f"<repositories>{own}</repositories>", named))
    managed = "<groupId>org.oak</groupId><artifactId>oak</artifactId>"
    child = f"<parent>{named}</parent><groupId>org.shop</groupId>"
    project.write("b/pom.xml", pom.format(child, managed))
    assert project.replay("freshness fleet b", {})["fetches"]["made"]
    assert project.replay("freshness fleet a b", {})["fetches"]["made"] == 0


def test_development_shows_and_comes_after_production(project):
    answers = locked(Project(project.root / "a"), {"ash": "HIGH dev", "yew": "HIGH"})
    report = project.replay("freshness fleet a", answers)
    assert [each["id"] for each in report["findings"]] == ["pkg:npm/yew@1.0.0", "pkg:npm/ash@1.0.0"]
    table = project.run(f"freshness fleet a --replay cassette.har --as-of {DAY}").stdout
    assert (table.count(", development)"), table.count("high")) == (1, 2)
