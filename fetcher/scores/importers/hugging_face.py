"""The scores in a Hugging Face repository: a card's `model-index`, and `.eval_results`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, known
from policies.scores.comparability import UNKNOWN


class _Named(Struct):
    type: str | None = None
    name: str | None = None
    config: str | None = None
    args: Any = None


class _Dataset(_Named):
    split: str | None = None
    revision: str | None = None


class _Metric(_Named):
    value: Any = None


class _Source(Struct):
    url: str | None = None


class _Entry(Struct):
    dataset: _Dataset | None = None
    task: _Named | None = None
    metrics: list[_Metric] | None = None
    source: _Source | None = None


class _Model(Struct):
    name: str | None = None
    results: list[_Entry] | None = None


class Card(Struct):
    models: list[_Model] = field(name="model-index")


class _EvalDataset(Struct):
    id: str
    task_id: str | None = None
    revision: str | None = None


class EvalEntry(Struct):
    dataset: _EvalDataset
    value: Any
    date: str | None = None
    source: _Source | None = None
    notes: str | None = None  # such as "no tools": what tells two entries of one task apart


def read_model_index(card: Card) -> Iterator[Result]:
    for model in card.models:
        entries = [(entry, entry.dataset or _Dataset()) for entry in model.results or ()]
        named = {((each.type, _split(each)), known(each.name)) for _, each in entries}
        names = Counter(part for part, _ in named)
        for entry, dataset in entries:
            # Cards give one type to the parts of a collection, which only their names tell apart.
            is_shared = names[dataset.type, _split(dataset)] > 1
            benchmark = (is_shared and known(dataset.name)) or _title(dataset)
            yield from _results(model, entry, benchmark)


def _results(model: _Model, entry: _Entry, benchmark: str | None) -> Iterator[Result]:
    dataset, task = entry.dataset or _Dataset(), entry.task or _Named()
    cited = f", citing {entry.source.url}" if entry.source and entry.source.url else ""
    names = Counter(kind for kind, _ in {(each.type, each.name) for each in entry.metrics or ()})
    for metric in entry.metrics or ():
        # Cards give one type to several metrics, such as a macro and a micro F1.
        title = (names[metric.type] > 1 and known(metric.name)) or _title(metric) or UNKNOWN
        value = base.written_number(metric.value)
        yield Result(
            benchmark=benchmark or _title(task) or UNKNOWN,
            version=known(dataset.revision),
            split=_split(dataset),
            metric=title,
            direction=base.usual_direction(f"{metric.type} {metric.name}"),
            subject=known(model.name),
            value=value,
            unit=base.written_unit(metric.value),
            reported_by="vendor",
            setup={
                "settings": base.settings(
                    _arguments(dataset, "args"),
                    _arguments(metric, "metric args"),
                    {"metric config": metric.config},
                )
            },
            method=f"Stated in a model card{cited}.",
            why_null=f"{str(metric.value)[:60]!r} is not a number" if value is None else "",
        )


def _split(dataset: _Dataset) -> str:
    return "/".join(filter(None, map(known, (dataset.config, dataset.split))))


def _title(named: _Named) -> str | None:
    return known(named.type) or known(named.name)


def _arguments(named: _Named, label: str) -> dict[str, Any]:
    return named.args if isinstance(named.args, dict) else {label: named.args}


def read_eval_results(entries: list[EvalEntry]) -> Iterator[Result]:
    for entry in entries:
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
