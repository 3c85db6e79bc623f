"""Which results of one evaluator release may be compared, and in what order they stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from policies.base.digests import digest
from policies.evaluators.records import Release, ScoreDefinition, Summary
from policies.evaluators.rules import row_for

_ID_LENGTH = 12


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


def result_id(result: Summary) -> str:
    return digest(result)[:_ID_LENGTH]


def standings(release: Release, results: Sequence[Summary]) -> Iterator[Standing]:
    """`results` are those of this release: in another, the same key is another definition."""
    for definition in release.score_definitions:
        groups: dict[tuple[str | None, ...], list[tuple[Summary, float]]] = defaultdict(list)
        for result in results:
            if (row := row_for(definition, result)) and row.value is not None:
                stated = tuple(map(result.conditions.get, definition.conditions))
                groups[stated].append((result, row.value))
        for stated, group in groups.items():
            yield _standing(
                definition, dict(zip(definition.conditions, stated, strict=True)), group
            )


def _standing(
    definition: ScoreDefinition,
    conditions: dict[str, str | None],
    group: list[tuple[Summary, float]],
) -> Standing:
    why_unranked = None
    if unknown := [name for name, text in conditions.items() if text is None]:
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
