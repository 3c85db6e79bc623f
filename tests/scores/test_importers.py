import io
import json
import zipfile

import pytest

from tests.support.project import unknowns
from tests.support.results import imported


def scores(project, content, *more, name="out.json"):
    report = imported(project, content, *more, name=name)
    return {each["score"]["benchmark"]["metric"]: each["score"] for each in report["scores"]}


def numbers(found):
    return {metric: (score["value"], score["unit"]) for metric, score in found.items()}


def test_lm_eval_before_filters(project):
    cells = {"acc": 0.5, "acc_stderr": 0.1, "word_perplexity": 12.5, "f1": float("nan")}
    config = {"model_args": "pretrained=lark,dtype=auto", "num_fewshot": 5, "limit": 10}
    found = scores(project, {"results": {"kiln": cells}, "versions": {"kiln": 0}, "config": config})
    assert numbers(found) == {
        "acc": (0.5, "fraction"),
        "word_perplexity": (12.5, "unknown"),
        "f1": (None, "unknown"),
    }
    assert found["word_perplexity"]["benchmark"]["direction"] == "lower"
    assert found["acc"]["benchmark"]["version"] == "0"
    assert found["acc"]["setup"]["settings"] == "num_fewshot=5; partial run=limit 10"
    assert found["acc"]["setup"]["precision"] is None


@pytest.mark.parametrize(
    ("config", "hardware"),
    [
        ({"model": "hf"}, "GPU A; Chip"),
        ({"model": "hf", "device": "cpu"}, "Chip"),
        ({"model": "local-completions"}, None),
    ],
)
def test_lm_eval_hardware_is_that_of_the_model(project, config, hardware):
    file = {
        "results": {"group": {"acc,none": 0.5, "sample_len": 40}, "title": {" ": " "}},
        "group_subtasks": {"group": ["task"]},
        "n-shot": {"task": 3},
        "config": config,
        "model_name": "lark",
        "pretty_env_info": "GPU models and configuration: GPU 0: GPU A\nModel name:  Chip\n",
    }
    (score,) = scores(project, file).values()
    assert (score["setup"]["hardware"], score["sample_size"]) == (hardware, 40)
    assert score["setup"]["settings"] == "num_fewshot=3"


def test_inspect_archive_with_two_scorers(project):
    scorers = [
        {"name": name, "metrics": {"accuracy": {"value": value}, "stderr": {"value": 0.1}}}
        for name, value in (("match", 0.25), ("judge", 0.75))
    ]
    log = {"eval": {"task": "kiln", "model": "lark"}, "results": {"scores": scorers}}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("header.json", json.dumps(log | {"status": "success"}).encode("utf-16"))
    assert numbers(scores(project, data.getvalue(), name="log.eval")) == {
        "match/accuracy": (0.25, "fraction"),
        "judge/accuracy": (0.75, "fraction"),
    }
    project.write("log.json", log | {"status": "cancelled"})
    assert "'cancelled'" in project.refuses("scores import log.json")
    project.write("cut.eval", data.getvalue()[:40])
    assert "inspect log dump" in project.refuses("scores import cut.eval")


def test_hyperfine_gives_no_time_for_a_command_that_failed(project):
    report = imported(project, {"results": [{"command": "app", "mean": 0.1, "exit_codes": [0, 1]}]})
    assert [each["score"]["value"] for each in report["scores"]] == [None]
    assert "failed in 1 of its runs" in unknowns(report)


def test_pytest_benchmark_gives_each_tests_statistics(project):
    test = {"name": "test_a[x::y]", "fullname": "b.py::test_a[x::y]", "stats": {"mean": 0.5}}
    file = {"machine_info": {"cpu": {"brand_raw": "Chip"}}, "benchmarks": [test]}
    (score,) = scores(project, file).values()
    assert (score["benchmark"]["name"], score["setup"]["hardware"]) == ("b.py", "Chip")


def test_google_benchmark_averages_repetitions_and_leaves_other_aggregates(project):
    rows = [
        {"name": name, "real_time": time, "cpu_time": 1, "time_unit": "ms"}
        for name, time in (("sort", 2), ("sort", 5), ("sort_stddev", 9), ("all_BigO", 7))
    ]
    found = scores(project, {"context": {}, "benchmarks": rows})
    assert numbers(found) == {"real_time": (3.5, "ms"), "cpu_time": (1, "ms")}


