import shlex
import shutil
import sys
import venv

import pytest

from tests.support.project import DAY, Project
from tests.support.results import compare, id_of, needs_sandbox, record

pytestmark = needs_sandbox


@pytest.fixture(params=["project", "home/code/project"])
def project(tmp_path, request):
    made = Project(tmp_path / request.param)
    made.configure()
    Project(tmp_path / "home").write("secret", "7")
    id_of(made, record(1))
    return made


def succeeds(project, test, *options):
    report = compare(
        project, "lark", f"if {test}; then echo 1; else echo 0; fi", "--dry-run", *options
    )
    return {1: True, 0: False}[report["runs"][0]["value"]]


def test_it_cannot_reach_a_loopback_server(project, server):
    connect = f"bash -c 'exec 3<>/dev/tcp/127.0.0.1/{server.server_port}'"
    assert succeeds(project, connect, "--no-sandbox")
    assert not succeeds(project, connect)


def test_allowing_the_network_opens_nothing_else(project, server, tmp_path, monkeypatch):
    monkeypatch.setenv("CALLERS", "hush")
    project.write(".env", "KEY=1")
    connect = f"bash -c 'exec 3<>/dev/tcp/localhost/{server.server_port}'"
    assert succeeds(project, connect, "--allow-network")
    for test in ("touch new", f"cat {tmp_path}/home/secret", "test -s .env", 'test "$CALLERS"'):
        assert not succeeds(project, test, "--allow-network")


def test_it_reads_only_the_variables_that_are_passed_on(project, monkeypatch):
    monkeypatch.setenv("CALLERS", "hush-hush")
    look = "cat /proc/[0-9]*/environ | grep -q hush-hush"
    assert not succeeds(project, look)
    assert succeeds(project, look, "--env", "CALLERS")
    assert "hush" not in str(compare(project, "lark", "echo 1", "--dry-run", "--env", "CALLERS"))


@pytest.mark.parametrize(
    "given", ["HF_TOKEN=hush-hush", "OPENAI_API_KEY=hush-hush", "DB=db://me:hush-hush@db.example"]
)
def test_a_secret_reaches_the_command_and_not_the_record(project, given):
    name = given.partition("=")[0]
    project.json(f"scores marks lark --absolute 0 --match none --as-of {DAY}")
    script = f"echo refused ${name} >&2; exit 1"
    report = compare(project, "lark", script, "--env", given, "--env", "MAX_TOKENS=100")
    assert report["runs"][0]["reason_if_null"] == f"it exited with 1: refused ${name}"
    (trial,) = project.json("scores show lark")["comparisons"]
    assert trial["procedure"]["access"]["env"] == [name, "MAX_TOKENS=100"]
    assert b"hush" not in project.ledger.read_bytes()


@pytest.mark.parametrize("name", [".env", ".env.local", ".git/config"])
def test_the_projects_credentials_read_as_empty_unless_they_are_opened(project, name):
    project.write(name, "hush")
    (project.root / ".netrc").symlink_to(project.root.parent / "nowhere")
    assert succeeds(project, f'text=$(cat {name}) && test -z "$text"')
    assert succeeds(project, f"grep -q hush {name}", "--ro-bind", name)


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_hidden_program_does_not_give_way_to_the_systems(
    project, tmp_path, monkeypatch, is_linked
):
    tools = Project(tmp_path / "home/tools")
    tools.write("expr", "#!/bin/sh\necho 2")
    (tools.root / "expr").chmod(0o755)
    if is_linked:
        (project.root / "expr").symlink_to(tools.root / "expr")
    monkeypatch.setenv("PATH", str(project.root if is_linked else tools.root), prepend=":")
    assert succeeds(project, "true")
    project.write("bench.sh", "expr 1 || echo 3")
    message = project.refuses("scores compare lark --dry-run sh bench.sh")
    assert "expr needs files" in message
    assert message.endswith(f"add --ro-bind {tools.root}")
    assert succeeds(project, "test $(expr 1) = 2", "--ro-bind", tools.root)


def test_it_cannot_see_the_home_folder(project, tmp_path):
    look = f"test -e {tmp_path}/home/secret"
    assert not succeeds(project, look)
    assert not succeeds(project, look, "--ro-bind", tmp_path)
    assert succeeds(project, look, "--ro-bind", "~/secret")


def test_it_writes_to_the_output_folder_and_not_to_the_project(project):
    assert succeeds(project, "touch $SCORES_OUT/a $HOME/a /tmp/a")
    assert not succeeds(project, "touch a")


def test_a_result_cannot_be_a_link_to_a_hidden_file(project, tmp_path):
    Project(tmp_path / "home").write("r.json", record(1))
    script = f"ln -s {tmp_path}/home/r.json $SCORES_OUT"
    (run,) = compare(project, "lark", script, "--dry-run", "--result", "r.json")["runs"]
    assert run["value"] is None


def test_a_run_ends_at_the_time_limit(project):
    (run,) = compare(project, "lark", "echo 1; sleep 600", "--dry-run", "--time-limit", 0.1)["runs"]
    assert (run["value"], run["reason_if_null"]) == (None, "it passed the time limit of 0.1 s")


@pytest.mark.parametrize("symlinks", [True, False])
def test_the_flags_that_a_virtual_environment_needs_are_given(
    project, tmp_path, monkeypatch, symlinks
):
    venv.create(tmp_path / "home/env", symlinks=symlinks)
    monkeypatch.setenv("PATH", str(tmp_path / "home/env/bin"), prepend=":")
    project.write("bench.py", "import json, sys; print(sys.version_info.minor)")
    flags = shlex.split(project.refuses("scores compare lark --dry-run python").split(" add ")[1])
    assert str(tmp_path / "home/env") in flags
    report = project.json("scores compare lark --dry-run", *flags, "python", "bench.py")
    assert report["runs"][0]["value"] == sys.version_info.minor


def test_without_bubblewrap_it_is_blocked_or_the_record_says_so(project, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/sh").symlink_to(shutil.which("sh"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    project.json(f"scores marks lark --absolute 0 --match none --as-of {DAY}")
    assert "apt install bubblewrap" in project.refuses("scores compare lark sh")
    compare(project, "lark", "echo 1", "--no-sandbox")
    (trial,) = project.json("scores show lark")["comparisons"]
    assert trial["procedure"]["access"]["sandboxed"] is False
    assert "none (--no-sandbox)" in project.run("scores show lark").stdout
