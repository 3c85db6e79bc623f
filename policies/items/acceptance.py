"""The checks of the freshness-checks spec."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from policies.items.facts import Facts, Notice
from policies.receipts.envelope import Acceptance, Artifact, FollowUp, accepted

_ADDRESS_KEPT = 200  # an entry that was cut to its limit still has this much of a URL


class Grounds(NamedTuple):
    """What the policy asks about beside the flags."""

    is_unsafe: bool  # an advisory or a tombstone covers the pin
    notices: Sequence[Notice]


def policy_actions(
    entries: Sequence[Mapping[str, Any]], grounds: Mapping[str, Grounds]
) -> Acceptance:
    faults = (
        f"{entry['watch_ref']} has {entry['action']}, and the policy gives {due}"
        for entry in entries
        if (due := _action(set(entry["flags"]), grounds[entry["watch_ref"]])) != entry["action"]
    )
    said = (
        f"Actions worked out again from flags, notices and advisories: {len(entries)}, all equal."
    )
    return accepted("policy-actions", faults, said)


def _action(flags: set[str], grounds: Grounds) -> str:
    if grounds.is_unsafe or "end_of_life" in flags:
        return "tombstone"
    if "deprecated_upstream" in flags:
        if any(notice.replacement for notice in grounds.notices):
            return "replace"
        ends_with_release = all(notice.scope == "release" for notice in grounds.notices)
        if not (ends_with_release and "newer_upstream_version" in flags):
            return "ask_owner"
    if flags & {"license_changed", "source_unreachable"}:
        return "ask_owner"
    return "refresh" if flags else "none"


def trials_proposed(cards: Iterable[Artifact], follow_ups: Iterable[FollowUp]) -> Acceptance:
    """A candidate is worth a trial unless its card says why not."""
    worthy = [card for card in cards if not card.value["no_trial_because"]]
    inputs = {ref for each in follow_ups for ref in each.input_refs}
    faults = (f"{card.value['name']} has no trial" for card in worthy if card.ref not in inputs)
    said = f"Candidates worth a trial: {len(worthy)}, each the input of one."
    return accepted("follow-ups-proposed", faults, said)


def evidence_cited(entries: Sequence[str], recorded: Facts) -> Acceptance:
    citations = [
        *(advisory.id for advisory in recorded.advisories or ()),
        *(notice.source_url[:_ADDRESS_KEPT] for notice in recorded.notices),
    ]
    faults = (
        f"entry {number} cites no recorded notice or advisory"
        for number, entry in enumerate(entries, 1)
        if not any(citation in entry for citation in citations)
    )
    cited = sorted({each for each in citations if any(each in entry for entry in entries)})
    return accepted("evidence-cited", faults, f"Every entry cites one of: {', '.join(cited)}.")
