"""What stands of an item after one more check."""

from fetcher.items.item_state import ItemState
from fetcher.sources.base import Reading
from policies.items.facts import Facts, merge_facts


def after_failure(earlier: ItemState | None, problem: str) -> ItemState:
    facts, evidence = (earlier.facts, earlier.evidence) if earlier else (None, ())
    return ItemState(outcome="source_unreachable", problem=problem, facts=facts, evidence=evidence)


def after_answer(
    earlier: ItemState | None,
    retrieved: tuple[int, ...],
    said: Facts,
    read: dict[Reading, int],
    question: str,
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
        question=question,
    )
    return state, tuple(evidence.values())


def behind_notices(facts: Facts, evidence: dict[Reading, int]) -> list[Reading]:
    digests = {notice.content_sha256 for notice in facts.notices}
    return [reading for reading in evidence if reading.content_sha256 in digests]
