"""The rules of evaluator releases: what is frozen, what is stored, what conforms, and the ranks."""

import hashlib
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, get_args

from msgspec import Struct, ValidationError, convert
from msgspec.structs import replace

from policies.base.digests import digest
from policies.evaluators.records import Measurement, Release, ScoreDefinition, Summary, ValueKind

State = Literal["draft", "published", "withdrawn"]
DocumentStatus = Literal["edited", "unknown", "recorded", "unchanged"]
# Room for another language's logarithm, and none for another formula.
_CONFORMANCE_TOLERANCE = 1e-9
_ID_LENGTH = 12
RANGE = "value_range"
_Range = tuple[float | None, float | None]
_Group = tuple[tuple[str | None, ...], str | None]  # the conditions, and why it is impossible
_SHARE = re.compile(r"(?i)(?:squared )?(?:probability|fraction|proportion)")
_AMOUNT = re.compile(
    r"(?i)(?:failures|errors|shots|(?:milli|micro|nano)?seconds|bytes)(?: per .*)?"
)


class Document(Struct, frozen=True, kw_only=True):
    """What is known of one contract or definition URL."""

    url: str
    status: DocumentStatus = "unknown"
    frozen_sha256: str | None = None  # the first that was read
    content_sha256: str | None = None  # the last
    retrieved_at: str | None = None
    edited_on: date | None = None  # stays, even if the edit is undone
    problem: str | None = None


class Entry(Struct, frozen=True):
    result: str
    subject: str | None
    value: float
    rank: int | None


class Standing(Struct, frozen=True):
    """The values of one definition under one set of its conditions. None is an unknown one."""

    definition: ScoreDefinition
    conditions: dict[str, str | None]
    entries: tuple[Entry, ...]
    why_unranked: str | None


def changed_fields(frozen: Release, offered: Release) -> list[str]:
    return [
        name
        for name in frozen.__struct_fields__
        if digest(getattr(frozen, name)) != digest(getattr(offered, name))
    ]


def title(definition: ScoreDefinition) -> str:
    return definition.key + (" (provisional)" if definition.is_provisional else "")


def result_of(summary: Summary, release: Release) -> Summary:
    """The counts and values to keep. Raises `ValueError` if the release cannot have made them."""
    if summary.evaluator.ref != release.ref:
        raise ValueError(f"evaluator: names {summary.evaluator.ref}, not {release.ref}")
    given = {each.key: each for each in summary.scores}
    defined = [each.key for each in release.score_definitions]
    if undefined := [key for key in given if key not in defined]:
        choices = ", ".join(map(title, release.score_definitions))
        raise ValueError(f"scores: {release.ref} defines no {undefined[0]!r}; it has {choices}")
    rows = tuple(
        _row(given[each.key], each)
        for each in release.score_definitions
        if given.get(each.key) not in (None, Measurement(key=each.key))
    )
    if rows and not (summary.counts.get("shots", 1) and any(summary.counts.values())):
        raise ValueError("counts: nothing was counted, so no score applies; leave the scores out")
    known = {name: tidy for name, text in summary.conditions.items() if (tidy := _condition(text))}
    return replace(summary, conditions=known, scores=rows)


def why_impossible(result: Summary, release: Release) -> str | None:
    """Why no data could give this result. Older ledgers may hold such results."""
    for name, failures in result.counts.items():
        shots = name.removesuffix("failures") + "shots"
        if name.endswith("failures") and failures > result.counts.get(shots, failures):
            return f"it has more {name} than {shots}"
    for definition in release.score_definitions:
        row, (least, most) = row_for(definition, result), _range(definition)
        # A confidence bound may reach beyond the range, but only on its own side.
        if row and any(n is not None and n < least for n in (row.estimate, row.upper_bound)):
            return f"{title(definition)} cannot be below {least:g}"
        if row and any(n is not None and n > most for n in (row.estimate, row.lower_bound)):
            return f"{title(definition)} cannot be above {most:g}"
    return None


def _range(definition: ScoreDefinition) -> tuple[float, float]:
    """As declared, or else as far as the unit tells."""
    if declared := declared_range(definition):
        least, most = declared
        return -math.inf if least is None else least, math.inf if most is None else most
    if _SHARE.fullmatch(definition.unit):
        return 0, 1
    return 0 if _AMOUNT.fullmatch(definition.unit) else -math.inf, math.inf


def declared_range(definition: ScoreDefinition) -> _Range | None:
    """The parameter `value_range`, if it is `[least, most]`. None leaves an end open."""
    try:
        least, most = convert(definition.parameters.get(RANGE), _Range)
    except ValidationError:
        return None
    return least, most


