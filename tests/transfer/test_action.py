"""The action's scripts, run in order against a cache that behaves as GitHub's does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.project import REPOSITORY, Project
from tests.support.upstream import atom, feed_watch

STEPS = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
OFFLINE = "--replay cassette.har --as-of 2026-12-01"


class Job:
    """`cache` holds the newest folder that was saved under each path's text."""

    def __init__(self, workspace, cache, folder="."):
        self.workspace, self.cache = workspace, cache
        self.values = {
            "inputs.working-directory": folder,
            "inputs.command": "freshness list",
            "inputs.keep-ledger == 'true'": "true",
        }
        self.log = ""

    def filled(self, text):
        typed = f"{self.values['inputs.working-directory']}/.freshness"
        is_respelt = self.values.get("steps.ledger.outputs.path") != typed
        text = re.sub(r"\$\{\{ .* != format\(.*", str(is_respelt).lower(), text)
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: self.values.get(found[1], ""), text)

    def script(self, step):
        temporary = self.workspace.parent
        (output := temporary / "output").write_text("")
        variables = {
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
            "GITHUB_PATH": str(temporary / "path"),
            "RUNNER_TEMP": str(temporary),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            **{name: self.filled(text) for name, text in step.get("env", {}).items()},
        }
        self.log += subprocess.check_output(
            ["bash", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace / self.filled(step.get("working-directory", ".")),
            env=os.environ | variables,
            text=True,
        )
        for name, _, value in (line.partition("=") for line in output.read_text().splitlines()):
            self.values[f"steps.{step['id']}.outputs.{name}"] = value

    def run(self):
        """From the step after the installation."""
        for step in STEPS[2:]:
            if "if" in step and not (self.values.get(step["if"]) or "always()" in step["if"]):
                continue
            if "run" in step:
                self.script(step)
                continue
            path = self.filled(step["with"]["path"])
            if "restore" in step["uses"] and path in self.cache:
                shutil.copytree(self.cache[path], self.workspace / path, dirs_exist_ok=True)
            elif "save" in step["uses"] and (self.workspace / path).exists():
                self.cache[path] = put_away(self.workspace / path, self.workspace)
        return self


def put_away(folder, workspace):
    return shutil.move(folder, workspace.parent / f"saved-{len([*workspace.parent.iterdir()])}")


def kinds(folder, tmp_path):
    project = Project(tmp_path / "look")
    project.write(".freshness/ledger.sqlite", (Path(folder) / "ledger.sqlite").read_bytes())
    return {kind for (kind,) in project.sql("SELECT kind FROM subjects")} & {"item", "score"}


@pytest.mark.parametrize(
    ("folder", "path"),
    [(".", ""), ("./", ""), ("web", "web/"), ("./web/", "web/"), ("{workspace}/web", "web/")],
)
def test_every_spelling_of_a_folder_has_one_cache(example, folder, path):
    job = Job(example.root, {}, folder.format(workspace=example.root))
    job.script(STEPS[2])
    assert job.values["steps.ledger.outputs.path"] == f"{path}.freshness"


def test_the_printed_workflow_shares_that_cache_and_no_step_needs_node_20(project):
    (job,) = yaml.safe_load(project.run("scores schedule --format github").stdout)["jobs"].values()
    ours, printed = (
        [s for s in steps if "cache/" in s.get("uses", "")] for steps in (STEPS, job["steps"])
    )
    assert {step["with"]["path"] for step in printed} == {".freshness"}
    assert {step["uses"].partition("@")[2] for step in ours + printed} == {"v5"}


@pytest.mark.parametrize("has_other", [False, True])
def test_a_cache_of_an_earlier_release_is_taken_over_once(example, tmp_path, has_other):
    example.run(f"freshness check {OFFLINE}")
    cache = {"./.freshness": put_away(example.ledger.parent, example.root)}
    if has_other:
        example.run(f"scores refresh {OFFLINE}")
        cache[".freshness"] = put_away(example.ledger.parent, example.root)
    assert "::notice::" not in Job(example.root, cache).run().log
    assert kinds(cache[".freshness"], tmp_path) == ({"item", "score"} if has_other else {"item"})
    assert "steps.export.outputs.merge" not in Job(example.root, cache).run().values


def test_the_next_job_asks_only_whether_an_answer_has_changed(project, server):
    project.configure(feed_watch("sprocket", "1.0", server.url))
    server.fallback, cache = atom("1.0"), {}
    for _ in range(2):
        job = Job(project.root, cache)
        job.values["inputs.command"] = "freshness check"
        job.run()
        assert not Path(job.values["steps.http.outputs.path"]).exists()
    assert (server.statuses, (project.root.parent / "cache").exists()) == ([200, 304], False)


def test_it_says_when_the_cache_has_no_ledger(example):
    assert "::notice::The cache holds no ledger" in Job(example.root, {}).run().log


def test_the_commands_find_libpython_with_no_change_to_the_jobs_environment(project, tmp_path):
    # It starts only where its library is found, and copies itself as the environment's programs.
    tools = Project(tmp_path / "tool cache")
    tools.write(
        "bin/python",
        f"""#!/bin/sh
        [ "${{LD_LIBRARY_PATH%%:*}}" = "{tools.root}/lib" ] || exit 127
        if [ "$2" = venv ]; then
          mkdir -p "$3/bin"; for name in python freshness scores; do cp "$0" "$3/bin/$name"; done
        fi
        echo "$1"
        """,
    )
    (tools.root / "bin/python").chmod(0o755)
    job = Job(project.root, {})
    job.values["steps.python.outputs.python-path"] = str(tools.root / "bin/python")
    job.script(STEPS[1])
    commands = Path((tmp_path / "path").read_text().strip())
    said = {each.name: subprocess.check_output([each, "a b"]) for each in commands.iterdir()}
    assert said == {"freshness": b"a b\n", "scores": b"a b\n"}
