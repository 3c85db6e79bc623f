"""What each kind's rows must be for the other commands to read them."""

from collections.abc import Iterator
from typing import Any

import msgspec

from fetcher.evaluators import state
from fetcher.items import item_state, replacements, tombstone
from fetcher.items.candidate_cards import Card
from fetcher.items.item_state import ItemState
from fetcher.ledger.history import Histories, History
from fetcher.plans import uses
from fetcher.scores.board_state import BOARD, SCORE, BoardState, ScoreVersion
from fetcher.scores.result_state import COMPARISON, MARKS, RELATIONS, RESULT, Situated, Trial
from policies.evaluators.records import Summary
from policies.evaluators.rules import Document
from policies.items.records import Tombstone
from policies.plans.records import Use
from policies.scores.marks import Marks

_LAST_SECOND = 253402300799  # of the year 9999
_TYPES: dict[str, Any] = {
    item_state.KIND: ItemState,
    tombstone.KIND: Tombstone,
    replacements.KIND: Card,
    BOARD: BoardState,
    SCORE: ScoreVersion,
    RESULT: ScoreVersion,
    RELATIONS: Situated,
    MARKS: Marks,
    COMPARISON: Trial,
    state.RELEASE: state.ReleaseVersion,
    state.BUNDLE: dict[str, str],
    state.RESULT: Summary,
    state.DOCUMENTS: tuple[Document, ...],
    uses.KIND: Use,
}


def decoded(kind: str, json: bytes) -> Any:
    """A kind of a later release stays plain JSON."""
    return msgspec.json.decode(json, type=_TYPES.get(kind, Any))


def flaws(histories: Histories) -> Iterator[str]:
    for (kind, name), history in histories.items():
        found = dict.fromkeys(_flaws_of(kind, name, history, histories))
        yield from (f"{kind} {name}: {flaw}" for flaw in found)


def _flaws_of(kind: str, name: str, history: History, histories: Histories) -> Iterator[str]:
    values = {}
    for number, version in enumerate(history.versions, 1):
        try:
            values[number] = value = decoded(kind, version.json)
        except msgspec.DecodeError as error:
            yield f"version {number} cannot be read ({error})"
            return
        for lost in _lost(name, number, value, histories):
            yield f"version {number} refers to {lost}, which is missing"
    for row in history.checks:
        if row.version not in values:
            yield f"the check of {row.day} refers to version {row.version}, which is missing"
            continue
        value = values[row.version]
        times = 1 if kind == RESULT else len(row.retrieved)
        times = len(value.evidence) if isinstance(value, ItemState) else times
        if len(row.retrieved) != times or not all(0 <= t <= _LAST_SECOND for t in row.retrieved):
            yield f"the check of {row.day} has wrong retrieval times"
        if (row.answered_day or row.day) > row.day or not (row.failures or row.answered_day):
            yield f"the check of {row.day} has a wrong day of answer"


def _lost(name: str, number: int, value: object, histories: Histories) -> Iterator[str]:
    scores = []
    if isinstance(value, ItemState) and value.facts:
        read = {each.content_sha256 for each in value.evidence}
        yield from (n.source_url for n in value.facts.notices if n.content_sha256 not in read)
    elif isinstance(value, ScoreVersion) and value.supersedes not in (None, *range(1, number)):
        yield f"an earlier version {value.supersedes}"
    elif isinstance(value, BoardState):
        scores = [f"{score}@{listed.version}" for score, listed in value.scores.items()]
    elif isinstance(value, Situated):
        scores = [f"{name}@{value.version}", *(each.target for each in value.relations)]
    elif isinstance(value, Trial):
        scores = [value.comparison.claim_ref]
    for ref in scores:
        score, _, version = ref.rpartition("@")
        history = histories.get((SCORE, score)) or histories.get((RESULT, score))
        if not (history and version.isdecimal() and 0 < int(version) <= len(history.versions)):
            yield f"the score {ref}"
