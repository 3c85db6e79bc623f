"""The HTML report of about 400 items. One check and one browser page serve every test."""

import re
from contextlib import ExitStack
from itertools import pairwise
from types import SimpleNamespace

import pytest

from tests.support import long_project
from tests.support.browser import (
    choose,
    expanded,
    names,
    needs_browser,
    opened,
    overflow,
    settle,
    tiles,
    written,
)
from tests.support.project import DAY

pytestmark = needs_browser

ALDER, BIRCH, CEDAR, YEW = (f"pkg:npm/{name}@1.0.0" for name in long_project.SEVERITIES)
IN_ROOT = sorted(f"pkg:pypi/{name}@1.0" for name in long_project.IN_ROOT)
STEP_PARTS = "> b, > div > a, p > .state, p > code, .command"
PHONE = {"width": 390, "height": 660}


@pytest.fixture(scope="module")
def shared():
    with ExitStack() as stack:
        yield SimpleNamespace(stack=stack, page=None)


@pytest.fixture
def page(shared, project):
    # Made by the first test, so that the commands run under a test's guards.
    if shared.page is None:
        long_project.set_up(project)
        shared.table = project.run(f"freshness scan --as-of {DAY}").stdout
        shared.report = written(project, "freshness scan", DAY)
        shared.page = shared.stack.enter_context(opened(shared.report))
    shared.page.set_viewport_size({"width": 1200, "height": 800})
    shared.page.goto(shared.report.as_uri())
    return shared.page


def closed_row(page, name):
    summary = page.locator(f'.row[data-name="{name}"] > summary')
    summary.scroll_into_view_if_needed()
    settle(page)
    return " ".join(summary.inner_text().split())


def found(page, words):
    page.fill("#search", words)
    return names(page)


def test_it_opens_with_the_terminals_first_steps(page, shared):
    assert page.inner_text("main > section h2") == "Do these first"
    steps = [
        "{}. {} {}; {} {}".format(*step.locator(STEP_PARTS).all_inner_texts())
        for step in page.locator(".step").all()
    ]
    printed = shared.table.partition("DO THESE FIRST\n")[2].partition("\n\n")[0]
    unwrapped = printed.replace("\\\n", "")
    assert len(steps) == 10
    assert steps == [" ".join(each.split()) for each in re.split(r"\n(?=\d)", unwrapped)]
    assert page.locator(".step").first.inner_text().split() == [
        *("1", "Replace", "model:lark-0", "with", "wren-1", "ended", "2026-02-08"),
        *("freshness.toml:1", "freshness", "show", "model:lark-0"),
    ]
    page.select_option("[name=ecosystem]", "npm")
    page.locator(".step a").nth(1).click()
    assert page.inner_text(".row[open] summary:focus b") == "pkg:generic/zinc@1.0.0"


def test_ending_soon_has_every_model_and_runtime_that_stops(page):
    choose(page, "Ending soon")
    models = [f"model:lark-{n}" for n in range(1, 10)]
    runtimes = [f"pkg:generic/{name}@1.0.0" for name in ("kiln", "loam", "moss", "zinc")]
    assert sorted(names(page)) == models + runtimes


def test_each_control_narrows_the_rows(page):
    def rows_with(**controls):
        for name in ("manifest", "ecosystem", "severity", "use"):
            page.select_option(f"[name={name}]", value=controls.get(name, ""))
        return names(page)

    assert sorted(rows_with(manifest="requirements.txt")) == IN_ROOT
    assert rows_with(ecosystem="model") == [f"model:{name}" for name in long_project.MODELS]
    assert rows_with(severity="critical") == [YEW, BIRCH]
    assert rows_with(severity="critical", use="production") == [YEW]
    assert rows_with(use="development") == [BIRCH]
    assert rows_with(use="development", ecosystem="pypi") == []
    page.click("#no-match button")
    assert page.inner_text("#shown") == "396 of 396 shown, and 1 skipped"


def test_a_search_matches_names_and_no_hidden_text(page):
    assert found(page, "ms") == ["pkg:npm/ms@1.0.0"]
    assert found(page, "sha256") == []
    assert sorted(found(page, "requirements.txt")) == IN_ROOT
    assert found(page, "test-cedar") == [CEDAR]  # its advisory
    assert found(page, "Down_Under") == ["pkg:pypi/down-under@1.0"]
    for copied in ("pkg:npm/%40oak/pipe@1.0.0", "@\u2060oak/pipe"):
        assert found(page, copied) == ["pkg:npm/@oak/pipe@1.0.0"]


