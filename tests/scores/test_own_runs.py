"""Inspect's archives, MTEB, JMH, criterion and `go test -bench`."""

import io
import json
import struct
import tracemalloc
import zipfile
import zlib

import pytest
import zstandard

from tests.support.project import unknowns
from tests.support.results import imported

HEADER = {
    "status": "success",
    "eval": {"task": "kiln", "model": "lark"},
    "results": {"scores": [{"name": "match", "metrics": {"accuracy": {"value": 0.75}}}]},
}
GO = """goos: linux
pkg: code.example/kiln
cpu: Chip
BenchmarkSort
BenchmarkSort/n=10-8 \t 100\t 2.5 ns/op\t 40.00 MB/s
BenchmarkSort/n=10-8 \t 100\t 3.5 ns/op\t 20.00 MB/s
BenchmarkLoud-8 \t starting 3 workers
     100\t 7 ns/op
BenchmarkBad-8 \t--- FAIL: BenchmarkBad-8
pkg: code.example/oven
BenchmarkLoud-8 \t 100\t 9 ns/op
"""
GO_VALUES = {
    ("code.example/kiln", "BenchmarkSort/n=10-8", "time per operation"): 3,
    ("code.example/kiln", "BenchmarkSort/n=10-8", "throughput"): 30,
    ("code.example/kiln", "BenchmarkLoud-8", "time per operation"): 7,
    ("code.example/kiln", "BenchmarkBad-8", "time per operation"): None,
    ("code.example/oven", "BenchmarkLoud-8", "time per operation"): 9,
}


def records(report):
    return [each["score"] for each in report["scores"]]


def values(report):
    return {
        (s["benchmark"]["name"], s["subject"]["name"], s["benchmark"]["metric"]): s["value"]
        for s in records(report)
    }


def archive(packed, size, crc=0, method=93, name="header.json"):
    """A zip of one member that is packed already."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        zipped.writestr(name, packed)
    data = bytearray(file.getvalue())
    for start in (8, data.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H4xIII", data, start, method, crc, len(packed), size)
    return bytes(data)


def test_an_eval_log_in_zstandard_frames(project):
    text = json.dumps(HEADER).encode()
    packed = zstandard.compress(text[:50]) + zstandard.compress(text[50:])
    report = imported(project, archive(packed, len(text), zlib.crc32(text)), name="a.eval")
    assert values(report) == {("kiln", "lark", "accuracy"): 0.75}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"size": 2**30}, "limit of 32 MiB"),
        ({"size": 100}, "damaged"),
        ({"size": 100, "method": zipfile.ZIP_BZIP2}, "another method"),
        ({"size": 100, "name": "samples/1.json"}, "has not finished"),
    ],
)
def test_a_bomb_is_refused_without_being_unpacked(project, keys, message):
    project.write("a.eval", archive(zstandard.compress(bytes(2**24)) * 64, **keys))
    project.refuses("scores import a.eval")  # so that no import is counted below
    tracemalloc.start()
    try:
        assert message in project.refuses("scores import a.eval")
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


def test_a_header_of_countless_values_is_refused(project):
    text = b"[" + b"[]," * 2**20 + b"0]"
    project.write("a.eval", archive(zstandard.compress(text), len(text), zlib.crc32(text)))
    assert "more than the limit" in project.refuses("scores import a.eval")


def test_mteb_takes_the_model_from_its_folder(project):
    subsets = [{"main_score": 0.5, "hf_subset": "de"}, {"main_score": float("nan")}]
    project.write("m/Kiln.json", {"task_name": "Kiln", "scores": {"test": subsets}})
    assert "give --subject" in project.refuses("scores import m/Kiln.json")
    project.write("m/model_meta.json", {"name": "acme/lark", "revision": "9c1e"})
    found = records(project.json("scores import m/Kiln.json m/model_meta.json"))
    assert {s["benchmark"]["split"]: s["value"] for s in found} == {"test/de": 0.5, "test": None}
    assert found[0]["subject"] == {"name": "acme/lark", "exact_version": "9c1e", "kind": "model"}


def test_jmh_keeps_modes_and_parameters_apart(project):
    runs = [
        {
            "benchmark": "example.Kiln.fire",
            "mode": mode,
            "params": {"size": size},
            "jvmArgs": ["-Dpassword=hush"],
            "primaryMetric": {"score": score, "scoreError": "NaN", "scoreUnit": "x"},
        }
        for mode, size, score in (("thrpt", "1", 5), ("avgt", "1", 0.2), ("avgt", "2", "NaN"))
    ]
    report = imported(project, runs)
    assert values(report) == {
        ("example.Kiln", "fire(size=1)", "throughput"): 5,
        ("example.Kiln", "fire(size=1)", "average time"): 0.2,
        ("example.Kiln", "fire(size=2)", "average time"): None,
    }
    assert {s["value"]: s["benchmark"]["direction"] for s in records(report)}[0.2] == "lower"
    assert "hush" not in str(report)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_go_averages_repetitions_and_gives_a_failure_no_number(project, encoding):
    report = imported(project, GO.replace("\n", "\r\n").encode(encoding), name="bench.out")
    assert values(report) == GO_VALUES
    assert "the benchmark failed" in unknowns(report)
    assert {each["setup"]["hardware"] for each in records(report)} == {"Chip"}


def test_go_events_are_joined_into_lines(project):
    events = ({"Action": "output", "Output": GO[n : n + 30]} for n in range(0, len(GO), 30))
    assert values(imported(project, "\n".join(map(json.dumps, events)))) == GO_VALUES


def test_criterions_text_is_read_in_nanoseconds(project):
    text = """Benchmarking fib 20: Analyzing
