import json

import pytest

from tests.support.project import SHARED, corpus_index, needs_shared, unknowns, values
from tests.support.upstream import board


def collect(project, suffix, body, extra="", **mapping):
    url = f"https://board.example/results.{suffix}"
    project.configure(board(url, extra, **mapping))
    return project.replay("scores collect", {url: body})


def refusal(project, body, extra=""):
    project.configure(board(url := "https://board.example/results.csv", extra))
    project.upstream_says({url: body})
    return project.refuses_mapping("scores collect --replay cassette.har")


@pytest.mark.parametrize(
    "body",
    [
        'model,score\nlark,"1,014.5"\nwrén,0\n',
        "\ufeffmodel,score\r\nlark,1014.5%\r\n\r\n,\r\nwrén,0.00%\r\n",
        "Results, March\n\n model , score \nlark , 1014.5 ± 2\nwrén,0\nSource: the board\n",
        "model;score\nlark;1.014,5\nwrén;0,0\n",
        "sep=;\nModel;SCORE;\nlark;1 014,5;\nwrén;0;\n",
        "model\tscore\nlark\t1014.5\nwrén\t0\n".encode("utf-16"),
    ],
)
def test_csv_as_people_save_it(project, body):
    assert values(collect(project, "csv", body)) == {"lark": 1014.5, "wrén": 0}


def test_one_cell_with_two_points_makes_no_thousands_of_the_others(project):
    body = "model,score\nlark,1.025\nwren,2.125\nheron,8.725.725\n"
    assert 'set decimal = ","' in refusal(project, body)
    assert values(collect(project, "csv", body, 'decimal = "."')) == {"lark": 1.025, "wren": 2.125}


def test_rows_that_overflow_are_a_fault_of_the_mapping(project):
    project.configure(board(url := "https://board.example/a.json", 'rows = "floor(`1e999`)"'))
    project.upstream_says({url: [1]})
    assert "cannot be applied" in project.refuses_mapping("scores collect --replay cassette.har")


def test_an_ambiguous_comma_is_asked_about(project):
    assert 'set decimal = ","' in refusal(project, "model;score;v\nlark;80,382;1.2")
    assert values(collect(project, "csv", "model;score\nlark;80,382", 'decimal = ","')) == {
        "lark": 80.382
    }


def test_no_number_is_null_and_null_values_and_scale_apply(project):
    body = "model,score\na,\nb,N/A\nc,-\nd,DNF\ne,0.0000\nf,0.798"
    report = collect(project, "csv", body, 'null_values = ["DNF", 0]\nscale = 100')
    assert values(report) == dict.fromkeys("abcde") | {"f": 79.8}


def test_two_rows_with_one_identity_name_the_columns_that_tell_them_apart(project):
    message = refusal(project, "model,score,mode,size\nlark,1,diff,7\nlark,2,whole,7")
    assert "two rows are both 'lark'" in message
    assert "apart: mode, score" in message


def test_duplicates_are_looked_for_after_where_and_subjects(project):
    body = "model,score,track\nlark,1,open\nlark,2,closed\nwren,3,closed\nwren,4,closed"
    report = collect(project, "csv", body, 'where = { track = "closed" }\nsubjects = ["lark"]')
    assert values(report) == {"lark": 2}


def test_a_where_that_matches_nothing_is_an_error(project):
    body = "model,score,track\nlark,1,closed"
    assert "did you mean 'closed'?" in refusal(project, body, 'where = { track = "Closed" }')


def test_json_keys_roots_nested_fields_and_derived_columns(project):
    body = '{"v": 3.10, "rows": {"lark (Acme)": {"r": [{"Top 1": 1e-05}]}, "wren (Pell)": {}}}'
    extra = (
        'rows = "rows"\ncolumns = { team = { from = "_key", regex = \'\\((.*)\\)\' } }\n'
        'setup = { hardware = "{team} box", batch_size = 8 }'
    )
    report = collect(
        project, "json", body, extra, subject="{_key}", value="{r.0.Top 1}", version="{_root.v}"
    )
    assert values(report) == {"lark (Acme)": 0.00001, "wren (Pell)": None}
    score = report["scores"][0]["score"]
    setup = score["setup"]
    assert (score["benchmark"]["version"], setup["hardware"], setup["batch_size"]) == (
        "3.10",
        "Acme box",
        8,
    )


def test_yaml_keeps_text_as_written_and_merges_keys(project):
    body = (
        "- &base {model: 3.10, score: 1}\n- {<<: *base, model: no}\n- {model: 2026-01-01, score: ~}"
    )
    assert values(collect(project, "yml", body)) == {"3.10": 1, "no": 1, "2026-01-01": None}


