"""A result as a score, with what the user adds to what the file says."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, suggest
from fetcher.scores.importers import base
from fetcher.scores.importers.base import Result, usual_direction
from policies.base.digests import digest
from policies.base.records import fitted
from policies.scores.comparability import SETUP_FIELDS, UNKNOWN, named_settings
from policies.scores.observations import ID_LENGTH, ScoreObservation, format_value
from policies.scores.records import Claim, Direction, Reporter, Setup


class Additions(Struct, frozen=True, kw_only=True):
    """The options of `scores import`. From `benchmark_version` on, they fill what is unknown."""

    pick: str | None = None
    scale: float | None = None
    benchmark: str | None = None
    split: str | None = None
    subject: str | None = None
    reported_by: Reporter | None = None
    benchmark_version: str | None = None
    metric: str | None = None
    direction: Direction | None = None
    unit: str | None = None
    setup: Mapping[str, Any] = field(default_factory=dict)


def setup_of(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """The fields that `--setup` gives, checked and in their own types."""
    given = dict(pairs)
    if unknown := [name for name in given if name not in SETUP_FIELDS]:
        hint = suggest(unknown[0], SETUP_FIELDS)
        raise InputError(f"--setup: {unknown[0]!r} is no setup field; {hint}")
    try:
        setup = msgspec.convert({"hardware": None, **given}, Setup, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"--setup: {error}") from error
    return {name: getattr(setup, name) for name in given}


def adapted(results: Sequence[Result], added: Additions, file: str) -> list[Result]:
    """A file's results after `--pick`, `--scale` and `--benchmark`."""
    chosen = base.picked(results, added.pick) if added.pick else list(results)
    if not chosen:
        raise InputError(f"{file}: no label holds {added.pick!r}; it has {base.labels(results)}")
    if added.subject and len(subjects := {each.subject for each in chosen}) > 1:
        raise InputError(f"{file}: it scores {len(subjects)} subjects; leave --subject out")
    choose = f"--pick a part of a label, as in {base.labels(chosen)}"
    if added.scale and len({each.unit or each.metric for each in chosen}) > 1:
        raise InputError(f"{file}: its scores differ in unit, so no one --scale fits; {choose}")
    measures = {(each.benchmark, each.split, added.metric and each.metric) for each in chosen}
    if added.benchmark and len(measures) > 1:
        raise InputError(f"{file}: {len(measures)} kinds of score would get one name; {choose}")
    return [_renamed(_scaled(each, added, file), added) for each in chosen]


def _scaled(result: Result, added: Additions, file: str) -> Result:
    if not added.scale:
        return result
    is_percent = added.scale == 100 and result.unit == base.FRACTION
    if not (unit := added.unit or ("%" if is_percent else None)):
        raise InputError(f"{file}: --scale changes the unit; name the new one with --unit")
    return replace(
        result,
        value=result.value and base.scaled(result.value, added.scale),
        unit=unit,
        method=f"{result.method} Multiplied by {format_value(added.scale)}.",
    )


def _renamed(result: Result, added: Additions) -> Result:
    """A tool numbers and divides its tasks in its own way, which says nothing of the board's."""
    if not added.benchmark:
        return result
    own = (result.benchmark, result.version and f"version {result.version}", result.split)
    return replace(
        result,
        benchmark=added.benchmark,
        version=None,
        split=added.split or "",
        metric=added.metric or result.metric,
        method=f"{result.method} In the file: {', '.join(filter(None, (*own, result.metric)))}.",
    )


def _setup(result: Result, added: Additions) -> dict[str, Any]:
    setup = {"hardware": None, **added.setup, **stated_setup(result)}
    own, given = result.setup.get("settings"), added.setup.get("settings")
    if added.benchmark and own and given:
        # A board may tell its rows apart by a setting that the tool does not write.
        more = [
            f"{k}={v}" for k, v in named_settings(given).items() if k not in named_settings(own)
        ]
        setup["settings"] = "; ".join([*more, own])
    return setup


def stated_setup(result: Result) -> dict[str, Any]:
    return {name: value for name, value in result.setup.items() if value is not None}


def direction_of(result: Result, added: Additions) -> Direction | None:
    named = usual_direction(added.metric or "") if result.metric == UNKNOWN else None
    return result.direction or added.direction or named


def observation_of(result: Result, file: Mapping[str, str], added: Additions) -> ScoreObservation:
    """`file` is the source of a result that names none of its own."""
    subject = added.subject or result.subject
    if not subject:
        raise InputError(f"{file['ref']}: it does not say what was scored; give --subject NAME")
    source = {**({} if result.is_record else file), **result.source}
    version = None if result.subject_version == result.subject else result.subject_version
    compared: dict[str, Any] = {
        "benchmark": {
            "name": result.benchmark,
            "version": result.version or added.benchmark_version or UNKNOWN,
            "split": result.split,
            "metric": (added.metric or UNKNOWN) if result.metric == UNKNOWN else result.metric,
            "direction": direction_of(result, added) or "higher",
        },
        "subject": {"name": subject, "exact_version": version or subject, "kind": result.kind},
        "value": result.value,
        "unit": result.unit or added.unit or UNKNOWN,
        "reported_by": added.reported_by or result.reported_by,
        "setup": _setup(result, added),
        "sample_size": result.sample_size,
    }
    whole = compared | {"source": source, "method": result.method.strip()}
    claim = convert(fitted(whole, Claim), Claim, f"{file['ref']}: {result.label}")
    # With no `key` columns to name, the setup that the file states tells its rows apart.
    identity = [
        [source["ref"], result.reported_by],
        [compared["benchmark"][part] for part in ("name", "version", "split", "metric")],
        [subject, version],
        stated_setup(result),
    ]
    # A file's path is no part of the number, but the date of a tool's run is.
    origin = source["ref"] if result.is_record else source.get("published_at")
    return ScoreObservation(
        id=digest(identity)[:ID_LENGTH],
        leaderboard=claim.source.ref,
        key=(),
        claim=claim,
        fingerprint=digest([compared, origin]),
    )
