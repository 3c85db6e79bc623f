"""`freshness check`: read upstream under the cap, record what it says, and scan."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.items import registry
from fetcher.items.changes import Change, change_since
from fetcher.items.checker import Checker
from fetcher.items.item_state import KIND, ItemState
from fetcher.items.scan import scan_item, scan_items, with_patched
from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.watched_items import Watched, watched_items
from fetcher.ledger import Ledger
from fetcher.run.context import Context, addresses_for, guard_date
from fetcher.run.dry_run import DryRun, dry_run
from fetcher.run.loop import Queue, RunKind, Writer, run_queue
from fetcher.sources import kev
from fetcher.web.options import FetchOptions
from fetcher.web.run import Limits, Tally
from policies.base.schedules import DAILY_CHECK
from policies.items.fail_rules import Known, kinds_of_notice
from policies.items.item import Item

_BASE_MAX_FETCHES = 30
_DEADLINE_SECONDS = 1200
RUN = RunKind("check", KIND, ItemState, DAILY_CHECK)
_URGENCY = {"model": 0, "api": 0, "tool": 1}


class Selection(NamedTuple):
    """Which of the watched items a check reads."""

    parts: Sequence[str] = ()
    only_due: bool = False
    changed_since: str | None = None
    in_window: bool = False


def check(context: Context, options: FetchOptions, selection: Selection) -> Scan:
    scope = _scope(context, selection)
    with Ledger.open(context.root) as ledger:
        writer = Writer(context, ledger, RUN, selection.in_window)
        pending = PendingCheck(writer, options, selection, scope)
        return pending.result(run_queue(pending.queue, context.as_of, writer))


class PendingCheck:
    """A check's queue and, once that has run, its result. `ask` and `fleet` run it their way."""

    def __init__(
        self, writer: Writer[ItemState], options: FetchOptions, selection: Selection, scope: Change
    ) -> None:
        self.writer, self._selection, self._scope = writer, selection, scope
        self.queue, queued = _queue(writer, options, selection, scope)
        self._queued = {each.item.id: each.facts if each.evidence else None for each in queued}

    @classmethod
    def of_all(
        cls, writer: Writer[ItemState], options: FetchOptions, watched: Watched
    ) -> "PendingCheck":
        return cls(writer, options, Selection(), Change(watched, set(watched.items), {}))

    def result(self, tally: Tally) -> Scan:
        writer, scope = self.writer, self._scope
        context, ledger = writer.context, writer.ledger
        earlier = {
            name: [[_as_known(context, scope.watched, e, ledger) for e in file] for file in files]
            for name, files in scope.earlier.items()
        }
        context = replace(context, rules=replace(context.rules, earlier=earlier))
        result = scan_items(context, scope.watched, scope.names, ledger, tally.deferred)
        is_of_a_change = self._selection.changed_since is not None
        return replace(
            with_patched(context, result),
            fetches=tally.fetches,
            fetches_to_finish=tally.fetches_to_finish,
            unchanged=len(scope.watched.items) - len(scope.names) if is_of_a_change else None,
            window=writer.claim.window,
            queued={} if writer.claim.is_duplicate else self._queued,
        )


def _scope(context: Context, selection: Selection) -> Change:
    watched = watched_items(context, selection.changed_since is not None)
    scope = Change(watched, set(watched.items), {})
    if selection.changed_since is not None:
        scope = change_since(context, watched, selection.changed_since)
    if not selection.parts:
        return scope
    # A question about some items is answered whatever other files go unchecked.
    unchecked = tuple(each for each in scope.watched.unchecked if each.kind == "unreadable")
    names = scope.names.intersection(watched.select(selection.parts))
    earlier = {name: files for name, files in scope.earlier.items() if name in names}
    return Change(scope.watched._replace(unchecked=unchecked), names, earlier)


