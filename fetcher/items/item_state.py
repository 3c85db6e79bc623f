"""What the ledger holds about an item. Part of the ledger's format: fields are only ever added."""

from typing import Literal

from msgspec import Struct

from fetcher.ledger import Check
from fetcher.run.context import Evidence
from fetcher.sources.base import Reading
from policies.base.records import timestamp
from policies.items.facts import Facts

KIND = "item"

Outcome = Literal["ok", "partial", "source_unreachable"]


class ItemState(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What stands after a check: its own facts, and the earlier ones that it did not overturn."""

    outcome: Outcome
    problem: str = ""
    facts: Facts | None = None
    evidence: tuple[Reading, ...] = ()
    question: str = ""  # a digest of what was asked, and of the code that read the answer
    times_limited: int = 0  # checks in a row of which a rate limit left a part unread

    @property
    def unknowns(self) -> tuple[str, ...]:
        return (self.problem,) if self.problem else self.facts.gaps if self.facts else ()


def evidence_of(check: Check[ItemState]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(reading.request.url, timestamp(retrieved), reading.content_sha256)
        for reading, retrieved in zip(check.version.value.evidence, check.retrieved, strict=True)
    )
