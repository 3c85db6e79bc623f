"""How the records about items are verified, and merged with another ledger's."""

from collections.abc import Iterator

from msgspec.structs import replace

from fetcher.items import item_state, replacements, tombstone
from fetcher.items.candidate_cards import Card, Comparison
from fetcher.items.item_state import ItemState
from fetcher.ledger import Ledger
from fetcher.ledger.store import Histories
from fetcher.transfer.kinds import Checked, RecordKind, Retrieval
from policies.items.facts import Facts, Notice
from policies.items.records import Tombstone

_Check = Checked[ItemState]


class _Items(RecordKind[ItemState]):
    def broken_references(
        self, name: str, number: int, value: ItemState, ours: Histories
    ) -> list[str]:
        read = {each.content_sha256 for each in value.evidence}
        notices = value.facts.notices if value.facts else ()
        return [each.source_url for each in notices if each.content_sha256 not in read]

    def cited_bodies(self, value: ItemState) -> Iterator[tuple[str, Notice | None]]:
        if facts := value.facts:
            yield from ((each.content_sha256 or "", each) for each in facts.notices)
            if facts.text:
                yield facts.text.sha256, None

    def retrieval_count(self, check: _Check) -> int:
        return len(check.value.evidence)

    def precedence(self, value: ItemState) -> int:
        """In doubt, a notice or an advisory has the last word."""
        return len(value.facts.notices) + len(value.facts.advisories or ()) if value.facts else 0

    def retrievals(self, check: _Check) -> list[Retrieval]:
        digests = (each.content_sha256 for each in check.value.evidence)
        return list(zip(digests, check.row.retrieved, strict=True))

    def merge_check(
        self, before: _Check, check: _Check, seen: set[Retrieval], ledger: Ledger
    ) -> _Check:
        row, state = check
        if row.failures or not state.facts:
            state = item_state.after_failure(before.value, state.problem)
            retrieved = before.row.retrieved
        else:
            carried = {sha256 for sha256, _ in seen.intersection(self.retrievals(check))}
            state, retrieved = _after_answer(before, check, state.facts, carried)
        return Checked(row._replace(retrieved=retrieved), state)


def _after_answer(
    before: _Check, check: _Check, facts: Facts, carried: set[str]
) -> tuple[ItemState, tuple[int, ...]]:
    """`carried` has the digests of the bodies that `check` kept from an earlier one."""
    earlier = before.value.facts or Facts()
    read = dict(zip(check.value.evidence, check.row.retrieved, strict=True))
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
    read = {each: at for each, at in read.items() if each in newest or each.content_sha256 in cited}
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


KINDS = (
    _Items(item_state.KIND, ItemState),
    RecordKind(tombstone.KIND, Tombstone),
    RecordKind(replacements.KIND, Card),
    RecordKind(replacements.COMPARISON, Comparison),
)
