import pytest

from tests.support.project import DAY
from tests.support.upstream import Answer, board

URL = "https://board.example/results.json"
NOTICES = "https://vendor.example/deprecations.md"
LARKWORKS = f"""
[[provider]]
name = "larkworks"
id_patterns = ["lark-*"]
deprecation_page = "{NOTICES}"
"""
PAGE = """# Model lifecycle

| Model | Status | Retirement date | Replacement |
|---|---|---|---|
| lark-3 | Active | | |
| lark-2 | Deprecated | March 30, 2026 | `lark-3` |
| lark-1-2025-01-15 | Deprecated | March 30, 2026 | `lark-3` |
"""


def markdown(text):
    return Answer(text, headers=(("content-type", "text/markdown"),))


def check_models(project, *models, more=None):
    project.write("app.py", "".join(f'client.create(model="{name}")\n' for name in models))
    project.replay("freshness check", {NOTICES: markdown(PAGE), **(more or {})})


def retiring(project, *labels):
    rows = [{"model": label, "score": 50} for label in labels]
    scores = project.replay("scores refresh", {URL: rows})["scores"]
    return {s["score"]["subject"]["name"]: s["retirement"] for s in scores if s["retirement"]}


@pytest.fixture(autouse=True)
def _board(project):
    project.configure(board(URL, 'setup = { hardware = "A" }'), LARKWORKS)


def test_only_a_sure_match_with_a_notice_is_retired(project):
    check_models(project, "lark-1-2025-01-15", "lark-2", "lark-3")
    others = ("lark-3", "lark-2-mini", "lark-2 + lark-3", "lark-1", "lark-1-2025-06-01")
    found = retiring(project, "Lark 2 (high)", "lark-1 (2025-01-15)", *others)
    assert {name: each["model"] for name, each in found.items()} == {
        "Lark 2 (high)": "lark-2",
        "lark-1 (2025-01-15)": "lark-1-2025-01-15",
    }


def test_a_model_that_was_never_checked_is_not_retired(project):
    check_models(project, "lark-3")
    project.write("app.py", 'client.create(model="lark-2")\n')
    assert retiring(project, "lark-2") == {}


@pytest.mark.parametrize("prefix", ["", "lark-1-"])
def test_a_version_in_its_own_column_names_the_snapshot(project, prefix):
    project.configure(board(URL, 'subject_version = "{on}"'), LARKWORKS)
    check_models(project, "lark-1-2025-01-15")
    days = ("2025-01-15", "2025-06-01")
    rows = [{"model": "lark-1", "on": prefix + day, "score": 50} for day in days]
    scores = project.replay("scores refresh", {URL: rows})["scores"]
    found = [s["score"]["subject"]["exact_version"] for s in scores if s["retirement"]]
    assert found == [f"{prefix}2025-01-15"]


def test_a_model_that_another_provider_of_ours_serves_is_not_retired(project):
    models = "https://host.example/models.md"
    host = f'[[provider]]\nname = "host"\ndeprecation_page = "{models}"'
    watch = '[[watch]]\nkind = "model"\nidentity = "lark-2"\nprovider = "{}"'
    project.configure(board(URL), LARKWORKS, host, *map(watch.format, ("host", "larkworks")))
    live = PAGE.replace("Deprecated | March 30, 2026 | `lark-3`", "Active | |", 1)
    check_models(project, more={models: markdown(live)})
    assert retiring(project, "lark-2") == {}


def test_the_end_is_shown_and_changes_no_flag(project):
    check_models(project, "lark-2")
    assert retiring(project, "lark-2", "lark-3")["lark-2"]["has_ended"] is False
    report = project.json(f"scores flag --since {DAY} --as-of 2026-03-30")
    (score,) = report["scores"]
    assert (score["flags"], score["status"], report["exit"]) == ([], "current", 0)
    assert score["changes"] == ["its model is retired"]
    for line in ("flag", "flag --format markdown", "show lark-2"):
        for day, said in ((DAY, "Retires"), ("2026-03-30", "Retired")):
            printed = project.run(f"scores {line} --as-of {day}").stdout
            assert f"{said} on 2026-03-30: lark-2 at larkworks." in printed
    plan = project.run(f"freshness plan propose {score['id']} --as-of 2026-03-30").stdout
    assert plan.startswith("Stop choosing by the Kiln pass rate of lark-2: replace lark-2.")
