"""`freshness scan`: the freshness policy applied to recorded checks. It writes nothing."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items import registry
from fetcher.items.item_state import KIND, ItemState, Outcome, as_evidence
from fetcher.items.watched_items import Watched, excluding_line, watched_items
from fetcher.ledger import Check, Ledger
from fetcher.run.context import Context, Evidence, Unchecked, Unknown
from fetcher.run.window import Window
from fetcher.settings import FILE_NAME
from fetcher.web.options import Fetches
from policies.base.records import fitted
from policies.items.coverage import COUNTED, Skipped, UnknownKind, is_incomplete
from policies.items.facts import (
    Advisory,
    Facts,
    Notice,
    Successor,
    as_judged,
    without_lapsed,
    witnesses_of,
)
from policies.items.fail_rules import (
    INCOMPLETE,
    RunEffect,
    apply_rules,
    covers,
    is_named,
    names_notice,
)
from policies.items.fixes import Distance, Fix, behind, fix_for
from policies.items.freshness import ItemFacts, ItemVerdict, judge_item
from policies.items.item import Item, Place
from policies.items.kubernetes import in_cluster
from policies.items.priority import Tier, Urgency, action_key, advisory_tier, urgency
from policies.items.records import DeprecationNotice, Tombstone
from policies.items.tombstones import TombstoneIndex
from policies.licences import licences

CheckStatus = Outcome | Literal["deferred", "never"]
# Each item is in one, the first that fits, so that a report's counts add up.
Group = Literal[
    "tombstone",
    "replace",
    "ask_owner",
    "refresh",
    "ending",
    "unknown",
    "muted",
    "no_notice",
    "up_to_date",
]
GROUPS: tuple[Group, ...] = get_args(Group)
WITH_FINDINGS = GROUPS[:4]
_MOST_STEPS = 10


class ScannedItem(Struct, frozen=True, kw_only=True):
    """One watched item with its recorded facts, its verdict and its effect on the exit code."""

    as_of: date
    item: Item
    check: CheckStatus
    deferred: str | None  # why this run did not read it
    last_checked: date | None
    failures_in_a_row: int
    times_limited: int = 0
    facts: Facts
    verdict: ItemVerdict
    notices: tuple[DeprecationNotice, ...]
    evidence: tuple[Evidence, ...]
    named_by: tuple[str, ...]
    unknowns: tuple[str, ...]
    unknown_kinds: tuple[UnknownKind, ...]  # that of each
    has_source: bool
    tombstone: Tombstone | None
    effect: RunEffect
    fix: Fix | None = None
    urgency: Urgency | None = None
    priority: int | None = None  # from 1; items that one action clears share theirs
    changes: tuple[str, ...] = ()
    may_have_changed: bool = False  # it is among the changes only because it was not read

    @property
    def judged(self) -> Item:
        return as_judged(self.item, self.facts)

    @property
    def via(self) -> tuple[str, ...]:
        """The ids on a shortest path from a direct pin down to its parent."""
        return () if self.item.direct else self.item.via

    @property
    def behind(self) -> Distance | None:
        return behind(self.item, self.facts)

    @property
    def age_days(self) -> int | None:
        """Since the pin came out."""
        released_on = self.facts.released_on
        return max(0, (self.as_of - released_on).days) if released_on else None

    @property
    def advisories(self) -> list[Advisory]:
        """The most urgent first, and those that are muted last."""
        muted = {each.advisory for each in self.effect.muted}
        return sorted(
            self.facts.advisories or (),
            key=lambda e: (e.id in muted, not self.facts.is_exploited(e), advisory_tier(e)),
        )

    @property
    def group(self) -> Group:
        """By its findings that are not muted."""
        actions = {f.action for f in self.effect.findings if f.reason != "older_than_max_age"}
        if found := next((group for group in WITH_FINDINGS if group in actions), None):
            return found
        if self.urgency:
            return "ending"
        if self.effect.is_quiet:
            return "muted"
        return (
            "up_to_date" if self.is_up_to_date else "no_notice" if self.has_no_notice else "unknown"
        )

    @property
    def is_incomplete(self) -> bool:
        return is_incomplete(self.check, self.verdict.flags)

    @property
    def is_up_to_date(self) -> bool:
        """A source names it, and nothing that could hold a notice for it went unread."""
        is_vouched_for = bool(self.named_by) and (self.facts.listed or not self.facts.remarks)
        return self._is_clear and is_vouched_for

    @property
    def has_no_notice(self) -> bool:
        """Its page was read and does not name it, which is less than being up to date."""
        return self._is_clear and not (self.named_by or self.unknowns)

    @property
    def _is_clear(self) -> bool:
        return not (self.is_incomplete or self.verdict.reasons or self.effect.is_quiet)

    @property
    def has_failed_built_in_source(self) -> bool:
        item = self.item
        is_users = item.release_feed or item.deprecation_page or item.url or item.has_own_pages
        has_failed = self.check == "source_unreachable" or (
            self.is_incomplete and self.facts.unread
        )
        return bool(has_failed and not is_users)

    @property
    def successor(self) -> Successor | None:
        """The first live replacement that a notice leads to."""
        found = (notice.successor(self.as_of) for notice in self.verdict.notices)
        return next(filter(None, found), None)


class Step(NamedTuple):
    """One action, with the items that it clears, the most urgent first."""

    priority: int
    tier: Tier
    items: tuple[ScannedItem, ...]


class Scan(Struct, frozen=True, kw_only=True):
    as_of: date
    items: tuple[ScannedItem, ...]
    skipped: tuple[Skipped, ...]
    unchecked: tuple[Unchecked, ...]  # files that went unchecked, which makes the run incomplete
    warnings: tuple[Unknown, ...]  # on manifests that were read
    fetches: Fetches | None = None
    fetches_to_finish: int = 0  # a cap under which the same command would defer nothing
    since: date | None = None
    unchanged: int | None = None  # the items that a report of changes leaves out
    window: Window | None = None
    queued: tuple[ScannedItem, ...] = ()  # those that a check set out to read, as they were before
    fails_if_incomplete: bool = False
    excluding_line: str = ""  # of settings, to go without every file that is not covered

    @property
    def by_priority(self) -> list[ScannedItem]:
        """Every item: the most urgent first, and last those with nothing to be done."""
        return sorted(self.items, key=lambda e: (e.priority is None, e.priority, e.urgency))

    @property
    def groups(self) -> dict[Group, list[ScannedItem]]:
        """Every group, in the order of priority. All of a report's counts come from here."""
        groups: dict[Group, list[ScannedItem]] = {group: [] for group in GROUPS}
        for each in self.by_priority:
            groups[each.group].append(each)
        return groups

    @property
    def counts(self) -> dict[Group, int]:
        return {group: len(items) for group, items in self.groups.items()}

    @property
    def steps(self) -> list[Step]:
        """All that is to be done, in order."""
        steps: dict[int, Step] = {}
        for each in self.by_priority:
            if each.priority and each.urgency:
                step = steps.get(each.priority, Step(each.priority, each.urgency.tier, ()))
                steps[each.priority] = step._replace(items=(*step.items, each))
        return list(steps.values())

    @property
    def first(self) -> list[Step]:
        """The steps of "Do these first". A routine upgrade is one only if it fails the run."""
        pressing = (
            step
            for step in self.steps
            if step.tier < Tier.ROUTINE or any(e.effect.fails_on_finding for e in step.items)
        )
        return list(pressing)[:_MOST_STEPS]

    @property
    def unreadable(self) -> list[Unknown]:
        return [each.unknown for each in self.unchecked if each.kind == "unreadable"]

    @property
    def unknowns(self) -> list[Unknown]:
        """Those of the run as a whole; each item has its own."""
        return [*(each.unknown for each in self.unchecked), *self.warnings]

    @property
    def coverage(self) -> dict[str, int]:
        kinds = Counter(each.kind for each in self.skipped)
        return {"watched": len(self.items) + (self.unchanged or 0)} | {k: kinds[k] for k in COUNTED}

    @property
    def failures(self) -> set[str]:
        names = {name for each in self.items for name in each.effect.fails}
        return names | {INCOMPLETE} if self.unchecked and self.fails_if_incomplete else names


def scan(context: Context) -> Scan:
    watched = watched_items(context)
    with Ledger.open(context.root) as ledger:
        return scan_items(context, watched, watched.items, ledger, deferred={})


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
    numbers: dict[Hashable, int] = {}
    priorities = {}
    for rank, _, each in sorted((e.urgency, n, e) for n, e in enumerate(items) if e.urgency):
        action = action_key(each.item, each.fix, rank.tier)
        priorities[each.item.id] = numbers.setdefault(action, len(numbers) + 1)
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
    missing = registry.not_read(item)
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
        has_source=registry.source_for(item) is not None,
        tombstone=tombstone,
        effect=effect,
        urgency=urgency(item, facts, verdict, effect, context.as_of),
        fix=fix_for(item, facts, verdict, context.as_of, tombstone_index, syntax),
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