def _condition(text: str | None) -> str | None:
    """Differences that nobody can see must not keep two results apart."""
    tidy = unicodedata.normalize("NFC", " ".join((text or "").split()))
    return None if tidy.lower() in ("", "unknown", "n/a") else tidy


def _row(given: Measurement, definition: ScoreDefinition) -> Measurement:
    kind = definition.primary_value_kind
    value = getattr(given, kind)
    if value is None:
        raise ValueError(f"scores: {title(definition)} needs its {kind}; add it, or omit the score")
    if given.value not in (None, value):
        raise ValueError(f"scores: the value of {title(definition)} is not its {kind}; omit value")
    return replace(given, value=value)


def disagreements(expected: Summary, printed: Summary, release: Release) -> Iterator[str]:
    """Between two results of `result_of`. Who ran what, and where, is no part of a fixture."""
    for name in expected.counts | printed.counts:
        want, got = expected.counts.get(name), printed.counts.get(name)
        if want != got:
            yield f"count {name}: {_contrast(want, got)}"
    for definition in release.score_definitions:
        rows = row_for(definition, expected), row_for(definition, printed)
        for kind in get_args(ValueKind):
            want, got = (getattr(row, kind) if row else None for row in rows)
            if not _agree(want, got):
                yield f"{title(definition)} {kind}: {_contrast(want, got)}"


def row_for(definition: ScoreDefinition, result: Summary) -> Measurement | None:
    return next((row for row in result.scores if row.key == definition.key), None)


def _agree(want: float | None, got: float | None) -> bool:
    if want is None or got is None:
        return want is got
    return math.isclose(want, got, rel_tol=_CONFORMANCE_TOLERANCE)


def _contrast(want: float | None, got: float | None) -> str:
    return f"expected {'none' if want is None else want}, got {'none' if got is None else got}"


def after_reading(before: Document, sha256: str, retrieved_at: str, day: date) -> Document:
    """The first digest stays the baseline, so an edit is reported until it is undone."""
    frozen = before.frozen_sha256 or sha256
    is_edited = sha256 != frozen
    return Document(
        url=before.url,
        status="edited" if is_edited else "unchanged" if before.frozen_sha256 else "recorded",
        frozen_sha256=frozen,
        content_sha256=sha256,
        retrieved_at=retrieved_at,
        edited_on=before.edited_on or (day if is_edited else None),
    )


def frozen_at_copy(before: Document, copy: bytes, served: bytes) -> Document:
    """The copy in the release's bundle is older than any reading, so it is the baseline."""
    of_copy = hashlib.sha256(copy).hexdigest()
    if before.frozen_sha256 not in (None, of_copy):
        return before
    if copy.splitlines() != served.splitlines():
        return replace(before, frozen_sha256=of_copy)
    # Line ends may differ between a checkout and the server.
    if before.frozen_sha256 is None:
        return before
    return replace(before, frozen_sha256=hashlib.sha256(served).hexdigest())


def after_failure(before: Document, problem: str) -> Document:
    """Silence neither clears an edit nor confirms a document."""
    status: DocumentStatus = "edited" if before.status == "edited" else "unknown"
    return replace(before, status=status, problem=problem)


def result_id(result: Summary) -> str:
    return digest(result)[:_ID_LENGTH]


def standings(release: Release, results: Sequence[Summary]) -> Iterator[Standing]:
    """`results` are those of this release: in another, the same key is another definition."""
    for definition in release.score_definitions:
        groups: dict[_Group, list[tuple[Summary, float]]] = defaultdict(list)
        for result in results:
            if (row := row_for(definition, result)) and row.value is not None:
                stated = tuple(map(result.conditions.get, definition.conditions))
                groups[stated, why_impossible(result, release)].append((result, row.value))
        for (stated, impossible), group in groups.items():
            conditions = dict(zip(definition.conditions, stated, strict=True))
            yield _standing(definition, conditions, group, impossible)


def _standing(
    definition: ScoreDefinition,
    conditions: dict[str, str | None],
    group: list[tuple[Summary, float]],
    impossible: str | None,
) -> Standing:
    why_unranked = None
    if impossible:
        why_unranked = f"the summary is impossible: {impossible}"
    elif unknown := [name for name, text in conditions.items() if text is None]:
        why_unranked = f"the summary does not give {', '.join(unknown)}"
    elif definition.direction == "neither":
        why_unranked = "the definition prefers neither direction"
    else:
        group = sorted(group, key=lambda pair: pair[1], reverse=definition.direction == "higher")
    ranks: dict[float, int] = {}  # equal values share a rank
    entries = tuple(
        Entry(
            result_id(result),
            result.subject,
            value,
            None if why_unranked else ranks.setdefault(value, place),
        )
        for place, (result, value) in enumerate(group, 1)
    )
    return Standing(definition, conditions, entries, why_unranked)
