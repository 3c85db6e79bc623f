"""An Every Eval Ever record."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from fetcher.scores.importers import base
from fetcher.scores.importers.base import FRACTION, Result, finite, known
from policies.scores.comparability import UNKNOWN
from policies.scores.records import Reporter

_UNITS = {"proportion": FRACTION, "percent": "%", "percentage": "%"}


class _Source(Struct):
    source_name: str | None = None
    source_type: str | None = None
    evaluator_relationship: str | None = None


class _Library(Struct):
    name: str | None = None
    version: str | None = None


class _Model(Struct):
    id: str
    additional_details: dict[str, Any] | None = None


class _Metric(Struct):
    lower_is_better: bool
    metric_name: str | None = None
    metric_id: str | None = None
    metric_kind: str | None = None
    metric_unit: str | None = None
    metric_parameters: dict[str, Any] | None = None
    evaluation_description: str | None = None
    has_unknown_level: bool | None = None
    min_score: Any = None
    max_score: Any = None


class _Uncertainty(Struct):
    num_samples: int | None = None


class _Details(Struct):
    score: float | None
    uncertainty: _Uncertainty | None = None


class _Generation(Struct):
    generation_args: dict[str, Any] | None = None


class _Entry(Struct):
    evaluation_name: str
    metric_config: _Metric
    score_details: _Details
    source_data: Any = None
    evaluation_timestamp: str | float | None = None
    generation_config: _Generation | None = None


class File(Struct):
    model_info: _Model
    evaluation_results: list[_Entry]
    source_metadata: _Source = field(default_factory=_Source)
    eval_library: _Library = field(default_factory=_Library)
    evaluation_timestamp: str | float | None = None


def read(record: File) -> Iterator[Result]:
    library, source = known(record.eval_library.name), record.source_metadata
    for entry in record.evaluation_results:
        metric, details = entry.metric_config, entry.score_details
        data_set = entry.source_data if isinstance(entry.source_data, dict) else {}
        # In a copy of a leaderboard, the split is that of the table of results.
        split = known(data_set.get("hf_split")) if source.source_type == "evaluation_run" else None
        generation = entry.generation_config or _Generation()
        titles = (metric.metric_name, metric.metric_id, metric.metric_kind)
        value = None if _means_unknown(metric, details.score) else finite(details.score)
        yield Result(
            benchmark=entry.evaluation_name,
            split=split or "",
            metric=next(filter(known, (*titles, metric.evaluation_description)), None) or UNKNOWN,
            direction="lower" if metric.lower_is_better else "higher",
            subject=known(record.model_info.id),
            value=value,
            unit=_unit(metric, value),
            reported_by=_reporter(source),
            source=base.published(entry.evaluation_timestamp or record.evaluation_timestamp),
            setup={
                "precision": known((record.model_info.additional_details or {}).get("precision")),
                "harness": library and base.harness(library, record.eval_library.version),
                "settings": base.settings(
                    generation.generation_args or {}, metric.metric_parameters or {}
                ),
            },
            method=f"From {known(source.source_name) or 'a source'}, through Every Eval Ever. "
            + (metric.evaluation_description or ""),
            sample_size=base.positive(details.uncertainty and details.uncertainty.num_samples),
        )


def _means_unknown(metric: _Metric, score: float | None) -> bool:
    lowest = finite(metric.min_score)
    return score == -1 and bool(metric.has_unknown_level or (lowest is not None and lowest > -1))


def _unit(metric: _Metric, value: float | None) -> str | None:
    if unit := known(metric.metric_unit):
        return _UNITS.get(unit, unit)
    is_share = (metric.min_score, metric.max_score) == (0, 1) and 0 <= (value or 0) <= 1
    return FRACTION if is_share else None


def _reporter(source: _Source) -> Reporter:
    if source.evaluator_relationship == "first_party":
        return "vendor"
    return "leaderboard" if source.source_type == "documentation" else "community"
