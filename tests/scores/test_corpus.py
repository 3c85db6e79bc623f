"""Real pages, presets and starters. The cases of data files are in test_mappings.py."""

import json

import pytest

from fetcher.settings.leaderboard import presets
from tests.scores.test_mappings import collect
from tests.support.project import SHARED, corpus_index, needs_shared

pytestmark = needs_shared
ENTRIES = corpus_index("leaderboards")


def body_of(entry):
    return (SHARED / "corpus/leaderboards" / entry["file"]).read_bytes()


def page_mapping(entry, case):
    """The `[[leaderboard]]` that a user would write for the case."""
    file, field, where = entry["file"], case["column_or_field"], dict(case.get("where", {}))
    subject, value, extra = "{Model}", f"{{{field}}}", [f'format = "{entry["format"]}"']
    if file.startswith(("deepseek", "kimi")):
        labels = ["Benchmark (Metric)", "Category"] if "deep" in file else ["Benchmark", "Metric"]
        subject, value, where[labels[0]] = "{_column}", "{_value}", field
        extra.append(f"transpose = {json.dumps(labels)}")
    elif file.startswith("squad"):
        subject, where = "{Model.0}", {"team": where["Model"]}
        extra.append(f'columns.team = {{ from = "Model", regex = "{where["team"]}" }}')
    elif file.startswith("kostya"):
        subject = "{Language}"
    if " " in case["cell_text"].removesuffix(" %"):
        value = "{first}"
        extra.append(f"columns.first = {{ from = \"{field}\", regex = '^\\S+' }}")
    extra += [f"table = {case['table']}"] if "table" in case else []
    extra += [f'where."{column}" = "{text}"' for column, text in where.items()]
    extra.append(f"subjects = [{json.dumps(case['subject'])}]")
    return {"subject": subject, "value": value, "extra": "\n".join(extra)}


@pytest.mark.parametrize(
    ("entry", "case"),
    [
        pytest.param(entry, case, id=f"{entry['file']}-{number}")
        for entry in ENTRIES
        if entry["format"] in ("html", "markdown")
        for number, case in enumerate(entry["cases"])
    ],
)
def test_a_real_page_gives_its_labelled_score(project, entry, case):
    report = collect(project, "txt", body_of(entry), **page_mapping(entry, case))
    assert [each["score"]["value"] for each in report["scores"]] == [case["value"]]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_the_proposed_leaderboard_reads_a_real_board(project, entry):
    url = entry["url"]
    project.configure(project.replay(f"scores inspect {url}", {url: body_of(entry)})["leaderboard"])
    report = project.replay("scores collect", {})
    assert (report["exit"], bool(report["scores"])) == (0, True)


@pytest.mark.parametrize(
    "name", [name for name, keys in presets().items() if keys["url"] in str(ENTRIES)]
)
def test_a_preset_gives_a_labelled_score_of_its_board(project, name):
    entry = next(each for each in ENTRIES if each["url"] == presets()[name]["url"])
    project.configure(f'[[leaderboard]]\npreset = "{name}"')
    report = project.replay("scores collect", {entry["url"]: body_of(entry)})
    found = [(s["score"]["subject"]["name"], s["score"]["value"]) for s in report["scores"]]
    assert (entry["cases"][0]["subject"], entry["cases"][0]["value"]) in found
    assert report["exit"] == 0
