"""situate-score: hold a score against the others of its benchmark and subject."""

from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.run.context import Context, guard_date
from fetcher.scores.flag import flag
from fetcher.scores.result_state import RELATIONS, Situated
from fetcher.scores.show_score import find_score
from fetcher.web.options import Progress
from policies.scores.comparability import Difference
from policies.scores.relations import Entry, Relation, relate


class Situation(Struct, frozen=True, kw_only=True):
    as_of: date
    score: Entry
    related: tuple[tuple[Entry, Relation], ...]
    stopped: tuple[tuple[Entry, tuple[Difference, ...]], ...]
    is_new: bool


def situate(context: Context, part: str, progress: Progress) -> Situation:
    scores = flag(replace(context, watch_file=None)).scores
    score = find_score(scores, part)[1].entry
    tolerance = context.settings.scores.policy.contradiction_tolerance_ratio
    others = (each.recorded.entry for each in scores if each.recorded)
    found = [
        (other, relate(score, other, tolerance))
        for other in others
        if other.topic == score.topic and other.id != score.id
    ]
    related = tuple((other, it) for other, it in found if isinstance(it, Relation))
    state = Situated(version=score.version, relations=tuple(it for _, it in related))
    with Ledger.open(context.root) as ledger, ledger.transaction():
        last = ledger.last_check(RELATIONS, score.id, context.as_of, Situated)
        if is_new := last.version.value != state if last else bool(related):
            guard_date(context, ledger, RELATIONS, progress)
            ledger.add_check(RELATIONS, score.id, context.as_of, state, after=last, answered=True)
    return Situation(
        as_of=context.as_of,
        score=score,
        related=related,
        stopped=tuple((other, tuple(it)) for other, it in found if isinstance(it, list)),
        is_new=is_new,
    )
