"""An Inspect log: the JSON form, or the header of an `.eval` archive."""

import copy
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from zstandard import ZstdDecompressor, ZstdError

from fetcher.base.errors import InputError
from fetcher.base.validation import decode
from fetcher.documents.base import refuse_too_many
from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, finite, known
from policies.scores.comparability import PARTIAL_RUN

_HEADER = "header.json"
_MAX_HEADER_BYTES = 32 * 2**20
_ZSTANDARD = 93  # its number among a zip's methods
_BAD_ARCHIVE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    ZstdError,
)
_PACING_OPTIONS = frozenset({"max_connections", "max_retries", "timeout", "attempt_timeout"})


class _Dataset(Struct):
    samples: int | None = None


class _Config(Struct):
    epochs: int | None = None


class _Eval(Struct):
    task: str
    model: str
    task_version: int | str | None = None
    created: str | None = None
    task_args: dict[str, Any] = {}
    solver: str | None = None
    model_generate_config: dict[str, Any] = {}
    packages: dict[str, str] = {}
    dataset: _Dataset = field(default_factory=_Dataset)
    config: _Config = field(default_factory=_Config)


class _Plan(Struct):
    config: dict[str, Any] = {}


class _Metric(Struct):
    value: Any = None


class _Scorer(Struct):
    name: str
    reducer: str | None = None
    scored_samples: int | None = None
    metrics: dict[str, _Metric] = {}


class _Results(Struct):
    completed_samples: int | None = None
    scores: list[_Scorer] = []


class Log(Struct):
    status: str
    eval: _Eval
    plan: _Plan = field(default_factory=_Plan)
    results: _Results | None = None


def header_of(path: Path, name: str) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            if _HEADER not in archive.namelist():
                raise InputError(f"{name}: it has no {_HEADER}, so the run has not finished")
            data = _unpacked(archive, archive.getinfo(_HEADER))
    except _BAD_ARCHIVE as error:
        raise InputError(
            f"{name}: its header cannot be read ({error}); import the output of "
            "`inspect log dump --header-only` instead"
        ) from error
    # Parsed, a value takes many times its size.
    refuse_too_many(sum(map(data.count, b",[{")))
    return decode(data, f"{name}: {_HEADER}")


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than the size that the entry declares, whatever it really holds."""
    if entry.file_size > _MAX_HEADER_BYTES:
        raise ValueError(f"larger than the limit of {_MAX_HEADER_BYTES >> 20} MiB")
    if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(entry) as member:
            return member.read(entry.file_size + 1)
    if entry.compress_type != _ZSTANDARD:
        raise ValueError("packed by another method than deflate or Zstandard")
    # zipfile knows Zstandard only from Python 3.14, so it is asked for the packed bytes.
    packed = copy.copy(entry)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    del packed.CRC
    with archive.open(packed) as member:
        reader = ZstdDecompressor().stream_reader(member, read_across_frames=True)
        data = reader.read(entry.file_size + 1)
    if (len(data), zlib.crc32(data)) != (entry.file_size, entry.CRC):
        raise ValueError("it is damaged")
    return data


def read(log: Log, name: str) -> Iterator[Result]:
    if log.status != "success" or not log.results:
        raise InputError(f"{name}: the run's status is {log.status!r}, so it has no final scores")
    run, results = log.eval, log.results
    uses = Counter(metric for scorer in results.scores for metric in scorer.metrics)
    setup = {
        "harness": base.harness("Inspect", run.packages.get("inspect_ai")),
        "settings": _settings(log, results.completed_samples),
    }
    for scorer in results.scores:
        prefix = "/".join(filter(None, (scorer.name, scorer.reducer)))
        for metric, cell in scorer.metrics.items():
            if not base.is_uncertainty(metric):
                yield Result(
                    benchmark=run.task,
                    version=known(run.task_version),
                    metric=f"{prefix}/{metric}" if uses[metric] > 1 or scorer.reducer else metric,
                    direction=base.usual_direction(metric),
                    subject=known(run.model),
                    # With nothing scored, Inspect still writes a 0.
                    value=None if scorer.scored_samples == 0 else finite(cell.value),
                    unit=base.harness_unit(metric, finite(cell.value)),
                    source=base.published(run.created),
                    setup=setup,
                    method=f"Run by Inspect, and scored by {scorer.name}.",
                    sample_size=base.positive(results.completed_samples),
                )


def _settings(log: Log, completed: int | None) -> str | None:
    run = log.eval
    epochs = run.config.epochs or 1
    whole = (run.dataset.samples or 0) * epochs
    generation = run.model_generate_config | log.plan.config
    return base.settings(
        run.task_args,
        {name: value for name, value in generation.items() if name not in _PACING_OPTIONS},
        {
            "solver": run.solver,
            "epochs": epochs if epochs > 1 else None,
            PARTIAL_RUN: f"{completed} of {whole}" if completed and completed < whole else None,
        },
    )
