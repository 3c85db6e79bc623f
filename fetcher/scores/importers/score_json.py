"""`template.score` records in JSON: one, or a list."""

from collections.abc import Iterator
from typing import Any

from fetcher.base.validation import convert
from fetcher.scores.importers.base import Result
from policies.base.records import fitted
from policies.scores.comparability import UNKNOWN
from policies.scores.records import Claim

DERIVED = ("status", "checked_at")  # a report works these out for its own date


def read(data: object, name: str) -> Iterator[Result]:
    for number, record in enumerate(data if isinstance(data, list) else [data], 1):
        place = f"{name}: record {number}" if isinstance(data, list) else name
        yield result_of(convert(record, dict[str, Any], place), place)


def result_of(record: dict[str, Any], place: str) -> Result:
    whole = {key: value for key, value in record.items() if key not in DERIVED}
    claim = convert(fitted(whole, Claim), Claim, place)
    benchmark, subject = whole["benchmark"], whole["subject"]
    return Result(
        benchmark=benchmark["name"],
        version=None if benchmark["version"] == UNKNOWN else benchmark["version"],
        split=benchmark.get("split", ""),
        metric=benchmark["metric"],
        direction=claim.benchmark.direction,
        subject=subject["name"],
        subject_version=subject["exact_version"],
        kind=claim.subject.kind,
        value=claim.value,
        unit=None if claim.unit == UNKNOWN else whole["unit"],
        reported_by=claim.reported_by,
        source=whole["source"],
        setup=whole["setup"],
        method=whole["method"],
        sample_size=claim.sample_size,
    )
