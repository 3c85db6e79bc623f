"""The receipts of `check` and `scan`: each item's records, unknowns and follow-ups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from fetcher.items.item_state import KIND, ItemState
from fetcher.items.scan import scan
from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.output.tasks import (
    allowance,
    command,
    refs_or_report,
    repeated_window,
    report_artifact,
    task_unknowns,
)
from fetcher.run.context import Context
from policies.base.digests import digest
from policies.base.records import cut, fitted
from policies.items.acceptance import Grounds, policy_actions
from policies.items.records import DeprecationNotice, FreshnessReport, WatchItem
from policies.items.tombstones import version_of
from policies.receipts import envelope
from policies.receipts.envelope import Acceptance, Artifact, FollowUp, Task, TaskUnknown, artifact
from policies.receipts.tasks import Part, split, tally, with_check

# Each tombstone is a follow-up. One more is for all that is due, and one for all replacements.
_FOLLOW_UP_LIMITS = {"tombstones": envelope.MOST_PROPOSALS - 2, "replacements": 10}
_CHECK_LIMITS = {"watch_items": 50, "notices": 50, **_FOLLOW_UP_LIMITS}
_SCAN_LIMITS = {"watch_items": 200, "due": 50, **_FOLLOW_UP_LIMITS}
_LONGEST_TEXT = 300


class _ItemArtifacts(NamedTuple):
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
    def is_due(self) -> bool:
        return self.scanned.is_incomplete and self.scanned.has_source

    def takes(self) -> Iterator[tuple[str, str]]:
        """What it counts as, under each limit of a task."""
        yield "watch_items", self.id
        yield from (("notices", each.ref.key) for each in self.notices)
        needs = {
            "due": self.is_due,
            "tombstones": self.needs_tombstone,
            "replacements": self.needs_replacement,
        }
        yield from ((limit, self.id) for limit, is_needed in needs.items() if is_needed)


def _parts(
    context: Context, items: Iterable[ScannedItem], limits: Mapping[str, int]
) -> Iterator[Part[_ItemArtifacts]]:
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
            item = _ItemArtifacts(each, watch_item if each.last_checked else None, tuple(notices))
            takes = [(limit, taker) for limit, taker in item.takes() if limit in limits]
            yield Part(item, takes, unknowns_of(context, each))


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
        "pinned_version": version_of(scanned.judged),
        "check_method": newer + method,
        "max_age_days": scanned.verdict.max_age_days,
        "last_checked": scanned.last_checked,
    }
    return to_builtins(fitted(fields, WatchItem))


def unknowns_of(context: Context, scanned: ScannedItem) -> list[TaskUnknown]:
    """What is not known of an item, with the command that would find it out."""
    reasons = list(scanned.unknowns)
    if scanned.is_incomplete and not reasons:
        is_overdue = scanned.check == "ok"
        since = f"its last check, of {scanned.last_checked}, is past its max age"
        reasons = [since if is_overdue else "no whole check of it is recorded"]
    can_help = scanned.is_incomplete and scanned.has_source
    fix = f"Run `{command(context, 'freshness', 'check', scanned.item.id)}`." if can_help else ""
    return [TaskUnknown(scanned.item.id, reason, fix) for reason in reasons]


def _follow_ups(context: Context, items: Sequence[_ItemArtifacts]) -> Iterator[FollowUp]:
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


def _record_tombstone(context: Context, item: _ItemArtifacts) -> FollowUp:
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


def check_receipt(context: Context, result: Scan) -> list[Task]:
    before = result.queued
    queued = [each for each in result.items if each.item.id in before]
    answered = {each.item.id for each in queued if each.check in ("ok", "partial")}
    parts = list(_parts(context, queued, _CHECK_LIMITS))
    unknowns = [*repeated_window(result.window), *task_unknowns(result.unknowns)]
    left_out = (each for each in result.items if each.item.id not in before)
    unknowns += (gap for each in left_out for gap in unknowns_of(context, each))
    is_quiet = not (unknowns or any(part.unknowns for part in parts)) and all(
        before[each.item.id] == each.facts for each in queued
    )
    reason = (
        "Upstream says of each item what it said before." if queued else "No item had to be read."
    )

    def task_of(batch: list[_ItemArtifacts]) -> Task:
        read = [each for each in batch if each.id in answered]
        notices = [notice for each in read for notice in each.notices]
        artifacts = (*notices, *(each.watch_item for each in read if each.watch_item))
        return Task(
            ready_outcome="checked",
            summary=f"Items by check, on {result.as_of}: "
            f"{tally(each.scanned.check for each in batch)}. Notices: {len(notices)}.",
            artifacts=artifacts,
            checks=(_match(artifacts), envelope.judgment("quoted"), *allowance(result.fetches)),
            follow_ups=tuple(_follow_ups(context, batch)),
            no_change_reason=reason if is_quiet else "",
        )

    return split(parts, _CHECK_LIMITS, task_of, unknowns)


def _match(artifacts: tuple[Artifact, ...]) -> Acceptance:
    check = envelope.match_templates(
        "nouns-match-templates", artifacts, notices=DeprecationNotice, watch_items=WatchItem
    )
    if any(each.value.get("source_url", "").startswith("http:") for each in artifacts):
        caveat = (
            " A source_url is plain http, as the settings name it; the template asks for https."
        )
        return replace(check, evidence=check.evidence + caveat)
    return check


def scan_receipt(context: Context, result: Scan) -> list[Task]:
    parts = list(_parts(context, result.items, _SCAN_LIMITS))
    unknowns = task_unknowns(result.unknowns)
    if result.since:
        expected = {each.item.id for each in result.items}
        left_out = (each for each in scan(context).items if each.item.id not in expected)
        unknowns += [gap for each in left_out for gap in unknowns_of(context, each)]
        is_quiet, reason = not parts, f"No item has changed since {result.since}."
    else:
        expected = set(watched_items(context).items)
        is_quiet = not any(each.verdict.reasons or each.effect.fails for each in result.items)
        reason = "Every item was read within its max age, and none has a flag or an advisory."
    is_quiet = is_quiet and not (unknowns or any(part.unknowns for part in parts))
    tasks = split(
        parts, _SCAN_LIMITS, partial(_scan_task, context, reason if is_quiet else ""), unknowns
    )
    reported = (e["watch_ref"] for task in tasks for a in task.artifacts for e in a.value["items"])
    return with_check(tasks, envelope.each_once("every-item", map(_ref, expected), reported))


def _scan_task(context: Context, no_change_reason: str, batch: list[_ItemArtifacts]) -> Task:
    entries = [_entry(each.scanned) for each in batch]
    report = report_artifact("freshness_report", {"as_of": context.as_of, "items": entries})
    artifacts = (report,) if batch else ()
    grounds = {
        _ref(name): Grounds(bool(each.facts.advisories or each.tombstone), each.verdict.notices)
        for name, each in ((item.id, item.scanned) for item in batch)
    }
    return Task(
        ready_outcome="scanned",
        summary=f"Items by action, as of {context.as_of}: {tally(e['action'] for e in entries)}.",
        artifacts=artifacts,
        checks=(
            envelope.match_templates(
                "report-matches-template", artifacts, freshness_report=FreshnessReport
            ),
            policy_actions(entries, grounds),
        ),
        follow_ups=(*_follow_ups(context, batch), *_check_due(context, batch, report)),
        no_change_reason=no_change_reason,
    )


def _ref(name: str) -> str:
    """Ids that differ only past the limit stay apart."""
    if len(name) <= _LONGEST_TEXT:
        return name
    mark = digest(name)[:12]
    return cut(name, _LONGEST_TEXT - len(mark)) + mark


def _entry(scanned: ScannedItem) -> dict[str, Any]:
    """The note has what the flags leave unsaid."""
    said = [
        *([f"check: {scanned.check}"] if scanned.check != "ok" else []),
        *(["no notice"] if scanned.has_no_notice else []),
        *(["tombstoned"] if scanned.tombstone else []),
        *(f"advisory {each.id}" for each in scanned.facts.advisories or ()),
        *(f"replacement {n.replacement}" for n in scanned.verdict.notices if n.replacement),
        *([f"ends on {scanned.verdict.ends_on}"] if scanned.verdict.ends_on else []),
    ]
    note = {"note": cut("; ".join(said), _LONGEST_TEXT)} if said else {}
    verdict = scanned.verdict
    return {
        "watch_ref": _ref(scanned.item.id),
        "flags": verdict.flags,
        "action": verdict.action,
    } | note


def _check_due(
    context: Context, batch: list[_ItemArtifacts], report: Artifact
) -> Iterator[FollowUp]:
    if due := [each for each in batch if each.is_due]:
        refs = [each.watch_item.ref if each.watch_item else None for each in due]
        yield FollowUp(
            kind="verb.probe_source",
            template_id="freshness-checks.check-deprecations",
            title=f"Check upstream for the items that are due ({len(due)})",
            outcome=f"Run `{command(context, 'freshness', 'check', '--due')}` to record what "
            "upstream says of each.",
            why=f"No whole check within the max age: {', '.join(each.id for each in due)}",
            input_refs=refs_or_report(refs, report),
            priority=2,
        )
