"""The templates of the benchmark-scores spec."""

from typing import Annotated, Literal

from msgspec import Meta

from policies.base.records import (
    Count,
    Dated,
    MaxAge,
    Record,
    Sha256,
    Text40,
    Text60,
    Text120,
    Text160,
    Text300,
    Text400,
    Text600,
)

Direction = Literal["higher", "lower"]
SubjectKind = Literal["model", "tool", "harness", "library", "service"]
Reporter = Literal["vendor", "paper", "leaderboard", "community", "our_run"]
Verdict = Literal["reproduced", "not_reproduced", "not_comparable", "unknown"]
Status = Literal["contradicted", "stale", "unverified", "current"]  # worst first
ScoreFlag = Literal[
    "older_than_max_age",
    "subject_changed",
    "benchmark_changed",
    "contradicted_by_our_run",
    "missing_setup",
]
# The bounds keep out NaN and the infinities, which JSON cannot hold.
Number = Annotated[float, Meta(ge=-1e308, le=1e308)]


class ScoreBenchmark(Record, frozen=True, kw_only=True, omit_defaults=True):
    name: Text160
    version: Text60
    split: Annotated[str, Meta(max_length=60)] = ""
    metric: Text120
    direction: Direction


class Subject(Record, frozen=True, kw_only=True):
    name: Text160
    exact_version: Text120
    kind: SubjectKind


class ScoreSource(Record, frozen=True, kw_only=True, omit_defaults=True):
    ref: Text400
    retrieved_at: Dated
    published_at: Annotated[str, Meta(max_length=40)] = ""
    content_sha256: Sha256 | None = None


class Setup(Record, frozen=True, kw_only=True):
    hardware: Annotated[str, Meta(max_length=200)] | None
    accelerator_memory_gb: Number | None = None
    cpu: Annotated[str, Meta(max_length=120)] | None = None
    ram_gb: Number | None = None
    os: Annotated[str, Meta(max_length=120)] | None = None
    precision: Annotated[str, Meta(max_length=40)] | None = None
    batch_size: Count | None = None
    harness: Annotated[str, Meta(max_length=160)] | None = None
    settings: Annotated[str, Meta(max_length=400)] | None = None


class Claim(Record, frozen=True, kw_only=True):
    """The part of a score that is stored: all but what depends on the date of the report."""

    benchmark: ScoreBenchmark
    subject: Subject
    value: Number | None
    unit: Text40
    reported_by: Reporter
    source: ScoreSource
    setup: Setup
    method: Text600
    sample_size: Count | None = None


class Score(Claim, frozen=True, kw_only=True):
    status: Status
    checked_at: Dated


class Metric(Record, frozen=True, kw_only=True):
    name: Text120
    unit: Text40
    direction: Direction


class Benchmark(Record, frozen=True, kw_only=True):
    name: Text160
    version: Text60
    task: Text600
    metrics: Annotated[tuple[Metric, ...], Meta(min_length=1, max_length=10)]
    splits: Annotated[tuple[Text60, ...], Meta(max_length=10)] = ()
    required_setup_fields: Annotated[tuple[Text60, ...], Meta(min_length=1, max_length=12)]
    source: Text400


class WatchedBenchmark(Record, frozen=True, kw_only=True):
    benchmark: Text160
    subjects: Annotated[tuple[Text160, ...], Meta(min_length=1, max_length=20)]
    why: Text300
    max_age_days: MaxAge
    sources: Annotated[tuple[Text400, ...], Meta(max_length=10)] = ()


class WatchList(Record, frozen=True, kw_only=True):
    profile_ref: Text300
    items: Annotated[tuple[WatchedBenchmark, ...], Meta(min_length=1, max_length=50)]


class OurRun(Record, frozen=True, kw_only=True, omit_defaults=True):
    run_index: Annotated[int, Meta(ge=1, le=5)]
    value: Number | None
    unit: Text40
    reason_if_null: Annotated[str, Meta(max_length=300)] = ""


class Comparison(Record, frozen=True, kw_only=True):
    claim_ref: Text300
    profile_ref: Text300
    our_runs: Annotated[tuple[OurRun, ...], Meta(min_length=2, max_length=5)]
    comparable: bool
    difference_ratio: Number | None
    verdict: Verdict
    reasons: Annotated[tuple[Text300, ...], Meta(min_length=1, max_length=8)]


class StalenessEntry(Record, frozen=True, kw_only=True):
    score_ref: Text300
    flags: Annotated[tuple[ScoreFlag, ...], Meta(max_length=5)]
    status: Status


class StalenessReport(Record, frozen=True, kw_only=True):
    as_of: Dated
    items: Annotated[tuple[StalenessEntry, ...], Meta(min_length=1, max_length=500)]
    proposed_refreshes: Annotated[int, Meta(ge=0)]
