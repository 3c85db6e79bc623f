"""The spec's six synthetic scores, which the staleness policy must reproduce before use."""

from datetime import date

from policies.scores import staleness
from policies.scores.records import Reporter

_AS_OF = date(2026, 10, 29)


def _score(
    name: str,
    reported_by: Reporter,
    observed_at: str,
    subject: tuple[str, str],
    value: float,
    hardware: str | None,
    benchmark: str = "v2",
    our_value: float | None = None,
) -> staleness.ScoreFacts:
    return staleness.ScoreFacts(
        id=name,
        reported_by=reported_by,
        observed_at=date.fromisoformat(observed_at),
        subject_version=subject[0],
        current_subject_version=subject[1],
        benchmark_version=benchmark,
        current_benchmark_version="v2",
        value=value,
        our_value=our_value,
        hardware=hardware and f"SYNTHETIC {hardware}",
    )


SCORES = (
    _score("s1", "leaderboard", "2026-10-20", ("1.2", "1.2"), 71.0, "GPU A"),
    _score("s2", "vendor", "2026-08-01", ("3.1", "3.1"), 12.5, "GPU B"),
    _score("s3", "paper", "2026-09-01", ("1.0", "2.0"), 0.82, "cluster"),
    _score("s4", "leaderboard", "2026-10-25", ("5.0", "5.0"), 55.0, "GPU A", benchmark="v1"),
    _score("s5", "vendor", "2026-10-28", ("2.4", "2.4"), 80.0, "GPU C", our_value=60.0),
    _score("s6", "community", "2026-10-01", ("0.9", "0.9"), 33.0, None),
)
EXPECTED = {
    "s1": ((), "current"),
    "s2": (("older_than_max_age",), "stale"),
    "s3": (("subject_changed",), "stale"),
    "s4": (("benchmark_changed",), "stale"),
    "s5": (("contradicted_by_our_run",), "contradicted"),
    "s6": (("missing_setup",), "unverified"),
}


def not_reproduced() -> list[str]:
    """The ids of the scores that the policy gets wrong."""
    verdicts = {score.id: staleness.judge_score(score, _AS_OF) for score in SCORES}
    return [name for name, got in verdicts.items() if (got.flags, got.status) != EXPECTED[name]]
