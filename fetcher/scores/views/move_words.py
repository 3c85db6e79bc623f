"""The wording of what moved on the boards, which the table, Markdown and HTML share."""

from collections import defaultdict
from typing import NamedTuple

from fetcher.scores.report import ScoreReport
from fetcher.scores.views.score_words import name_of, source_title
from policies.scores.moves import Move, MoveKind
from policies.scores.observations import change_in_words, rounded

MOST_MOVES = 5  # of each kind on one benchmark, unless all are asked for
KINDS: dict[MoveKind, str] = {
    "leader": "New leader",
    "changed": "Changed",
    "new": "New",
    "vanished": "Vanished",
}


class MoveRow(NamedTuple):
    name: str
    what: str
    id: str


def what_moved(report: ScoreReport, arrow: str = "→") -> dict[str, dict[str, list[MoveRow]]]:
    """By benchmark, then by the title of the kind."""
    found: dict[str, dict[str, list[MoveRow]]] = defaultdict(lambda: defaultdict(list))
    for move in report.moves or ():
        row = MoveRow(name_of(move.score), _what(move, arrow), move.score.id)
        found[source_title(move.score)][KINDS[move.kind]].append(row)
    return found


def _what(move: Move, arrow: str) -> str:
    claim, earlier = move.score.claim, move.earlier
    value = rounded(claim.value, claim.unit)
    if not earlier:
        return f"was {value}" if move.kind == "vanished" else value
    if move.kind == "leader":
        return f"{value}; {name_of(earlier)} led with {rounded(earlier.claim.value, claim.unit)}"
    return change_in_words(earlier.claim, claim, arrow)


def changes_in_words(report: ScoreReport) -> dict[str, tuple[str, ...]]:
    """By id, for a score's own row."""
    found = {each.facts.id: each.changes for each in report.scores}
    for kind, score, earlier in report.moves or ():
        # In a report of changes, the first is this one with a plain arrow.
        if kind == "changed" and earlier:
            said = change_in_words(earlier.claim, score.claim)
            found[score.id] = (said, *found.get(score.id, ())[1:])
        elif kind == "new" and not found.get(score.id):
            found[score.id] = ("new",)
    return found
