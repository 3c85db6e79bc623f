"""Scores seen on a leaderboard, and what a new reading does to the recorded ones."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from typing import Literal, get_args

from msgspec import Struct

from policies.scores.records import Claim
from policies.versions.schemes import is_lower

Change = Literal["new", "superseded", "confirmed", "missing"]
CHANGES: tuple[Change, ...] = get_args(Change)
ID_LENGTH = 12
_DIGITS = 5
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
    """Why one version supersedes the other, with the numbers in full."""
    return change_in_words(old, new, "->", digits=15)


def change_in_words(old: Claim, new: Claim, arrow: str = "→", digits: int = _DIGITS) -> str:
    """The numbers get more digits if it takes more to tell them apart."""
    parts = []
    if (old.value, old.unit) != (new.value, new.unit):
        while digits < 15 and rounded(old.value, "", digits) == rounded(new.value, "", digits):
            digits += 1
        parts.append(f" {arrow} ".join(rounded(e.value, e.unit, digits) for e in (old, new)))
    if old.benchmark.direction != new.benchmark.direction:
        parts.append(f"{new.benchmark.direction} is now better")
    if old.setup != new.setup:
        parts.append("the setup changed")
    if old.sample_size != new.sample_size:
        parts.append("the sample size changed")
    if (old.source.ref, old.reported_by) != (new.source.ref, new.reported_by):
        parts.append("the source changed")
    return "; ".join(parts) or "text beyond a field's limit changed"


def rounded(value: float | None, unit: str = "", digits: int = _DIGITS) -> str:
    """For people: only decimals are rounded away."""
    if value is not None:
        value = float(f"{value:.{max(digits, len(f'{abs(value):.0f}'))}g}")
    return format_value(value, unit)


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
