"""Each limit in docs/reference/limits.md refuses by name, and never passes as fine."""

import asyncio
import os
import subprocess
import sys
import zipfile
from functools import partial

import pytest

from fetcher.base.errors import TooLarge
from fetcher.base.validation import MAX_VALUES
from fetcher.documents import delimited, trees
from fetcher.documents.base import UnexpectedDocument
from fetcher.manifests.syntax import located_xml
from fetcher.scores.importers import inspect_ai
from fetcher.sources.base import Get
from fetcher.web.messages import Request, Response
from tests.support.project import unknowns

LAUGHS = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
LONG_ALIAS = f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 10_000}]"


def sparse(project, name, mebibytes):
    project.write(name, "")
    os.truncate(project.root / name, mebibytes * 2**20 + 1)


@pytest.mark.parametrize(
    ("name", "mebibytes", "command"),
    [
        ("freshness.toml", 64, "freshness list"),
        ("items.json", 64, "freshness list --watch items.json"),
        ("claims.csv", 256, "scores import claims.csv"),
        ("cassette.har", 1024, "freshness check --replay cassette.har"),
    ],
)
def test_a_file_that_is_too_large_stops_the_command(project, name, mebibytes, command):
    project.write("requirements.txt", "lark==1")
    sparse(project, name, mebibytes)
    assert project.refuses(command).endswith(f"{name}: larger than the limit of {mebibytes} MiB")


@pytest.mark.parametrize(
    ("name", "mebibytes"), [("uv.lock", 256), ("pip.conf", 1), (".gitignore", 1)]
)
def test_a_manifest_or_its_settings_too_large_leave_the_run_incomplete(project, name, mebibytes):
    project.write("requirements.txt", "lark==1")
    sparse(project, name, mebibytes)
    report = project.json("freshness list")
    assert report["exit"] == 3
    assert f"{name}: larger than the limit of {mebibytes} MiB" in unknowns(report)


@pytest.mark.parametrize(
    ("name", "start", "piece", "times", "limit"),
    [
        ("go.mod", "module a", " ", 2**20, "1 MiB"),
        ("Gemfile", 'gem "a"', " ", 2**20, "1 MiB"),
        ("setup.py", "setup(install_requires=['a'])", " ", 2**20, "1 MiB"),
        ("Dockerfile", "FROM a", " ", 2**20, "1 MiB"),
        (".tool-versions", "go 1", " ", 2**20, "1 MiB"),
        ("gradle-wrapper.properties", "a=1", " ", 2**20, "1 MiB"),
        ("gradle.lockfile", "a:b:1=c", "\n", 500_001, "500,000 lines"),
        (
            "templates/a.yaml",
            "apiVersion: v1\nkind: {{ a }}\n{{ b }}",
            "\n",
            500_001,
            "500,000 lines",
        ),
        ("serverless.ts", "name: 'aws'", " ", 2**20, "1 MiB"),
        ("setup.cfg", "[options]", " ", 2**20, "1 MiB"),
        ("requirements.txt", "a==1", " ", 2**24, "16 MiB"),
        ("requirements.txt", "a==1", "\n", 500_001, "500,000 lines"),
        ("Gemfile.lock", "GEM", "\n", 500_001, "500,000 lines"),
        ("yarn.lock", "# yarn lockfile v1", "\n", 2_000_001, "2,000,000 lines"),
    ],
)
def test_a_manifest_that_is_read_line_by_line_has_a_lower_limit(
    project, name, start, piece, times, limit
):
    project.write(name, start + piece * times)
    report = project.json("freshness list")
    assert report["exit"] == 3
    assert f"the limit of {limit}" in unknowns(report)


