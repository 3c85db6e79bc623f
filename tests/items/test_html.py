import hashlib
import json

import pytest
from selectolax.lexbor import LexborHTMLParser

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
from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY
from tests.support.upstream import PYPI, Answer, deps_dev, npm, osv, pypi, watch

pytestmark = needs_browser

LATER = "2026-12-01"
DASHWICK, LARK = "pkg:pypi/dashwick@2.7.1", "model:larkworks/lark-2"
KILNDB, TARNWELL = "pkg:generic/kilndb@3.10.9", "pkg:pypi/tarnwell@3.2.0"


@pytest.fixture
def report(example):
    for day in ("2026-11-02", LATER):
        example.run(f"freshness check --replay cassette.har --as-of {day}")
    return written(example, "freshness scan", LATER)


def test_a_finding_expands_to_its_quote_source_date_and_digest(example, report):
    source = "https://larkworks.example/deprecations"
    entries = json.loads(example.cassette.read_text())["log"]["entries"]
    *_, body = (e["response"]["content"]["text"] for e in entries if e["request"]["url"] == source)
    with opened(report) as page:
        assert not page.locator("blockquote").first.is_visible()
        row = expanded(page, LARK)
        quote = row.locator("blockquote dd").all_inner_texts()
        assert quote == ["lark-2", "Deprecated", "February 23, 2027", "lark-3"]
        assert row.locator(".advice").inner_text() == "Try lark-3 in its place."
        assert row.locator(".evidence").first.inner_text().split() == [
            *(source, "read", "2026-12-01T05:00:00Z"),
            *("sha256", hashlib.sha256(body.encode()).hexdigest()),
        ]
        assert row.locator(".evidence a").first.get_attribute("href") == source


def test_the_timeline_places_each_end_and_leads_to_its_row(report):
    with opened(report) as page:
        lanes = [text.split() for text in page.locator("li.lane").all_text_contents()]
        assert lanes == [[LARK, "84", "days", "2027-02-23"], [KILNDB, "150", "days", "2027-04-30"]]
        assert attributes(page.locator(".lane circle"), "cx") == [("50.9%",), ("90.9%",)]
        ticks = page.locator(".axis text").all_text_contents()
        assert ticks == ["Jan 2027", "Feb", "Mar", "Apr", "May"]
        choose(page, "Tombstone")
        page.click(f"#timeline a:text('{KILNDB}')")
        assert page.locator(".row[open] summary:focus .what > b").inner_text() == KILNDB


def test_the_timeline_leaves_out_the_past_and_cuts_off_the_far_future(project):
    ends = {"lark-1": "2026-01-01", "lark-2": "2026-03-20", "lark-3": "2040-01-01"}
    project.configure(*map(model_watch, ends))
    rows = (f"{name} | {day}" for name, day in ends.items())
    project.replay("freshness check", {PAGE: table("Model | Shutdown date", *rows)})
    with opened(written(project, "freshness scan", DAY)) as page:
        assert page.locator(".lane a").all_text_contents() == ["model:lark-2", "model:lark-3"]
        assert attributes(page.locator(".lane .span"), "x2") == [("0.9%",), ("100%",)]
        assert page.locator(".lane circle").count() == 1


def test_it_sorts(report):
    with opened(report) as page:
        at_first = names(page)
        assert at_first[:2] == [LARK, DASHWICK]
        page.select_option("#sort", "Ends soonest")
        assert names(page)[:3] == [LARK, KILNDB, DASHWICK]
        page.select_option("#sort", "Checked longest ago")
        assert names(page)[0] == TARNWELL
        page.select_option("#sort", "Name")
        assert names(page) == sorted(at_first)
        page.select_option("#sort", "Most urgent")
        assert names(page) == at_first


def test_without_script_it_all_reads_and_no_control_is_dead(report):
    with opened(report, java_script_enabled=False, viewport={"width": 390, "height": 800}) as page:
        assert [page.locator(f"{kind}:visible").count() for kind in (".row", ".skip")] == [13, 2]
        assert page.locator("#filters :is(input, select):enabled:visible").count() == 0
        assert page.locator(".tile.red small").first.is_visible()
        page.click(".step a")
        assert page.get_attribute(".row:target", "data-name") == LARK


def test_it_fits_a_phone_and_follows_the_theme(report):
    background = "getComputedStyle(document.body).backgroundColor"
    with opened(report, viewport={"width": 320, "height": 640}, color_scheme="dark") as page:
        assert overflow(page) == 0
        assert page.evaluate(background) == "rgb(15, 19, 18)"
        page.click("#theme")
        assert page.evaluate(background) == "rgb(246, 247, 245)"


def test_the_same_ledger_gives_the_same_bytes(example, report):
    first = report.read_bytes()
    assert written(example, "freshness scan", LATER).read_bytes() == first
    assert str(example.root).encode() not in first


def test_a_report_of_changes_says_what_changed(example, report):
    with opened(written(example, "freshness scan --since 2026-11-02", LATER)) as page:
        assert page.inner_text("h1") in page.inner_text(".lead")
        assert "Changed" in expanded(page, LARK).locator("dt").all_inner_texts()


