"""What has changed for each score between two dates."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from fetcher.run.context import Context, guard_since
from fetcher.scores.flag import ScoreReport, flag
from fetcher.scores.flagged_score import FlaggedScore
from policies.scores.observations import difference


def flag_since(context: Context, since: date) -> ScoreReport:
    guard_since(context, since)
    then = {each.facts.id: each for each in flag(replace(context, as_of=since)).scores}
    now = flag(context)
    compared = (
        replace(new, changes=tuple(_changes(then.get(new.facts.id), new))) for new in now.scores
    )
    changed = tuple(each for each in compared if each.changes)
    return replace(now, since=since, scores=changed, ranked_among=now.scores)


def _changes(old: FlaggedScore | None, new: FlaggedScore) -> Iterator[str]:
    if not (old and old.recorded and new.recorded):
        yield "new"
        return
    before, after = old.recorded, new.recorded
    if before.version != after.version:
        yield difference(before.record.observation.claim, after.record.observation.claim)
    if before.missing != after.missing:
        yield "left the board" if after.missing else "back on the board"
    if old.verdict.status != new.verdict.status:
        yield f"{old.verdict.status} -> {new.verdict.status}"
    yield from (f"new: {flag}" for flag in new.verdict.flags if flag not in old.verdict.flags)
    yield from (f"gone: {flag}" for flag in old.verdict.flags if flag not in new.verdict.flags)
