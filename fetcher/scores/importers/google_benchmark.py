"""Google Benchmark's `--benchmark_format=json`. Repetitions of one benchmark give one mean."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PureWindowsPath

from msgspec import Struct

from fetcher.scores.importers.base import Result, finite, harness, positive, published, settings
from policies.scores.marks import mean

_RATES = {"bytes_per_second": "B/s", "items_per_second": "items/s"}
# Before `run_type` was added, only the name's ending marked an aggregate.
_OLD_NAME = re.compile(r"(.*?)(?:_(mean|median|stddev|BigO|RMS))?", re.DOTALL)


class _Context(Struct):
    date: str | None = None
    executable: str = ""
    library_version: str | None = None
    library_build_type: str | None = None


class _Row(Struct):
    name: str
    run_name: str | None = None
    family_index: int = 0
    aggregate_name: str | None = None
    iterations: float | None = None
    real_time: float | None = None
    cpu_time: float | None = None
    time_unit: str | None = None
    bytes_per_second: float | None = None
    items_per_second: float | None = None
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""


class File(Struct):
    context: _Context
    benchmarks: list[_Row]


def read(file: File) -> Iterator[Result]:
    groups: dict[tuple[str, int], dict[str | None, list[_Row]]] = defaultdict(dict)
    for row in file.benchmarks:
        old = None if row.run_name else _OLD_NAME.fullmatch(row.name)
        subject, aggregate = old.groups() if old else (row.run_name, row.aggregate_name)
        groups[subject or row.name, row.family_index].setdefault(aggregate, []).append(row)
    for (subject, _), rows in groups.items():
        if rows.keys() & {None, "mean"}:
            yield from _results(file.context, subject, rows.get(None, []), rows.get("mean", []))


def _results(
    context: _Context, subject: str, repetitions: list[_Row], means: list[_Row]
) -> Iterator[Result]:
    rows = means or repetitions
    failed = next((row for row in repetitions + means if row.error_occurred or row.skipped), None)
    why_null = f"it did not run: {failed.error_message or failed.skip_message}" if failed else ""
    rates = {metric: unit for metric, unit in _RATES.items() if getattr(rows[0], metric)}
    times = dict.fromkeys(("real_time", "cpu_time"), rows[0].time_unit)
    for metric, unit in (times | rates).items():
        values = [n for row in rows if (n := finite(getattr(row, metric))) is not None]
        yield Result(
            # A Windows path may be divided either way.
            benchmark=PureWindowsPath(context.executable).name or "Google Benchmark",
            metric=metric,
            direction="higher" if metric in rates else "lower",
            subject=subject,
            kind="library",
            value=None if failed or len(values) < len(rows) else mean(values),
            unit=unit,
            source=published(context.date),
            setup={
                "harness": harness("Google Benchmark", context.library_version),
                "settings": settings({"library_build_type": context.library_build_type}),
            },
            method="Timed by Google Benchmark; the mean of its repetitions.",
            sample_size=len(repetitions) or positive(f"{rows[0].iterations or 0:.0f}"),
            why_null=why_null,
        )
