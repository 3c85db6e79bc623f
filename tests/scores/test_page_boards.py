import pytest

from tests.scores.test_mappings import collect
from tests.support.project import unknowns, values
from tests.support.upstream import board

URL = "https://board.example/results.md"


def pipes(*rows):
    header, *body = (f"| {row} |\n" for row in rows)
    return header + "|---" * (header.count("|") - 1) + "|\n" + "".join(body) + "\n"


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[(cell, 71.5) for cell in ("**71.5**", "71.5<sup>2</sup>", "71.5†", "71.5[^a]")],
        *[(cell, 71.5) for cell in ("71.5% ± 0.3%", "71.5 (+1.2)", "🥇 71.5", "~~9~~ 71.5")],
        *[(cell, 71.5) for cell in (r"$\mathbf{71.5}$", r"71.5 $\pm$ 0.3", r"$71.5 \pm 0.3$")],
        ('<span style="display:none">0</span>1,071.5', 1071.5),
        ("71.5 (SOTA)", 71.5),
        ("71.5 (k)", "unread"),
        ("0", 0),
        *[(cell, None) for cell in ("—", "N/A", "OOM", "-<sup>*</sup>")],
        *[(cell, "unread") for cell in ("55<br>800", "71<sub>3</sub>", "10<sup>3</sup>")],
        *[(cell, "unread") for cell in ("6±1 + 19±2", "<0.1", "80:17", "7 ± 1 ms", "~70")],
    ],
)
def test_a_cell_gives_its_number_or_none_at_all(project, cell, value):
    report = collect(project, "md", pipes("model | score", f"lark | {cell}", "wren | 1.5"))
    assert values(report).get("lark", "unread") == value
    assert report["exit"] == (3 if value == "unread" else 0)


@pytest.mark.parametrize("tag", ["th", "td"])
def test_stacked_headers_spans_sections_and_a_short_row(project, tag):
    page = f"""<table>
    <tr><{tag} rowspan=2>model<{tag} rowspan=2>shots<{tag} colspan=2>Kiln
    <tr><{tag}>easy<{tag}>hard
    <tr><td colspan=4>Open
    <tr><td rowspan=2>lark<sup>1</sup><td>0<td>1<td>2
    <tr><td>5<td>3<td>4
    <tr><td>wren<td>8<td>9
    <tr><td colspan=4>Closed
    <tr><td>heron<td>5<td>6<td>7</table>"""
    extra = 'key = ["shots"]\nwhere = { _section = "Open" }'
    report = collect(project, "html", page, extra, value="{Kiln / easy}")
    found = {(s["score"]["subject"]["name"], s["score"]["value"]) for s in report["scores"]}
    assert found == {("lark", 1), ("lark", 3)}
    assert "'wren' has 3 cells under 4 columns" in unknowns(report)


def test_subjects_as_columns_under_a_header_that_starts_over(project):
    page = pipes("Task | lark | wren", "Kiln | 1 | 2", "Task | heron | tern", "Kiln | 3 | -")
    report = collect(
        project, "md", page, 'transpose = ["Task"]', subject="{_column}", value="{_value}"
    )
    assert values(report) == {"lark": 1, "wren": 2, "heron": 3, "tern": None}


def test_fill_down_names_the_rows_below(project):
    page = pipes("model | shots | score", "lark | 0 | 1", " | 5 | 2")
    report = collect(project, "md", page, 'fill_down = ["model"]\nwhere = { shots = 5 }')
    assert values(report) == {"lark": 2}


EASY, HARD = (
    f"# {title}\n" + pipes("model | score | size", f"lark | {score} | 7", "wren | 1 | 8")
    for title, score in (("Easy", 9), ("Hard", 2))
)


def test_one_of_several_tables_has_to_be_named(project):
    project.configure(board(URL))
    project.upstream_says({URL: EASY + HARD})
    assert "0 (Easy), 1 (Hard)" in project.refuses_mapping("scores collect --replay cassette.har")
    assert values(collect(project, "md", EASY + HARD, 'table = "hard"'))["lark"] == 2


@pytest.mark.parametrize(
    "redesigned",
    [
        EASY + HARD,
        EASY.replace("Easy", "Hard") + HARD,
        HARD.replace("score", "points"),
        HARD.replace("| 2 |", "| |").replace("| 1 |", "| |"),
        HARD.replace("| 2 |", "| - |").replace("| 1 |", "| N/A |"),
        "# Hard\n\nSee the new site.",
    ],
)
def test_a_redesigned_page_supersedes_nothing(project, redesigned):
    project.configure(board(URL, "table = 0"))
    before = project.replay("scores refresh", {URL: HARD})
    for day in ("2026-03-11", "2026-03-12"):
        after = project.replay("scores refresh", {URL: redesigned}, day)
        assert (after["exit"], after["scores"]) == (3, before["scores"])


def test_a_page_that_ends_inside_a_number_is_not_read(project):
    report = collect(project, "html", "<table><tr><th>model<th>score<tr><td>lark<td>7")
    assert (report["scores"], "cut short" in unknowns(report)) == ([], True)


@pytest.mark.parametrize(
    ("form", "page"),
    [
        ("md", pipes("model | size | score | f1", "lark | 7 | 1 | 2", "wren | 3 | 4")),
        ("md", pipes("model | size | score", "lark | 7 | 1", "wren | chat | 8 | 3")),
        ("md", "> model | size | score\n> -|-|-\n> lark | a \\| 7 | 1\n> wren | 8\n"),
        ("csv", "model,size,score,f1\nlark,7,1,2\nwren,3,4\n"),
    ],
)
def test_a_row_whose_cells_have_slipped_gives_no_score(project, form, page):
    report = collect(project, form, page)
    assert (values(report), report["exit"]) == ({"lark": 1}, 3)
    assert "cannot be placed" in unknowns(report)


@pytest.mark.parametrize(
    ("form", "page"),
    [
        ("md", pipes("model | score | f1", "lark | 1 | 2", "Large | f1 | score", "wren | 4 | 3")),
        ("csv", "model,score,f1\nlark,1,2\n\nmodel,f1,score\nwren,4,3\n"),
        ("md", pipes("model | score | remark", "Small", "lark | 1", "wren | 3")),
        ("csv", "model,score,remark\nlark,1\nwren,3\n"),
    ],
)
def test_a_header_may_return_in_another_order_and_a_last_column_be_left_out(project, form, page):
    report = collect(project, form, page)
    assert (values(report), report["exit"]) == ({"lark": 1, "wren": 3}, 0)


def test_a_row_of_brackets_continues_the_header(project):
    page = pipes("model | Kiln | Kiln", "(name) | (loss) | (acc)", "lark | 1 | 2")
    report = collect(project, "md", page, subject="{model / (name)}", value="{Kiln / (acc)}")
    assert (values(report), report["exit"]) == ({"lark": 2}, 0)


def test_a_medal_is_no_part_of_a_name(project):
    page = pipes("model | score", "🥇 lark | 3", "wren🥈 | 2", "tern | 1")
    assert values(collect(project, "md", page)) == {"lark": 3, "wren": 2, "tern": 1}
