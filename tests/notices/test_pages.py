"""Whole checks of a deprecation page: what is recorded, and what is refused."""

import pytest

from fetcher.documents import pages
from fetcher.notices import vocabulary
from tests.support.pages import PAGE, html, model_watch, table
from tests.support.project import by_id, unknowns
from tests.support.upstream import LOGIN_PAGE, pypi, watch

HEADER = "Model | Shutdown date | Replacement"
RETIRING = table(HEADER, "lark-2 | May 1, 2026 | lark-3")
SILENT = table(HEADER, "lark-1 | May 1, 2025 | lark-2")


@pytest.fixture
def lark(project):
    project.configure(model_watch())
    return project


def test_a_notice_becomes_end_of_life_on_its_date(lark):
    item = lark.check({PAGE: RETIRING})
    assert (item["flags"], item["action"], item["ends_on"]) == (
        ["deprecated_upstream"],
        "replace",
        "2026-05-01",
    )
    (notice,) = item["notices"]
    assert (notice["what"], notice["replacement"]) == ("lark-2 | May 1, 2026 | lark-3", "lark-3")
    assert notice["content_sha256"] == item["evidence"][0]["content_sha256"]
    actions = [
        lark.json(f"freshness scan --as-of {day}")["items"][0]["action"]
        for day in ("2026-04-30", "2026-05-01")
    ]
    assert actions == ["replace", "tombstone"]


def test_routine_dates_raise_nothing_until_they_come(lark):
    page = table(
        "Model | Status | Deprecation date | Retirement date",
        "lark-2 | GA | 2026-03-12 | 2026-09-01",
    )
    item = lark.check({PAGE: page})
    assert (item["flags"], item["notices"], item["ends_on"]) == ([], [], "2026-09-01")
    assert lark.json("freshness scan --as-of 2026-03-12")["items"][0]["flags"] == [
        "deprecated_upstream"
    ]


def test_a_notice_stands_through_silence_until_the_id_is_listed_as_live(lark):
    lark.check({PAGE: RETIRING})
    for page in (SILENT, "## 2024-01-01\n\n### Added\n\n- `lark-2`"):
        assert lark.check({PAGE: page}, "2026-03-11")["action"] == "replace"
    assert (
        lark.check({PAGE: table("Model | Status", "lark-2 | Active")}, "2026-03-12")["action"]
        == "none"
    )


def test_an_id_that_a_readable_page_has_no_notice_for_is_fine(lark):
    report = lark.replay("freshness check", {PAGE: SILENT})
    assert (report["exit"], report["items"][0]["check"]) == (0, "ok")


def test_an_undecided_passage_is_quoted_and_raises_no_flag(lark):
    report = lark.replay("freshness check", {PAGE: "Streaming on `lark-2` is deprecated."})
    (item,) = report["items"]
    assert (report["exit"], item["check"], item["flags"]) == (3, "partial", [])
    assert '"Streaming on lark-2 is deprecated."' in unknowns(item)


@pytest.mark.parametrize(
    "answer",
    [
        LOGIN_PAGE,
        html("<form><p>Welcome back</p><input type=password></form>", "Vendor"),
        html("<div id=root></div><script>render('lark-2')</script><noscript>Enable it</noscript>"),
        html("<p>Loading…</p>"),
        html("<h1>Deprecations</h1><p>We retire older models. They are listed below.</p><x-list>"),
        html("<h1>Pricing</h1><table><tr><th>Model<th>Price<tr><td>lark-2<td>$1</table>"),
        html("<h1>Retirements</h1><div><div>lark-2</div><div>May 1, 2026</div><div>lark-3</div>"),
        html("<table><tr><th>Model<th>Retirement date<tr><td>{{m.id}}<td>{{m.date}}</table>"),
        html("<p>The old-api-1 is deprecated.</p><h1>Models</h1><p>Loading…</p>"),
        html("<p>The old-api-1 is deprecated.</p><h1>Models</h1><p>This page has moved.</p>"),
        '{"error": "rate limited"}',
        "",
    ],
)
def test_a_sign_in_page_an_empty_page_or_a_redesign_is_never_fine(lark, answer):
    report = lark.replay("freshness check", {PAGE: answer})
    (item,) = report["items"]
    assert report["exit"] == 3
    assert item["check"] in ("source_unreachable", "partial")
    assert item["notices"] == []


