"""Ranks within groups of comparable scores. Nothing is ranked or averaged across groups."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import asdict

from policies.base.digests import digest
from policies.scores.comparability import UNKNOWN, is_stated, stated_fields
from policies.scores.definitions import definition_of
from policies.scores.observations import ID_LENGTH, ScoreObservation
from policies.scores.records import Benchmark

_TOTALS = frozenset({"total", "totals", "sum", "overall", "average", "avg", "mean", "median"})


class Rank(Struct, frozen=True):
    group: str
    position: int  # equal values share one: 1, 2, 2, 4
    of: int


def ranks(scores: Iterable[ScoreObservation], definitions: Sequence[Benchmark]) -> dict[str, Rank]:
    """By score id. A row of totals, and a score that lacks a number or its setup, has none."""
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for score in scores:
        claim = score.claim
        is_total = claim.subject.name.casefold().rstrip(".:") in _TOTALS
        if claim.value is not None and not is_total and (group := _group(score, definitions)):
            sign = -1 if claim.benchmark.direction == "higher" else 1
            groups[group][score.id] = sign * claim.value
    ranked = {}
    for group, values in groups.items():
        in_order = sorted(values.values())
        for name, value in values.items():
            ranked[name] = Rank(group, bisect_left(in_order, value) + 1, len(values))
    return ranked


def _group(score: ScoreObservation, definitions: Sequence[Benchmark]) -> str | None:
    claim = score.claim
    setup = asdict(claim.setup)
    if definition := definition_of(claim.benchmark, definitions):
        required = definition.required_setup_fields
        if not stated_fields(claim.setup).keys() >= set(required):
            return None
        setup = {name: setup[name] for name in (*required, "settings") if name in setup}
    is_known = definition or (
        is_stated(claim.setup.hardware) and claim.benchmark.version != UNKNOWN
    )
    # Where the version or the setup is unknown, only scores of one source compare.
    source = None if is_known else [score.leaderboard, claim.source.ref]
    return digest([claim.benchmark, claim.unit, setup, score.key, source])[:ID_LENGTH]
