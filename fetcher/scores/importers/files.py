"""Which tool wrote a result file. JSON and YAML are told by their keys, not by the file's name."""

import re
from collections.abc import Iterator
from pathlib import Path

from fetcher.base import validation
from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json, read_text, require_text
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

_FRONT_MATTER = re.compile(r"\s*---[ \t]*[\r\n](.*?)[\r\n]---[ \t]*(?:[\r\n]|\Z)", re.DOTALL)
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
        text = read_text(path, name, limit=validation.MAX_GENERATED_BYTES)
    if ending in (".csv", ".tsv"):
        return score_records.read_csv(text, name)
    if ending == ".md":
        front = _FRONT_MATTER.match(text)
        data = trees.parse_yaml(front[1]) if front else None
    else:
        data = trees.parse_yaml(text) if ending in (".yaml", ".yml") else parse_json(text, name)
    match data:
        case [{"dataset": _}, *_]:
            return hugging_face.read_eval_results(convert(data, list[hugging_face.EvalEntry], name))
        case {"results": [{"command": _}, *_]}:
            return hyperfine.read(convert(data, hyperfine.File, name))
        case {"model-index": _}:
            return hugging_face.read_model_index(convert(data, hugging_face.Card, name))
        case {"evaluation_results": _, "model_info": _}:
            return every_eval_ever.read(convert(data, every_eval_ever.File, name))
        case {"eval": _, "status": _}:
            return inspect_ai.read(convert(data, inspect_ai.Log, name), name)
        case {"benchmarks": _, "machine_info": _}:
            return pytest_benchmark.read(convert(data, pytest_benchmark.File, name))
        case {"benchmarks": _, "context": _}:
            return google_benchmark.read(convert(data, google_benchmark.File, name))
        case {"results": _, "versions": _} | {"results": _, "config": _}:
            return lm_eval.read(convert(data, lm_eval.File, name))
        case {"benchmark": _} | list():
            return score_records.read_json(data, name)
    raise InputError(f"{name}: not a known result file; give {_SUPPORTED}")
