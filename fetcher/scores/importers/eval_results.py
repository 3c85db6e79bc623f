"""A file in a Hugging Face repository's `.eval_results`. It names no subject, metric or unit."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from fetcher.base.validation import convert
from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, known
from policies.scores.comparability import UNKNOWN


class _Dataset(Struct):
    id: str
    task_id: str | None = None
    revision: str | None = None


class _Source(Struct):
    url: str | None = None


class _Entry(Struct):
    dataset: _Dataset
    value: Any
    date: str | None = None
    source: _Source | None = None
    notes: str | None = None  # such as "no tools": what tells two entries of one task apart


def read(data: object, name: str) -> Iterator[Result]:
    for entry in convert(data, list[_Entry], name):
        cited = f", citing {entry.source.url}" if entry.source and entry.source.url else ""
        task = known(entry.dataset.task_id) or ""
        yield Result(
            benchmark=entry.dataset.id,
            version=known(entry.dataset.revision),
            split=task,
            metric=UNKNOWN,
            direction=base.direction_of_task(task),
            subject=None,
            value=base.written_number(entry.value),
            unit=base.written_unit(entry.value),
            source=base.published(entry.date),
            setup={"settings": base.settings({"notes": entry.notes})},
            method=f"Stated in a repository's .eval_results{cited}.",
        )
