"""What would stand if one ledger had recorded the checks of several.

Each check carries facts from its own machine's earlier ones. Those must not pass for news, and
seeing one check twice must change nothing: an earlier merge may have added a copy.
"""

from datetime import date
from typing import Any, NamedTuple

from msgspec.structs import replace

from fetcher.items import item_state
from fetcher.items.item_state import ItemState
from fetcher.ledger import Ledger
from fetcher.ledger.history import Row
from fetcher.scores.board_state import SCORE, BoardState, Listed, ScoreVersion
from policies.evaluators import rules
from policies.evaluators.rules import Document
from policies.items.facts import Facts
from policies.scores.marks import Marks


class Standing(NamedTuple):
    row: Row
    value: Any


class Replay:
    """Takes one subject's checks, oldest first."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._now: Standing | None = None
        self._failed_on: set[date] = set()  # since the last answer
        self._read: set[tuple[str, int]] = set()  # each body's digest, with when it was retrieved

    def after(self, check: Standing) -> Standing:
        row, value = check
        self._failed_on = self._failed_on | {row.day} if row.failures else set()
        self._now = self._next(self._now, check) if self._now else check
        if isinstance(value, ItemState) and not row.failures:
            self._read.update(_readings(check))
        return self._now

    def _next(self, before: Standing, check: Standing) -> Standing:
        row, value = check
        if row.failures:
            # A machine's own count holds only if no other has had an answer since.
            own = row.failures if row.answered_day == before.row.answered_day else 0
            failures = max(own, before.row.failures, len(self._failed_on))
            row = row._replace(answered_day=before.row.answered_day, failures=failures)
        if isinstance(value, ItemState):
            if row.failures or not value.facts:
                value = item_state.after_failure(before.value, value.problem)
                retrieved = before.row.retrieved
            else:
                value, retrieved = self._item(before, check, value.facts)
        elif isinstance(value, BoardState):
            if row.failures:
                value = replace(before.value, problem=value.problem, unreadable=())
                retrieved = before.row.retrieved
            else:
                value, retrieved = self._board(before, check), row.retrieved
        elif isinstance(value, ScoreVersion) and row.retrieved < before.row.retrieved:
            value, retrieved = before.value, before.row.retrieved  # an older run, imported later
        elif isinstance(value, Marks) and row.version < before.row.version:
            return Standing(row._replace(version=before.row.version), before.value)
        else:
            retrieved = row.retrieved
            if isinstance(value, tuple):
                earlier: dict[str, Document] = {each.url: each for each in before.value}
                value = tuple(_document(earlier.get(e.url) or e, e, row.day) for e in value)
        return Standing(row._replace(retrieved=retrieved), value)

    def _item(
        self, before: Standing, check: Standing, facts: Facts
    ) -> tuple[ItemState, tuple[int, ...]]:
        earlier: Facts = before.value.facts or Facts()
        read = dict(zip(check.value.evidence, check.row.retrieved, strict=True))
        carried = {sha256 for sha256, _ in self._read.intersection(_readings(check))}
        notices = tuple(
            each
            for each in facts.notices
            if each.content_sha256 not in carried
            or (each.second_hand and each.source_url in facts.named_by)
            or (facts.listed and each.source_url not in facts.silent)
        )
        # With a carried notice goes the older copy of its page, which comes after the new one.
        cited = {each.content_sha256 for each in notices}
        newest = {each.request.url: each for each in reversed(read)}.values()
        read = {
            each: at for each, at in read.items() if each in newest or each.content_sha256 in cited
        }
        facts = replace(facts, notices=notices)
        if facts.text and earlier.text and facts.text.selector == earlier.text.selector:
            facts = replace(facts, text=replace(facts.text, accepted=earlier.text.accepted))
        if carried and (facts.gaps or facts.remarks):
            own = {each.id: each for each in facts.advisories or ()}
            if unseen := {each.id: each for each in earlier.advisories or () if each.id not in own}:
                both = own | unseen
                facts = replace(facts, advisories=tuple(both[name] for name in sorted(both)))
                read |= dict(zip(before.value.evidence, before.row.retrieved, strict=True)) | read
        reuse_key = check.value.reuse_key
        return item_state.after_answer(before.value, before.row.retrieved, facts, read, reuse_key)

    def _board(self, before: Standing, check: Standing) -> BoardState:
        """A score that one machine did not see keeps the day on which another did."""
        earlier: BoardState = before.value
        state: BoardState = check.value
        scores = {
            name: replace(listed, seen=listed.seen or before.row.answered_day)
            for name, listed in earlier.scores.items()
        }
        for name, listed in state.scores.items():
            old = scores.get(name)
            if old and old.seen and listed.seen and listed.seen < old.seen:
                listed = replace(old, missing=listed.missing or old.missing)
            elif old and self._is_same_number(name, old, listed):
                listed = replace(listed, version=old.version)
            scores[name] = listed
        # With scores that this reading did not list, the same bodies prove nothing next time.
        question = state.question if scores.keys() == state.scores.keys() else ""
        upstreams = earlier.upstreams | state.upstreams
        return replace(state, scores=scores, question=question, upstreams=upstreams)

    def _is_same_number(self, name: str, old: Listed, new: Listed) -> bool:
        if old.version == new.version:
            return True
        first, second = (
            self._ledger.version(SCORE, name, each.version, ScoreVersion).value.observation
            for each in (old, new)
        )
        return first.fingerprint == second.fingerprint


def _readings(check: Standing) -> list[tuple[str, int]]:
    digests = (each.content_sha256 for each in check.value.evidence)
    return list(zip(digests, check.row.retrieved, strict=True))


def _document(before: Document, new: Document, day: date) -> Document:
    if new.problem:
        return rules.after_failure(before, new.problem)
    if not (new.content_sha256 and new.retrieved_at):
        return before
    if new.retrieved_at < (before.retrieved_at or ""):
        return before
    now = rules.after_reading(before, new.content_sha256, new.retrieved_at, day)
    return replace(now, status=new.status) if now.frozen_sha256 == new.frozen_sha256 else now