@pytest.mark.parametrize(
    ("parse", "piece", "times", "limit"),
    [
        (trees.parse_json, "{},", MAX_VALUES // 2 + 1, "5,000,000 values"),
        (trees.parse_json_lines, "{},", MAX_VALUES // 2 + 1, "5,000,000 values"),
        (trees.parse_yaml, "- a\n", 2**23 + 1, "32 MiB for YAML"),
        (partial(delimited.table_of, wanted=()), "\n", MAX_VALUES + 1, "5,000,000 lines"),
        (partial(delimited.table_of, wanted=()), ";", MAX_VALUES + 1, "5,000,000 lines"),
    ],
)
def test_a_board_past_a_limit_is_not_parsed(parse, piece, times, limit):
    with pytest.raises(UnexpectedDocument, match=f"the limit of {limit}"):
        parse(piece * times)


@pytest.mark.parametrize("start", ["BenchmarkA 1 1 ns/op", '{"Time": ""}'])
def test_what_a_benchmark_printed_has_a_limit(project, start):
    project.write("go.out", start + "\n" * (MAX_VALUES + 1))
    assert "the limit of 5,000,000 lines" in project.refuses("scores import go.out")


@pytest.mark.parametrize(
    ("name", "manifest", "text"),
    [
        (".env", "compose.yml", 'services: {a: {image: "a:${V}"}}'),
        (".npmrc", "package.json", '{"dependencies": {"a": "1"}}'),
        ("gradle.properties", "build.gradle", 'dependencies { api "a:b:$c" }'),
    ],
)
def test_what_a_manifest_needs_has_a_limit(project, name, manifest, text):
    project.write(manifest, text)
    project.write(name, "a=1" + " " * 2**20)
    report = project.json("freshness list")
    assert (report["exit"], report["items"]) == (3, [])
    assert f"{name}: larger than the limit of 1 MiB" in unknowns(report)


def test_a_notebook_of_too_many_values_is_skipped(project):
    project.write("a.ipynb", '{"cells": [' + "0," * MAX_VALUES + "0]}")
    (skipped,) = project.json("freshness list")["skipped"]
    assert "too large to search" in skipped["reason"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Gemfile", 'gem "a", group: :test' + ", :a" * 50_000),
        ("setup.cfg", f"[options]\nb{' ' * 500_000}c = 1\ninstall_requires = a"),
    ],
    ids=["Gemfile", "setup.cfg"],
)
def test_a_very_long_line_is_read(project, name, text):
    """Work by the square of its length would not finish."""
    project.write(name, text)
    (item,) = project.json("freshness list")["items"]
    assert item["id"].endswith("/a?range=*")


def test_a_long_runtime_txt_is_no_manifest(project):
    project.write("runtime.txt", "3.14\n" * 2**18)
    report = project.json("freshness list")
    assert (report["exit"], report["items"]) == (0, [])


def exhausted(response):
    raise MemoryError


@pytest.mark.parametrize(
    ("piece", "parse", "reason"),
    [
        (b",", repr, "the limit of 5,000,000 lines and values"),
        (b"\n", repr, "the limit of 5,000,000 lines and values"),
        (b"a", exhausted, "too large for the memory"),
    ],
)
def test_an_answer_that_is_too_much_to_parse_fails_only_its_own_fetch(piece, parse, reason):
    async def fetch(request):
        return Response(request.url, 200, {}, piece * (MAX_VALUES + 1), 0)

    with pytest.raises(TooLarge, match=reason):
        asyncio.run(Get(fetch)(Request("https://npm.example/wren"), parse))


def test_a_stream_without_end_has_the_same_limit(project):
    assert "larger than the limit of 64 MiB" in project.refuses("freshness list --watch /dev/zero")


def test_the_header_of_an_archive_is_measured_unpacked(project, monkeypatch):
    monkeypatch.setattr(inspect_ai, "_MAX_HEADER_BYTES", 2**20)
    with zipfile.ZipFile(project.root / "run.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", " " * 2**21)
    assert "larger than the limit of 1 MiB" in project.refuses("scores import run.eval")


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("package-lock.json", "[" * 100_000, "nested too deep"),
        ("pyproject.toml", "a = " + "[" * 100_000, "nested too deep"),
        ("pyproject.toml", "a." * 101 + "a = 1", "nested too deep"),
        ("compose.yml", "a: " + "[" * 102 + "]" * 102, "nested deeper than the limit of 100"),
        ("compose.yml", LAUGHS, "more than 2,000,000 values"),
        ("compose.yml", LONG_ALIAS, "more than 2,000,000 values"),
        ("environment.yml", f"dependencies: ['a[{'b' * 2000}]']", "limit of 2,000 characters"),
        ("pom.xml", "<a>" * 101, "nested deeper than the limit of 100"),
        ("pom.xml", "<project>" + "<a/>" * 1000, "limit of 1,000 elements"),
        ("pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><project/>', "declares an XML entity"),
    ],
    ids=lambda value: value[:20],
)
def test_a_manifest_that_would_grow_is_not_read(project, monkeypatch, name, text, reason):
    monkeypatch.setattr(located_xml, "_MOST_ELEMENTS", 1000)
    project.write(name, text)
    report = project.json("freshness list")
    assert report["exit"] == 3
    assert reason in unknowns(report)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")
@pytest.mark.parametrize(
    ("name", "line", "code", "said"),
    [
        ("package-lock.json", "freshness list", 3, "package-lock.json: too large for the memory"),
        ("claims.csv", "scores import claims.csv", 2, "an input is too large for the memory"),
    ],
)
def test_too_little_memory_is_one_message(project, name, line, code, said):
    sparse(project, name, 250)
    program, *words = line.split()
    script = f"from fetcher.cli.{program} import main; main()"
    command = [sys.executable, "-c", script, "-C", project.root, *words]
    done = subprocess.run(
        ["sh", "-c", 'ulimit -v 240000; exec "$@"', "sh", *command], capture_output=True, text=True
    )
    assert done.returncode == code
    assert said in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
