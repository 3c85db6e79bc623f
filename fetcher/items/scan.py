"""`freshness scan`: the freshness policy applied to recorded checks. It writes nothing."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import registry
from fetcher.items.item_state import KIND, ItemState, as_evidence
from fetcher.items.scanned import CheckStatus, Scan, ScannedItem
from fetcher.items.watched_items import Watched, excluding_line, watched_items
from fetcher.ledger import Check, Ledger
from fetcher.run.context import Context, Evidence, Unknown
from fetcher.settings import FILE_NAME
from policies.base.records import fitted
from policies.items.coverage import UnknownKind
from policies.items.facts import (
    Facts,
    Notice,
    as_judged,
    without_lapsed,
    witnesses_of,
)
from policies.items.fail_rules import INCOMPLETE, apply_rules, is_named, names_notice
from policies.items.fixes import fix_for, too_new_until
from policies.items.freshness import ItemFacts, ItemVerdict, judge_item
from policies.items.id_patterns import covers
from policies.items.item import Item, Place
from policies.items.kubernetes import in_cluster
from policies.items.priority import action_key, numbered, urgency
from policies.items.records import DeprecationNotice
from policies.items.tombstones import TombstoneIndex
from policies.licences import licences


def scan(context: Context) -> Scan:
    watched = watched_items(context)
    with Ledger.open(context.root) as ledger:
        scanned = scan_items(context, watched, watched.items, ledger, deferred={})
    return with_patched(context, scanned)


def with_patched(context: Context, scanned: Scan) -> Scan:
    """So that a report proposes `freshness fix` only where that has something to print."""
    items = [each for step in scanned.first for each in step.items]
    by_patch = [e for e in items if e.fix and not (e.fix.command or e.fix.held_by)]
    if not by_patch:
        return scanned
    from fetcher.items.fix.draft import Draft  # few scans need it

    moved = filter(Draft(context).moves, by_patch)
    return replace(scanned, patched=frozenset(each.item.id for each in moved))


def scan_items(
    context: Context,
    watched: Watched,
    names: Collection[str],
    ledger: Ledger,
    deferred: Mapping[str, str],
) -> Scan:
    """Judges the named items. `deferred` says why a run left any of them unread."""
    with ledger.snapshot():
        items = tuple(
            scan_item(
                context,
                watched.tombstone_index,
                watched.items[name],
                ledger.last_check(KIND, name, context.as_of, ItemState),
                deferred.get(name),
            )
            for name in sorted(names)
        )
    uncovered = [each.place.path for each in watched.unchecked if each.kind == "not_covered"]
    return Scan(
        as_of=context.as_of,
        items=prioritised(items),
        skipped=watched.skipped,
        unchecked=watched.unchecked,
        fails_if_incomplete=INCOMPLETE in context.rules.fail_on,
        excluding_line=excluding_line(uncovered, context.settings) if uncovered else "",
        warnings=(*watched.warnings, *_idle_ignores(context, watched, items)),
    )


def prioritised(items: Sequence[ScannedItem]) -> tuple[ScannedItem, ...]:
    """In the same order, each with its place among them."""
    ranked = sorted((e.urgency, n, e) for n, e in enumerate(items) if e.urgency)
    actions = {e.item.id: (action_key(e.item, e.fix, at.tier), at.tier) for at, _, e in ranked}
    numbers = numbered(actions.values())
    priorities = {name: numbers[action] for name, (action, _) in actions.items()}
    return tuple(replace(each, priority=priorities.get(each.item.id)) for each in items)


def scan_item(
    context: Context,
    tombstone_index: TombstoneIndex,
    item: Item,
    check: Check[ItemState] | None,
    deferred: str | None = None,
) -> ScannedItem:
    state = check.version.value if check else None
    facts = without_lapsed(state.facts, item) if state and state.facts else Facts()
    facts = in_cluster(facts, context.settings.kubernetes_version)
    days = (check.answered_day if check else None, item.last_checked)
    tombstone = tombstone_index.covering(as_judged(item, facts), context.as_of)
    known = ItemFacts(
        kind=item.kind,
        last_checked=max((day for day in days if day and day <= context.as_of), default=None),
        failures_in_a_row=check.failures if check else 0,
        upstream=facts,
        max_age_days=item.max_age_days,
        license=item.license,
        tombstoned=tombstone is not None,
    )
    verdict = judge_item(known, context.as_of, context.settings.check.policy)
    readings = zip(check.version.value.evidence, check.retrieved, strict=True) if check else ()
    evidence = as_evidence(readings)
    has_source = bool(registry.parts_of(item))
    missing = [] if has_source else [registry.why_not_read(item)]
    if state and _has_unread_page(item, state):
        missing.append("its deprecation_page has not been read yet; run `freshness check`")
    missing += facts.doubts_as_of(context.as_of)
    status: CheckStatus = "deferred" if deferred else state.outcome if state else "never"
    status = "partial" if status == "ok" and missing else status
    has_failed = state and state.outcome == "source_unreachable"
    by_kind: list[tuple[UnknownKind, Iterable[str]]] = [
        ("deferred", [f"deferred: {deferred}"] if deferred else []),
        ("unreachable" if has_failed else "missing", state.unknowns if state else []),
        ("remark", facts.remarks),
        ("missing", missing),
        ("remark", _licence_unknown(facts, verdict)),
    ]
    unknowns = [(kind, text) for kind, texts in by_kind for text in texts]
    effect = apply_rules(context.rules, context.as_of, item, facts, verdict, status)
    ecosystem = ECOSYSTEMS.get(item.purl_type or "")
    syntax = ecosystem.range_syntax if ecosystem else None
    fix = fix_for(item, facts, verdict, context.as_of, tombstone_index, syntax)
    too_new = None
    if fix and fix.to == facts.latest:
        too_new = too_new_until(facts, verdict, context.rules.min_release_age_days, context.as_of)
    return ScannedItem(
        as_of=context.as_of,
        item=item,
        check=status,
        deferred=deferred,
        last_checked=known.last_checked,
        failures_in_a_row=known.failures_in_a_row,
        times_limited=state.times_limited if state else 0,
        facts=facts,
        verdict=verdict,
        notices=tuple(_record_of(notice, item, evidence) for notice in verdict.notices),
        evidence=evidence,
        named_by=witnesses_of(facts, [each.url for each in evidence]),
        unknowns=tuple(text for _, text in unknowns),
        unknown_kinds=tuple(kind for kind, _ in unknowns),
        has_source=has_source,
        tombstone=tombstone,
        effect=effect,
        urgency=urgency(item, facts, verdict, effect, context.as_of),
        fix=None if too_new else fix,
        too_new_until=too_new,
    )


def _idle_ignores(
    context: Context, watched: Watched, items: Sequence[ScannedItem]
) -> Iterator[Unknown]:
    advisories = [advisory for each in items for advisory in each.facts.advisories or ()]
    lines = iter(context.settings.lines_of("ignore"))
    has_every_item = len(items) == len(watched.items) and not (
        context.only_direct or context.only_production
    )
    for ignore in context.rules.ignores:
        place = str(Place(FILE_NAME, next(lines, None)))
        if ignore.until < context.as_of:
            yield Unknown(place, f"the ignore of {ignore.id} ended on {ignore.until}", "remark")
        elif has_every_item and not (
            any(covers(ignore.id, e.item) or covers(ignore.id, e.judged) for e in items)
            or any(is_named(ignore.id, advisory) for advisory in advisories)
            or any(names_notice(ignore.id, n) for each in items for n in each.facts.notices)
        ):
            yield Unknown(
                place, f"the ignore of {ignore.id} matches no item and no advisory", "remark"
            )


def _has_unread_page(item: Item, state: ItemState) -> bool:
    """A page of notices that was added to the settings after the last check."""
    if not (state.facts and state.outcome == "ok"):
        return False
    asked = {*(reading.request.url for reading in state.evidence), *state.facts.unread}
    return any(role == "notices" and asked.isdisjoint(page.urls) for role, page in item.pages)


def _licence_unknown(facts: Facts, verdict: ItemVerdict) -> Iterator[str]:
    ours, theirs = verdict.recorded_license, facts.latest_license
    may_differ = facts.latest and ours != theirs and (facts.newer or ours != facts.license)
    if may_differ and licences.compare(ours, theirs) == "unknown":
        yield (
            f"cannot tell whether the licence changed: {ours or 'unknown'} for the pin, "
            f"{theirs or 'unknown'} for {facts.latest}"
        )


def _record_of(notice: Notice, item: Item, evidence: tuple[Evidence, ...]) -> DeprecationNotice:
    fields = {
        "upstream_identity": item.identity,
        "what": notice.what,
        "since": str(notice.since or "unknown"),
        "removal_date": str(notice.removal_date or ""),
        "replacement": notice.replacement or "none",
        "source_url": notice.source_url,
        "read_at": next(
            e.retrieved_at for e in evidence if e.content_sha256 == notice.content_sha256
        ),
        "content_sha256": notice.content_sha256,
    }
    return DeprecationNotice(**fitted(fields, DeprecationNotice))
