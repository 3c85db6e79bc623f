"""Scores seen on a leaderboard, and what a new reading does to the recorded ones."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Literal, get_args

from msgspec import Struct

from policies.scores.records import Claim
from policies.versions.schemes import is_lower

Change = Literal["new", "superseded", "confirmed", "missing"]
CHANGES: tuple[Change, ...] = get_args(Change)
ID_LENGTH = 12
_FEWEST_FOR_A_SHIFT = 3
_Versioned = dict[str, tuple[Hashable, str]]  # a score's id -> what has the version, and which


class ScoreObservation(Struct, frozen=True, kw_only=True):
    """One row of a leaderboard, as a score."""

    id: str
    leaderboard: str
    key: tuple[tuple[str, str], ...]  # the cells that tell one subject's rows apart
    claim: Claim
    fingerprint: str  # of the number, setup and source, before any text was cut


def change(recorded: ScoreObservation | None, seen: ScoreObservation | None) -> Change:
    if seen is None:
        return "missing"
    if recorded is None:
        return "new"
    return "confirmed" if recorded.fingerprint == seen.fingerprint else "superseded"


def difference(old: Claim, new: Claim) -> str:
    """Why one version supersedes the other."""
    parts = []
    if (old.value, old.unit) != (new.value, new.unit):
        parts.append(f"{format_value(old.value, old.unit)} -> {format_value(new.value, new.unit)}")
    if old.benchmark.direction != new.benchmark.direction:
        parts.append(f"{new.benchmark.direction} is now better")
    if (old.setup, old.sample_size) != (new.setup, new.sample_size):
        parts.append("the setup changed")
    if (old.source.ref, old.reported_by) != (new.source.ref, new.reported_by):
        parts.append("the source changed")
    return "; ".join(parts) or "text beyond a field's limit changed"


def shifts(recorded: Iterable[ScoreObservation], seen: Mapping[str, ScoreObservation]) -> list[str]:
    """A warning for each metric of which most numbers moved at once, as reruns do not."""
    moves: dict[str, list[bool]] = defaultdict(list)
    for old in recorded:
        new, benchmark = seen.get(old.id), old.claim.benchmark
        if new and None not in (old.claim.value, new.claim.value):
            title = " ".join(filter(None, (benchmark.name, benchmark.split, benchmark.metric)))
            moves[title].append(old.claim.value != new.claim.value)
    return [
        f"{sum(moved):,} of {len(moved):,} numbers of {title} moved at once, so the benchmark has "
        "probably changed; do not compare them with earlier ones, and check benchmark.version"
        for title, moved in moves.items()
        if sum(moved) >= _FEWEST_FOR_A_SHIFT and 2 * sum(moved) > len(moved)
    ]


def format_value(value: float | None, unit: str = "") -> str:
    if value is None:
        return "no number"
    unit = "" if unit == "unknown" else unit
    return f"{value:.15g}{unit}" if unit in ("", "%") else f"{value:.15g} {unit}"


def current_versions(
    scores: Sequence[ScoreObservation], missing: Set[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """For each score of one board, the versions that its subject and benchmark have there now."""
    subjects: _Versioned = {}
    benchmarks: _Versioned = {}
    for score in scores:
        subject, benchmark = score.claim.subject, score.claim.benchmark
        subjects[score.id] = (benchmark.name, subject.name, score.key), subject.exact_version
        benchmarks[score.id] = benchmark.name, benchmark.version
    return _current(subjects, missing), _current(benchmarks, missing)


def _current(scores: _Versioned, missing: Set[str]) -> dict[str, str]:
    listed: Mapping[Hashable, set[str]] = defaultdict(set)
    for name, (group, scored) in scores.items():
        if name not in missing:
            listed[group].add(scored)
    current = {}
    for name, (group, scored) in scores.items():
        versions = sorted(listed[group])
        # Versions that have no order still follow one another when one leaves as the other comes.
        best = scored if scored in versions or not versions else versions[0]
        for version in versions:
            best = version if is_lower(best, version) else best
        current[name] = best
    return current
