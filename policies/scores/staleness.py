"""The staleness policy: what is known of a score, and a date, give its flags and its status."""

from collections.abc import Mapping
from datetime import date
from fractions import Fraction
from types import MappingProxyType
from typing import get_args

from msgspec import Struct, field

from policies.base.records import Count, Record
from policies.scores.comparability import is_stated
from policies.scores.records import Number, Reporter, ScoreFlag, Status
from policies.versions.schemes import is_lower

_MAX_AGE_DAYS: Mapping[Reporter, int] = MappingProxyType(
    {"vendor": 30, "leaderboard": 30, "community": 30, "paper": 90, "our_run": 60}
)
_STATUS_OF: Mapping[ScoreFlag, Status] = MappingProxyType(
    {
        "older_than_max_age": "stale",
        "subject_changed": "stale",
        "benchmark_changed": "stale",
        "contradicted_by_our_run": "contradicted",
        "missing_setup": "unverified",
    }
)

STATUSES: tuple[Status, ...] = get_args(Status)


class StalenessPolicy(Struct, frozen=True, kw_only=True):
    max_age_days: Mapping[Reporter, int] = field(default_factory=dict)  # left out: the spec's
    contradiction_tolerance_ratio: float = 0.1

    def max_age(self, reported_by: Reporter) -> int:
        return self.max_age_days.get(reported_by, _MAX_AGE_DAYS[reported_by])


class ScoreFacts(Record, frozen=True, kw_only=True):
    """All that the policy needs to know of one score. None means unknown."""

    id: str
    reported_by: Reporter
    observed_at: date
    subject_version: str | None = None
    current_subject_version: str | None = None
    benchmark_version: str | None = None
    current_benchmark_version: str | None = None
    value: Number | None = None
    our_value: Number | None = None
    hardware: str | None = None
    max_age_days: Count | None = None  # can tighten the policy's, not loosen it


class ScoreVerdict(Struct, frozen=True, kw_only=True):
    flags: tuple[ScoreFlag, ...]
    status: Status
    max_age_days: int


def judge_score(
    score: ScoreFacts, as_of: date, policy: StalenessPolicy | None = None
) -> ScoreVerdict:
    policy = policy or StalenessPolicy()
    max_age = policy.max_age(score.reported_by)
    tolerance = policy.contradiction_tolerance_ratio
    max_age = min(max_age, score.max_age_days or max_age)
    holds: dict[ScoreFlag, bool] = {
        "older_than_max_age": (as_of - score.observed_at).days > max_age,
        "subject_changed": _is_outdated(score.subject_version, score.current_subject_version),
        "benchmark_changed": _is_outdated(score.benchmark_version, score.current_benchmark_version),
        "contradicted_by_our_run": contradicts(score.value, score.our_value, tolerance),
        "missing_setup": not is_stated(score.hardware),
    }
    flags = tuple(flag for flag, raised in holds.items() if raised)
    statuses: list[Status] = [*(_STATUS_OF[flag] for flag in flags), "current"]
    return ScoreVerdict(flags=flags, status=min(statuses, key=STATUSES.index), max_age_days=max_age)


def _is_outdated(scored: str | None, current: str | None) -> bool:
    return bool(scored and current and scored != current and not is_lower(current, scored))


def contradicts(claimed: float | None, value: float | None, tolerance: float) -> bool:
    if claimed is None or value is None:
        return False
    return abs(exact(claimed) - exact(value)) > exact(tolerance) * abs(exact(claimed))


def exact(number: float) -> Fraction:
    """The number as written: in binary floats, exactly 10% can come out as more."""
    return Fraction(str(number))
