"""JMH's `-rf json`."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, finite, known
from policies.base.digests import digest
from policies.scores.records import Direction

_MODES: dict[str, tuple[str, Direction]] = {
    "thrpt": ("throughput", "higher"),
    "avgt": ("average time", "lower"),
    "sample": ("sampled time", "lower"),
    "ss": ("single shot time", "lower"),
}
_ALLOCATION = "gc.alloc.rate.norm"  # of `-prof gc`; before 1.37 its name began with a dot


class _Metric(Struct, rename="camel"):
    score: float | str  # "NaN" is written as text
    score_unit: str


class Run(Struct, rename="camel"):
    benchmark: str
    mode: Literal["thrpt", "avgt", "sample", "ss"]
    primary_metric: _Metric
    secondary_metrics: dict[str, _Metric] = {}
    params: dict[str, str] = {}
    jmh_version: str | None = None
    jdk_version: str | None = None
    vm_name: str | None = None
    jvm_args: list[str] = []
    threads: int | None = None
    forks: int = 1
    measurement_iterations: int = 0
    measurement_batch_size: int = 1


def read(runs: list[Run]) -> Iterator[Result]:
    for run in runs:
        suite, _, method = run.benchmark.rpartition(".")
        parameters = ", ".join(f"{name}={value}" for name, value in sorted(run.params.items()))
        title, direction = _MODES[run.mode]
        metrics = [(title, direction, run.primary_metric)] + [
            (f"allocation ({run.mode})", "lower", metric)
            for name, metric in run.secondary_metrics.items()
            if name.endswith(_ALLOCATION)
        ]
        for name, better, metric in metrics:
            yield Result(
                benchmark=suite or "JMH",
                metric=name,
                direction=better,
                subject=f"{method}({parameters})" if parameters else method,
                kind="library",
                value=finite(metric.score),
                unit=metric.score_unit,
                setup={"harness": base.harness("JMH", run.jmh_version), "settings": _settings(run)},
                method="Timed by JMH.",
                sample_size=base.positive(max(run.forks, 1) * run.measurement_iterations),
            )


def _settings(run: Run) -> str | None:
    return base.settings(
        {
            "jvm": known(f"{run.vm_name or ''} {run.jdk_version or ''}"),
            # They may hold a password.
            "jvm arguments": run.jvm_args and f"#{digest(ascii(run.jvm_args))[:12]}",
            "threads": run.threads,
            "batch": run.measurement_batch_size if run.measurement_batch_size > 1 else None,
        }
    )
