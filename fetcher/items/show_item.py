"""One item's history and evidence."""

from datetime import date
from difflib import unified_diff

from msgspec import Struct
from msgspec.structs import replace

from fetcher.items.item_state import KIND, ItemState
from fetcher.items.scan import ScannedItem, scan_item
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Check, Ledger
from fetcher.run.context import Context, only


class PastCheck(Struct, frozen=True):
    day: date
    version: int
    scanned: ScannedItem  # as a scan on that day saw it


class ItemHistory(Struct, frozen=True):
    as_of: date
    now: ScannedItem
    checks: tuple[PastCheck, ...]  # newest first
    diff: tuple[str, ...] = ()  # of a watched page's text


def show_item(context: Context, part: str) -> ItemHistory:
    watched = watched_items(context)
    item = watched.items[only(part, watched.select([part]), "watched item")]
    with Ledger.open(context.root) as ledger:
        checks = ledger.checks(KIND, item.id, context.as_of, ItemState)
        diff = _diff(ledger, checks)
    return ItemHistory(
        context.as_of,
        scan_item(context, watched.tombstone_index, item, checks[0] if checks else None),
        tuple(
            PastCheck(
                each.day,
                each.version.number,
                scan_item(replace(context, as_of=each.day), watched.tombstone_index, item, each),
            )
            for each in checks
        ),
        diff,
    )


def _diff(ledger: Ledger, checks: list[Check[ItemState]]) -> tuple[str, ...]:
    """From the accepted text or, if this ledger never saw that, from the last different one."""
    facts = ((check.day, check.version.value.facts) for check in checks)
    texts = [(day, each.text) for day, each in facts if each and each.text]
    if not texts or texts[0][1].sha256.startswith(texts[0][1].accepted or ""):
        return ()
    new_day, new = texts[0]
    others = [(day, text.sha256) for day, text in texts if text.sha256 != new.sha256]
    others.sort(key=lambda other: not other[1].startswith(new.accepted or ""))
    if not others:
        return ()
    old_day, old_sha256 = others[0]
    lines = ((ledger.body(each) or b"").decode().split("\n") for each in (old_sha256, new.sha256))
    return tuple(
        unified_diff(next(lines), next(lines), str(old_day), str(new_day), n=1, lineterm="")
    )
