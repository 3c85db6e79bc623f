"""The uses of each pattern in the ledger: a version is one use. And `freshness plan patterns`."""

from datetime import date

from msgspec import Struct

from fetcher.ledger import Ledger, Version
from fetcher.run.context import Context
from fetcher.transfer.kinds import RecordKind
from policies.plans import success
from policies.plans.patterns import PATTERNS, Pattern
from policies.plans.records import SuccessRecord, Use

USES = RecordKind("pattern_use", Use)


class Standing(Struct, frozen=True, kw_only=True):
    pattern: Pattern
    version: int  # 0 until it has a use
    uses: list[Use]
    rank: int | None

    @property
    def records(self) -> list[SuccessRecord]:
        return success.records(self.pattern.id, self.uses)


class Library(Struct, frozen=True):
    as_of: date
    standings: list[Standing]  # best first


def versions(ledger: Ledger, pattern: str, as_of: date = date.max) -> list[Version[Use]]:
    return ledger.versions(USES.name, pattern, as_of, Use)


def patterns(context: Context) -> Library:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        stored = {name: versions(ledger, name, context.as_of) for name in PATTERNS}
    uses = {name: success.distinct(v.value for v in each) for name, each in stored.items()}
    ranks = success.ranks(uses)
    standings = [
        Standing(
            pattern=pattern,
            version=stored[name][-1].number if stored[name] else 0,
            uses=uses[name],
            rank=ranks.get(name),
        )
        for name, pattern in PATTERNS.items()
    ]
    return Library(context.as_of, sorted(standings, key=lambda s: (s.rank is None, s.rank)))