\x1b[32mfib 20\x1b[0m        time:   [26.0 µs \x1b[1m26.1 µs\x1b[0m 26.2 µs]
group/a long name
              time:   [999.00 ms 1.0020 s 1.1000 s]
              thrpt:  [1.0 MiB/s 2.0 MiB/s 3.0 MiB/s]
       change:
              time:   [-1.0% +0.5% +2.0%] (p = 0.50 > 0.05)
test short ... bench:       1,234 ns/iter (+/- 4)
test send ... bench:          19 MB/s (+/- 4)
"""
    assert values(imported(project, text, name="bench.txt")) == {
        ("cargo bench", "fib 20", "typical time"): 26100,
        ("cargo bench", "group/a long name", "typical time"): 1.002e9,
        ("cargo bench", "short", "median time"): 1234,
        ("cargo bench", "send", "median MB/s"): 19,
    }


def test_criterions_estimates_need_their_name_and_agree_with_its_messages(project):
    estimates = {"mean": {"point_estimate": 3}, "median": {"point_estimate": 2}, "slope": None}
    project.write("new/estimates.json", estimates)
    project.write("name.json", {"full_id": "fib"})
    (link := project.root / "new/benchmark.json").symlink_to("../name.json")
    assert "no benchmark.json" in project.refuses("scores import new/estimates.json")
    (project.root / "name.json").replace(link)
    found = values(project.json("scores import new/estimates.json --as-of 2026-03-10"))
    times = {"typical": 3, "mean": 3, "median": 2}
    assert found == {("cargo bench", "fib", f"{name} time"): n for name, n in times.items()}
    message = {name: {"estimate": n / 1000, "unit": "us"} for name, n in times.items()}
    lines = [{"reason": "benchmark-complete", "id": "fib", **message}, {"reason": "group-complete"}]
    assert values(imported(project, "\n".join(map(json.dumps, lines)))) == found


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "PASS\nok  \tcode.example/kiln\t0.1s\n", "not a known result file"),
        ("a.txt", "BenchmarkCut-8 \t 100\t 2.5", "not a known result file"),
        ("a.txt", "\n", "the file is empty"),
        ("a.json", '{"Action": "start"}\n{"Action": "out', "not valid JSON"),
        ("a.json", '[{"primaryMetric": {}}]', "score"),
        ("a.json", '{"mteb_dataset_name": "Kiln"}', "old layout"),
        ("a.csv", '"Benchmark","Mode","Threads"\n', "-rf json"),
    ],
)
def test_a_file_with_no_results_says_why(project, name, text, message):
    project.write(name, text)
    assert message in project.refuses(f"scores import {name}")
