"""The workflows in the manual, the action, the pre-commit hook and shell completion."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from fetcher.cli import freshness, scores
from tests.support.project import REPOSITORY

PAGES = ("guides/ci.md", "reference/automation.md", "reference/ledger.md")
GUIDE = "".join((REPOSITORY / "docs" / page).read_text() for page in PAGES)
WORKFLOWS = [text for text in re.findall(r"```yaml\n(.*?)```", GUIDE, re.S) if "jobs:" in text]
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
OFFLINE = "--replay cassette.har --as-of 2026-12-01"

needs_actionlint = pytest.mark.skipif(
    not (shutil.which("actionlint") or os.environ.get("FRESHNESS_TESTS_NEED_ACTIONLINT")),
    reason="actionlint is not installed",
)


def git(project, line):
    identity = ["-c", "user.name=A", "-c", "user.email=a@mail.example"]
    subprocess.run(["git", *identity, *line.split()], cwd=project.root, check=True)


def lint(project, workflow):
    """With our action as a local one, whose inputs actionlint then knows."""
    git(project, "init -q")
    shutil.copy(REPOSITORY / "action.yml", project.root)
    project.write(".github/workflows/it.yml", workflow.replace("YOUR-ORG/freshness@main", "./"))
    done = subprocess.run(["actionlint"], cwd=project.root, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@needs_actionlint
def test_the_workflows_pass_actionlint(project):
    printed = [project.run(f"{p} schedule --format github").stdout for p in ("freshness", "scores")]
    assert [lint(project, each) for each in (*WORKFLOWS, *printed)] == [(0, "")] * 5
    assert "is not defined" in lint(project, WORKFLOWS[1].replace("keep-ledger", "keep"))[1]


@needs_actionlint
def test_the_actions_steps_pass_actionlint(project):
    # It reads no composite action's steps, so they go into a workflow with the same inputs.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"it": job}}
    assert lint(project, yaml.safe_dump(workflow)) == (0, "")


def run_action(project, command):
    """The exit code and the job summary of the step that runs the command."""
    (step,) = [each for each in ACTION["runs"]["steps"] if each.get("id") == "run"]
    summary = project.root.parent / "summary.md"
    summary.write_text("")
    variables = {
        "COMMAND": command,
        "GITHUB_STEP_SUMMARY": str(summary),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    bash = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(bash, cwd=project.root, env=os.environ | variables)
    return done.returncode, summary.read_text()


def test_the_daily_check_and_the_commands_after_it(example):
    code, summary = run_action(example, f"{ACTION['inputs']['command']['default']}\n{OFFLINE}\n")
    assert (code, "lark-2" in summary.replace("\\", "")) == (1, True)
    lines = re.findall(r"(?m)^(?: +run: )?(freshness (?:ledger|scan) [^|\n]*)", GUIDE)
    assert [example.run(line).exit_code for line in lines] == [1, 0, 0, 0]
    assert '"2.1.0"' in (example.root / "freshness.sarif").read_text()


def test_the_gate_fails_only_on_what_changed(example):
    command = yaml.safe_load(WORKFLOWS[1])["jobs"]["changes"]["steps"][1]["with"]["command"]
    pins = (example.root / "requirements.txt").read_text()
    git(example, "init -q")
    outcomes = []
    for text in (without := re.sub("dashwick.*\n", "", pins), without + "\n", pins):
        example.write("requirements.txt", text)
        git(example, "add .")
        git(example, "commit -qm pins")
        code, summary = run_action(example, f"{command} {OFFLINE}")
        outcomes.append((code, "dashwick" in summary, "did not finish" in summary))
    assert outcomes == [(2, False, True), (0, False, False), (1, True, False)]


def test_the_hook_needs_no_ledger(example):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert f"- id: {hook['id']}" in GUIDE
    assert example.run(hook["entry"], *hook["args"]).exit_code == 0
    example.run(f"freshness check {OFFLINE}")
    example.json("freshness tombstone dashwick --as-of 2026-12-01")
    shutil.rmtree(example.ledger.parent)
    result = example.run(hook["entry"], *hook["args"], "--as-of", "2026-12-02")
    assert (result.exit_code, "dashwick" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("freshness ledger ", "export import verify"),
        ("freshness check --format s", "sarif"),
        ("scores ref", "refresh"),
        ("scores evaluator conform --ti", "--time-limit"),
    ],
)
def test_completion(typed, offered):
    words = typed.split(" ")
    variables = {
        f"_{words[0].upper()}_COMPLETE": "bash_complete",
        "COMP_WORDS": typed,
        "COMP_CWORD": str(len(words) - 1),
    }
    main = {"freshness": freshness.main, "scores": scores.main}[words[0]]
    result = CliRunner().invoke(main, env=variables)
    assert result.stdout.replace("plain,", "").split() == offered.split()


@needs_actionlint
def test_the_weekly_doctor_passes_actionlint(project):
    assert lint(project, (REPOSITORY / ".github/workflows/doctor.yml").read_text()) == (0, "")
