import pytest

from tests.support.project import DAY
from tests.support.results import id_of, imported, record
from tests.support.upstream import board


@pytest.mark.parametrize(("value", "kind"), [(0.77, "corroborates"), (0.771, "contradicts")])
def test_a_relation_is_recorded_once_and_shown_from_its_day(project, value, kind):
    earlier, name = id_of(project, record(0.7)), id_of(project, record(value, "paper"))
    report = project.json(f"scores situate {name} --as-of 2026-03-11")
    (relation,) = report["relations"]
    assert (relation["type"], relation["target"]) == (kind, f"{earlier}@1")
    assert project.json(f"scores situate {name}")["outcome"] == "no_change"
    assert project.json(f"scores show {name}")["score"]["relations"] == [relation]
    assert project.json(f"scores show {name} --as-of {DAY}")["score"]["relations"] == []
    assert kind.upper() in project.run(f"scores situate {name}").stdout


@pytest.mark.parametrize(
    ("theirs", "ours", "field"),
    [
        ({}, {"version": "3"}, "benchmark.version"),
        ({"version": "unknown"}, {"version": "unknown"}, "benchmark.version"),
        ({}, {"split": "test"}, "benchmark.split"),
        ({}, {"metric": "pass@5"}, "benchmark.metric"),
        ({}, {"unit": "fraction"}, "unit"),
        ({"value": None}, {}, "value"),
        ({}, {"setup": {"hardware": "GPU B"}}, "setup.hardware"),
        ({"setup": {"hardware": None}}, {"setup": {"hardware": None}}, "setup.hardware"),
        ({"setup": {"precision": "fp16"}}, {}, "setup.precision"),
        (*({"setup": {"settings": "x" * 400 + end}} for end in "ab"), "setup.settings"),
    ],
)
def test_the_field_that_stops_a_comparison_is_named(project, theirs, ours, field):
    claim = id_of(project, record(**{"value": 80} | theirs))
    name = id_of(project, record(10, "lab", by="our_run", **ours))
    report = project.json(f"scores situate {name}")
    (stopped,) = report["not_comparable"]
    assert (report["relations"], [each["field"] for each in stopped["obstacles"]]) == ([], [field])
    assert project.json(f"scores show {claim}")["score"]["our_value"] is None


def test_the_mean_of_our_imported_runs_contradicts_a_board(project):
    url = "https://board.example/r.csv"
    project.configure(board(url, 'subject_version = "1.0"\nsetup = { hardware = "gpu a" }'))
    (claim,) = project.replay("scores refresh", {url: "model,score\nlark,80\n"})["scores"]
    runs = [record(75, "monday", by="our_run"), record(65, "friday", by="our_run")]
    imported(project, runs, day="2026-03-11")
    now = project.json(f"scores show {claim['id']} --as-of 2026-03-11")["score"]
    assert (now["our_value"], now["status"]) == (70, "contradicted")
    assert project.json(f"scores show {claim['id']} --as-of {DAY}")["score"]["status"] == "current"


@pytest.mark.parametrize(("by", "is_advised"), [("paper", True), ("our_run", False)])
def test_a_rerun_is_advised_only_until_there_is_one(project, by, is_advised):
    names = id_of(project, record(80)), id_of(project, record(10, "lab", by=by))
    for name in names:
        assert ("`scores compare`" in project.run(f"scores situate {name}").stdout) == is_advised


def hosted(project, table="required_setup_fields = []", rows="model,score\nlark,80\n"):
    url = "https://board.example/r.csv"
    project.configure(
        f"""[[leaderboard]]
        name = "kiln"
        url = "{url}"
        format = "csv"
        benchmark = {{ name = "Kiln", metric = "solved", direction = "higher" }}
        unit = "%"
        subject = "{{model}}"
        value = "{{score}}"
        {table}"""
    )
    return [each["id"] for each in project.replay("scores refresh", {url: rows})["scores"]]


def our_run(project, *more, limit=None):
    file = {
        "results": {"kiln_v2": {"acc,none": 0.571, "f1,none": 0.2}},
        "versions": {"kiln_v2": 3},
        "config": {"limit": limit, "num_fewshot": 5},
        "model_name": "acme/lark",
    }
    options = "--reported-by our_run --subject lark --benchmark Kiln --pick acc --metric solved"
    (score,) = imported(project, file, *options.split(), *more)["scores"]
    return project.json(f"scores situate {score['id']}")


def test_a_run_is_situated_against_a_hosted_board_under_its_names(project):
    (claim,) = hosted(project)
    report = our_run(project, "--scale", "100")
    assert [each["type"] for each in report["relations"]] == ["contradicts"]
    assert project.json(f"scores situate {claim}")["relations"][0]["type"] == "contradicts"
    assert project.json(f"scores show {claim}")["score"]["our_value"] == 57.1
    ours = project.json(f"scores show {report['id']}")["score"]["score"]
    assert ours["setup"]["hardware"] is None
    assert "In the file: kiln_v2, version 3, acc" in ours["method"]


@pytest.mark.parametrize(
    ("table", "options", "limit", "field"),
    [
        ("required_setup_fields = []", [], None, "unit"),
        ("required_setup_fields = []", ["--scale", "100"], 10, "the extent"),
        ('required_setup_fields = ["precision"]', ["--scale", "100"], None, "setup.precision"),
        ('required_setup_fields = ["hardware"]', ["--scale", "100"], None, "setup.hardware"),
        ("", ["--scale", "100"], None, "setup.hardware"),
        (
            'required_setup_fields = []\nsetup = { settings = "num_fewshot=0" }',
            ["--scale", "100"],
            None,
            "num_fewshot",
        ),
    ],
)
def test_what_a_board_requires_or_states_otherwise_stops_it(project, table, options, limit, field):
    (claim,) = hosted(project, table)
    (stopped,) = our_run(project, *options, limit=limit)["not_comparable"]
    assert field in [each["field"] for each in stopped["obstacles"]]
    assert project.json(f"scores show {claim}")["score"]["our_value"] is None


def test_a_run_bears_only_on_the_row_of_its_setting(project):
    rows = "model,score,mode\nlark,57,diff\nlark,80,whole\n"
    hosted(project, 'required_setup_fields = []\nkey = ["mode"]', rows)
    report = our_run(project, "--scale", "100", "--setup", "settings=mode=diff")
    assert [each["type"] for each in report["relations"]] == ["corroborates"]
    assert report["not_comparable"][0]["reason"] == "mode is 'whole' there and 'diff' here"


def test_a_run_that_was_imported_under_the_wrong_name_can_be_withdrawn(project):
    (claim,) = hosted(project)
    mistaken = our_run(project, "--scale", "100")["id"]
    assert project.json(f"scores show {claim}")["score"]["status"] == "contradicted"
    shown = project.json(f"scores withdraw {mistaken} --reason typo")
    assert [each["claim"]["value"] for each in shown["history"]] == [None, 57.1]
    assert project.json(f"scores show {claim}")["score"]["our_value"] is None
