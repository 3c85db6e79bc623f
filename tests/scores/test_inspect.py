import pytest

from tests.support.project import unknowns, values
from tests.support.upstream import Answer

URL = "https://board.example/kiln"


@pytest.mark.parametrize(
    "body",
    [
        "Results\n\nRank;Model;Score\n1;lark;71,5\n2;wren;3,0\n",
        '{"boards": [{"name": "a", "rows": [{"model": "lark", "acc": 71.5}, '
        '{"model": "wren", "acc": 3}]}]}',
        '{"lark": 71.5, "wren": 3}',
        "- {name: lark, score: 71.5}\n- {name: wren, score: 3}",
        '# "A" {b}\x1b\n| Model | Time |\n|-|-|\n| lark | 71.5 ms |\n| wren | 3 ms |',
        "Build,Took,Memory\nlark,1m05s,71.5\nwren,2m,3\nwren,3m,3\n",
        "score,wins,\n71.5,1,lark\n3,2,wren\n",
        "Model,Resolution,5-shot acc.\nlark,224,71.5\nwren,256,3\n",
        "| Benchmark | lark | wren |\n|-|-|-|\n| Kind | MoE | - |\n| Kiln | 71.5 | 3 |",
    ],
)
def test_the_printed_leaderboard_works_when_pasted(project, body):
    project.upstream_says({URL: body})
    printed = project.run(f"scores inspect {URL} --replay cassette.har").stdout
    assert ("\x1b" in printed, project.ledger.exists()) == (False, False)
    project.configure(printed[printed.index("[[leaderboard]]\n") :])
    report = project.replay("scores collect", {})
    assert (values(report), report["exit"]) == ({"lark": 71.5, "wren": 3}, 0)


@pytest.mark.parametrize(
    ("body", "reason"),
    [("a,b\nx,y", "no column holds numbers"), (Answer(status=404), "source_unreachable")],
)
def test_no_starter_is_incomplete(project, body, reason):
    report = project.replay(f"scores inspect {URL}", {URL: body})
    assert (report["exit"], report["leaderboard"]) == (3, None)
    assert reason in unknowns(report)


def test_a_presets_keys_can_be_overridden_and_its_name_is_checked(project):
    project.configure(f'[[leaderboard]]\npreset = "bfcl"\nurl = "{URL}"\nbenchmark.version = "4"')
    (entry,) = project.replay("scores collect", {URL: "Model,Overall Acc\nlark,7%"})["scores"]
    benchmark = entry["score"]["benchmark"]
    assert (entry["score"]["value"], benchmark["name"], benchmark["version"]) == (7, "BFCL", "4")
    project.configure('[[leaderboard]]\npreset = "bfc"')
    assert "toml:1: unknown preset 'bfc'; did you mean 'bfcl'?" in project.refuses("scores flag")


NAMES = ["lark-7b", "wren-2.5", "pipit-3-mini", "heron-4o", "swift-1.5"]
MIXED, FALLING = [5.5, 9.5, 1.5, 7.5, 3.5], [50.5, 40.5, 30.5, 20.5, 10.5]


def csv_of(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def page_of(heading, scores):
    rows = "".join(f"| {name} | {score} |\n" for name, score in zip(NAMES, scores, strict=True))
    return f"# {heading}\n| Model | Score |\n|-|-|\n{rows}\n"


@pytest.mark.parametrize(
    "body",
    [
        csv_of(model=NAMES, accuracy=MIXED, utility=FALLING),
        csv_of(modelName=NAMES, avg_tokens=range(900, 0, -200), kiln=FALLING),
        csv_of(model=NAMES, accuracy=MIXED, kiln=FALLING).removeprefix("model"),
        csv_of(model=NAMES * 2, category=["code"] * 5 + ["overall"] * 5, elo=MIXED + FALLING),
        csv_of(model=[f"<a href=https://a.example>{name}</a>" for name in NAMES], elo=FALLING),
        csv_of(model=["[lark-7b](https://a.example)", *NAMES[1:]], elo=FALLING),
        page_of("Older results", MIXED) + page_of("Results", FALLING),
        {
            "coding": {name: {"rating": 1.5} for name in NAMES},
            "full": {name: {"rating": each} for name, each in zip(NAMES, FALLING, strict=True)},
        },
        [
            {"question_id": question, "model": name, "pass@1": score + question - 4.5}
            for name, score in zip(NAMES, FALLING, strict=True)
            for question in range(10)
        ],
    ],
    ids=[
        "sorted",
        "tokens",
        "index",
        "overall",
        "html",
        "markdown",
        "older",
        "categories",
        "questions",
    ],
)
def test_the_proposal_records_the_headline(project, body):
    project.configure(project.replay(f"scores inspect {URL}", {URL: body})["leaderboard"])
    assert values(project.replay("scores collect", {})) == dict(zip(NAMES, FALLING, strict=True))


@pytest.mark.parametrize(
    ("body", "direction"),
    [
        (csv_of(rank=range(1, 6), model=NAMES, weighted=FALLING[::-1]), "lower"),
        (csv_of(model=NAMES, weighted=FALLING[::-1]), "higher"),
        (page_of("Word error rate", MIXED).replace("Score", "Average"), "lower"),
    ],
)
def test_the_direction_follows_the_ranks_or_the_title(project, body, direction):
    proposed = project.replay(f"scores inspect {URL}", {URL: body})["leaderboard"]
    assert f'direction = "{direction}"' in proposed


@pytest.mark.parametrize(("known", "value"), [("command", "pass_rate_2"), ("cmd", "pass_rate_1")])
def test_a_board_with_the_columns_of_a_preset_gets_its_headline(project, known, value):
    head = f"model,pass_rate_1,pass_rate_2,edit_format,date,test_cases,versions,{known}"
    project.write("edits.csv", f"{head}\nlark,1.5,2.5,a,b,9,c,d\nwren,3.5,4.5,a,b,9,c,d\n")
    assert f'value = "{{{value}}}"' in project.run("scores inspect edits.csv").stdout
