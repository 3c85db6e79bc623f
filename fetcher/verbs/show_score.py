"""One score's history."""

from datetime import date

from msgspec import Struct

from fetcher.ledger import Ledger, Version
from fetcher.verbs.board_state import SCORE, ScoreVersion
from fetcher.verbs.common import Context, only, resolve
from fetcher.verbs.flag import FlaggedScore, flag


class ScoreHistory(Struct, frozen=True):
    as_of: date
    now: FlaggedScore
    versions: tuple[Version[ScoreVersion], ...]  # newest first


def show_score(context: Context, part: str) -> ScoreHistory:
    scores = {
        each.facts.id: (each, each.recorded) for each in flag(context).scores if each.recorded
    }
    names = {name: (of.record.sighting.claim.subject.name,) for name, (_, of) in scores.items()}
    name = only(part, resolve(part, names, "recorded score"), "recorded score")
    now, recorded = scores[name]
    versions = []
    with Ledger.open(context.root) as ledger:
        number: int | None = recorded.version
        while number:
            versions.append(ledger.version(SCORE, name, number, ScoreVersion))
            number = versions[-1].value.supersedes
    return ScoreHistory(context.as_of, now, tuple(versions))
