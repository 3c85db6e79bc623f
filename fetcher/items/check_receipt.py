"""The receipts of check-deprecations."""

from msgspec.structs import replace

from fetcher.items import item_receipts
from fetcher.items.item_receipts import Pinned
from fetcher.items.scan import Scan
from fetcher.output.tasks import allowance, repeated_window, task_unknowns
from fetcher.run.context import Context
from policies.items.records import DeprecationNotice, WatchItem
from policies.receipts.envelope import Acceptance, Artifact, Task, judgment, match_templates
from policies.receipts.tasks import Part, split, tally

_LIMITS = {"watch_items": 50, "notices": 50, **item_receipts.FOLLOW_UP_LIMITS}


def checked(context: Context, result: Scan) -> list[Task]:
    before = {each.item.id: each for each in result.queued}
    queued = [each for each in result.items if each.item.id in before]
    answered = {each.item.id for each in queued if each.check in ("ok", "partial")}
    parts = [_part(context, each) for each in item_receipts.pinned(context, queued)]
    unknowns = [*repeated_window(result.window), *task_unknowns(result.unknowns)]
    for each in result.items:
        unknowns += [] if each.item.id in before else item_receipts.unknowns_of(context, each)
    is_quiet = not (unknowns or any(part.unknowns for part in parts)) and all(
        before[each.item.id].evidence and before[each.item.id].facts == each.facts
        for each in queued
    )
    reason = (
        "Upstream says of each item what it said before." if queued else "No item had to be read."
    )

    def task_of(batch: list[Pinned]) -> Task:
        read = [each for each in batch if each.id in answered]
        notices = [notice for each in read for notice in each.notices]
        artifacts = (*notices, *(each.watch_item for each in read if each.watch_item))
        return Task(
            ready_outcome="checked",
            summary=f"Items by check, on {result.as_of}: "
            f"{tally(each.scanned.check for each in batch)}. Notices: {len(notices)}.",
            artifacts=artifacts,
            checks=(_match(artifacts), judgment("quoted"), *allowance(result.fetches)),
            follow_ups=tuple(item_receipts.follow_ups(context, batch)),
            no_change_reason=reason if is_quiet else "",
        )

    return split(parts, _LIMITS, task_of, unknowns)


def _part(context: Context, item: Pinned) -> Part[Pinned]:
    takes = [("watch_items", item.id), *(("notices", each.ref.key) for each in item.notices)]
    return Part(item, takes + item.follow_up_room, item_receipts.unknowns_of(context, item.scanned))


def _match(artifacts: tuple[Artifact, ...]) -> Acceptance:
    check = match_templates(
        "nouns-match-templates", artifacts, notices=DeprecationNotice, watch_items=WatchItem
    )
    if any(each.value.get("source_url", "").startswith("http:") for each in artifacts):
        caveat = (
            " A source_url is plain http, as the settings name it; the template asks for https."
        )
        return replace(check, evidence=check.evidence + caveat)
    return check
