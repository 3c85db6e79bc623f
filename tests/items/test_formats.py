import csv
import io
import json
import re
from datetime import date

import icalendar
import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY
from tests.support.upstream import board, watch

HOSTILE = (
    "=1+1;@sum </script><script>x</script><img src=x> [a](javascript:x) **b** | [bold]c[/bold] "
    "{0} @someone \x1b[31m\x9b\u202e\r\nEND:VEVENT\r\n# d"
)
API = "https://api.example/openapi.json"
UNSAFE = "[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]"


@pytest.fixture
def hostile(project):
    """The same words as a notice with a date, and as a subject's name."""
    url = "https://board.example/a.json"
    project.configure(watch("old", kind="api", deprecation_page=API), board(url))
    operation = {
        "operationId": "old",
        "deprecated": True,
        "description": HOSTILE,
        "x-sunset": "2026-05-01",
    }
    answers = {
        API: {"openapi": "3.1.0", "paths": {"=/a": {"get": operation}}},
        url: [{"model": HOSTILE, "score": -1.5}],
    }
    project.replay("freshness check", answers)
    project.replay("scores refresh", {})
    return project


def printed(project, command, output_format):
    return project.run(
        f"{command} --as-of {DAY} --all --format {output_format}"
    ).stdout_bytes.decode()


def page_of(text, output_format):
    html = (
        text if output_format == "html" else MarkdownIt("commonmark").enable("table").render(text)
    )
    return LexborHTMLParser(html)


@pytest.mark.parametrize(
    ("command", "output_format"),
    [
        *(
            ("freshness scan", name)
            for name in ("table", "json", "markdown", "csv", "html", "sarif", "ics")
        ),
        *(("scores flag", name) for name in ("table", "json", "markdown", "csv", "html")),
    ],
)
def test_a_hostile_notice_stays_text(hostile, command, output_format):
    text = printed(hostile, command, output_format)
    assert not re.search(UNSAFE, text)
    if output_format in ("markdown", "html"):
        page = page_of(text, output_format)
        assert "<script>x</script><img src=x> [a](javascript:x) **b** |" in page.text()
        assert not page.css("img, a[href^=javascript]")
        assert all(script.text() != "x" for script in page.css("script"))
        assert output_format == "html" or not (page.css("strong, h1") or "@someone" in text)
    elif output_format == "csv":
        _, row = csv.reader(io.StringIO(text))
        (cell,) = [cell for cell in row if cell.startswith("'=")][:1]
        assert "1+1;'@sum" in cell
        assert all(cell == "-1.5" for cell in row if cell.startswith(("=", "+", "-", "@")))
    elif output_format == "ics":
        (event,) = icalendar.Calendar.from_ical(text).walk("VEVENT")
        assert "=1+1;@sum </script>" in event["description"]
        assert text.count("\r\nEND:VEVENT\r\n") == 1
    elif output_format == "sarif":
        (result,) = json.loads(text)["runs"][0]["results"]
        assert r"\[a\](javascript:x)" in result["message"]["text"]
        assert "{{0}}" in result["message"]["text"]
    else:
        assert "[bold]c[/bold]" in text


def test_an_end_that_is_put_off_moves_its_event(project):
    project.configure(model_watch())
    events = []
    for day in ("2026-05-01", "2026-06-01"):
        project.check(
            {PAGE: table("Model | Shutdown date | Notes", f"lark-2 | {day} | {'é' * 90}")}
        )
        text = printed(project, "freshness scan", "ics")
        assert max(len(line.encode()) for line in text.split("\r\n")) <= 75
        events += icalendar.Calendar.from_ical(text).walk("VEVENT")
    assert [event.start for event in events] == [date(2026, 5, 1), date(2026, 6, 1)]
    assert (events[0]["uid"], events[0].errors) == (events[1]["uid"], [])


@pytest.mark.parametrize("output_format", ["markdown", "csv", "sarif", "html"])
def test_what_was_not_read_shows_in_every_format(project, output_format):
    project.write("uv.lock", "broken")
    project.write("requirements.txt", "quillfen==1.0")
    text = printed(project, "freshness scan", output_format)
    assert ("not valid TOML" in text, "Never checked" in text) == (True, True)


def test_a_calendar_says_when_it_is_incomplete(example):
    def description():
        text = example.run("freshness scan --as-of 2026-11-02 --format ics").stdout
        return icalendar.Calendar.from_ical(text).get("X-WR-CALDESC")

    assert description().startswith("Incomplete: 13 items or files not read")
    example.run("freshness check --replay cassette.har --as-of 2026-11-02")
    assert description() is None


def test_markdown_shows_our_commands_as_code(example):
    page = MarkdownIt().render(example.run("freshness scan --format markdown").stdout)
    assert "See <code>freshness list</code>." in page
