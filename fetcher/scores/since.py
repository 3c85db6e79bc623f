"""`scores flag --since`: what differs between the scores of two days."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from fetcher.run.context import Context, guard_since
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import FlaggedScore
from fetcher.scores.report import ScoreReport
from policies.scores.observations import change_in_words


def flag_since(context: Context, since: date) -> ScoreReport:
    guard_since(context, since)
    earlier, now = flag(replace(context, as_of=since)), flag(context, since)
    then = {each.facts.id: each for each in earlier.scores}
    compared = (
        replace(new, changes=tuple(_changes(then.get(new.facts.id), new))) for new in now.scores
    )
    changed = tuple(each for each in compared if each.changes)
    report = replace(now, since=since, scores=changed, ranked_among=now.scores)
    return report.with_moves(earlier.listed)


def _changes(old: FlaggedScore | None, new: FlaggedScore) -> Iterator[str]:
    if not (old and old.recorded and new.recorded):
        yield "new"
        return
    before, after = old.recorded, new.recorded
    if before.version != after.version:
        yield change_in_words(before.observation.claim, after.observation.claim, "->")
    if before.missing != after.missing:
        yield "left the board" if after.missing else "back on the board"
    if old.verdict.status != new.verdict.status:
        yield f"{old.verdict.status} -> {new.verdict.status}"
    yield from (f"new: {flag}" for flag in new.verdict.flags if flag not in old.verdict.flags)
    yield from (f"gone: {flag}" for flag in old.verdict.flags if flag not in new.verdict.flags)
    was, now = old.retirement, new.retirement
    if now and (was is None or was.has_ended != now.has_ended):
        yield f"its model is {now.stage}"
