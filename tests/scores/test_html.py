import pytest

from tests.scores.test_retirement import LARKWORKS, NOTICES, check_models
from tests.support.browser import (
    attributes,
    choose,
    expanded,
    names,
    needs_browser,
    opened,
    overflow,
    tiles,
    written,
)
from tests.support.project import DAY
from tests.support.results import imported, record
from tests.support.upstream import Answer, board

pytestmark = needs_browser

URL = "https://board.example/results.json"


def refresh(project, day, **scores):
    rows = [{"model": name, "score": value} for name, value in scores.items()]
    project.replay("scores refresh", {URL: rows}, day)


@pytest.fixture
def kiln(project):
    """lark goes from 60 to 80 to 70, and our run gives 40."""
    project.configure(board(URL, 'setup = { hardware = "GPU A" }\nsubject_version = "1.0"'))
    for day, value in (("2026-03-01", 60), ("2026-03-11", 80), ("2026-03-16", 70)):
        refresh(project, day, lark=value, wren=35, heron=70)
    ours = record(40, "lab", by="our_run", day="2026-03-21")
    imported(project, ours, day="2026-03-21")
    return project


def versions(row):
    return row.locator(".version").all_text_contents()


def test_a_plot_holds_each_version_and_our_runs(kiln):
    with opened(written(kiln, "scores flag", "2026-03-21")) as page:
        assert page.inner_text("h1") == "1 of 4 scores needs action"
        row = page.locator(".row:visible")
        row.locator("summary").click()
        assert row.locator(".badge").all_inner_texts() == ["Contradicted", "Revised"]
        assert versions(row) == [
            "70% on 2026-03-16, version 3: 80% → 70%",
            "80% on 2026-03-11, version 2: 60% → 80%",
            "60% on 2026-03-01, version 1",
        ]
        superseded = attributes(row.locator("g.superseded circle"), "cx", "cy")
        assert superseded == [("4.0%", "52.0%"), ("50.0%", "20.0%")]
        # Its line ends on the day that it was last seen.
        assert attributes(row.locator("g.standing line"), "x1", "x2") == [("73.0%", "73.0%")]
        assert attributes(row.locator("svg svg"), "x", "y") == [("96.0%", "84.0%")]
        assert row.locator(".runs").inner_text() == "40% on 2026-03-21"


def test_the_history_stops_at_the_date_of_the_report(kiln):
    with opened(written(kiln, "scores flag", "2026-03-12")) as page:
        assert page.inner_text("h1") == "Nothing needs action"
        row = expanded(page, "lark 1.0")
        assert [text[:3] for text in versions(row)] == ["80%", "60%"]
        assert page.locator("path.ours").count() == 0


def test_ranks_stay_within_their_groups(kiln):
    seconds = {"name": "Sprint", "direction": "lower", "unit": "s", "day": "2026-03-21"}
    runs = [record(8, "slow", **seconds), record(2, "fast", **seconds), record(5, name="Alone")]
    imported(kiln, runs, name="more.json", day="2026-03-21")
    report = written(kiln, "scores flag", "2026-03-21")
    first = report.read_bytes()
    assert written(kiln, "scores flag", "2026-03-21").read_bytes() == first
    with opened(report, viewport={"width": 320, "height": 640}) as page:
        choose(page, "All")
        groups = page.locator(".group").all()
        assert [g.locator(".rank, .value").all_text_contents() for g in groups] == [
            ["1/4", "70%", "1/4", "70%", "3/4", "40%", "4/4", "35%"],
            ["1/2", "2 s", "2/2", "8 s"],
            ["\N{EN DASH}", "5%"],
        ]
        assert attributes(groups[1].locator("rect"), "width") == [("25.0%",), ("100.0%",)]
        assert "lower is better" in groups[1].locator("h2").inner_text()
        assert overflow(page) == 0


def test_the_scores_of_an_unread_board_do_not_look_fine(kiln):
    kiln.upstream_says({URL: Answer(status=503)}, "2026-03-22")
    with opened(written(kiln, "scores refresh --replay cassette.har", "2026-03-22")) as page:
        assert "HTTP 503" in page.inner_text("#unread li")
        choose(page, "Could not tell")
        assert names(page) == ["heron 1.0", "lark 1.0", "wren 1.0"]


def test_a_blank_leaves_a_gap_and_a_lost_row_is_missing(project):
    project.configure(board(URL, 'setup = { hardware = "GPU A" }'))
    refresh(project, "2026-03-01", lark=60, wren=1, heron=2)
    refresh(project, DAY, lark=None, wren=1)
    with opened(written(project, "scores flag", DAY)) as page:
        assert tiles(page)[:3] == ["2 Needs action", "1 Missing", "1 Could not tell"]
        row = expanded(page, "lark")
        assert row.locator(".value").inner_text() == "no number"
        assert attributes(row.locator(".plot g"), "class") == [("superseded",)]
        assert row.locator(".jump").count() == 0


