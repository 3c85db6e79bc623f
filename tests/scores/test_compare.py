import json

import pytest

from fetcher.scores import measurement
from tests.support.project import DAY
from tests.support.results import compare, id_of, needs_sandbox, record

pytestmark = needs_sandbox


@pytest.fixture
def claim(project, monkeypatch):
    monkeypatch.setattr(measurement, "_cpu", lambda: "Chip")
    return id_of(project, record(79.8))


def marks(project, claim, options="--absolute 0.5 --match none", day=DAY):
    return project.json(f"scores marks {claim} {options} --as-of {day}")


def test_it_is_blocked_without_earlier_marks(project, claim):
    assert "has no pass marks" in project.refuses(f"scores compare {claim} -- true")
    marks(project, claim, day="2026-03-11")
    assert "has no pass marks" in project.refuses(f"scores compare {claim} --as-of {DAY} -- true")


def test_a_dry_run_needs_no_marks_and_records_nothing(project, claim):
    before = project.ledger.read_bytes()
    report = compare(project, claim, "echo 0.798", "--dry-run", "--scale", "100")
    assert ([run["value"] for run in report["runs"]], report["comparison"]) == ([79.8], None)
    assert project.ledger.read_bytes() == before


@pytest.mark.parametrize(
    ("script", "verdict", "status", "said"),
    [
        ("echo loading; echo 80.3%; echo", "reproduced", "current", "within 0.5 points"),
        ("echo 80.31", "not_reproduced", "current", "better than 79.8%"),
        ("echo 0", "not_reproduced", "contradicted", "worse than 79.8%"),
        ("echo 0.798", "unknown", "current", "--scale 100"),
        ("echo 79.8; echo no data >&2; exit 4", "unknown", "current", "exited with 4: no data"),
        ("true", "unknown", "current", "printed nothing"),
        ("echo nan", "unknown", "current", "is not a number"),
        ("echo 3 tests passed", "unknown", "current", "is not a number"),
        ("echo 79.8 +/- 1 ms", "unknown", "current", "is not a number"),
    ],
)
def test_each_outcome_of_a_rerun_gets_its_verdict(project, claim, script, verdict, status, said):
    marks(project, claim)
    report = compare(project, claim, script)
    assert (report["comparison"]["verdict"], report["claim"]["status"]) == (verdict, status)
    assert said in json.dumps(report["comparison"])
    code = {"reproduced": 0, "not_reproduced": 1, "unknown": 3}[verdict]
    assert (report["exit"], bool(report["our_score"])) == (code, verdict != "unknown")
    assert project.json(f"scores flag --as-of {DAY}")["exit"] == int(status == "contradicted")


def test_scattered_runs_do_not_reproduce_by_their_mean(project, claim):
    marks(project, claim)
    script = "if [ -e seen ]; then echo 69.8; else touch seen; echo 89.8; fi"
    assert compare(project, claim, script, "--no-sandbox")["comparison"]["verdict"] == "unknown"


def test_other_hardware_counts_only_if_the_marks_call_it_the_same(project, claim):
    marks(project, claim, "--relative 5%")
    first = compare(project, claim, "echo 10")
    assert (first["comparison"]["verdict"], first["exit"]) == ("not_comparable", 3)
    assert {"field": "setup.hardware", "theirs": "GPU A", "ours": "Chip"} in first["differences"]
    revised = marks(project, claim, "--relative 5% --runs 3 --same hardware=Chip")
    assert [each["revision"] for each in revised["marks"]] == [2, 1]
    assert project.json(f"scores show {claim}")["score"]["our_value"] is None
    second = compare(project, claim, "echo 79")
    assert (second["comparison"]["verdict"], len(second["runs"])) == ("reproduced", 3)
    assert second["claim"]["our_value"] == 79


def test_our_value_is_the_mean_of_every_comparable_run(project, claim):
    marks(project, claim)
    compare(project, claim, "echo 80")
    assert marks(project, claim)["outcome"] == "no_change"
    report = compare(project, "lark", "echo 60", "--fail-on", "not_reproduced", day="2026-03-11")
    assert (report["claim"]["our_value"], report["exit"]) == (70, 1)
    assert project.json(f"scores show {claim} --as-of {DAY}")["score"]["our_value"] == 80
    ours = project.json(f"scores show {report['our_score']}")["score"]["score"]
    assert (ours["value"], ours["reported_by"], ours["setup"]["cpu"]) == (60, "our_run", "Chip")
    assert project.json(f"scores situate {report['our_score']}")["relations"][0]["target"] == (
        f"{claim}@1"
    )


def test_a_withdrawn_rerun_no_longer_contradicts_and_stays_on_record(project, claim):
    marks(project, claim)
    mistaken = compare(project, claim, "echo 3")["our_score"]
    compare(project, claim, "echo 80")
    assert "is no rerun" in project.refuses(f"scores withdraw {claim} --reason typo")
    for _ in range(2):
        shown = project.json(f"scores withdraw {mistaken} --reason typo --as-of 2026-03-11")
    assert [each["claim"]["value"] for each in shown["history"]] == [None, 3]
    assert shown["history"][0]["relations"][0]["note"] == "withdrawn: typo"
    assert project.json(f"scores show {claim}")["score"]["our_value"] == 80
    assert [project.run(f"scores flag --as-of 2026-03-{n}").exit_code for n in (10, 11)] == [1, 0]


