"""The wording of scores that the table, Markdown and HTML share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from fetcher.output.terminal import count, spent
from fetcher.run.context import Unknown
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from policies.scores.comparability import UNKNOWN
from policies.scores.observations import ScoreObservation, format_value, rounded
from policies.scores.records import Claim
from policies.scores.retirement import Retirement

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
    facts, flags = score.facts, score.flags_to_act_on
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
    if score.retirement:
        yield retirement_in_words(score.retirement)
    if "missing_setup" in flags:
        yield "The hardware is unknown."


def retirement_in_words(retirement: Retirement) -> str:
    name = retirement.model + (f" at {retirement.provider}" if retirement.provider else "")
    if day := retirement.ends_on:
        return f"{'Retired' if retirement.has_ended else 'Retires'} on {day}: {name}."
    return f"{'Retired' if retirement.has_ended else 'Deprecated'}: {name}."


def quiet_in_words(report: ScoreReport) -> list[str]:
    return [
        f"{each.leaderboard} has had no new row since {each.no_new_row_since} "
        f"({(each.read_on - each.no_new_row_since).days // 30} months when last read), "
        "so newer subjects may be missing from it."
        for each in report.quiet_boards
    ]


def advice(score: FlaggedScore) -> str:
    """Empty if there is nothing to do."""
    flags = score.flags_to_act_on
    if "contradicted_by_our_run" in flags:
        return "Do not choose by this number; if our rerun was mistaken, `scores withdraw` it."
    if score.retirement:
        return "Choose another model; `freshness replacements` compares them."
    if {"benchmark_changed", "subject_changed"} & set(flags):
        return "Use a score of the newer version."
    if score.is_missing:
        return "The board no longer lists it, so do not rely on it."
    if not flags:
        return ""
    if score.is_result:
        is_old = "older_than_max_age" in flags
        return (
            "Get a newer result." if is_old else "Import it with --setup hardware=NAME, if known."
        )
    if "older_than_max_age" in flags:
        return "Run `scores refresh`."
    return (
        "Do not compare it with your own runs; if the board names hardware, set setup.hardware. "
        "If none is needed, as behind a hosted API, set required_setup_fields = []."
    )


def by_benchmark(scores: Sequence[FlaggedScore]) -> dict[str, list[FlaggedScore]]:
    groups = defaultdict(list)
    for each in scores:
        groups[source_title(each.recorded.observation) if each.recorded else ""].append(each)
    return groups


def source_title(observation: ScoreObservation) -> str:
    return f"{benchmark_title(observation.claim)} ({observation.leaderboard})"


def benchmark_title(claim: Claim) -> str:
    benchmark = claim.benchmark
    version = "" if benchmark.version == UNKNOWN else benchmark.version
    name = " ".join(filter(None, (benchmark.name, version, benchmark.split)))
    return f"{name}, {benchmark.metric}"


class ScoreRow(NamedTuple):
    name: str
    value: str
    id: str


def row_of(score: FlaggedScore) -> ScoreRow:
    if not score.recorded:
        return ScoreRow(score.facts.id, rounded(score.facts.value), "")
    seen = score.recorded.observation
    return ScoreRow(name_of(seen), rounded(score.facts.value, seen.claim.unit), seen.id)


def name_of(observation: ScoreObservation) -> str:
    subject = observation.claim.subject
    version = "" if subject.exact_version == subject.name else f" {subject.exact_version}"
    key = f" [{', '.join(cell for _, cell in observation.key)}]" if observation.key else ""
    return subject.name + version + key


def status_in_words(score: FlaggedScore) -> str:
    """Its status, and the end of its model."""
    if not score.retirement:
        return score.verdict.status
    return f"{score.verdict.status}, {score.retirement.stage}"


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
