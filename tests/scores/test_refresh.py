import pytest

from tests.support.project import SHARED, corpus_index, needs_shared, unknowns, values
from tests.support.upstream import board

URL = "https://board.example/results.csv"
HARDWARE = 'setup = { hardware = "{gpu}" }'
NEXT_DAY = "2026-03-11"


def refresh(project, rows, day="2026-03-10", verb="refresh", url=URL):
    return project.replay(
        f"scores {verb}", {url: "model,score,gpu\n" + "\n".join(rows.split())}, day
    )


def changes(report):
    return {name: number for name, number in report["changes"].items() if number}


def named(report):
    return {each["score"]["subject"]["name"]: each for each in report["scores"]}


def score_versions(project):
    return project.sql(
        "SELECT count(*) FROM versions JOIN subjects ON id = subject WHERE kind = 'score'"
    )


@pytest.fixture(autouse=True)
def _board(project):
    project.configure(board(URL, HARDWARE))


def test_only_a_new_number_or_setup_supersedes(project):
    first = named(refresh(project, "same,1,A number,2,A setup,3,A blank,4,A gone,5,A"))
    report = refresh(project, "fresh,9,A blank,,A setup,3,B number,2.5,A same,1.0,A", NEXT_DAY)
    assert changes(report) == {"new": 1, "superseded": 3, "confirmed": 1, "missing": 1}
    scores = named(report)
    target = f"{first['number']['id']}@1"
    assert scores["number"]["relations"] == [
        {"type": "supersedes", "target": target, "note": "2% -> 2.5%"}
    ]
    assert (scores["same"]["version"], scores["same"]["observed_at"]) == (1, NEXT_DAY)
    assert (scores["gone"]["missing"], scores["gone"]["observed_at"]) == (True, "2026-03-10")
    assert scores["blank"]["score"]["value"] is None


def test_a_new_address_supersedes(project):
    refresh(project, "lark,1,A")
    project.configure(board(moved := "https://new.example/r.csv", HARDWARE))
    assert changes(refresh(project, "lark,1,A", NEXT_DAY, url=moved)) == {"superseded": 1}


def test_a_change_beyond_a_fields_limit_supersedes(project):
    (score,) = refresh(project, f"lark,1,{'x' * 300}A")["scores"]
    assert score["score"]["setup"]["hardware"] == "x" * 199 + "…"
    assert changes(refresh(project, f"lark,1,{'x' * 300}B", NEXT_DAY)) == {"superseded": 1}


def test_a_missing_row_ages_and_can_come_back(project):
    refresh(project, "lark,1,A wren,2,A")
    scores = named(refresh(project, "lark,1,A", "2026-04-10"))
    assert (scores["lark"]["status"], scores["wren"]["status"]) == ("current", "stale")
    wren = named(refresh(project, "lark,1,A wren,2,A", "2026-04-11"))["wren"]
    assert (wren["version"], wren["missing"], wren["status"]) == (1, False, "current")


def test_collect_records_what_the_ledger_lacks_and_leaves_the_rest_to_refresh(project):
    refresh(project, "same,1,A moved,2,A gone,3,A", verb="collect")
    report = refresh(project, "same,1,A moved,4,A fresh,5,A", NEXT_DAY, "collect")
    assert changes(report) == {"new": 1, "superseded": 1}
    assert changes(project.replay("scores refresh", {}, NEXT_DAY)) == {"confirmed": 3, "missing": 1}


def test_a_new_benchmark_version_starts_a_new_score_and_flags_the_old(project):
    refresh(project, "lark,1,A")
    project.configure(board(URL, HARDWARE, version="3"))
    scores = project.replay("scores refresh", {}, NEXT_DAY)["scores"]
    flags = {each["score"]["benchmark"]["version"]: each["flags"] for each in scores}
    assert flags == {"2": ["benchmark_changed"], "3": []}


def test_a_new_subject_version_flags_the_old(project):
    project.configure(board(URL, 'subject_version = "{gpu}"\nsetup = { hardware = "A" }'))
    scores = refresh(project, "lark,1,1.9 lark,2,1.10 wren,3,1.0")["scores"]
    assert [each["score"]["value"] for each in scores if each["flags"] == ["subject_changed"]] == [
        1
    ]


def test_a_cell_that_is_no_number_supersedes_nothing(project):
    refresh(project, "lark,1,A wren,2,A")
    report = refresh(project, "lark,pending,A wren,2,A", NEXT_DAY)
    assert (changes(report), values(report)["lark"], report["exit"]) == ({"confirmed": 1}, 1, 3)
    assert "'pending', the value of 'lark', is not a number" in unknowns(report)


@pytest.mark.parametrize("body", ["model,result,gpu\nlark,7,A", "model,score,gpu\n", ""])
def test_a_vanished_column_or_an_emptied_board_supersedes_nothing(project, body):
    before = refresh(project, "lark,1,A")
    after = project.replay("scores refresh", {URL: body}, NEXT_DAY)
    assert (after["exit"], after["scores"], changes(after)) == (3, before["scores"], {})


