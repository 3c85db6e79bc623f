"""The pure half of Freshness: records and a date in, flags and actions out.

The names in `__all__` are the Python API (docs/api.md). The modules themselves are internal.
"""

from policies.items.facts import Advisory, Facts, Notice
from policies.items.freshness import FreshnessPolicy, ItemFacts, ItemVerdict, judge_item
from policies.items.records import (
    DeprecationNotice,
    FreshnessEntry,
    FreshnessReport,
    Tombstone,
    Upstream,
    WatchItem,
)
from policies.scores.records import (
    Benchmark,
    Comparison,
    Metric,
    OurRun,
    Score,
    ScoreBenchmark,
    ScoreSource,
    Setup,
    StalenessEntry,
    StalenessReport,
    Subject,
    WatchedBenchmark,
    WatchList,
)
from policies.scores.staleness import ScoreFacts, ScoreVerdict, StalenessPolicy, judge_score

__all__ = [
    "Advisory",
    "Benchmark",
    "Comparison",
    "DeprecationNotice",
    "Facts",
    "FreshnessEntry",
    "FreshnessPolicy",
    "FreshnessReport",
    "ItemFacts",
    "ItemVerdict",
    "Metric",
    "Notice",
    "OurRun",
    "Score",
    "ScoreBenchmark",
    "ScoreFacts",
    "ScoreSource",
    "ScoreVerdict",
    "Setup",
    "StalenessEntry",
    "StalenessPolicy",
    "StalenessReport",
    "Subject",
    "Tombstone",
    "Upstream",
    "WatchItem",
    "WatchList",
    "WatchedBenchmark",
    "judge_item",
    "judge_score",
]