def test_a_search_looks_past_the_tile_and_finds_what_was_skipped(page):
    choose(page, "Tombstone")
    assert found(page, "root20") == ["pkg:pypi/root20@1.0"]
    assert not page.is_visible("#skipped")
    assert found(page, "fernlib") == []
    assert "comes from an address that is no index" in page.text_content(".skip:visible")
    assert not page.is_visible("#no-match")


def test_the_filters_survive_a_reload(page, shared):
    page.fill("#search", "job1")
    choose(page, "Refresh")
    page.select_option("[name=manifest]", "jobs/requirements.txt")
    page.select_option("#sort", "Name")
    page.reload()
    assert page.input_value("#search") == "job1"
    assert names(page) == ["pkg:pypi/job1@1.0", "pkg:pypi/job11@1.0"]

    page.goto(f"{shared.report.as_uri()}#view=gone&manifest=gone.txt&sort=gone&search=yew")
    settle(page)
    assert names(page) == [YEW]


def test_rows_follow_the_priority_and_say_how_bad_and_what_to_do(page):
    shown = names(page)
    assert shown[:3] == ["model:lark-0", "pkg:generic/zinc@1.0.0", "model:lark-1"]
    assert shown[13:17] == [YEW, BIRCH, CEDAR, ALDER]
    assert "ends in 10 days" in closed_row(page, shown[1])
    assert closed_row(page, BIRCH).startswith(
        f"Tombstone {BIRCH} critical advisory, development "
        "Stop using this version: upgrade to 1.0.1 with npm update birch."
    )


def test_a_first_check_that_failed_shows_its_failure(page):
    choose(page, "Could not tell")
    (name,) = names(page)
    assert "HTTP 403" in closed_row(page, name)
    assert not re.search("Never checked|freshness check", expanded(page, name).text_content())


def test_every_count_is_the_terminals(page, shared):
    said = re.findall(r"^([A-Za-z ]+)(?: \(|: )(\d+)", shared.table, re.MULTILINE)
    in_terminal = {name.capitalize(): int(number) for name, number in said}
    on_tiles = {name: int(n) for n, name in (each.split(" ", 1) for each in tiles(page))}
    with_findings = ["Tombstone", "Replace", "Ask owner", "Refresh"]
    for name in (*with_findings, "Could not tell", "Muted", "Up to date"):
        choose(page, name)
        assert on_tiles[name] == in_terminal[name] == len(names(page))
    assert on_tiles["Ending soon"] == in_terminal["Ending soon"] + 9
    assert "9 also counted elsewhere" in page.inner_text(".tile:has([value=ending])")
    assert sum(on_tiles[name] for name in with_findings) == 202
    assert page.inner_text("h1") == "202 of 396 items have findings"
    assert "396 items, 202 with findings" in page.inner_text(".lead")
    assert page.inner_text(".lead") in " ".join(shared.table.split())


def test_on_a_phone_the_timelines_labels_stand_apart(page):
    page.set_viewport_size(PHONE)
    labels = page.locator(".axis text")
    assert labels.all_text_contents() == ["Jul", "Jan 2027", "Jul", "Jan 2028"]
    boxes = [each.bounding_box() for each in labels.all()]
    assert min(b["x"] - a["x"] - a["width"] for a, b in pairwise(boxes)) > 24
    assert overflow(page) == 0


def test_on_a_phone_a_tapped_tile_brings_its_rows_and_meaning_into_view(page):
    page.set_viewport_size(PHONE)
    for tile, meaning in (("Tombstone", "Do not use this version"), ("Ask owner", "has to decide")):
        page.locator("#views").evaluate("tiles => tiles.scrollIntoView({block: 'end'})")
        choose(page, tile)
        box = page.locator(".row:visible").first.bounding_box()
        assert 0 < box["y"] < PHONE["height"] - box["height"]
        assert page.is_visible("#meaning")
        assert meaning in page.inner_text("#meaning")


def test_a_quote_is_printed_once_and_a_tables_under_its_columns(page):
    row = expanded(page, "model:lark-1")
    cells = row.locator("blockquote div").all_text_contents()
    assert cells == ["Model lark-1", "Shutdown date 2026-03-30", "Replacement wren-1"]
    assert "|" not in row.text_content()
    assert expanded(page, "pkg:npm/leaf0@1.0.0").text_content().count("No longer kept.") == 1


def test_it_works_by_keyboard(page):
    for key in ("Tab", "Tab", "Enter", "ArrowRight"):  # the theme, the full list, the next tile
        page.keyboard.press(key)
    assert names(page) == ["model:lark-0", YEW, BIRCH, CEDAR, ALDER]
    page.keyboard.press("/")
    page.keyboard.type("CEDAR npm/")
    for key in ("Enter", *["Tab"] * 6, "Enter"):
        page.keyboard.press(key)
    assert page.get_attribute(".row[open]", "data-name") == CEDAR
