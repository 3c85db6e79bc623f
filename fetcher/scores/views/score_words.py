"""What every format for people says of a score, and of a report of scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from fetcher.output.terminal import count, spent
from fetcher.run.context import Unknown
from fetcher.scores.flag import ScoreReport
from fetcher.scores.flagged_score import FlaggedScore
from policies.scores.comparability import UNKNOWN
from policies.scores.observations import format_value
from policies.scores.records import Claim

COLOURS = {"contradicted": "red", "stale": "yellow", "unverified": "cyan"}


def headline(report: ScoreReport) -> str:
    scores = count(len(report.scores), "changed score" if report.since else "score")
    return f"Scores as of {report.as_of}: {scores}{spent(report.fetches)}"


def unread_in_words(report: ScoreReport) -> list[Unknown]:
    """`source_unreachable` is for programs: it also covers a source that answered, but changed."""
    return [
        Unknown(each.item, f"not read: {report.unreachable[each.item]}")
        if each.kind == "unreachable"
        else each
        for each in report.unread
    ]


def reasons(score: FlaggedScore) -> Iterator[str]:
    facts, flags = score.facts, score.verdict.flags
    if "contradicted_by_our_run" in flags:
        yield f"Our own run gave {format_value(facts.our_value)}."
    if "benchmark_changed" in flags:
        now, then = facts.current_benchmark_version, facts.benchmark_version
        yield f"The benchmark is now at {now}, not {then}."
    if "subject_changed" in flags:
        yield f"The subject is now at {facts.current_subject_version}, not {facts.subject_version}."
    if "older_than_max_age" in flags:
        limit = count(score.verdict.max_age_days, "day")
        yield f"Last seen on {facts.observed_at}, over {limit} ago."
    if "missing_setup" in flags:
        yield "The hardware is unknown."


def advice(score: FlaggedScore) -> str:
    flags = score.verdict.flags
    if "contradicted_by_our_run" in flags:
        return "Do not choose by this number; if our rerun was mistaken, `scores withdraw` it."
    if {"benchmark_changed", "subject_changed"} & set(flags):
        return "Use a score of the newer version."
    if score.is_missing:
        return "The board no longer lists it, so do not rely on it."
    if score.is_result:
        is_old = "older_than_max_age" in flags
        return (
            "Get a newer result." if is_old else "Import it with --setup hardware=NAME, if known."
        )
    if "older_than_max_age" in flags:
        return "Run `scores refresh`."
    return "Do not compare it with your own runs; if the board names hardware, set setup.hardware."


def by_benchmark(scores: Sequence[FlaggedScore]) -> dict[str, list[FlaggedScore]]:
    groups = defaultdict(list)
    for each in scores:
        title = ""
        if each.recorded:
            observation = each.recorded.observation
            title = f"{benchmark_title(observation.claim)} ({observation.leaderboard})"
        groups[title].append(each)
    return groups


def benchmark_title(claim: Claim) -> str:
    benchmark = claim.benchmark
    version = "" if benchmark.version == UNKNOWN else benchmark.version
    name = " ".join(filter(None, (benchmark.name, version, benchmark.split)))
    return f"{name}, {benchmark.metric}"


def row_of(score: FlaggedScore) -> tuple[str, str, str]:
    """Its name, value and id, as text."""
    if not score.recorded:
        return score.facts.id, format_value(score.facts.value), ""
    observation = score.recorded.observation
    subject = observation.claim.subject
    version = "" if subject.exact_version == subject.name else f" {subject.exact_version}"
    key = f" [{', '.join(cell for _, cell in observation.key)}]" if observation.key else ""
    return (
        subject.name + version + key,
        format_value(score.facts.value, observation.claim.unit),
        observation.id,
    )


def shared_setup(claims: list[Claim]) -> str:
    first, *others = (asdict(claim.setup) for claim in claims)
    shared = [
        str(value) if name == "settings" else f"{name}={value}"
        for name, value in first.items()
        if value is not None and all(other[name] == value for other in others)
    ]
    return "; ".join(shared) or "not stated"


def claim_in_words(claim: Claim) -> str:
    value = format_value(claim.value, claim.unit)
    return f"{value} for {claim.subject.name} on {benchmark_title(claim)}"
