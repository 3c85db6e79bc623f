"""`pytest --benchmark-json`, and the files that `--benchmark-save` keeps."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, finite, known
from policies.scores.records import Direction

_METRICS: dict[str, tuple[str, str, Direction]] = {
    "mean": ("mean time", "s", "lower"),
    "median": ("median time", "s", "lower"),
    "ops": ("operations per second", "ops/s", "higher"),
}


class _Machine(Struct):
    cpu: dict[str, Any] = {}
    system: str = ""
    release: str = ""
    python_implementation: str = ""
    python_version: str = ""


class _Commit(Struct):
    id: str | None = None
    dirty: bool | None = None


class _Test(Struct):
    name: str
    stats: dict[str, Any]
    fullname: str = ""


class File(Struct):
    benchmarks: list[_Test]
    machine_info: _Machine
    commit_info: _Commit = field(default_factory=_Commit)
    datetime: str | None = None
    version: str | None = None


def read(file: File) -> Iterator[Result]:
    machine, commit = file.machine_info, file.commit_info
    cpu = known(machine.cpu.get("brand_raw") or machine.cpu.get("brand"))
    python = known(f"{machine.python_implementation} {machine.python_version}")
    setup = {
        "hardware": cpu,
        "cpu": cpu,
        "os": known(f"{machine.system} {machine.release}"),
        "harness": base.harness("pytest-benchmark", file.version),
        "settings": base.settings({"python": python, "uncommitted changes": commit.dirty or None}),
    }
    for test in file.benchmarks:
        for statistic, (metric, unit, direction) in _METRICS.items():
            if statistic in test.stats:
                yield Result(
                    benchmark=test.fullname.removesuffix(f"::{test.name}") or "pytest-benchmark",
                    metric=metric,
                    direction=direction,
                    subject=test.name,
                    subject_version=None if commit.id == "unversioned" else known(commit.id),
                    kind="library",
                    value=finite(test.stats[statistic]),
                    unit=unit,
                    source=base.published(file.datetime),
                    setup=setup,
                    method="Timed by pytest-benchmark.",
                    sample_size=base.positive(test.stats.get("rounds")),
                )
