"""What benchmark definitions, and upstream's latest release, say about a score."""

from collections.abc import Iterable, Sequence

from policies.scores.comparability import UNKNOWN
from policies.scores.records import Benchmark, Claim, ScoreBenchmark
from policies.versions.schemes import is_lower, tag


def is_same_version(one: str, other: str) -> bool:
    """`v2`, `2` and `2.0` are one version."""
    first, second = tag(one), tag(other)
    if not (first and second):
        return one == other
    return first.family == second.family and first == second


def definition_of(scored: ScoreBenchmark, definitions: Iterable[Benchmark]) -> Benchmark | None:
    named = _named(scored, definitions)
    return next((each for each in named if is_same_version(each.version, scored.version)), None)


def defined_version(scored: ScoreBenchmark, definitions: Iterable[Benchmark]) -> str | None:
    """The highest version that is defined. Of those that have no order, the last."""
    newest = None
    for each in _named(scored, definitions):
        if newest is None or not is_lower(each.version, newest):
            newest = each.version
    return newest


def mismatch(claim: Claim, definitions: Sequence[Benchmark]) -> str | None:
    """Why a score cannot be held against the definitions, or is at odds with its own."""
    scored = claim.benchmark
    if scored.version == UNKNOWN and (newest := defined_version(scored, definitions)):
        return f"its scores may not be of version {newest}; set benchmark.version"
    definition = definition_of(scored, definitions)
    for metric in definition.metrics if definition else ():
        is_alike = (metric.unit, metric.direction) == (claim.unit, scored.direction)
        if metric.name == scored.metric and not is_alike:
            return (
                f"{metric.name} is defined in {metric.unit}, {metric.direction} is better, but "
                f"scored in {claim.unit}, {scored.direction} is better; correct one of them"
            )
    return None


def _named(scored: ScoreBenchmark, definitions: Iterable[Benchmark]) -> list[Benchmark]:
    return [each for each in definitions if each.name.casefold() == scored.name.casefold()]
