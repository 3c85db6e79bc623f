"""Reads release files and summaries."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json, read_text
from policies.base.digests import canonical
from policies.base.records import Sha256
from policies.evaluators.records import Release, Summary
from policies.evaluators.rules import result_of

T = TypeVar("T")

# The bookkeeping of whoever wrote the file. The ledger keeps its own state and dates.
_BOOKKEEPING = re.compile(
    r"\$?schema(_version)?|lifecycle(_state)?|state|status|timestamps|submitted_by|\w+_(at|id)"
)
_BUNDLE = "source_bundle_artifact"


class Artifact(Struct, frozen=True):
    path: str | None = None
    sha256: Sha256 | None = None


class _BundleField(Struct, frozen=True):
    source_bundle_artifact: Artifact | str


def read_release(path: Path) -> tuple[Release, Artifact]:
    name = str(path)
    data = convert(parse(read_text(path, name), name), dict[str, Any], name)
    fields = {k: v for k, v in data.items() if k != _BUNDLE and not _BOOKKEEPING.fullmatch(k)}
    release = _storable(fields, Release, name)
    artifact = convert(data, _BundleField, name).source_bundle_artifact
    if isinstance(artifact, str):
        digest = re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})", artifact)
        artifact = Artifact(sha256=digest[1]) if digest else Artifact(path=artifact)
    return release, artifact


def summary_in(data: object, name: str) -> Summary:
    return _storable(data, Summary, name)


def result_in(summary: Summary, release: Release, name: str) -> Summary:
    """The summary as it is stored, checked against its release."""
    try:
        return result_of(summary, release)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error


def parse(text: str, name: str) -> Any:
    """JSON with no key twice, and with a version that is a bare number taken as it is written."""
    data = parse_json(text, name, object_pairs_hook=_without_duplicates)
    _versions_as_written(data, parse_json(text, name, parse_float=str, parse_int=str))
    return data


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(f"the key {key!r} is given {times} times; keep one")
    return dict(pairs)


def _versions_as_written(data: Any, as_written: Any) -> None:
    """As numbers, 1.1 and 1.10 would be one version."""
    if isinstance(data, list):
        for pair in zip(data, as_written, strict=True):
            _versions_as_written(*pair)
    elif isinstance(data, dict):
        if "version" in data:
            data["version"] = as_written["version"]
        for key in {"evaluator", "score_definitions"} & data.keys():
            _versions_as_written(data[key], as_written[key])


def _storable(data: object, target: type[T], name: str) -> T:
    record = convert(data, target, name)
    try:
        canonical(record)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: holds a value that JSON cannot: {error}") from error
    return record
