"""The receipts of scan-staleness."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from fetcher.items import item_receipts
from fetcher.items.item_receipts import Pinned
from fetcher.items.scan import Scan, ScannedItem, scan
from fetcher.items.watched_items import watched_items
from fetcher.output.tasks import command, refs_or_report, report_artifact, task_unknowns
from fetcher.run.context import Context
from policies.base.digests import digest
from policies.base.records import cut
from policies.items.acceptance import Grounds, policy_actions
from policies.items.records import FreshnessReport
from policies.receipts.envelope import Artifact, FollowUp, Task, each_once, match_templates
from policies.receipts.tasks import Part, split, tally, with_check

_LIMITS = {"watch_items": 200, "due": 50, **item_receipts.FOLLOW_UP_LIMITS}
_LONGEST_TEXT = 300


def scanned(context: Context, result: Scan) -> list[Task]:
    parts = [_part(context, each) for each in item_receipts.pinned(context, result.items)]
    unknowns = task_unknowns(result.unknowns)
    if result.since:
        expected = {each.item.id for each in result.items}
        left_out = (each for each in scan(context).items if each.item.id not in expected)
        unknowns += [gap for each in left_out for gap in item_receipts.unknowns_of(context, each)]
        is_quiet, reason = not parts, f"No item has changed since {result.since}."
    else:
        expected = set(watched_items(context).items)
        is_quiet = not any(each.verdict.reasons or each.effect.fails for each in result.items)
        reason = "Every item was read within its max age, and none has a flag or an advisory."
    is_quiet = is_quiet and not (unknowns or any(part.unknowns for part in parts))
    tasks = split(parts, _LIMITS, partial(_task, context, reason if is_quiet else ""), unknowns)
    reported = (e["watch_ref"] for task in tasks for a in task.artifacts for e in a.value["items"])
    return with_check(tasks, each_once("every-item", map(_ref, expected), reported))


def _part(context: Context, item: Pinned) -> Part[Pinned]:
    takes = [("watch_items", item.id), *[("due", item.id)] * _is_due(item), *item.follow_up_room]
    return Part(item, takes, item_receipts.unknowns_of(context, item.scanned))


def _is_due(item: Pinned) -> bool:
    return item.scanned.is_incomplete and item.scanned.has_source


def _task(context: Context, no_change_reason: str, batch: list[Pinned]) -> Task:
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
            match_templates("report-matches-template", artifacts, freshness_report=FreshnessReport),
            policy_actions(entries, grounds),
        ),
        follow_ups=(*item_receipts.follow_ups(context, batch), *_check_due(context, batch, report)),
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


def _check_due(context: Context, batch: list[Pinned], report: Artifact) -> Iterator[FollowUp]:
    if due := list(filter(_is_due, batch)):
        pins = [each.watch_item.ref if each.watch_item else None for each in due]
        yield FollowUp(
            kind="verb.probe_source",
            template_id="freshness-checks.check-deprecations",
            title=f"Check upstream for the items that are due ({len(due)})",
            outcome=f"Run `{command(context, 'freshness', 'check', '--due')}` to record what "
            "upstream says of each.",
            why=f"No whole check within the max age: {', '.join(each.id for each in due)}",
            input_refs=refs_or_report(pins, report),
            priority=2,
        )
