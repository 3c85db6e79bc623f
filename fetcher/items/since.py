"""`freshness scan --since`: what differs between the scans of two days."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from fetcher.items.scan import prioritised, scan_items, with_patched
from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.run.context import Context, guard_since


def scan_since(context: Context, since: date) -> Scan:
    """The items whose state differs from that on an earlier day."""
    guard_since(context, since)
    watched = watched_items(context)
    with Ledger.open(context.root) as ledger:
        then, now = (
            scan_items(replace(context, as_of=day), watched, watched.items, ledger, deferred={})
            for day in (since, context.as_of)
        )
    changed = tuple(each for each in map(_compared, then.items, now.items) if each.changes)
    unchanged = len(now.items) - len(changed)
    now = replace(now, since=since, items=prioritised(changed), unchanged=unchanged)
    return with_patched(context, now)


def _compared(old: ScannedItem, new: ScannedItem) -> ScannedItem:
    changes = tuple(_changes(old, new))
    is_read = new.check in ("ok", "partial") and "older_than_max_age" not in new.verdict.flags
    if changes or is_read:
        return replace(new, changes=changes)
    # An item that was not read may have changed.
    return replace(new, changes=("not read",), may_have_changed=True)


def _changes(old: ScannedItem, new: ScannedItem) -> Iterator[str]:
    if old.check == "never" and new.check != "never":
        yield "first checked"
        return
    for name, before, after in (
        ("check", old.check, new.check),
        ("action", old.verdict.action, new.verdict.action),
        ("resolved", old.facts.resolved, new.facts.resolved),
        ("latest", old.facts.latest, new.facts.latest),
        ("end", old.verdict.ends_on, new.verdict.ends_on),
    ):
        if before != after:
            yield f"{name}: {before or 'none'} -> {after or 'none'}"
    was, now = _findings(old), _findings(new)
    yield from (f"new: {name}" for name in now if name not in was)
    yield from (f"gone: {name}" for name in was if name not in now)


def _findings(scanned: ScannedItem) -> list[str]:
    return [
        *(reason for reason in scanned.verdict.reasons if reason != "advisory"),
        *(f"advisory {each.id}" for each in scanned.facts.advisories or ()),
        *(f"exploited {cve}" for cve in scanned.facts.exploited),
        *(f"replacement {n.replacement}" for n in scanned.verdict.notices if n.replacement),
    ]
