"""Criterion.rs: its `estimates.json`, what `cargo bench` prints, and cargo-criterion's messages."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from msgspec import Struct

from fetcher.scores.importers.base import Result, scaled

NAME_FILE = "benchmark.json"
# It prints each time in the unit that suits it, so two runs would often not compare.
_NANOSECONDS = {"ps": 0.001, "ns": 1, "us": 1e3, "\u03bcs": 1e3, "ms": 1e6, "s": 1e9}
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_INTERVAL = re.compile(r"time: +\[[\d.]+ \S+ (\d+(?:\.\d+)?) (\S+) [\d.]+ [^\s\]]+\]$")
_BENCHER = re.compile(r"test (.{1,500}?) \.\.\. bench: +(\d[\d,]*(?:\.\d+)?) (\S+) +\(")


class _Estimate(Struct):
    point_estimate: float


class Estimates(Struct):
    mean: _Estimate
    median: _Estimate
    slope: _Estimate | None = None


class Name(Struct):
    full_id: str


class _Measured(Struct):
    estimate: float
    unit: str


class Message(Struct):
    id: str = ""
    typical: _Measured | None = None
    mean: _Measured | None = None
    median: _Measured | None = None


def read_estimates(estimates: Estimates, name: Name) -> Iterator[Result]:
    typical = estimates.slope or estimates.mean  # the one that it prints
    statistics = {"typical": typical, "mean": estimates.mean, "median": estimates.median}
    for statistic, each in statistics.items():
        yield _result(name.full_id, statistic, each.point_estimate, "ns")


def read_messages(messages: Sequence[Message]) -> Iterator[Result]:
    for message in messages:
        for statistic in ("typical", "mean", "median"):
            if each := getattr(message, statistic):
                yield _result(message.id, statistic, each.estimate, each.unit)


def read_text(text: str) -> Iterator[Result]:
    above = ""  # a long name has a line of its own
    for line in map(str.strip, _COLOUR.sub("", text).splitlines()):
        if found := _INTERVAL.search(line):
            name = line[: found.start()].strip() or above
            yield _result(name, "typical", float(found[1]), found[2])
        elif found := _BENCHER.match(line):
            yield _result(found[1].strip(), "median", float(found[2].replace(",", "")), found[3])
        above = line


def _result(name: str, statistic: str, number: float, unit: str) -> Result:
    unit = unicodedata.normalize("NFKC", unit.removesuffix("/iter"))  # micro has two signs
    is_time = unit in _NANOSECONDS
    return Result(
        benchmark="cargo bench",
        metric=f"{statistic} {'time' if is_time else unit}",
        direction="higher" if unit.endswith("/s") else "lower",
        subject=name,
        kind="library",
        value=scaled(number, _NANOSECONDS.get(unit, 1)),
        unit="ns" if is_time else unit,
        setup={"harness": "cargo bench"},
        method="Measured by cargo bench.",
    )
