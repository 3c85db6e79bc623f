import json
import re
import runpy
import shlex
import shutil
import sys

import pytest

from tests.support.project import REPOSITORY, Project
from tests.support.results import needs_sandbox

EXAMPLE = REPOSITORY / "fixtures/evaluator"
REFERENCE = runpy.run_path(str(EXAMPLE / "bundle/evaluate.py"))
BRIER, ERROR_RATE = "brier-loss-upper-95", "ler-upper-95-at-5pct-acceptance"


def evaluated(rows):
    text = "\n".join(["predicted_failure_probability,failed", *rows])
    summary = REFERENCE["summarise"](REFERENCE["read_shots"](text))
    return summary["counts"] | {each["key"]: each["upper_bound"] for each in summary["scores"]}


@pytest.mark.parametrize(("failures", "bound"), [(0, 0.005973552), (5, 0.020910323), (500, 1)])
def test_the_error_rate_bound(failures, bound):
    rows = ["0.9,1"] * 9500 + ["0.1,1"] * failures + ["0.1,0"] * (500 - failures)
    assert round(evaluated(rows)[ERROR_RATE], 9) == bound


def test_the_brier_bound():
    assert round(evaluated(["0.1,1"] * 100 + ["0.1,0"] * 900)[BRIER], 9) == 0.119240848
    assert BRIER not in evaluated(["0.1,0"])


@pytest.mark.parametrize(("shots", "accepted"), [(20, 1), (21, 2), (60, 3), (61, 4)])
def test_acceptance_rounds_up_and_ties_keep_shot_order(shots, accepted):
    found = evaluated(["0.5,1"] + ["0.5,0"] * (shots - 2) + ["0.5,1"])
    assert (found["accepted_shots"], found["accepted_failures"]) == (accepted, 1)


@pytest.mark.parametrize("row", ["nan,0", "-0.1,0", "1.1,0", "0.1,2", "0.1,", "0,1,0", "0.1;1"])
def test_a_wrong_shot_is_refused_with_its_line(row):
    with pytest.raises(ValueError, match="line 3"):
        evaluated(["0.1,0", row])


@needs_sandbox
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_the_documented_example_runs(tmp_path, line_end):
    project = Project(shutil.copytree(EXAMPLE, tmp_path / "it"))
    for path in filter(lambda path: path.is_file(), project.root.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    lines = re.findall(
        r"(?m)^scores (.*)", (REPOSITORY / "docs/reference/evaluators.md").read_text()
    )
    for line in lines:
        words = [sys.executable if word == "python3" else word for word in shlex.split(line)]
        if "conform" in words:
            words[2:2] = ["--ro-bind", sys.prefix, "--ro-bind", sys.base_prefix]
        result = project.run("scores", *words)
        assert result.exit_code == 0, result.output
        assert max(map(len, result.stdout.splitlines())) <= 80
    (release,) = project.json("scores evaluator list")["releases"]
    assert [each["state"] for each in release["history"]] == ["draft", "published", "withdrawn"]
    assert round(release["results"][0]["scores"][0]["value"], 9) == 0.119240848


def test_the_cassette_serves_the_bundles_documents():
    entries = json.loads((EXAMPLE / "cassette.har").read_bytes())["log"]["entries"]
    served = [entry["response"]["content"]["text"] for entry in entries]
    assert served == [p.read_text("utf-8") for p in sorted(EXAMPLE.glob("bundle/documents/*"))]
