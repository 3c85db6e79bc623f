"""What `go test -bench` prints, with or without `-json`. Repetitions give one mean."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, finite, known
from policies.scores.marks import mean
from policies.scores.records import Direction

_TIME = "ns/op"
_METRICS = {
    _TIME: "time per operation",
    "B/op": "bytes per operation",
    "allocs/op": "allocations per operation",
    "MB/s": "throughput",
}
_CONTEXT = re.compile(r"(goos|goarch|pkg|cpu): (.*)")
_NAME = re.compile(r"Benchmark(?![a-z])\S*(?=\s)")
_FAILED = re.compile(r"--- FAIL: (Benchmark\S*)")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|Inf|NaN)")


class Event(Struct, rename="pascal"):
    package: str = ""
    output: str = ""


class _Benchmark(NamedTuple):
    name: str
    pkg: str = ""
    goos: str = ""
    goarch: str = ""
    cpu: str = ""


def text_of(events: Sequence[Event]) -> str:
    """One line may be spread over events, with another package's between them."""
    by_package = defaultdict(list)
    for event in events:
        by_package[event.package].append(event.output)
    return "\n".join("".join(parts) for parts in by_package.values())


def read(text: str) -> Iterator[Result]:
    runs: dict[_Benchmark, list[dict[str, float]]] = defaultdict(list)
    context: dict[str, str] = {}
    started = None  # what a benchmark prints comes between its name and its numbers
    for line in map(str.strip, text.splitlines()):
        if said := _CONTEXT.fullmatch(line):
            context[said[1]] = said[2]
        elif failed := _FAILED.search(line):
            runs[_Benchmark(failed[1], **context)].append({})
            started = None
        else:
            if name := _NAME.match(line):
                started, line = _Benchmark(name[0], **context), line[name.end() :]
            if started and (measured := _measured(line.split())):
                runs[started].append(measured)
                started = None
    for benchmark, repetitions in runs.items():
        yield from _results(benchmark, repetitions)


def _measured(words: list[str]) -> dict[str, float]:
    """From a count of iterations, followed by pairs of a number and its unit."""
    numbers, units = words[1::2], words[2::2]
    is_result = len(numbers) == len(units) and all(map(_NUMBER.fullmatch, numbers))
    if not (is_result and any("/" in unit for unit in units) and words[0].isdecimal()):
        return {}
    return dict(zip(units, map(float, numbers), strict=True))


def _results(benchmark: _Benchmark, runs: Sequence[Mapping[str, float]]) -> Iterator[Result]:
    cpu = known(benchmark.cpu)
    for unit in dict.fromkeys(unit for run in runs for unit in run or [_TIME]):
        values = [number for run in runs if (number := finite(run.get(unit))) is not None]
        yield Result(
            benchmark=benchmark.pkg or "go test",
            metric=_METRICS.get(unit, unit),
            direction=_direction(unit),
            subject=benchmark.name,
            kind="library",
            value=mean(values) if len(values) == len(runs) else None,
            unit=unit,
            setup={
                "hardware": cpu,
                "cpu": cpu,
                "os": known(benchmark.goos),
                "harness": "go test",
                "settings": base.settings({"goarch": benchmark.goarch}),
            },
            method="Measured by go test; the mean of its repetitions.",
            sample_size=len(runs),
            why_null="" if all(runs) else "the benchmark failed",
        )


def _direction(unit: str) -> Direction | None:
    if unit in _METRICS:
        return "higher" if unit.endswith("/s") else "lower"
    return base.usual_direction(unit) or ("higher" if unit.endswith(("/s", "/sec")) else None)
