"""A scanned item as the spec's records, with its unknowns and the verbs that it calls for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import to_builtins

from fetcher.items.item_state import KIND, ItemState
from fetcher.items.scan import ScannedItem
from fetcher.ledger import Ledger
from fetcher.output.tasks import command
from fetcher.run.context import Context
from policies.base.digests import digest
from policies.base.records import fitted
from policies.items.records import WatchItem
from policies.items.tombstones import version_of
from policies.receipts.envelope import MOST_PROPOSALS, Artifact, FollowUp, TaskUnknown, artifact

# Each tombstone is a follow-up. One more is for all that is due, and one for all replacements.
FOLLOW_UP_LIMITS = {"tombstones": MOST_PROPOSALS - 2, "replacements": 10}


class Pinned(NamedTuple):
    scanned: ScannedItem
    watch_item: Artifact | None  # None until it is read: the template needs a `last_checked`
    notices: tuple[Artifact, ...]

    @property
    def id(self) -> str:
        return self.scanned.item.id

    @property
    def needs_tombstone(self) -> bool:
        return self.scanned.verdict.action == "tombstone" and not self.scanned.tombstone

    @property
    def needs_replacement(self) -> bool:
        return "replace" in self.scanned.verdict.actions

    @property
    def follow_up_room(self) -> list[tuple[str, str]]:
        needs = {"tombstones": self.needs_tombstone, "replacements": self.needs_replacement}
        return [(limit, self.id) for limit, is_needed in needs.items() if is_needed]


def pinned(context: Context, items: Iterable[ScannedItem]) -> Iterator[Pinned]:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        for each in items:
            name = each.item.id
            check = ledger.last_check(KIND, name, context.as_of, ItemState)
            version = check.version.number if check else 1
            notices = (
                artifact("notices", "notice", digest([name, number]), notice, version)
                for number, notice in enumerate(each.notices, 1)
            )
            watch_item = artifact("watch_items", KIND, name, _watch_item(each), version)
            yield Pinned(each, watch_item if each.last_checked else None, tuple(notices))


def _watch_item(scanned: ScannedItem) -> object:
    item, latest = scanned.item, scanned.facts.latest
    upstream = {
        "kind": item.kind,
        "identity": item.identity,
        "release_feed": item.release_feed,
        "deprecation_page": next((page.url for _, page in item.pages), None),
    }
    method = f"GET {scanned.evidence[0].url}" if scanned.evidence else "freshness check"
    # The template has no field for the newer version.
    newer = f"Upstream is at {latest}. " if scanned.facts.newer and latest else ""
    fields = {
        "noun_ref": item.noun_ref or (item.used_in[0].path if item.used_in else item.id),
        "upstream": {name: text for name, text in upstream.items() if text},
        "pinned_version": version_of(item),
        "check_method": newer + method,
        "max_age_days": scanned.verdict.max_age_days,
        "last_checked": scanned.last_checked,
    }
    return to_builtins(fitted(fields, WatchItem))


def unknowns_of(context: Context, scanned: ScannedItem) -> list[TaskUnknown]:
    reasons = list(scanned.unknowns)
    if scanned.is_incomplete and not reasons:
        is_overdue = scanned.check == "ok"
        since = f"its last check, of {scanned.last_checked}, is past its max age"
        reasons = [since if is_overdue else "no whole check of it is recorded"]
    can_help = scanned.is_incomplete and scanned.has_source
    fix = f"Run `{command(context, 'freshness', 'check', scanned.item.id)}`." if can_help else ""
    return [TaskUnknown(scanned.item.id, reason, fix) for reason in reasons]


def follow_ups(context: Context, items: Sequence[Pinned]) -> Iterator[FollowUp]:
    yield from (_record_tombstone(context, each) for each in items if each.needs_tombstone)
    if leaving := [each for each in items if each.needs_replacement]:
        named = ", ".join(each.id for each in leaving)
        yield FollowUp(
            kind="verb.generate_seed",
            template_id="freshness-checks.propose-replacements",
            title=f"Propose replacements for {named}",
            outcome=f"Run `{command(context, 'freshness', 'replacements')}` for a card and a "
            "trial of each replacement.",
            why=f"Upstream has deprecated, and named a replacement for: {named}",
            input_refs=tuple(each.notices[0].ref for each in leaving),
            priority=2,
        )


def _record_tombstone(context: Context, item: Pinned) -> FollowUp:
    scanned = item.scanned
    ended = item.notices[:1] if "end_of_life" in scanned.verdict.flags else ()
    grounds = [
        *(f'Its life has ended: "{notice.value["what"]}"' for notice in ended),
        *(f"Advisory {each.id} covers it." for each in scanned.facts.advisories or ()),
    ]
    return FollowUp(
        kind="verb.verify_gate",
        template_id="freshness-checks.record-tombstone",
        title=f"Record a tombstone for {item.id}",
        outcome=f"Run `{command(context, 'freshness', 'tombstone', item.id)}`, so that this "
        "version fails every scan.",
        why=" ".join(grounds),
        input_refs=tuple(each.ref for each in (*ended, item.watch_item) if each),
        priority=1,
    )
