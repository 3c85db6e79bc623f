"""check-deprecations: read upstream under the cap, record what it says, and scan."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.ledger import Ledger
from fetcher.verbs import window
from fetcher.verbs.changed_pins import changed_since
from fetcher.verbs.checker import Checker
from fetcher.verbs.common import Context, addresses_for, guard_date
from fetcher.verbs.item_state import KIND
from fetcher.verbs.scan import Scan, ScannedItem, scan_items
from fetcher.verbs.watched_items import watched_items
from fetcher.web.options import FetchOptions
from fetcher.web.run import Limits, Tally, fetch_all
from policies.items import Item
from policies.schedules import DAILY_CHECK

_BASE_MAX_FETCHES = 30
_DEADLINE_SECONDS = 1200
_URGENCY = {"model": 0, "api": 0, "tool": 1}


class Selection(NamedTuple):
    parts: Sequence[str] = ()
    only_due: bool = False
    changed_since: str | None = None
    in_window: bool = False


def check(context: Context, options: FetchOptions, selection: Selection) -> Scan:
    watched = watched_items(context)
    names = set(watched.select(selection.parts) if selection.parts else watched.items)
    unchanged = None
    if selection.changed_since is not None:
        changed = changed_since(context, watched, selection.changed_since)
        names, unchanged = names & changed, len(names - changed)
    with Ledger.open(context.root) as ledger:
        guard_date(context, ledger, KIND, options.progress)
        before = scan_items(context, watched, names, ledger, deferred={}).items
        queue = [
            each
            for each in sorted(before, key=partial(_place_in_queue, context.as_of))
            if each.has_source
            and (not selection.only_due or each.is_incomplete or each.verdict.reasons)
        ]
        claimed, left_out = None, {}
        if selection.in_window:
            claimed = window.claim(context, ledger, DAILY_CHECK)
            options = window.limited(options, DAILY_CHECK, context.settings.check.max_fetches)
            most = 0 if claimed.is_duplicate else DAILY_CHECK.per_window.max_items
            waiting = [] if claimed.is_duplicate else queue[most:]
            left_out = {
                e.item.id: f"a window reads {most} items" for e in waiting if e.is_incomplete
            }
            queue = queue[:most]
        tally = _read(context, options, [each.item for each in queue], ledger)
        result = scan_items(context, watched, names, ledger, tally.deferred | left_out)
    return replace(
        result,
        fetches=tally.fetches,
        fetches_to_finish=tally.fetches_to_finish,
        unchanged=unchanged,
        window=claimed,
        queued=tuple(queue),
    )


def _read(context: Context, options: FetchOptions, items: list[Item], ledger: Ledger) -> Tally:
    checker = Checker(ledger, context)
    jobs = {item: job for item in items if (job := checker.job(item))}
    of_pins = sum(job.usual_cost for item, job in jobs.items() if item.from_manifest)
    cap = context.settings.check.max_fetches or _BASE_MAX_FETCHES + of_pins
    try:
        return fetch_all(
            list(jobs.values()),
            addresses_for(context.settings, jobs),
            options,
            Limits(cap, _DEADLINE_SECONDS),
            context.as_of,
            checker.commit_if_due,
        )
    finally:
        checker.commit()


def _place_in_queue(as_of: date, scanned: ScannedItem) -> tuple[int, int, bool, int]:
    """Most overdue first, then models and APIs, runtimes, direct pins, the rest."""
    age = (as_of - (scanned.last_checked or date.min)).days
    overdue = age - scanned.verdict.max_age_days if scanned.last_checked else age
    urgency = _URGENCY.get(scanned.item.kind, 2)
    # Among equals, those that keep failing must not take the others' turn in every run.
    return -overdue, urgency, not scanned.item.direct, scanned.failures_in_a_row