@pytest.mark.parametrize(
    "body",
    [
        "<div>" * 200_000,
        "<p>" + "".join(f"<b id={n}>" for n in range(3000)) + "<p>x" * 3000,
        "<table>" + "<tr><td colspan=99999999 rowspan=99999999>x" * 2000,
        "<p>x" * 300_000,
    ],
    ids=["nesting", "unclosed", "spans", "paragraphs"],
)
def test_a_hostile_page_is_refused_and_the_other_items_finish(project, body):
    project.configure(model_watch(), watch("pkg:pypi/quillfen@1.0"))
    answers = {PAGE: html(body + "<p>lark-2 is deprecated."), **pypi("quillfen", ["1.0"])}
    items = by_id(project.replay("freshness check", answers))
    assert items["model:lark-2"]["check"] == "source_unreachable"
    assert "limit" in unknowns(items["model:lark-2"])
    assert items["pkg:pypi/quillfen@1.0"]["check"] == "ok"


def test_a_page_past_the_size_limit_is_not_parsed(lark, monkeypatch):
    monkeypatch.setattr(pages, "MAX_PAGE_BYTES", 10)
    assert "larger than the limit" in unknowns(lark.check({PAGE: RETIRING}))


def test_a_module_in_the_project_is_not_imported_by_the_parser(lark, monkeypatch):
    lark.write("msgspec.py", "raise SystemExit(1)")
    monkeypatch.chdir(lark.root)
    assert lark.check({PAGE: RETIRING + "\nOnce more."})["action"] == "replace"


def test_a_package_and_its_page_are_both_read_and_either_may_fail(project):
    project.configure(watch("pkg:pypi/quillfen@1.0.3", deprecation_page=PAGE))
    page = table("Version | Status", "1.0 | End of life", "2.0 | Supported")
    item = project.check({PAGE: page, **pypi("quillfen", ["1.0.3", "2.0"])})
    assert (item["check"], item["flags"]) == ("ok", ["newer_upstream_version", "end_of_life"])
    item = project.check({PAGE: LOGIN_PAGE}, "2026-03-11")
    assert (item["check"], item["action"]) == ("partial", "tombstone")


def test_a_selector_narrows_the_page(project):
    body = "<div id=us><p>lark-1 is deprecated.</p></div><div id=eu><p>lark-2 is deprecated.</div>"
    project.configure(model_watch(selector="#us"))
    assert project.check({PAGE: html(body)})["flags"] == []
    project.configure(model_watch(selector="#eu"))
    assert project.check({PAGE: html(body)})["flags"] == ["deprecated_upstream"]


def test_many_ids_share_one_request_and_robots_txt_governs_it(project, server):
    url = f"{server.url}/deprecations"
    server.serve({"/deprecations": RETIRING})
    project.configure(*(model_watch(f"lark-{number}", url) for number in range(40)))
    report = project.json("freshness check --as-of 2026-03-10")
    assert server.paths == ["/robots.txt", "/deprecations"]
    assert [item["id"] for item in report["items"] if item["flags"]] == ["model:lark-2"]


def test_rules_that_take_too_long_are_stopped(lark, monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_CPU_SECONDS", -1)
    assert "cannot be read within the limit" in unknowns(lark.check({PAGE: RETIRING}))


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"identity": "openai/gpt-4-0314", "kind": "model"}, "gpt-4-0314"),
        ({"identity": "GET /v1/things", "kind": "api"}, "/v1/things"),
        ({"identity": "https://api.example/v1/{id}", "kind": "api"}, "https://api.example/v1/{id}"),
    ],
)
def test_a_page_may_spell_an_identity_with_less_or_more(project, keys, named):
    project.configure(watch(deprecation_page=PAGE, **keys))
    assert project.check({PAGE: f"`{named}` was removed."})["flags"] == ["end_of_life"]
