"""Which tool wrote a result file. JSON and YAML are told by their keys, not by the file's name."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from fetcher.base import validation
from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json, read_text, require_text
from fetcher.documents import trees
from fetcher.documents.base import UnexpectedDocument
from fetcher.scores.importers import (
    criterion,
    every_eval_ever,
    go_bench,
    google_benchmark,
    hugging_face,
    hyperfine,
    inspect_ai,
    jmh,
    lm_eval,
    mteb,
    pytest_benchmark,
    score_records,
)
from fetcher.scores.importers.base import Result

_FRONT_MATTER = re.compile(r"\s*---[ \t]*[\r\n](.*?)[\r\n]---[ \t]*(?:[\r\n]|\Z)", re.DOTALL)
_OPENS_JSON = re.compile(r"\s*[\[{]")
_MESSAGE = re.compile(r'(?m)^\{ ?"(?:reason|Time|Action|ImportPath)":.*')
_SUPPORTED = (
    "score records in JSON or CSV, or the output of lm-evaluation-harness, Inspect, MTEB, "
    "hyperfine, pytest-benchmark, Google Benchmark, JMH, criterion, go test -bench or Every Eval "
    "Ever, a model card with a model-index, or an .eval_results file"
)
T = TypeVar("T")


def is_companion(path: Path) -> bool:
    """It holds no score but names those beside it, and a glob of result files takes it in."""
    return path.name == mteb.MODEL_FILE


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
    if not text.strip():
        raise InputError(f"{name}: the file is empty")
    if ending in (".csv", ".tsv"):
        if text.startswith('"Benchmark","Mode",'):
            raise InputError(f"{name}: JMH's CSV leaves out the setup; run JMH with -rf json")
        return score_records.read_csv(text, name)
    if ending == ".md":
        front = _FRONT_MATTER.match(text)
        data = trees.parse_yaml(front[1]) if front else None
    elif ending in (".yaml", ".yml"):
        data = trees.parse_yaml(text)
    elif _MESSAGE.search(text):
        validation.limit_values(text, name)
        return _from_messages([parse_json(line, name) for line in _MESSAGE.findall(text)], name)
    elif not _OPENS_JSON.match(text) or ending in (".txt", ".log"):
        validation.limit_lines(text, name, mebibytes=32, most=validation.MAX_VALUES)
        if printed := [*go_bench.read(text), *criterion.read_text(text)]:
            return iter(printed)
        data = parse_json(text, name) if ending == ".json" or _OPENS_JSON.match(text) else None
    else:
        data = parse_json(text, name)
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
        case [{"primaryMetric": _}, *_]:
            return jmh.read(convert(data, list[jmh.Run], name))
        case {"task_name": _, "scores": _}:
            model = _beside(path, name, mteb.MODEL_FILE, mteb.Model) or mteb.Model()
            return mteb.read(convert(data, mteb.File, name), model)
        case {"reason": _, "typical": _}:
            return criterion.read_messages([convert(data, criterion.Message, name)])
        case {"mteb_dataset_name": _}:
            raise InputError(f"{name}: this is MTEB's old layout; run the task with a newer MTEB")
        case {"mean": {"point_estimate": _}}:
            if not (named := _beside(path, name, criterion.NAME_FILE, criterion.Name)):
                raise InputError(
                    f"{name}: no {criterion.NAME_FILE} is beside it; give the estimates.json in "
                    "criterion's folder `new`"
                )
            return criterion.read_estimates(convert(data, criterion.Estimates, name), named)
        case {"benchmark": _} | list():
            return score_records.read_json(data, name)
    raise InputError(f"{name}: not a known result file; give {_SUPPORTED}")


def _from_messages(messages: list[object], name: str) -> Iterator[Result]:
    yield from go_bench.read(go_bench.text_of(convert(messages, list[go_bench.Event], name)))
    yield from criterion.read_messages(convert(messages, list[criterion.Message], name))


def _beside(path: Path, name: str, other: str, kind: type[T]) -> T | None:
    file, place = path.with_name(other), f"{name}: {other}"
    # A sandboxed command may have written the folder, and a link could lead out of it.
    if file.is_symlink() or not file.is_file():
        return None
    return convert(parse_json(read_text(file, place), place), kind, place)
