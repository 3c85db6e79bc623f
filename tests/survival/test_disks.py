"""A full disk, a read-only folder and a closed pipe: one message, and nothing lost."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.project import Project
from tests.support.results import needs_sandbox
from tests.support.upstream import atom, feed_watch
from tests.survival.jobs import program

LATER = "--replay cassette.har --as-of 2026-12-01"
FREE_SPACE = "free some space, and run again"


def run(project, line, *, room=None, under=(), **options):
    """`room` is the most bytes that any file may have."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    before = "" if room is None else f"sys.dont_write_bytecode = True; {limit}"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*under, *program(project.root, line, before)], text=True, **options)


def message(done):
    (said,) = [line for line in done.stderr.splitlines() if not line.startswith("Reading")]
    assert done.returncode == 2, said
    return said


def files(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def sandbox(*mounts):
    return ["bwrap", "--dev-bind", "/", "/", *map(str, mounts)]


@pytest.mark.parametrize("room", [0, *random.Random(8).sample(range(1, 70_000), 3)])
def test_no_room_for_the_ledger(checked, room):
    before = checked.run("freshness ledger export").stdout
    said = message(run(checked, f"freshness check {LATER}", room=room))
    assert said.startswith("freshness: .freshness/ledger.sqlite: ")
    assert said.endswith(FREE_SPACE)
    assert checked.run("freshness ledger export").stdout == before
    assert checked.json("freshness ledger verify")["exit"] == 0
    assert checked.json(f"freshness check {LATER}")["exit"] == 1


@needs_sandbox
def test_an_import_onto_a_disk_that_fills_up(checked, project):
    project.write("all.jsonl", checked.run("freshness ledger export").stdout)
    project.ledger.parent.mkdir()
    small = sandbox("--size", 48 * 2**10, "--tmpfs", project.ledger.parent)
    assert message(run(project, "freshness ledger import all.jsonl", under=small)) == (
        "freshness: .freshness/ledger.sqlite: database or disk is full; what it held is kept; "
        + FREE_SPACE
    )


@pytest.mark.parametrize("line", ["freshness scan", "freshness ledger export"])
def test_no_room_for_the_output(checked, line):
    checked.write("out.txt", "earlier")
    before = files(checked)
    said = message(run(checked, f"{line} --output out.txt", room=100))
    assert said.endswith(f"out.txt: cannot be written: File too large; {FREE_SPACE}")
    assert files(checked) == before


def test_no_room_for_the_tombstone_file(checked):
    checked.json(f"freshness check {LATER}")
    checked.json("freshness tombstone dashwick --as-of 2026-12-01")
    path = checked.root / "freshness-tombstones.jsonl"
    path.write_text(path.read_text() * 1000)
    before = files(checked)
    said = message(run(checked, "freshness tombstone oakpipe --as-of 2026-12-01", room=200_000))
    assert said.endswith(f"{path.name}: cannot be written: File too large; {FREE_SPACE}")
    assert files(checked) == before


@pytest.fixture
def large_feeds(project, server):
    def serve(count, size):
        server.fallback = atom("1.0") + " " * size
        project.configure(*(feed_watch(f"t{n}", "1.0", f"{server.url}/{n}") for n in range(count)))
        return project

    return serve


def test_no_room_for_the_cassette(large_feeds):
    project = large_feeds(1, 150_000)
    project.json("freshness check --record kept.har")
    before = (project.root / "kept.har").read_bytes()
    said = message(run(project, "freshness check --record kept.har", room=200_000))
    assert said.endswith(f"kept.har: cannot be written: File too large; {FREE_SPACE}")
    assert [path.read_bytes() for path in project.root.glob("kept.*")] == [before]
    assert project.sql("SELECT failures FROM checks") == [(0,), (0,)]


def test_no_room_for_the_bodies_of_a_run(large_feeds, tmp_path):
    project = large_feeds(5, 2**20)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = run(project, "freshness check --record new.har", room=2**20, env=environment)
    _, warning, said = done.stderr.splitlines()
    assert (done.returncode, "going on without the cache" in warning) == (2, True)
    assert f"a temporary file in {tmp_path}: cannot be written: File too large; set TMPDIR" in said
    assert not list(project.root.glob("new.*"))
    assert project.sql("SELECT * FROM checks WHERE failures") == []


def test_no_room_for_the_cache(large_feeds, tmp_path):
    done = run(large_feeds(2, 300_000), "freshness check --format json", room=200_000)
    assert [item["check"] for item in json.loads(done.stdout)["items"]] == ["ok", "ok"]
    assert done.stderr.count(f"Warning: going on without the cache in {tmp_path / 'cache'}") == 1


@needs_sandbox
def test_a_read_only_folder_can_be_scanned_and_says_what_it_cannot_write(checked):
    read_only = sandbox("--ro-bind", checked.root, checked.root)
    for line in ("freshness scan", "freshness ledger verify"):
        assert run(checked, line, under=read_only).stdout == checked.run(line).stdout
    for line, name in [
        (f"freshness check {LATER}", ".freshness/ledger.sqlite"),
        ("freshness scan --output out.txt", "out.txt"),
    ]:
        said = message(run(checked, line, under=read_only))
        assert f"{name}: " in said
        assert "make it and its folder writable" in said


@needs_sandbox
def test_a_read_only_copy_of_a_commit_that_was_cut_short(checked, tmp_path):
    with closing(sqlite3.connect(checked.ledger)) as writer:
        writer.execute("PRAGMA cache_size = 1")
        writer.execute("INSERT INTO bodies VALUES ('', zeroblob(100000))")
        copy = Project(shutil.copytree(checked.root, tmp_path / "copy"))
    done = run(copy, "freshness scan", under=sandbox("--ro-bind", copy.root, copy.root))
    assert "a killed run's last commit has to be rolled back" in message(done)
    assert copy.run("freshness scan").stdout == checked.run("freshness scan").stdout


@needs_sandbox
def test_a_read_only_folder_with_no_ledger(example):
    done = run(example, f"freshness check {LATER}", under=sandbox("--ro-bind", *[example.root] * 2))
    assert message(done) == (
        "freshness: .freshness/ledger.sqlite: cannot be written: Read-only file system; "
        "make it and its folder writable"
    )


@needs_sandbox
@pytest.mark.parametrize("folder", ["--bind", "--ro-bind"])
def test_output_to_a_file_that_is_mounted_alone(example, folder):
    example.write("out.txt", "earlier")
    output = example.root / "out.txt"
    mounted = sandbox(folder, example.root, example.root, "--bind", output, output)
    run(example, "freshness list --output out.txt", under=mounted, check=True)
    assert output.read_text() == example.run("freshness list").stdout


def test_output_keeps_a_link_a_mode_and_a_stream(example, tmp_path):
    listed, target = example.run("freshness list").stdout, tmp_path / "target.txt"
    target.touch(0o600)
    (example.root / "link.txt").symlink_to(target)
    example.run("freshness list --output link.txt")
    assert (target.read_text(), target.stat().st_mode & 0o777) == (listed, 0o600)
    with (tmp_path / "stdout.txt").open("w+") as stdout:
        run(example, "freshness list --output /dev/stdout", stdout=stdout)
        assert stdout.read() == listed


def test_output_never_replaces_the_ledger(checked):
    assert "the ledger itself" in checked.refuses("freshness scan --output", checked.ledger)


@pytest.fixture(params=["", "1"])
def _buffered_or_not(request, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", request.param)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.usefixtures("_buffered_or_not")
def test_a_report_that_is_cut_short_is_no_success(checked, closed_pipe, tmp_path):
    assert message(run(checked, "freshness scan", stdout=closed_pipe)) == (
        "freshness: stdout: cannot be written: Broken pipe; its reader stopped early; "
        "read to the end, or give --output FILE"
    )
    with (tmp_path / "all.jsonl").open("w") as file:
        said = message(run(checked, "freshness ledger export", room=1000, stdout=file))
    assert said == f"freshness: stdout: cannot be written: File too large; {FREE_SPACE}"


@pytest.mark.usefixtures("_buffered_or_not")
def test_a_closed_stderr_stops_nothing(example, closed_pipe):
    done = run(example, f"freshness check {LATER} --fail-on none", stderr=closed_pipe)
    assert (done.returncode, "Up to date: 4 items." in done.stdout) == (0, True)


def test_with_no_stdout_the_exit_code_still_tells(checked):
    closed = ["sh", "-c", '"$@" >&-', "sh"]
    done = run(checked, "freshness scan --fail-on none", under=closed)
    assert (done.returncode, done.stderr) == (0, "")
