"""One item's history and evidence."""

from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.verbs.common import Context, only
from fetcher.verbs.item_state import KIND, ItemState
from fetcher.verbs.scan import ScannedItem, scan_item
from fetcher.verbs.watched_items import watched_items


class PastCheck(Struct, frozen=True):
    day: date
    version: int
    scanned: ScannedItem  # as a scan on that day saw it


class ItemHistory(Struct, frozen=True):
    as_of: date
    now: ScannedItem
    checks: tuple[PastCheck, ...]  # newest first


def show_item(context: Context, part: str) -> ItemHistory:
    watched = watched_items(context)
    item = watched.items[only(part, watched.select([part]), "watched item")]
    with Ledger.open(context.root) as ledger:
        checks = ledger.checks(KIND, item.id, context.as_of, ItemState)
    return ItemHistory(
        context.as_of,
        scan_item(context, item, checks[0] if checks else None),
        tuple(
            PastCheck(
                each.day,
                each.version.number,
                scan_item(replace(context, as_of=each.day), item, each),
            )
            for each in checks
        ),
    )