CARD = """---
model-index:
- name: lark
  results:
  - dataset: {type: kiln, revision: 1.10}
    metrics:
    - {type: f1, name: F1 macro, value: 20.5 ± 1.2}
    - {type: f1, name: F1 micro, value: 91.4%}
    - {type: wer, value: [1, 2]}
    - {type: bleu, value: 1}
    - {type: bleu, value: 2}
---
# Lark
"""


def test_a_model_card_gives_its_stated_scores(project):
    found = scores(project, CARD, name="README.md")
    assert numbers(found) == {
        "F1 macro": (20.5, "unknown"),
        "F1 micro": (91.4, "%"),
        "wer": (None, "unknown"),
    }
    assert found["wer"]["benchmark"]["version"] == "1.10"
    report = project.json("scores import README.md")
    assert (report["exit"], "given twice, as 1 and 2" in unknowns(report)) == (3, True)


def test_eval_results_needs_a_subject_from_the_user(project):
    project.write("kiln.yaml", "- dataset: {id: org/kiln, task_id: hard}\n  value: 41.2\n")
    assert "give --subject" in project.refuses("scores import kiln.yaml")
    report = project.json("scores import kiln.yaml --subject lark --unit % --metric acc")
    (score,) = [each["score"] for each in report["scores"]]
    assert (score["value"], score["unit"], score["benchmark"]["metric"]) == (41.2, "%", "acc")


def test_every_eval_ever_marks_a_missing_score_with_minus_one(project):
    config = {"lower_is_better": False, "min_score": 0, "max_score": 1}
    entries = [
        {
            "evaluation_name": "Kiln",
            "metric_config": config | {"metric_name": metric},
            "score_details": {"score": score},
        }
        for metric, score in (("a", 0.5), ("b", -1))
    ]
    found = scores(project, {"model_info": {"id": "lark"}, "evaluation_results": entries})
    assert numbers(found) == {"a": (0.5, "fraction"), "b": (None, "fraction")}


def test_hyperfine_parameters_tell_runs_of_one_command_apart(project):
    runs = [{"command": "app", "mean": n, "parameters": {"threads": str(n)}} for n in (1, 2)]
    found = [each["score"] for each in imported(project, {"results": runs})["scores"]]
    assert {s["setup"]["settings"]: s["value"] for s in found} == {"threads=1": 1, "threads=2": 2}


def test_a_cards_data_sets_of_one_type_go_by_their_names(project):
    card = "model-index:\n- name: lark\n  results:\n" + "".join(
        f"  - dataset: {{type: {kind}, name: {name}}}\n    metrics: [{{type: f1, value: {n}}}]\n"
        for kind, name, n in (("kiln", "Clay", 1), ("kiln", "Glass", 2), ("loom", "Wool", 3))
    )
    found = [each["score"] for each in imported(project, card, name="card.yaml")["scores"]]
    assert {s["benchmark"]["name"]: s["value"] for s in found} == {"Clay": 1, "Glass": 2, "loom": 3}


@pytest.mark.parametrize(
    ("metric", "options", "direction", "is_warned_of"),
    [
        ("hallucination_rate", [], "lower", False),
        ("time_to_first_token", [], "lower", False),
        ("f1", ["--direction", "lower"], "higher", False),
        ("drift", [], "higher", True),
        ("error_detection_accuracy", [], "higher", True),
        ("drift", ["--direction", "lower"], "lower", False),
    ],
)
def test_a_direction_is_known_or_named_as_assumed(
    project, metric, options, direction, is_warned_of
):
    project.write("out.json", {"results": {"kiln": {metric: 3}}, "config": {"model_name": "lark"}})
    result = project.run("scores import out.json --format json", *options)
    (found,) = json.loads(result.stdout)["scores"]
    assert found["score"]["benchmark"]["direction"] == direction
    assert (f"better for {metric}" in result.stderr) == is_warned_of


@pytest.mark.parametrize(("task", "direction"), [("long_memory", "higher"), ("mean_wer", "lower")])
def test_a_tasks_topic_gives_no_direction(project, task, direction):
    entry = f"- dataset: {{id: acme/kiln, task_id: {task}}}\n  value: 3\n"
    found = scores(project, entry, "--subject", "lark", name=".eval_results/kiln.yaml")
    assert found["unknown"]["benchmark"]["direction"] == direction
