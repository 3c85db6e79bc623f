"""Real boards joined to real vendor pages and catalogues."""

import csv
import json
import re
import tomllib

import yaml

from benchmarks.models import AS_OF, cassette
from fetcher.models.providers import built_in
from policies.items.model_names import ModelNames
from policies.items.providers import plain
from tests.support.project import REPOSITORY, SHARED, corpus_index, needs_shared

pytestmark = needs_shared
VENDORS, BOARDS = SHARED / "corpus/vendors", SHARED / "corpus/leaderboards"
FILES = {"aider-polyglot": "aider-polyglot-after.yml", "bfcl": "bfcl-overall-after.csv"}


def test_a_retiring_model_is_compared_with_its_successor(project):
    presets = tomllib.loads((REPOSITORY / "fetcher/settings/presets.toml").read_text())
    boards = [
        {"file": BOARDS / file, "content_type": "text/plain", "urls": [presets[name]["url"]]}
        for name, file in FILES.items()
    ]
    project.write("answers.har", cassette(VENDORS, corpus_index("vendors") + boards))
    project.configure(*(f'[[leaderboard]]\npreset = "{name}"' for name in FILES))
    project.write("app.py", 'client.responses.create(model="o3-2025-04-16")')
    for command in ("freshness check", "scores collect", "freshness replacements"):
        report = project.json(f"{command} --replay answers.har --as-of {AS_OF}")
    (card,) = report["candidates"]
    (present, successor, *others), boards = (card["comparison"][k] for k in ("models", "boards"))
    sure = {
        row["value"]: row["setting"]
        for board in boards
        for row in board["rows"]
        if row["model"] == present["name"] and not row["doubt"]
    }
    assert sure == {
        76.9: "edit_format=diff",
        81.3: "high, edit_format=diff",
        63.05: "Prompt",
        48.56: "FC",
    }
    specs = [list(each["specs"].values())[:3] for each in (present, successor)]
    assert specs == [[2, 8, 200_000], [5, 30, 1_050_000]]
    assert [successor["name"] in board["without_row"] for board in boards] == [True, True]
    assert [each["is_live"] for each in others] == [True] * 3
    plan = project.run(f"freshness plan propose o3-2025-04-16 --as-of {AS_OF}").stdout
    assert all(each["name"] in plan for each in (successor, *others))
    assert "hardware" not in plan


def bare(name):
    return name.lower().rpartition("/")[2]


def catalogued():
    def read(name):
        return json.loads((VENDORS / f"{name}.json").read_text())

    ids = [*read("litellm"), *(i for each in read("models-dev").values() for i in each["models"])]
    ids += [each["model"] for each in read("modeldeprecations-dev")["models"]]
    return set(map(bare, ids + [each["model_id"] for each in read("deprecations-info")]))


def rows():
    """Each label, with the ids that the row gives in fields that the match never sees."""
    for row in yaml.safe_load((BOARDS / FILES["aider-polyglot"]).read_text()):
        yield row["model"], re.findall(r"--model (\S+)", row["command"])
    for row in csv.DictReader((BOARDS / FILES["bfcl"]).read_text().splitlines()):
        yield row["Model"], [row["Model"].partition(" (")[0]]  # it has no such field
    for board in json.loads((BOARDS / "swe-bench-leaderboards.json").read_text())["leaderboards"]:
        for row in board["results"]:
            yield row["name"], [tag[7:] for tag in row["tags"] if tag.startswith("Model: ")]


def test_most_rows_are_matched_and_none_to_another_model():
    ids = catalogued()
    names, listed = ModelNames(dict.fromkeys(ids, ()), built_in()), set(map(plain, ids))
    matched, disputed = [], set()
    for label, given in rows():
        own, found = {plain(bare(each)) for each in given} & listed, names.matches(label)
        matched += [bool(found)] * bool(own)
        if own and found and not found[0].doubt and own.isdisjoint(plain(e.model) for e in found):
            disputed |= own
    assert sum(matched) >= 0.8 * len(matched) > 200
    # Each was read: the row's field has a moving alias or a longer name, or in one row a slip.
    assert disputed == {
        *("codestrallatest", "deepseekchat", "deepseekreasoner"),
        *("kimik20711preview", "llama4maverick17b128einstruct", "claude3haiku20240307"),
    }