def test_unknown_hardware_is_null_and_unverified(project):
    report = collect(
        project,
        "csv",
        "model,score,gpu\na,1,\nb,1,N/A\nc,1,X",
        'setup = { hardware = "1 x {gpu}" }',
    )
    assert [each["status"] for each in report["scores"]] == ["unverified", "unverified", "current"]


def test_a_size_may_carry_its_unit_and_other_text_is_kept_in_settings(project):
    extra = 'setup = { accelerator_memory_gb = "{memory}", batch_size = "{batch}" }'
    (entry,) = collect(project, "csv", "model,score,memory,batch\na,1,80GB,auto", extra)["scores"]
    setup = entry["score"]["setup"]
    assert (setup["accelerator_memory_gb"], setup["settings"]) == (80, "batch_size=auto")


@pytest.mark.parametrize("versions", [("0613", "1106", "0125"), ("7B", "72B")])
def test_versions_without_an_order_do_not_outdate_each_other(project, versions):
    body = "model,score,v\n" + "".join(f"lark,1,{version}\n" for version in versions)
    report = collect(project, "csv", body, 'subject_version = "{v}"')
    assert [each["flags"] for each in report["scores"]] == [["missing_setup"]] * len(versions)


LAUGHS = "- &a0 [x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("suffix", "body", "reason"),
    [
        ("yml", LAUGHS, "limit of 2,000,000 cells"),
        ("yml", "- " * 50_000, "nested deeper"),
        ("yml", "&a [*a]", "nested deeper"),
        ("yml", "- !!python/name:os.getcwd", "not valid YAML"),
        ("yml", f"- &a {'x' * 100_000}\n" + "- *a\n" * 10_000, "limit of 2,000,000 cells"),
        ("json", json.dumps([{"k" * 1001: [1]}]), "limit of 1,000 characters"),
        ("json", "[" * 50_000, "nested too deep"),
        ("json", '[{"model": "a", "score": 1', "not valid JSON"),
        ("csv", "model,score\nlark, 7B,1", "line 2 has more cells"),
        ("csv", b"model,score\nl\xe9,1", "line 2 is not UTF-8 text"),
        ("csv", "model,score,gpu\nlark,71.5,A\nwren,7", "last line is cut short"),
        ("csv", 'model,score\nlark,1\n"wren,2\nheron,3\n', "not valid CSV"),
        ("json", '{"error": "rate limited", "status": 429}', "an error came back: rate limited"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_document_is_not_read(project, suffix, body, reason):
    report = collect(project, suffix, body)
    assert (report["exit"], report["scores"]) == (3, [])
    assert reason in unknowns(report)


def corpus_mapping(file, case):
    """The `[[leaderboard]]` that a user would write for the case."""
    field, where = case["column_or_field"], case.get("where", {})
    subject = "{Model}" if file.startswith(("bfcl", "mlperf")) else "{model}"
    rows, steps = None, case.get("pointer", "").split("/")
    if file.startswith("swe"):
        subject, rows = "{name}", f"leaderboards[{steps[2]}].results"
    elif file.startswith("evalplus"):
        subject = "{_key}"
    elif file.startswith("clickbench"):
        subject, rows, field = "{system}", "[@]", ".".join(steps[1:])
    extra = [
        f"subjects = [{json.dumps(case['subject'])}]",
        "where = {" + ", ".join(f'"{k}" = "{v}"' for k, v in where.items()) + "}",
        f'rows = "{rows}"' if rows else "",
    ]
    return {"subject": subject, "value": f"{{{field}}}", "extra": "\n".join(extra)}


@needs_shared
@pytest.mark.parametrize(
    ("entry", "case"),
    [
        pytest.param(entry, case, id=f"{entry['file']}-{number}")
        for entry in corpus_index("leaderboards")
        if entry["format"] in ("json", "yaml", "csv")
        for number, case in enumerate(entry["cases"])
    ],
)
def test_a_real_board_gives_its_labelled_score(project, entry, case):
    body = (SHARED / "corpus/leaderboards" / entry["file"]).read_bytes()
    report = collect(project, entry["format"], body, **corpus_mapping(entry["file"], case))
    assert [each["score"]["value"] for each in report["scores"]] == [case["value"]]


@pytest.mark.parametrize(
    "line",
    [
        "null_values = [nan]",
        "where = { a = inf }",
        "where = { a = [1, -inf] }",
        "setup = { ram_gb = 1e999 }",
    ],
)
def test_a_number_that_is_not_finite_is_refused(project, line):
    project.configure(board("https://board.example/a.csv", line))
    assert "is no number that a score can hold" in project.refuses("freshness list")
