import pytest

from fetcher.settings.leaderboard import presets
from policies.scores.observations import rounded
from tests.support.project import DAY, SHARED, needs_shared, unknowns
from tests.support.upstream import Answer, board

URL = "https://board.example/results.json"
NEXT_DAY = "2026-03-11"


def refresh(project, day, dated="", **scores):
    rows = [{"model": name, "score": value, "date": dated} for name, value in scores.items()]
    return project.replay("scores refresh", {URL: rows}, day)


def moves(report):
    names = {each["id"]: each["score"]["subject"]["name"] for each in report["scores"]}
    return [f"{each['kind']} {names[each['id']]}" for each in report["moves"]]


def printed(project, line):
    return " ".join(project.run(line).stdout.split())


@pytest.fixture(autouse=True)
def _board(project):
    project.configure(board(URL, 'published_at = "{date}"'))


def test_the_largest_and_the_best_come_first_and_only_once(project):
    assert refresh(project, DAY, lark=60, wren=50, pipit=40, gone=9)["moves"] is None
    now = {"lark": 61, "wren": 30, "pipit": 40, "coot": 5, "heron": 70}
    expected = ["leader heron", "changed wren", "changed lark", "new heron", "new coot"]
    assert moves(refresh(project, NEXT_DAY, **now)) == [*expected, "vanished gone"]
    assert refresh(project, "2026-03-12", **now)["moves"] == []
    since = project.json(f"scores flag --since {DAY} --as-of 2026-03-12")
    assert moves(since) == [*expected, "vanished gone"]


def test_a_leader_follows_the_direction_and_a_draw_is_none(project):
    project.configure(board(URL).replace("higher", "lower"))
    refresh(project, DAY, lark=2, wren=5)
    assert moves(refresh(project, NEXT_DAY, lark=2, wren=2)) == ["changed wren"]
    assert moves(refresh(project, "2026-03-12", lark=2, wren=2, coot=1))[0] == "leader coot"


def test_an_unread_board_and_a_first_reading_move_nothing(project):
    refresh(project, DAY, lark=60, wren=50)
    other = "https://other.example/results.json"
    project.configure(board(URL), board(other, name="other"))
    answers = {URL: Answer(status=404), other: [{"model": "heron", "score": 99}]}
    assert project.replay("scores refresh", answers, NEXT_DAY)["moves"] == []


def test_a_refit_is_no_change_of_benchmark_and_has_few_digits(project):
    refresh(project, DAY, lark=1400.1123456, wren=1300.221111, pipit=1200.33)
    report = refresh(project, NEXT_DAY, lark=1400.1987654, wren=1300.224444, pipit=1203)
    assert (report["changes"]["superseded"], report["unknowns"]) == (3, [])
    said = printed(project, f"scores flag --since {DAY} --as-of {NEXT_DAY}")
    assert "lark 1400.1% -> 1400.2% wren 1300.221% -> 1300.224%" in said


@pytest.mark.parametrize(
    ("value", "text"),
    [(63.05, "63.05"), (0.912345678, "0.91235"), (1234567.89, "1234568"), (-1.5e-9, "-1.5e-09")],
)
def test_only_decimals_are_rounded(value, text):
    assert rounded(value) == text


def test_the_warning_that_a_board_moved_lasts(project):
    refresh(project, DAY, lark=60, wren=50, pipit=40)
    warning = f"3 of 3 numbers of Kiln pass rate moved at once on {NEXT_DAY}"
    assert warning in unknowns(refresh(project, NEXT_DAY, lark=30, wren=25, pipit=20))
    assert warning in unknowns(refresh(project, "2026-03-12", lark=30.1, wren=25.1, pipit=20.1))
    for options, is_told in (
        (f"--as-of {DAY}", False),
        ("--as-of 2026-04-10", True),
        ("--as-of 2026-04-11", False),
        (f"--as-of 2027-01-01 --since {DAY}", True),
    ):
        report = project.json(f"scores flag {options}")
        assert (warning in unknowns(report), report["exit"]) == (is_told, 0)
    project.configure(board(URL, version="3"))
    assert project.replay("scores refresh", {}, "2026-03-13")["unknowns"] == []


def test_a_board_is_quiet_by_its_own_dates_until_a_row_is_added(project):
    report = refresh(project, DAY, "2025-10-03", lark=60)
    quiet = {"leaderboard": "kiln", "no_new_row_since": "2025-10-03", "read_on": DAY}
    assert (report["quiet_boards"], report["exit"]) == ([quiet], 0)
    for output_format in ("table", "markdown"):
        said = printed(project, f"scores flag --as-of {DAY} --format {output_format}")
        assert "kiln has had no new row since 2025-10-03 (5 months" in said
    assert refresh(project, NEXT_DAY, "2025-10-03", lark=60, wren=1)["quiet_boards"] == []


@pytest.mark.parametrize("dated", ["", "last May", "2099-01-01"])
def test_without_dates_only_readings_show_that_a_board_is_quiet(project, dated):
    refresh(project, DAY, dated, lark=60)
    assert project.json("scores flag --as-of 2027-01-01")["quiet_boards"] == []
    assert refresh(project, "2026-06-08", dated, lark=61)["quiet_boards"] == []
    (quiet,) = refresh(project, "2026-06-09", dated, lark=61)["quiet_boards"]
    assert quiet["no_new_row_since"] == DAY


@pytest.mark.parametrize(("extra", "wren"), [('subjects = ["lark"]', 1), ("", "pending")])
def test_a_board_of_which_rows_go_unrecorded_is_not_called_quiet(project, extra, wren):
    project.configure(board(URL, f'published_at = "{{date}}"\n{extra}'))
    assert refresh(project, DAY, "2025-01-01", lark=60, wren=wren)["quiet_boards"] == []


@needs_shared
def test_aider_and_bfcl_open_with_what_moved_and_ask_for_no_hardware(project):
    files = {"aider-polyglot": "aider-polyglot-{}.yml", "bfcl": "bfcl-overall-{}.csv"}
    project.configure(*(f'[[leaderboard]]\npreset = "{name}"' for name in files))
    for day, which in ((DAY, "before"), (NEXT_DAY, "after")):
        folder = SHARED / "corpus/leaderboards"
        bodies = {n: (folder / file.format(which)).read_bytes() for n, file in files.items()}
        project.upstream_says({presets()[n]["url"]: body for n, body in bodies.items()}, day)
        said = printed(project, f"scores refresh --replay cassette.har --as-of {day}")
    assert "missing WHAT MOVED" in said
    assert "gpt-5 (high) [diff] 88%; o3 (high) [diff] led with 79.6%" in said
    assert ("numbers of BFCL" in said, "numbers of Aider" in said) == (True, False)
    markdown = printed(project, f"scores flag --since {DAY} --as-of {NEXT_DAY} --format markdown")
    assert r"| Changed | o3 (high) \[diff\] | 79.6% → 81.3% |" in markdown
    plan = printed(project, f"freshness plan propose --all --as-of {NEXT_DAY}")
    assert "hardware" not in (said + markdown + plan).lower()
