"""How the records about evaluators are verified, and merged with another ledger's."""

import json
from datetime import date

from msgspec.structs import replace

from fetcher.evaluators.state import BUNDLE, DOCUMENTS, RELEASE, RESULT, ReleaseVersion
from fetcher.ledger import Ledger
from fetcher.ledger.store import Stored
from fetcher.transfer.kinds import Checked, RecordKind, Retrieval
from policies.evaluators import rules
from policies.evaluators.records import Summary
from policies.evaluators.rules import Document

_STATES = ("draft", "published", "withdrawn")
_Check = Checked[tuple[Document, ...]]


class _Releases(RecordKind[ReleaseVersion]):
    def identity(self, version: Stored) -> int:
        return _STATES.index(self.decode(version).state)

    def conflict(self, name: str, number: int, ours: Stored, theirs: Stored) -> str | None:
        mine, other = json.loads(ours.json), json.loads(theirs.json)
        differs = any(mine[field] != other[field] for field in ("release", "bundle_sha256"))
        return (
            f"the evaluator release {name} is frozen with other content here" if differs else None
        )

    def is_overtaken(self, theirs: Stored, our_newest: Stored) -> bool:
        """A withdrawn release is never published again."""
        return self.identity(theirs) < self.identity(our_newest)


class _Bundles(RecordKind[dict[str, str]]):
    def cited_bodies(self, value: dict[str, str]) -> list[tuple[str, None]]:
        return [(sha256, None) for sha256 in value.values()]

    def conflict(self, name: str, number: int, ours: Stored, theirs: Stored) -> str | None:
        problem = f"the evaluator bundle {name} is frozen with other files here"
        return problem if ours.json != theirs.json else None


class _Documents(RecordKind[tuple[Document, ...]]):
    def merge_check(
        self, before: _Check, check: _Check, seen: set[Retrieval], ledger: Ledger
    ) -> _Check:
        earlier = {each.url: each for each in before.value}
        merged = (_merged(earlier.get(new.url, new), new, check.row.day) for new in check.value)
        return Checked(check.row, tuple(merged))


def _merged(before: Document, new: Document, day: date) -> Document:
    if new.problem:
        return rules.after_failure(before, new.problem)
    if not (new.content_sha256 and new.retrieved_at):
        return before
    if new.retrieved_at < (before.retrieved_at or ""):
        return before
    now = rules.after_reading(before, new.content_sha256, new.retrieved_at, day)
    return replace(now, status=new.status) if now.frozen_sha256 == new.frozen_sha256 else now


KINDS = (
    _Releases(RELEASE, ReleaseVersion),
    _Bundles(BUNDLE, dict[str, str], same_on_any_day=True),
    RecordKind(RESULT, Summary, same_on_any_day=True),
    _Documents(DOCUMENTS, tuple[Document, ...]),
)
