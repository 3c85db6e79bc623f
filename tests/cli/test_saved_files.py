"""Settings, watch lists, score CSVs and cassettes as people save them, or as they get damaged."""

import json

import pytest

from tests.support.project import unknowns, values
from tests.support.results import imported
from tests.support.upstream import PYPI, board, har_entries

BOARD = "https://board.example/results.csv"
HEADER = "benchmark,metric,direction,subject,value,unit,reported_by,source,source.retrieved_at"
ROW = "Kiln,pass rate,higher,wrén,71.5,%,vendor,blog,2026-03-01"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("```json\n[]\n```", "remove the Markdown fence"),
        ("// ours\n[]", "remove the comment"),
        ("[{\u201cnoun_ref\u201d: 1}]", "use straight quotes"),
        ("[1,]", "comma"),
        (r'["\ud800"]', "not valid Unicode"),
    ],
)
def test_a_watch_list_that_is_not_json_names_the_cause(project, text, cause):
    project.write("items.json", text)
    assert cause in project.refuses("freshness list --watch items.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nexclude =\xa0[]", "remove the invisible character"),
        (r'manifests = ["\u0000/*"]', "cannot hold a NUL"),
        (board(BOARD, 'columns.a = { from = "b", regex = "a{9999999999999}" }'), "regex is not"),
        (board(BOARD, f'rows = "{"(" * 5000}"'), "not valid JMESPath"),
    ],
    ids=["space", "NUL", "regex", "rows"],
)
def test_settings_that_cannot_be_used_name_the_cause(project, text, cause):
    project.configure(text)
    assert cause in project.refuses("freshness list")


def test_settings_under_nearly_their_name_are_not_passed_over(project):
    settings = project.root / "freshness.toml"
    settings.rename(project.root / "Freshness.toml.txt")
    assert "Freshness.toml.txt: rename it to freshness.toml" in project.refuses("freshness list")
    settings.symlink_to("gone")
    assert "freshness.toml: cannot be read" in project.refuses("freshness list")


def test_spaces_around_a_watched_benchmark_do_not_count(project):
    project.configure(board(BOARD))
    item = {"benchmark": " kiln ", "subjects": ["lark"], "why": "ours", "max_age_days": 14}
    project.write("list.json", {"profile_ref": "ours", "items": [item]})
    report = project.replay("scores collect --watch list.json", {BOARD: "model,score\nlark,1\n"})
    assert values(report) == {"lark": 1}


def test_a_csv_with_decomposed_accents_and_worded_headers_is_the_same(project):
    header = HEADER.replace("source.retrieved_at", "Source.Retrieved At")
    text = header + "\n" + ROW.replace("é", "e\u0301")
    assert values(imported(project, text, name="a.csv")) == {"wrén": 71.5}


def test_a_row_with_another_separator_is_no_footnote(project):
    project.write("a.csv", "\n".join([HEADER, ROW, ROW.replace(",", ";")]))
    assert "line 3 is parted by ';'" in project.refuses("scores import a.csv")


def test_a_cassette_dated_at_the_edge_of_the_calendar(project):
    project.write("requirements.txt", "lark==1")
    entries = json.dumps(har_entries({PYPI: ""}, "0001-01-01")).replace("Z", "+23:00")
    project.write("cassette.har", f'{{"log": {{"entries": {entries}}}}}')
    assert "is not between the years" in project.refuses("freshness check --replay cassette.har")


def test_a_damaged_header_in_a_cassette_is_a_failed_fetch(project):
    project.configure(board(BOARD))
    entries = har_entries({BOARD: "model,score\nlark,1\n"}, "2026-01-01")
    entries[0]["response"]["headers"] = [{"name": "etag", "value": "\ud800"}]
    project.write("cassette.har", {"log": {"entries": entries}})
    assert "cassette is damaged" in unknowns(project.json("scores collect --replay cassette.har"))
