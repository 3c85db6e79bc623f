"""`freshness doctor` against real servers on loopback."""

import json
from urllib.parse import urlsplit

import pytest

from fetcher.ecosystems import ECOSYSTEMS, index_urls
from fetcher.models.providers import built_in, built_in_urls
from fetcher.settings import Settings
from fetcher.settings.leaderboard import presets, with_preset
from tests.support.pages import html, table
from tests.support.project import SHARED, corpus_index, needs_shared
from tests.support.upstream import PYPI, Answer, pypi, watch

ANTHROPIC, MODELS = (page.url for _, page in built_in().named("anthropic").pages())
NOTICES = table("Model | Status | Retirement date", "claude-lark-1 | Retired | 2020-01-05")
POLICY = (
    "# Lifecycle\n\nA deprecated model, such as `claude-lark-1` may one day be, is retired later."
)
SHELL = html('<div id="root"></div><script src="/app.js"></script>')


def serve(project, server, answers):
    """Each host is mirrored by a folder of the server."""
    of_ecosystems = [url for each in ECOSYSTEMS.values() for url in each.other_hosts]
    of_ecosystems += ["https://registry-1.docker.io", "https://hub.docker.com", "https://ghcr.io"]
    of_ecosystems += index_urls(Settings()).values()
    boards = (with_preset({"preset": name})["url"] for name in presets())
    hosts = {urlsplit(url).netloc for url in (*answers, *built_in_urls(), *of_ecosystems, *boards)}
    mirrors = (f'"https://{host}" = "{server.url}/{host}"' for host in sorted(hosts))
    project.configure("[mirrors]", *mirrors)
    server.serve({url.replace("https:/", ""): answer for url, answer in answers.items()})


def statuses(report):
    return {each["source"]: each["status"] for each in report["sources"]}


def test_pages_that_answer_as_expected_pass(project, server):
    serve(project, server, {ANTHROPIC: NOTICES, MODELS: "Use `claude-lark-2`."})
    report = project.json("freshness doctor anthropic")
    assert statuses(report) == {"anthropic notices": "ok", "anthropic models": "ok"}
    assert (report["exit"], project.ledger.exists()) == (0, False)


@pytest.mark.parametrize(
    ("answer", "status", "code"),
    [
        (POLICY, "changed", 1),
        (SHELL, "changed", 1),
        (Answer(status=404), "moved", 1),
        (Answer(status=503), "unreachable", 3),
    ],
    ids=["policy page", "script shell", "404", "503"],
)
def test_a_page_that_was_replaced_is_named(project, server, answer, status, code):
    serve(project, server, {ANTHROPIC: answer, MODELS: "Use `claude-lark-2`."})
    report = project.json("freshness doctor anthropic")
    assert statuses(report) == {"anthropic notices": status, "anthropic models": "ok"}
    assert report["exit"] == code
    for form in ("table", "markdown"):
        assert "model-deprecations" in project.run(f"freshness doctor anth --format {form}").stdout


def test_a_fallback_address_will_do(project, server):
    serve(project, server, {ANTHROPIC.removesuffix(".md"): NOTICES})
    result = project.run("freshness doctor", "anthropic notices")
    assert (result.exit_code, ANTHROPIC in result.stdout) == (0, True)


@pytest.mark.parametrize(("yanked", "status"), [({"2.32.0": True}, "ok"), ({}, "changed")])
def test_an_index_must_give_the_known_answer(project, yanked, status):
    answers = pypi("requests", ["2.32.0", "2.32.1"], yanked=yanked)
    assert statuses(project.replay("freshness doctor pypi", answers))["PyPI"] == status


def test_it_keeps_to_the_cap(project, server):
    serve(project, server, {ANTHROPIC: NOTICES, MODELS: "Use `claude-lark-2`."})
    report = project.json("freshness doctor anthropic --max-fetches 2")
    assert statuses(report) == {"anthropic notices": "ok", "anthropic models": "deferred"}
    assert (report["exit"], len(server.paths)) == (3, 2)


def test_an_unknown_name_is_refused(project):
    assert "did you mean 'openai'" in project.refuses("freshness doctor opnai")


@pytest.mark.parametrize(("answers", "is_suggested"), [({}, True), (pypi("ash", ["1.0"]), False)])
def test_one_missing_package_is_no_fault_of_its_index(project, answers, is_suggested):
    project.write("requirements.txt", "ash==1.0\nelm==1.0")
    project.replay("freshness check", answers)
    assert ("freshness doctor" in project.run("freshness scan").stdout) == is_suggested


def test_a_report_suggests_it_when_a_built_in_source_fails(project):
    own = watch("lark-2", kind="model", deprecation_page="https://vendor.example/d")
    for table_, is_suggested in ((own, False), (watch("claude-lark-1", kind="model"), True)):
        project.configure(table_)
        project.check({})
        assert ("freshness doctor" in project.run("freshness scan").stdout) == is_suggested
    project.configure('[[leaderboard]]\npreset = "bfcl"')
    assert "freshness doctor" in project.run("scores refresh --replay cassette.har").stdout


def _corpus():
    answers = {}
    for folder in ("upstream", "leaderboards", "vendors"):
        for entry in corpus_index(folder):
            body = (SHARED / "corpus" / folder / entry["file"]).read_bytes()
            headers = (("content-type", entry.get("content_type", "text/plain")),)
            for url in entry.get("urls") or [entry["url"]]:
                if entry["file"].startswith("pypi/"):
                    url = PYPI + urlsplit(url).path
                answers[url.replace("/v3alpha/", "/v3/")] = Answer(
                    body, entry.get("status", 200), headers
                )
    return answers


@needs_shared
def test_every_source_of_the_corpus_passes(project, server):
    serve(project, server, _corpus())
    failed = {
        each["source"]: json.dumps(each["attempts"])
        for each in project.json("freshness doctor")["sources"]
        if each["status"] != "ok"
    }
    absent = (
        "GitHub refs",
        "Docker Hub",
        "GHCR",
        "Packagist",
        "conda",
        "pub.dev",
        "Google's Maven",
        "Gradle",
        "Helm",
        "Kubernetes",
        "Pluto",
        "CISA",
        "deepseek",
        "together",
        "fireworks",
        "cerebras",
        "perplexity",
    )
    assert "models-supported" in failed.pop("bedrock models")
    absent += ("Terraform", "OpenTofu", "endoflife.date runners")
    # The corpus has no copy of some boards.
    absent += tuple(e for e, why in failed.items() if e.endswith(" preset") and "HTTP 404" in why)
    assert {name: why for name, why in failed.items() if not name.startswith(absent)} == {}


@needs_shared
@pytest.mark.parametrize(
    ("provider", "file"), [("azure", "azure-policy.md"), ("bedrock", "moved/bedrock-policy.md")]
)
def test_a_real_policy_page_is_not_taken_for_the_notices(project, server, provider, file):
    url = built_in().named(provider).pages()[0][1].url
    serve(project, server, {url: (SHARED / "corpus/vendors" / file).read_bytes()})
    assert project.json(f"freshness doctor {provider}")["sources"][0]["status"] == "changed"
