"""Exit code 1 means findings, and never that something broke."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.pages import table
from tests.support.project import REPOSITORY
from tests.support.upstream import watch

BREAK = """
from fetcher.cli import invocation
def broken(*_):
    raise {}
invocation.load_settings = broken
"""


def run(project, line, before="", shell="true", stdout=subprocess.PIPE):
    program, *words = line.split()
    code = f"{before}\nfrom fetcher.cli.start import {program}\n{program}()"
    python = [sys.executable, "-c", code, "-C", project.root, *words]
    command = ["sh", "-c", f'{shell}; exec "$@"', "sh", *python]
    return subprocess.run(command, cwd=REPOSITORY, text=True, stdout=stdout, stderr=subprocess.PIPE)


@pytest.mark.parametrize("line", ["freshness check", "scores refresh"])
@pytest.mark.parametrize(
    "before",
    [
        BREAK.format("RuntimeError('no thread')"),
        BREAK.format("GeneratorExit"),
        "import sys; sys.modules['click'] = None",
    ],
    ids=["an error", "not even an Exception", "a broken installation"],
)
def test_a_crash_is_one_line_and_exit_2(project, line, before):
    done = run(project, line, before)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert message.startswith(f"{line.split()[0]}: internal error in fetcher.cli.")


def test_help_into_a_closed_pipe_is_no_finding(project):
    theirs, ours = os.pipe()
    os.close(theirs)
    assert run(project, "freshness --help", stdout=ours).returncode == 2
    os.close(ours)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")
def test_forty_models_are_checked_in_a_gibibyte_of_address_space(project, server):
    names = [f"lark-{number}" for number in range(40)]
    server.fallback = table("Model | Status", *(f"{name} | Active" for name in names))
    page = f"{server.url}/models"
    project.configure(*(watch(name, kind="model", deprecation_page=page) for name in names))
    # Large stacks, so that a thread for each model would not fit on any machine.
    before = "import threading; threading.stack_size(2**26)"
    done = run(project, "freshness check --format json", before, "ulimit -v 1048576")
    assert done.returncode == 0, done.stderr
    assert [item["check"] for item in json.loads(done.stdout)["items"]] == ["ok"] * 40
