"""An MTEB task's results. The model is named in another file of the same folder."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from fetcher.scores.importers import base
from fetcher.scores.importers.base import FRACTION, Result, finite, known

MODEL_FILE = "model_meta.json"
_PLACEHOLDERS = ("no_model_name", "no_revision")


class Model(Struct):
    name: str | None = None
    revision: str | None = None
    experiment_kwargs: dict[str, Any] | None = None


class _Subset(Struct):
    main_score: float | None
    hf_subset: str = "default"


class File(Struct):
    task_name: str
    scores: dict[str, list[_Subset]]
    dataset_revision: str | None = None
    mteb_version: str | None = None
    date: str | float | None = None


def read(file: File, model: Model) -> Iterator[Result]:
    """Only the main score, which MTEB ranks by: a retrieval task has over a hundred others."""
    for split, subsets in file.scores.items():
        for subset in subsets:
            value = finite(subset.main_score)
            yield Result(
                benchmark=file.task_name,
                version=known(file.dataset_revision),
                split=split if subset.hf_subset == "default" else f"{split}/{subset.hf_subset}",
                metric="main_score",
                direction="higher",
                subject=_stated(model.name),
                subject_version=_stated(model.revision),
                value=value,
                unit=FRACTION if abs(value or 0) <= 1 else None,
                source=base.published(file.date),
                setup={
                    "harness": base.harness("MTEB", file.mteb_version),
                    "settings": base.settings(model.experiment_kwargs or {}),
                },
                method="Run by MTEB.",
            )


def _stated(text: str | None) -> str | None:
    return None if (text or "").startswith(_PLACEHOLDERS) else known(text)
