"""An accuracy behind a hosted API stays `unverified`, and calls for nothing."""

import json

import pytest

from tests.support.project import DAY
from tests.support.results import imported, record
from tests.support.upstream import board

URL = "https://board.example/results.json"
HOSTED = "required_setup_fields = []"
DEFINITION = """
[[benchmark]]
name = "Kiln"
version = "2"
task = "Fire pots"
metrics = [{{ name = "pass rate", unit = "%", direction = "higher" }}]
required_setup_fields = ["{}"]
source = "https://board.example"
"""


def refresh(project):
    return project.replay("scores refresh", {URL: [{"model": "lark", "score": 80, "mode": "diff"}]})


@pytest.mark.parametrize(
    ("extra", "is_needed"),
    [
        ("", True),
        ('required_setup_fields = ["hardware"]', True),
        (DEFINITION.format("hardware"), True),
        (HOSTED, False),
        (DEFINITION.format("harness"), False),
    ],
)
def test_hardware_is_asked_for_only_where_it_is_needed(project, extra, is_needed):
    project.configure(board(URL, extra))
    (score,) = refresh(project)["scores"]
    assert (score["status"], score["flags"]) == ("unverified", ["missing_setup"])
    assert score["needs_hardware"] is is_needed
    for line in (
        *("scores flag --all", "scores flag --format markdown", "scores show lark"),
        *("freshness plan propose --all", "freshness plan propose lark --all"),
    ):
        assert ("hardware" in project.run(f"{line} --as-of {DAY}").stdout.lower()) is is_needed
    assert project.run(f"scores flag --as-of {DAY} --fail-on unverified").exit_code == 1


@pytest.mark.parametrize(
    ("required", "setup", "status"),
    [
        ('["mode"]', {"settings": "mode=diff"}, "contradicted"),
        ('["mode"]', {"settings": "seed=1; mode=diff", "hardware": "a laptop"}, "contradicted"),
        ('["mode"]', {"settings": "mode=diff; partial run=10 of 200"}, "unverified"),
        ('["mode"]', {}, "unverified"),
        ("[]", {"settings": "mode=whole"}, "unverified"),
        ('["hardware"]', {"settings": "mode=diff"}, "unverified"),
    ],
)
def test_a_comparison_must_know_the_required_fields_alone(project, required, setup, status):
    keys = f'subject_version = "1.0"\nkey = ["mode"]\nrequired_setup_fields = {required}'
    project.configure(board(URL, keys))
    refresh(project)
    imported(project, record(40, "lab", by="our_run") | {"setup": {"hardware": None} | setup})
    claim, ours = project.json(f"scores flag --as-of {DAY}")["scores"]
    assert (claim["status"], ours["needs_hardware"]) == (status, "hardware" in required)


@pytest.mark.parametrize(("extra", "is_matched"), [("", True), (HOSTED, False)])
def test_pass_marks_match_the_hardware_only_where_it_is_needed(project, extra, is_matched):
    project.configure(board(URL, extra))
    (score,) = refresh(project)["scores"]
    report = project.json(f"scores marks {score['id']} --relative 5% --as-of {DAY}")
    assert ("hardware" in report["marks"][-1]["match"]) is is_matched


@pytest.mark.parametrize(
    ("model", "is_needed"),
    [("openai/gpt-4o-mini", False), ("claude-haiku-4-5", False), ("vllm/lark-7b", True)],
)
def test_a_run_of_a_hosted_model_needs_no_board_to_be_spared_hardware(project, model, is_needed):
    scores = [{"name": "match", "metrics": {"accuracy": {"value": 0.5}}}]
    log = {"status": "success", "eval": {"task": "kiln", "model": model}, "plan": {}}
    project.write("log.json", json.dumps(log | {"results": {"scores": scores}}))
    for line in ("scores import log.json", "scores flag --all", "freshness plan propose --all"):
        assert ("hardware" in project.run(f"{line} --as-of {DAY}").stdout) is is_needed
    assert project.json(f"scores flag --as-of {DAY}")["scores"][0]["status"] == "unverified"
