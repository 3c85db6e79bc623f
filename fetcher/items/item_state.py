"""What the ledger holds about an item, and how one more check changes it.

Part of the ledger's format: fields are only ever added.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

from fetcher.run.context import Evidence
from fetcher.sources.base import Reading
from policies.base.records import timestamp
from policies.items.facts import Facts
from policies.items.merging import merge_facts

KIND = "item"

Outcome = Literal["ok", "partial", "source_unreachable"]


class ItemState(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What stands after a check: its own facts, and the earlier ones that it did not overturn."""

    outcome: Outcome
    problem: str = ""
    facts: Facts | None = None
    evidence: tuple[Reading, ...] = ()
    # A digest of what was asked, and of the code that read the answer.
    reuse_key: str = field(default="", name="question")
    times_limited: int = 0  # checks in a row of which a rate limit left a part unread

    @property
    def unknowns(self) -> tuple[str, ...]:
        return (self.problem,) if self.problem else self.facts.gaps if self.facts else ()


def as_evidence(readings: Iterable[tuple[Reading, int]]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(reading.request.url, timestamp(retrieved), reading.content_sha256)
        for reading, retrieved in readings
    )


def after_failure(earlier: ItemState | None, problem: str) -> ItemState:
    """The earlier facts and evidence stand."""
    facts, evidence = (earlier.facts, earlier.evidence) if earlier else (None, ())
    return ItemState(outcome="source_unreachable", problem=problem, facts=facts, evidence=evidence)


def after_answer(
    earlier: ItemState | None,
    retrieved: tuple[int, ...],
    said: Facts,
    read: dict[Reading, int],
    reuse_key: str,
) -> tuple[ItemState, tuple[int, ...]]:
    """`retrieved` dates the earlier evidence, as the second result dates the new."""
    old = dict(zip(earlier.evidence, retrieved, strict=True)) if earlier else {}
    facts = merge_facts(earlier.facts if earlier else None, said)
    # Facts that still stand keep the evidence that they came with.
    kept = behind_notices(facts, old)
    if facts.gaps or facts.remarks:
        read_now = {reading.request.url for reading in read}
        kept += [reading for reading in old if reading.request.url not in read_now]
    evidence = read | {each: old[each] for each in kept if each not in read}
    state = ItemState(
        outcome="partial" if facts.gaps else "ok",
        facts=facts,
        evidence=tuple(evidence),
        reuse_key=reuse_key,
    )
    return state, tuple(evidence.values())


def behind_notices(facts: Facts, evidence: dict[Reading, int]) -> list[Reading]:
    """The readings that the notices were taken from."""
    digests = {notice.content_sha256 for notice in facts.notices}
    return [reading for reading in evidence if reading.content_sha256 in digests]