def test_an_unreadable_manifest_does_not_look_fine(project):
    project.write("package-lock.json", "{")
    with opened(written(project, "freshness scan", DAY)) as page:
        assert page.inner_text("h1") == "Could not tell: the report is incomplete"
        assert page.inner_text("#unread li").count("package-lock.json") == 1


def test_what_is_unchecked_or_ignored_is_not_up_to_date(project):
    ignore = '[[ignore]]\nid = "pkg:pypi/old"\nreason = "goes in May"\nuntil = 2026-05-31'
    project.configure(watch("pkg:pypi/old", "1.0"), ignore)
    project.replay("freshness check", pypi("old", ["1.0", "2.0"]))
    project.write("requirements.txt", "new==1.0\n")
    with opened(written(project, "freshness scan", DAY)) as page:
        assert tiles(page) == ["2 All", "1 Could not tell", "1 Muted"]
        doubt = expanded(page, "pkg:pypi/new@1.0").locator(".doubt").inner_text()
        assert doubt == "Could not tell: Never checked."
        assert page.inner_text("#notes") == "Ignored: 1 item."
        choose(page, "Muted")
        assert page.inner_text(".gist:visible") == "ignored until 2026-05-31: goes in May"


@pytest.mark.parametrize(
    ("more", "answers", "heading"),
    [
        ("", pypi("one", ["1.0"]), "Nothing needs action"),
        ("", {f"{PYPI}/simple/one/": Answer(status=403)}, "Could not tell for 1 of 1 item"),
        (
            "".join(f"far{n} @ https://files.example/far{n}.whl\n" for n in range(5)),
            pypi("one", ["1.0"]),
            "No findings in 1 item; 5 not covered",
        ),
    ],
)
def test_the_heading_says_fine_only_if_all_was_read(project, more, answers, heading):
    project.write("requirements.txt", "one==1.0\n" + more)
    project.replay("freshness check", answers)
    assert parsed(project).css_first("h1").text(strip=True) == heading


def test_the_words_around_a_quoted_row_stay(project):
    project.configure(model_watch("lark-2"))
    said = "These models will be shut down on 2026-06-01."
    rows = table("Model | Notes | Replacement", "lark-2 | | lark-3", "lark-1 | old | lark-3")
    project.replay("freshness check", {PAGE: f"# Deprecations\n\n{said}\n\n{rows}"})
    quote = parsed(project).css_first("blockquote")
    parts = [each.text() for each in quote.css("p, dt, dd")]
    assert parts == [said, "Model", "lark-2", "Replacement", "lark-3"]


def test_a_muted_advisory_shows_its_severity_and_a_doubt_beside_a_finding_shows(project):
    ignore = '[[ignore]]\nid = "TEST-1"\nreason = "not reached"\nuntil = 2026-05-31'
    project.configure(watch("pkg:npm/oak", "1.0.0"), watch("pkg:npm/yew", "1.0.0"), ignore)
    answers = npm("oak", ["1.0.0"]) | npm("yew", ["1.0.0", "2.0.0"])
    answers |= deps_dev("npm", "oak", ["1.0.0"], advisories={"1.0.0": ["TEST-1"]})
    answers |= osv("TEST-1", "npm", "oak", database_specific={"severity": "HIGH"})
    answers |= dict.fromkeys(deps_dev("npm", "yew", ["1.0.0"]), Answer(status=403))
    project.replay("freshness check", answers)
    yew, oak = parsed(project).css(".row > summary")
    assert [each.text() for each in yew.css(".badge")] == ["Refresh", "Partly read"]
    assert [each.text() for each in oak.css(".badge, .state")] == ["Muted", "muted high advisory"]


def parsed(project):
    return LexborHTMLParser(written(project, "freshness scan", DAY).read_text())


def test_upstreams_text_stays_text(project):
    markup = '</script></style>"><img src=x onerror=alert(1)> {{ 7*7 }} &amp; ' + "w" * 200
    details = {"1.0.0": {"deprecated": f"{markup} \x1b[31m\u202e"}}
    project.configure(watch("pkg:npm/oak", "1.0.0"))
    project.replay("freshness check", npm("oak", ["1.0.0"], details=details))
    with opened(
        written(project, "freshness scan", DAY), viewport={"width": 320, "height": 640}
    ) as page:
        assert page.text_content("blockquote") == markup + r" \x1b[31m\u202e"
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert overflow(page) == 0


def test_the_policy_refuses_any_other_script(report):
    report.write_text(report.read_text().replace("<main>", "<script>ran = 1</script><main>"))
    with pytest.raises(AssertionError, match="Content Security Policy"), opened(report) as page:
        assert page.evaluate("typeof ran") == "undefined"


def test_five_thousand_items_are_all_found_and_few_are_laid_out(project):
    project.write("requirements.txt", "".join(f"pin{n}==1.0\n" for n in range(5000)))
    with opened(written(project, "freshness scan", DAY)) as page:
        assert page.inner_text("#shown") == "5,000 of 5,000 shown"
        is_laid_out = "summary => summary.checkVisibility({contentVisibilityAuto: true})"
        assert not page.locator(".row summary").last.evaluate(is_laid_out)
        page.fill("#search", "pin4999")
        assert names(page) == ["pkg:pypi/pin4999@1.0"]