def test_a_wrong_mapping_on_one_board_records_no_board(project):
    project.configure(board(URL), board(URL, name="other", value="{scor}"))
    project.upstream_says({URL: "model,score\nlark,1"})
    assert project.refuses_mapping("scores refresh --replay cassette.har") == (
        "scores: freshness.toml:12: leaderboard 'other': no row has the column 'scor'; "
        "did you mean 'score'?"
    )


def test_flag_as_of_an_earlier_date_gives_the_same_bytes_later(project):
    refresh(project, "lark,1,A wren,2,A")
    line = "scores flag --as-of 2026-03-10 --format json"
    before = project.run(line).stdout_bytes
    refresh(project, "lark,5,A heron,2,A", NEXT_DAY)
    assert project.run(line).stdout_bytes == before


def test_show_gives_the_history(project):
    refresh(project, "lark,1,A lark-mini,2,A")
    name = named(refresh(project, "lark,5,A lark-mini,2,A", NEXT_DAY))["lark"]["id"]
    for part in ("lark", name[:6]):
        history = project.json(f"scores show {part}")["history"]
        assert [(each["version"], each["claim"]["value"]) for each in history] == [(2, 5), (1, 1)]
    assert "version 2: 1% -> 5%" in project.run("scores show lark").stdout


def test_a_watch_list_selects_boards_and_subjects_and_tightens_the_age(project):
    wanted = {"subjects": ["lark", "larkk"], "why": "we run it", "max_age_days": 5}
    items = [{"benchmark": "Kiln", **wanted}, {"benchmark": "Forge", **wanted}]
    project.write("list.json", {"profile_ref": "ours", "items": items})
    report = refresh(project, "lark,1,A wren,2,A", verb="refresh --watch list.json")
    assert (values(report), report["exit"]) == ({"lark": 1}, 3)
    assert [each["item"] for each in report["unknowns"]] == ["Forge", "larkk"]
    (score,) = project.json("scores flag --watch list.json --as-of 2026-03-16")["scores"]
    assert score["status"] == "stale"
    assert changes(project.replay("scores refresh", {})) == {"new": 1, "confirmed": 1}


@needs_shared
@pytest.mark.parametrize(
    ("after", "mapping"),
    [
        (
            "aider-polyglot-after.yml",
            {
                "value": "{pass_rate_2}",
                "extra": 'key = ["edit_format"]\npublished_at = "{date}"\n'
                'sample_size = "{test_cases}"\nsetup = { harness = "{versions}" }',
            },
        ),
        ("bfcl-overall-after.csv", {"subject": "{Model}", "value": "{Overall Acc}"}),
    ],
)
def test_a_real_board_before_and_after(project, server, after, mapping):
    (entry,) = [each for each in corpus_index("leaderboards") if each["file"] == after]
    expected = entry["changes_since_before"]
    project.configure(board(f"{server.url}/board.{entry['format']}", **mapping))
    for file in (entry["before"], after):
        server.fallback = (SHARED / "corpus/leaderboards" / file).read_bytes()
        report = project.json("scores refresh")

    def key(each):
        settings = each["score"]["setup"]["settings"]
        return each["score"]["subject"]["name"] + (settings or "").replace("edit_format=", " | ")

    superseded = {
        key(each): each["score"]["value"] for each in report["scores"] if each["relations"]
    }
    assert superseded == {each["key"]: each["after"] for each in expected["changed"]}
    assert {key(each) for each in report["scores"] if each["missing"]} == set(expected["vanished"])
    assert report["changes"] == {
        "new": len(expected["added"]),
        "superseded": len(expected["changed"]),
        "confirmed": expected["unchanged"],
        "missing": len(expected["vanished"]),
    }
    written = score_versions(project)
    third = project.json("scores refresh")
    assert changes(third) == {"confirmed": entry["rows"], "missing": len(expected["vanished"])}
    assert (score_versions(project), server.statuses[-1]) == (written, 304)


def test_a_watched_subject_or_table_with_no_score_is_incomplete(project):
    project.configure(board(URL, 'subjects = ["lark", "wrne"]'))
    report = refresh(project, "lark,1,A wren,2,A")
    assert (report["exit"], [each["item"] for each in report["unknowns"]]) == (3, ["wrne"])
    project.configure(board(URL).replace("pass rate", "speed"))
    report = project.json("scores flag")
    assert (report["exit"], report["scores"]) == (3, [])


@pytest.mark.parametrize("output_format", ["table", "markdown", "html"])
def test_people_are_not_told_that_a_changed_board_is_unreachable(project, output_format):
    project.configure(board(URL))
    project.replay("scores refresh", {URL: "model,score\nlark,80\n"})
    report = project.replay("scores refresh", {URL: "model,total\nlark,80\n"}, "2026-03-11")
    assert unknowns(report).startswith("source_unreachable: the board has changed")
    printed = project.run(f"scores flag --format {output_format}").stdout
    assert "not read: the board has changed" in printed
    assert "unreachable" not in printed
