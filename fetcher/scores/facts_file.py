"""`scores flag --facts`: the staleness policy applied to the scores in a file."""

from datetime import date
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.validation import convert, read_json
from fetcher.run.context import Context, Unknown
from fetcher.scores.flag import reproduce_worked_example
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from fetcher.settings.file import Ratio
from policies.base.records import Count
from policies.scores.records import Reporter
from policies.scores.staleness import ScoreFacts, judge_score


class _Policy(Struct):
    max_age_days: dict[Reporter, Count] = field(default_factory=dict)
    contradiction_tolerance_ratio: Ratio | None = None


class _Expected(Struct):
    flags: set[str]
    status: str


class _FactsFile(Struct):
    scores: list[ScoreFacts]
    as_of: date | None = None
    policy: _Policy = field(default_factory=_Policy)
    expected: dict[str, _Expected] = field(default_factory=dict)


def flag_facts(context: Context, path: Path, as_of: date | None) -> ScoreReport:
    """The file's own date and policy hold, unless `as_of` is given or the file is silent."""
    reproduce_worked_example()
    data = read_json(path)
    is_wrapped = isinstance(data, dict) and "scores" not in data and "value" in data
    file = convert(data["value"] if is_wrapped else data, _FactsFile, str(path))
    as_of = as_of or file.as_of or context.as_of
    ours, ratio = context.settings.scores.policy, file.policy.contradiction_tolerance_ratio
    policy = replace(ours, max_age_days={**ours.max_age_days, **file.policy.max_age_days})
    if ratio is not None:
        policy = replace(policy, contradiction_tolerance_ratio=ratio)
    scores = tuple(FlaggedScore(facts, judge_score(facts, as_of, policy)) for facts in file.scores)
    mismatches = [
        Unknown(each.facts.id, f"the file expects {expected.status}, with {sorted(expected.flags)}")
        for each in scores
        if (expected := file.expected.get(each.facts.id))
        and expected != _Expected(set(each.verdict.flags), each.verdict.status)
    ]
    return ScoreReport(as_of=as_of, scores=scores, warnings=tuple(mismatches))