def test_only_web_addresses_become_links(project):
    web = 'https://blog.example/?a="><b>'
    refs = [web, "javascript:alert(1)", "data:text/html,<b>", "//blog.example", "https://a b"]
    imported(project, [record(n, ref, name="</title><i>") for n, ref in enumerate(refs)])
    with opened(written(project, "scores flag", DAY)) as page:
        assert attributes(page.locator("a"), "href") == [(web,)]
        said = [
            text.split("read")[0].strip() for text in page.locator(".evidence").all_text_contents()
        ]
        assert sorted(said) == sorted(refs)
        assert page.text_content(".group h2").startswith("</title><i> 2, pass rate")


def test_bare_facts_have_no_history(project):
    facts = {"id": "a", "reported_by": "vendor", "observed_at": "2025-01-01", "value": 1}
    project.write("facts.json", {"as_of": DAY, "scores": [facts]})
    with opened(written(project, "scores flag --facts facts.json", DAY)) as page:
        row = expanded(page, "a")
        assert row.locator(".badge").all_inner_texts() == ["Stale"]
        assert row.locator(".evidence").inner_text() == "None is recorded."


def test_a_report_of_changes_keeps_the_ranks_among_all(kiln):
    with opened(written(kiln, "scores flag --since 2026-03-02", "2026-03-12")) as page:
        assert page.inner_text("h1") == "1 score changed since 2026-03-02"
        assert (page.inner_text(".rank"), page.inner_text(".gist")) == ("1/3", "60% → 80%")


def test_an_imported_claim_shows_our_run_that_a_board_lists(project):
    ours = 'setup = { hardware = "GPU A" }\nsubject_version = "1.0"\nreported_by = "our_run"'
    project.configure(board(URL, ours))
    refresh(project, DAY, lark=40)
    project.write("claim.json", record(70))
    with opened(written(project, "scores import claim.json", DAY)) as page:
        assert page.locator(".runs").text_content() == f"40% on {DAY}"


def test_a_refresh_shows_what_moved_on_a_hosted_board(project):
    project.configure(board(URL, "required_setup_fields = []"))
    refresh(project, "2026-03-01", lark=79.6, wren=35, pipit=20)
    rows = {"lark": 81.3, "wren": 35, "<b>heron": 88.123456789}
    project.upstream_says({URL: [{"model": n, "score": v} for n, v in rows.items()]}, DAY)
    report = written(project, "scores refresh --replay cassette.har", DAY)
    with opened(report, viewport={"width": 320, "height": 640}) as page:
        assert page.locator(".moves li").all_text_contents() == [
            "<b>heron 88.123%; lark led with 79.6%",
            "lark 79.6% → 81.3%",
            "<b>heron 88.123%",
            "pipit was 20%",
        ]
        assert page.inner_text("h1") == "1 of 4 scores needs action"
        assert "hardware" not in page.text_content("main")
        assert "● last listed" in expanded(page, "pipit").locator("figcaption").text_content()
        choose(page, "New leader")
        assert names(page) == ["<b>heron"]
        badges = page.locator(".row:not([hidden]) .badge").all_text_contents()
        assert badges == ["Listed", "New leader", "New"]
        choose(page, "All")
        assert overflow(page) == 0


def test_a_change_is_not_hidden_by_unknown_hardware(project):
    project.configure(board(URL))
    refresh(project, "2026-03-01", lark=79.6, wren=35)
    refresh(project, DAY, lark=81.3, wren=35)
    with opened(written(project, "scores flag", DAY)) as page:
        gists = page.locator(".gist").all_text_contents()
        assert gists == ["79.6% → 81.3%", "The hardware is unknown."]


def test_a_retired_model_and_a_quiet_board_are_marked(project):
    project.configure(board(URL, "required_setup_fields = []"), LARKWORKS)
    check_models(project, "lark-2")
    for day in (DAY, "2026-07-01"):
        refresh(project, day, **{"lark-2": 60, "lark-3": 70})
    with opened(written(project, "scores flag", "2026-07-01")) as page:
        assert names(page) == ["lark-2"]
        row = expanded(page, "lark-2")
        assert row.locator(".badge").all_text_contents() == ["Model retired"]
        assert attributes(row.locator("dd a"), "href") == [(NOTICES,)]
        assert f"kiln has had no new row since {DAY}" in page.inner_text("#notes")
