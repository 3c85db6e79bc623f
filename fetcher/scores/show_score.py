"""One score's history."""

from collections.abc import Iterable
from datetime import date
from typing import TypeVar

from msgspec import Struct

from fetcher.ledger import Ledger, Version
from fetcher.run.context import Context, only, resolve
from fetcher.scores.board_state import Recorded, ScoreVersion
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.result_state import COMPARISON, MARKS, Trial
from fetcher.scores.score_trails import lineage
from policies.scores.marks import Marks

T = TypeVar("T")


class ScoreHistory(Struct, frozen=True):
    """The lists are newest first."""

    as_of: date
    now: FlaggedScore
    versions: tuple[Version[ScoreVersion], ...]
    marks: tuple[Version[Marks], ...]
    trials: tuple[Version[Trial], ...]


def find_score(among: Iterable[FlaggedScore], part: str) -> tuple[FlaggedScore, Recorded]:
    scores = {each.facts.id: (each, each.recorded) for each in among if each.recorded}
    claims = {name: recorded.entry.claim for name, (_, recorded) in scores.items()}
    # Our reruns go by their ids, so that a subject's name still means the claim after one.
    names = {
        name: () if recorded.record.rerun else (claims[name].subject.name,)
        for name, (_, recorded) in scores.items()
    }
    found = resolve(part, names, "recorded score")
    described = [
        f"{name} ({claim.benchmark.name}, {claim.benchmark.metric}, {claim.reported_by})"
        for name in found
        for claim in [claims[name]]
    ]
    only(part, described, "recorded score")
    return scores[found[0]]


def revisions(
    ledger: Ledger, kind: str, name: str, as_of: date, of: type[T]
) -> tuple[Version[T], ...]:
    # After a merge, the checks of several machines can name one version.
    found = {check.version.number: check.version for check in ledger.checks(kind, name, as_of, of)}
    return tuple(found.values())


def show_score(context: Context, part: str) -> ScoreHistory:
    now, recorded = find_score(flag(context).scores, part)
    name = now.facts.id
    with Ledger.open(context.root) as ledger:
        versions = lineage(ledger, recorded)
        marks = revisions(ledger, MARKS, name, context.as_of, Marks)
        trials = revisions(ledger, COMPARISON, name, context.as_of, Trial)
        if rerun := recorded.record.rerun:
            of_claim = revisions(ledger, COMPARISON, rerun.of, context.as_of, Trial)
            trials += tuple(each for each in of_claim if each.value.our_score == name)
    return ScoreHistory(context.as_of, now, versions, marks, trials)