def test_a_field_that_must_match_is_declared_with_setup(project):
    claim = id_of(project, record(80, setup={"precision": "fp16"}))
    marks(project, claim, "--absolute 1 --match precision")
    verdicts = [
        compare(project, claim, "echo 80", *options)["comparison"]["verdict"]
        for options in ([], ["--setup", "precision=int8"], ["--setup", "precision=FP16"])
    ]
    assert verdicts == ["not_comparable", "not_comparable", "reproduced"]


@pytest.mark.parametrize(
    ("result", "options", "verdict"),
    [
        (record(79.8), [], "reproduced"),
        (record(0.798, unit="fraction"), [], "not_comparable"),
        (record(0.798, unit="fraction"), ["--scale", "100"], "reproduced"),
        (record(79.8, version="3"), [], "not_comparable"),
        (record(79.8, setup={"settings": "partial run=3 of 500"}), [], "not_comparable"),
        (record(79.8, metric="other"), [], "unknown"),
        ([record(79.8, metric="mine"), record(1, metric="b")], ["--pick", "mine"], "reproduced"),
    ],
)
def test_the_number_can_come_from_a_result_file(project, claim, result, options, verdict):
    marks(project, claim)
    project.write("r.json", result)
    report = compare(project, claim, "cp r.json $SCORES_OUT", "--result", "*.json", *options)
    assert report["comparison"]["verdict"] == verdict


def picked(project, claim, task="Kiln", model="lark", metric="acc", same=""):
    marks(project, claim, f"--absolute 0.5 --match none {same}")
    cells = {f"{metric},none": 0.798, f"{metric}_norm,none": 0.1}
    project.write("r.json", {"results": {task: cells}, "config": {}, "model_name": model})
    options = ("--result", "r.json", "--pick", metric, "--scale", "100")
    return compare(project, claim, "cp r.json $SCORES_OUT", *options)


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ({"model": "acme/wren"}, "subject.name is 'lark' there and 'acme/wren' here"),
        ({"model": "lark-mini"}, "--same subject=NAME"),
        ({"task": "kiln_hard"}, "benchmark.name is 'Kiln' there and 'kiln_hard' here"),
        ({"metric": "perplexity"}, "benchmark.direction"),
        ({"model": "wren", "task": "sums", "same": "--same subject=wren"}, "'sums' here"),
    ],
)
def test_a_picked_score_of_something_else_reproduces_nothing(project, claim, names, said):
    report = picked(project, claim, **names)
    assert (report["comparison"]["verdict"], report["exit"]) == ("not_comparable", 3)
    assert said in "".join(report["comparison"]["reasons"])
    assert report["claim"]["our_value"] is None


@pytest.mark.parametrize(
    "names",
    [
        {"model": "acme/Lark", "task": "kiln"},
        {"model": "./ckpt", "task": "k2", "same": "--same subject=./ckpt --same benchmark=k2"},
    ],
)
def test_a_picked_score_may_be_spelt_or_declared_as_the_claims(project, claim, names):
    report = picked(project, claim, **names)
    assert (report["comparison"]["verdict"], report["claim"]["our_value"]) == ("reproduced", 79.8)


def test_a_timed_command_need_not_have_the_claims_name(project):
    claim = id_of(project, record(2, unit="s", direction="lower"))
    marks(project, claim)
    project.write("r.json", {"results": [{"command": "./app", "mean": 2.1}]})
    report = compare(
        project, claim, "cp r.json $SCORES_OUT", "--result", "r.json", "--pick", "mean"
    )
    assert report["comparison"]["verdict"] == "reproduced"


def test_an_open_network_shows_in_the_record_and_the_receipt(project, claim):
    marks(project, claim)
    assert "network" not in str(compare(project, claim, "echo 80"))
    report = compare(project, claim, "echo 80", "--allow-network")
    assert report["procedure"]["access"]["network"] is True
    assert "bubblewrap, --allow-network" in project.run(f"scores show {claim}").stdout
    ours = project.json(f"scores show {report['our_score']}")["score"]["score"]
    assert "--allow-network" in ours["method"]
    for more in ([], ["--dry-run"]):
        line = f"scores compare {claim} --allow-network --format receipt"
        assert "with the network open" in project.run(line, *more, "echo", "80").stdout


def test_gpus_are_named_by_nvidia_smi_or_unknown(project, claim, monkeypatch):
    for listed, hardware in (("GPU A, 81920\nGPU A, 81920\n", "2 x GPU A; Chip"), ("", None)):
        monkeypatch.setattr(measurement, "_output_of", lambda *_, listed=listed: listed)
        report = compare(project, claim, "echo 1", "--gpu", "--dry-run")
        assert (report["setup"]["hardware"], report["runs"][0]["value"]) == (hardware, 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("marks lark --relative 5", "write 5% or 0.05"),
        ("marks lark --runs 3", "give one tolerance"),
        ("marks lark --absolute 1 --match hardwar", "did you mean 'hardware'"),
        ("marks lark --absolute 1 --match none --same hardware=x", "add it to --match"),
        ("compare lark --setup hardware=x -- true", "is read from this machine"),
        ("compare lark --result ../r.json -- true", "within the output folder"),
        ("compare lark --dry-run -- no-such-program", "is no program"),
        ("compare lark --dry-run --ro-bind nowhere -- true", "does not exist"),
        ("compare lark --dry-run --env NOT_SET_HERE -- true", "is not set"),
    ],
)
def test_bad_usage_is_refused_with_its_cause(project, claim, line, message):
    assert message in project.refuses(f"scores {line}")