def _as_known(context: Context, watched: Watched, item: Item, ledger: Ledger) -> Known:
    check = ledger.last_check(KIND, item.id, context.as_of, ItemState)
    scanned = scan_item(context, watched.tombstone_index, item, check)
    verdict, advisories = scanned.verdict, scanned.facts.advisories or ()
    return Known(
        frozenset(verdict.reasons) - {"older_than_max_age"},
        frozenset(name for each in advisories for name in (each.id, *each.aliases)),
        scanned.check,
        (verdict.ends_on - context.as_of).days if verdict.ends_on else None,
        kinds_of_notice(scanned.facts, context.as_of),
    )


def preview(context: Context, options: FetchOptions, selection: Selection) -> DryRun:
    scope = _scope(context, selection)
    for file in scope.watched.unchecked:
        if file.kind == "unreadable":
            options.progress.warn(f"not read, so its pins are not listed: {file.reason}")
    with Ledger.open(context.root) as ledger:
        writer = Writer(context, ledger, RUN, selection.in_window)
        queue, queued = _queue(writer, options, selection, scope)
        items = [each.item for each in queued]
        probes = list(map(Checker(writer, options).probe, items, registry.usual_costs(items)))
    return dry_run(queue, probes, context.as_of, writer.claim.window)


def _queue(
    writer: Writer[ItemState], options: FetchOptions, selection: Selection, scope: Change
) -> tuple[Queue, list[ScannedItem]]:
    """The queue, and its items as they stand before they are read."""
    context, ledger, claim = writer.context, writer.ledger, writer.claim
    # The versions that a change replaces are read too, to tell which findings are new.
    earlier = {e.id: e for files in scope.earlier.values() for file in files for e in file}
    watched = scope.watched._replace(items=earlier | scope.watched.items)
    names = scope.names | earlier.keys()
    guard_date(context, ledger, KIND, options.progress)
    before = () if claim.is_duplicate else scan_items(context, watched, names, ledger, {}).items
    settled = (each.item.id for each in before if not (each.times_limited and each.is_incomplete))
    done = set(filter(writer.has_read, settled))
    in_order = sorted(before, key=partial(_place_in_queue, context.as_of))
    due = [
        each
        for each in sorted(in_order, key=lambda each: each.item.id not in scope.names)
        if each.has_source
        and each.item.id not in done
        and (not selection.only_due or each.is_incomplete or each.verdict.reasons)
    ]
    queued = due[: claim.room(len(done))]
    why = f"a window reads {RUN.schedule.per_window.max_items} items"
    left_out = {each.item.id: why for each in due[len(queued) :] if each.is_incomplete}
    items = [each.item for each in queued]
    of_pins = sum(registry.usual_costs(i for i in items if i.from_manifest and not i.served_by))
    # Retries grow with the project, and a host may refuse all that is in flight at once.
    spare = max(_BASE_MAX_FETCHES, of_pins // 2)
    usual = of_pins + spare + registry.room_for_providers(items) + registry.room_for_boms(items)
    for_advisories = registry.room_for_advisories(items)
    usual += for_advisories
    cap = context.settings.check.max_fetches
    limits = Limits(cap or usual, _DEADLINE_SECONDS, ample=usual if for_advisories else 0)
    jobs = list(filter(None, map(Checker(writer, options).job, items, registry.usual_costs(items))))
    if for_advisories:
        jobs = [job._replace(favoured=kev.REQUEST) for job in jobs]
    addresses = addresses_for(context.settings, items)
    return Queue(jobs, addresses, claim.limited(options, cap), limits, left_out), queued


def _place_in_queue(as_of: date, scanned: ScannedItem) -> tuple[int, ...]:
    """Most overdue first, then what a quota left unread, models and APIs, runtimes, direct pins."""
    age = (as_of - (scanned.last_checked or date.min)).days
    overdue = age - scanned.verdict.max_age_days if scanned.last_checked else age
    urgency = _URGENCY.get(scanned.item.kind, 2)
    # Among equals, those that keep failing must not take the others' turn in every run.
    failures = scanned.failures_in_a_row
    return -overdue, -scanned.times_limited, urgency, not scanned.item.direct, failures
