"""Which tool wrote a result file. JSON and YAML are told by their keys, not by the file's name."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from fetcher.base.errors import InputError
from fetcher.base.validation import MAX_GENERATED_BYTES, parse_json, read_text, require_text
from fetcher.documents import trees
from fetcher.documents.base import UnexpectedDocument
from fetcher.scores.importers import (
    every_eval_ever,
    google_benchmark,
    hugging_face,
    hyperfine,
    inspect_ai,
    lm_eval,
    pytest_benchmark,
    score_records,
)
from fetcher.scores.importers.base import Result

Reader = Callable[[object, str], Iterator[Result]]

_FRONT_MATTER = re.compile(r"\s*---[ \t]*[\r\n](.*?)[\r\n]---[ \t]*(?:[\r\n]|\Z)", re.DOTALL)
_BY_KEYS: list[tuple[set[str], Reader]] = [
    ({"model-index"}, hugging_face.read_model_index),
    ({"evaluation_results", "model_info"}, every_eval_ever.read),
    ({"eval", "status"}, inspect_ai.read),
    ({"benchmarks", "machine_info"}, pytest_benchmark.read),
    ({"benchmarks", "context"}, google_benchmark.read),
    ({"results", "versions"}, lm_eval.read),
    ({"results", "config"}, lm_eval.read),
    ({"benchmark"}, score_records.read_json),
]
_SUPPORTED = (
    "score records in JSON or CSV, or the output of lm-evaluation-harness, Inspect, hyperfine, "
    "pytest-benchmark, Google Benchmark or Every Eval Ever, a model card with a model-index, "
    "or an .eval_results file"
)


def read_results(path: Path, name: str) -> list[Result]:
    try:
        results = list(_results(path, name))
    except UnexpectedDocument as error:
        raise InputError(f"{name}: {error}") from error
    require_text(results, name)
    if not results:
        raise InputError(f"{name}: it holds no scores")
    return results


def _results(path: Path, name: str) -> Iterator[Result]:
    ending = path.suffix.lower()
    if ending == ".eval":
        text = inspect_ai.header_of(path, name)
    else:
        text = read_text(path, name, limit=MAX_GENERATED_BYTES)
    if ending in (".csv", ".tsv"):
        return score_records.read_csv(text, name)
    if ending == ".md":
        front = _FRONT_MATTER.match(text)
        data = trees.parse_yaml(front[1]) if front else None
    else:
        data = trees.parse_yaml(text) if ending in (".yaml", ".yml") else parse_json(text, name)
    if not (reader := _reader(data)):
        raise InputError(f"{name}: not a known result file; give {_SUPPORTED}")
    return reader(data, name)


def _reader(data: object) -> Reader | None:
    if isinstance(data, list):
        return (
            hugging_face.read_eval_results
            if _first_has(data, "dataset")
            else score_records.read_json
        )
    if not isinstance(data, dict):
        return None
    if _first_has(data.get("results"), "command"):
        return hyperfine.read
    return next((reader for keys, reader in _BY_KEYS if keys <= data.keys()), None)


def _first_has(rows: object, key: str) -> bool:
    return isinstance(rows, list) and any(isinstance(row, dict) and key in row for row in rows[:1])
