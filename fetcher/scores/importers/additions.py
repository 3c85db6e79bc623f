"""A result as a score, with what the user adds to what the file says."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, suggest
from fetcher.scores.importers.base import Result, usual_direction
from policies.base.digests import digest
from policies.base.records import fitted
from policies.scores.comparability import SETUP_FIELDS, UNKNOWN
from policies.scores.observations import ID_LENGTH, ScoreObservation
from policies.scores.records import Claim, Direction, Reporter, Setup


class Additions(Struct, frozen=True, kw_only=True):
    """The first two replace what a file says. The others only fill what it leaves unknown."""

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
    names_its_source = "ref" in result.source
    source = {**({} if names_its_source else file), **result.source}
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
        "setup": {"hardware": None, **added.setup, **stated_setup(result)},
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
    origin = source["ref"] if names_its_source else source.get("published_at")
    return ScoreObservation(
        id=digest(identity)[:ID_LENGTH],
        leaderboard=claim.source.ref,
        key=(),
        claim=claim,
        fingerprint=digest([compared, origin]),
    )
