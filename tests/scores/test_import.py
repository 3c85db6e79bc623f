import pytest

from tests.support.project import DAY, unknowns
from tests.support.results import id_of, imported, record

HEADER = "benchmark,metric,direction,subject,value,unit,reported_by,source,retrieved_at,hardware"
ROW = f"Kiln,pass rate,higher,lark,79.8,%,vendor,blog,{DAY},GPU A"
SEMICOLONS = f"{HEADER}\n{ROW}\n".replace(",", ";")


def timing(seconds):
    return {"results": [{"command": "app", "mean": seconds}]}


def test_a_record_keeps_its_fields_and_ages_from_its_retrieval(project):
    given = record(79.8, day="2026-01-01", setup={"precision": "fp16"})
    (entry,) = imported(project, given)["scores"]
    assert (entry["observed_at"], entry["flags"]) == ("2026-01-01", ["older_than_max_age"])
    for field in ("benchmark", "subject", "value", "source"):
        assert entry["score"][field] == given[field]
    assert project.json("scores flag --as-of 2026-03-09")["scores"] == []


def test_a_later_reading_confirms_or_supersedes_and_an_older_one_does_neither(project):
    name = id_of(project, record(80))
    (same,) = imported(project, record(80, day="2026-03-12"), day="2026-03-12")["scores"]
    assert (same["version"], same["observed_at"]) == (1, "2026-03-12")
    (new,) = imported(project, record(70, day="2026-03-14"), day="2026-03-14")["scores"]
    assert new["relations"] == [{"type": "supersedes", "target": f"{name}@1", "note": "80% -> 70%"}]
    assert "has a later version" in unknowns(imported(project, record(80), day="2026-03-15"))
    assert [v["claim"]["value"] for v in project.json("scores show lark")["history"]] == [70, 80]
    assert project.json("scores show lark --as-of 2026-03-13")["score"]["score"]["value"] == 80


def test_importing_again_adds_nothing_on_any_day_or_under_any_name(project):
    imported(project, timing(1))
    imported(project, timing(2))
    before = project.ledger.read_bytes()
    for seconds, name in ((2, "scores.json"), (2, "copy.json"), (1, "scores.json")):
        imported(project, timing(seconds), name=name, day="2026-04-01")
    assert project.ledger.read_bytes() == before


def test_setup_fills_only_what_is_unknown(project):
    options = ["--setup", "hardware=GPU B", "--setup", "batch_size=8"]
    (entry,) = imported(project, record(80), *options)["scores"]
    setup = entry["score"]["setup"]
    assert (setup["hardware"], setup["batch_size"], setup["cpu"]) == ("GPU A", 8, None)
    assert "did you mean 'precision'" in project.refuses("scores import x --setup precison=a")


def test_commits_have_no_order(project):
    given = [record(80), record(70), record(60)]
    for each, commit in zip(given, ("1234abc", "9876fed", "82047f5"), strict=True):
        each["subject"]["exact_version"] = commit
    assert [each["flags"] for each in imported(project, given)["scores"]] == [[], [], []]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n{ROW}\n",
        f"\ufeffOur scores,,\r\n\r\n{HEADER.upper()}\r\n,,,\r\n{ROW}\r\n,,,\r\n",
        SEMICOLONS.replace("79.8", "79,8"),
        f"{HEADER.replace('hardware', 'setup.hardware')}\n{ROW.replace('79.8', '79.80%')}",
    ],
)
def test_csv_as_spreadsheets_save_it(project, text):
    (entry,) = imported(project, text, name="s.csv")["scores"]
    assert (entry["score"]["value"], entry["score"]["setup"]["hardware"]) == (79.8, "GPU A")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.csv", SEMICOLONS.replace("79.8", "1.234"), "row 1 under the header: value '1.234' may"),
        ("s.csv", SEMICOLONS.replace("79.8", "fast"), "'fast' is not a number"),
        ("s.csv", SEMICOLONS.replace(DAY, "10/03/2026"), "write it as YYYY-MM-DD"),
        ("s.csv", SEMICOLONS.replace("hardware", "shots"), "remove the column 'shots'"),
        ("s.csv", SEMICOLONS.replace("79.8;%", "79.8%;fraction"), "is not in 'fraction'"),
        ("s.csv", "a,b\n1,2\n", "add these columns"),
        ("s.json", [record(1), record(2)], "given twice, as 1 and 2"),
        ("s.json", [record(1), record("2")], "record 2: value: expected a number"),
        ("s.json", record(float("inf")), "value"),
        ("s.json", {"results": [{"command": "\ud800", "mean": 1}]}, "not valid Unicode"),
        ("s.json", [], "holds no scores"),
        ("s.json", '{"results": [', "not valid JSON"),
        ("README.md", "# Lark\n", "not a known result file"),
    ],
)
def test_a_bad_file_records_nothing_from_any_file(project, name, content, message):
    project.write("good.json", record(5, "paper"))
    project.write(name, content)
    said = project.refuses(f"scores import good.json {name}")
    assert name in said
    assert message in said


def test_a_row_that_lost_a_cell_is_refused(project):
    header = "benchmark,metric,direction,subject,value,unit,reported_by,source,retrieved_at"
    row = "Kiln,acc,higher,{},1,%,vendor,notes,2026-03-01"
    lines = f"{header},hardware,precision", f"{row},GPU A,fp16", f"{row},fp16"
    project.write("claims.csv", "\n".join([*lines, ""]).format("lark", "wren"))
    assert "row 2 under the header: it has 10 cells" in project.refuses("scores import claims.csv")


def test_an_unknown_unit_is_not_printed_as_a_unit(project):
    imported(project, record(value=2.5, unit="unknown"))
    assert " 2.5  " in project.run("scores flag --all").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--benchmark Kiln", "2 kinds of score would get one name"),
        ("--pick wren", "no label holds 'wren'"),
        ("--scale 100", "differ in unit"),
        ("--pick ppl --scale 100", "name the new one with --unit"),
        ("--split test", "goes with --benchmark"),
    ],
)
def test_names_and_scales_that_would_mix_scores_are_refused(project, options, message):
    results = {"a": {"acc,none": 0.5}, "b": {"ppl,none": 7}}
    project.write("r.json", {"results": results, "config": {}, "model_name": "lark"})
    assert message in project.refuses(f"scores import r.json {options}")


def test_hardware_that_is_given_as_unknown_is_not_stated(project):
    options = ["--setup", "hardware=Unknown"]
    (entry,) = imported(project, timing(1.5), *options)["scores"]
    assert (entry["status"], entry["flags"]) == ("unverified", ["missing_setup"])
