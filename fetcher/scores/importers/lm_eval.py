"""lm-evaluation-harness's `results*.json`, from 0.3 on."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from fetcher.manifests.graph import reachable
from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, finite, known, positive
from policies.scores.comparability import PARTIAL_RUN
from policies.scores.records import Direction

_NOT_METRICS = frozenset({"alias", "name", "samples", "sample_len", "sample_count", " "})
# The machine that calls an API is not the one that runs the model.
_REMOTE = re.compile(r"completions|openai|anthropic|textsynth|watsonx|gguf|ggml|gpt3|api|litellm")
_WEIGHTS = ("peft", "delta", "load_in_4bit", "load_in_8bit", "quantization", "gguf_file")


class _Config(Struct):
    model: Any = None
    model_name: str | None = None
    model_args: str | dict[str, Any] | None = None
    model_dtype: str | None = None
    model_sha: str | None = None
    batch_size: Any = None
    device: Any = None
    limit: Any = None
    num_fewshot: Any = None
    gen_kwargs: Any = None


class File(Struct):
    results: dict[str, dict[str, Any]]
    config: _Config = field(default_factory=_Config)
    configs: dict[str, dict[str, Any]] = {}
    versions: dict[str, Any] = {}
    shots: dict[str, Any] = field(default_factory=dict, name="n-shot")
    samples: dict[str, dict[str, Any]] = field(default_factory=dict, name="n-samples")
    higher_is_better: dict[str, dict[str, bool | None] | None] = {}
    group_subtasks: dict[str, list[str]] = {}
    model_name: str | None = None
    date: float | str | None = None
    lm_eval_version: str | None = None
    pretty_env_info: str | None = None
    chat_template_sha: str | None = None
    system_instruction_sha: str | None = None
    fewshot_as_multiturn: bool | None = None


def read(file: File) -> Iterator[Result]:
    config, arguments = file.config, _arguments(file.config.model_args)
    names = (file.model_name, config.model_name, *map(arguments.get, ("pretrained", "model")))
    revision = known(config.model_sha) or known(arguments.get("revision"))
    shared = _setup(file, arguments)
    for task, cells in file.results.items():
        described = file.configs.get(task, {})
        version = known(file.versions.get(task))
        sample_size = file.samples.get(task, {}).get("effective") or cells.get("sample_len")
        setup = shared | {"settings": _settings(file, task, arguments)}
        for key, cell in cells.items():
            metric, _, answer_filter = key.partition(",")
            if key in _NOT_METRICS or base.is_uncertainty(metric):
                continue
            yield Result(
                benchmark=task,
                # Early releases wrote the kind of the task's definition here.
                version=None if version == "Yaml" else version and version.removesuffix(".0"),
                split=known(described.get("test_split") or described.get("validation_split")) or "",
                metric=metric if answer_filter in ("", "none") else key,
                direction=_direction(file, task, metric),
                subject=next(filter(None, map(known, names)), None),
                subject_version=None if revision == "main" else revision,
                value=finite(cell),
                unit=base.harness_unit(metric, finite(cell)),
                source=base.published(file.date),
                setup=setup,
                method="Run by lm-evaluation-harness. The hardware is all that the machine had.",
                sample_size=positive(sample_size),
            )


def _arguments(given: str | dict[str, Any] | None) -> dict[str, Any]:
    if isinstance(given, dict):
        return given
    return dict(re.findall(r"([^,=\s]+)=([^,]*)", given or ""))


def _direction(file: File, task: str, metric: str) -> Direction | None:
    is_higher = (file.higher_is_better.get(task) or {}).get(metric)
    if is_higher is None:
        return base.usual_direction(metric)
    return "higher" if is_higher else "lower"


def _setup(file: File, arguments: dict[str, Any]) -> dict[str, Any]:
    config = file.config
    machine = "" if _REMOTE.search(str(config.model)) else file.pretty_env_info or ""
    cpu = next(iter(_lines("Model name", machine)), None)
    cards = _lines(r"(?:GPU models and configuration: *)?GPU \d+", machine)
    cards = cards or _lines("GPU models and configuration", machine)
    if config.device == "cpu":
        hardware = cpu
    elif cards or _lines("Is CUDA available", machine) == ["False"]:
        hardware = base.hardware(cards, cpu)
    else:
        hardware = None
    precision = known(config.model_dtype) or known(arguments.get("dtype"))
    return {
        "hardware": hardware,
        "cpu": cpu,
        "os": next(iter(_lines("OS", machine)), None),
        "precision": None if precision == "auto" else precision and precision.split(".")[-1],
        "batch_size": positive(config.batch_size),
        "harness": base.harness("lm-evaluation-harness", file.lm_eval_version),
    }


def _lines(label: str, text: str) -> list[str]:
    found = map(known, re.findall(rf"(?m)^{label}:[ \t]*(.*)$", text))
    return [each for each in found if each and each != "No CUDA"]


def _settings(file: File, task: str, arguments: dict[str, Any]) -> str | None:
    config, counts = file.config, file.samples.get(task, {})
    ran, whole = counts.get("effective"), counts.get("original")
    if ran and whole:
        extent = f"{ran} of {whole}" if ran != whole else None
    else:
        extent = f"limit {config.limit}" if config.limit else None
    return base.settings(
        {name: arguments.get(name) for name in _WEIGHTS},
        {
            "num_fewshot": _shots(file, task),
            "gen_kwargs": config.gen_kwargs,
            "chat_template": (file.chat_template_sha or "")[:12],
            "system_instruction": (file.system_instruction_sha or "")[:12],
            "fewshot_as_multiturn": file.fewshot_as_multiturn or None,
            PARTIAL_RUN: extent,
        },
    )


def _shots(file: File, task: str) -> str:
    """A group states no number of examples, but the tasks under it do."""
    tasks = reachable([task], file.group_subtasks)
    leaves = [each for each in tasks if not file.group_subtasks.get(each)]
    stated = (
        file.shots.get(each, file.configs.get(each, {}).get("num_fewshot", file.config.num_fewshot))
        for each in leaves
    )
    return ",".join(sorted({str(shots) for shots in stated if shots is not None}))
