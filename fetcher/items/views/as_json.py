"""`freshness list`, `check` and `scan` as JSON."""

from collections.abc import Iterator
from functools import partial

from msgspec import to_builtins
from msgspec.structs import asdict

from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.views import findings, first
from fetcher.output.as_json import in_pieces
from fetcher.run.context import Unknown


def scan(result: Scan, only_failing: bool = False) -> Iterator[str]:
    return in_pieces(result.as_of, **scan_fields(result, only_failing))


def scan_fields(result: Scan, only_failing: bool = False) -> dict[str, object]:
    return dict(  # noqa: C408
        first=list(map(_action_fields, first.actions(result))),
        counts=result.counts,
        fetches=result.fetches,
        items=(item_fields(each) for each in result.items if each.effect.fails or not only_failing),
        skipped=[
            {"name": each.name, "kind": each.kind, "reason": each.reason, "used_in": each.used_in}
            for each in result.skipped
        ],
        coverage=result.coverage,
        unknowns=result.unknowns,
        ignored=sum(any(why.by == "ignore" for why in each.effect.muted) for each in result.items),
        since=result.since,
        unchanged=result.unchanged,
        window=result.window,
    )


def _action_fields(action: first.Action) -> dict[str, object]:
    return {
        "priority": action.step.priority,
        "what": action.what,
        "why": action.why,
        "where": action.where,
        "command": action.command,
        "items": [each.item.id for each in action.step.items],
    }


def item_fields(scanned: ScannedItem) -> dict[str, object]:
    item, facts, verdict = scanned.item, scanned.facts, scanned.verdict
    return {
        "id": item.id,
        "kind": item.kind,
        "identity": item.identity,
        "pinned_version": item.pinned_version,
        "range": item.range,
        "resolved": facts.resolved,
        "used_in": item.used_in,
        "direct": item.direct,
        "development": item.development,
        "check": scanned.check,
        "last_checked": scanned.last_checked,
        "latest": facts.latest,
        "latest_in_cycle": facts.latest_in_cycle,
        "ends_on": verdict.ends_on,
        "license": verdict.recorded_license,
        "latest_license": facts.latest_license,
        "flags": verdict.flags,
        "action": verdict.action,
        "note": findings.note(scanned),
        "reasons": verdict.reasons,
        "fails": scanned.effect.fails,
        "muted": scanned.effect.muted,
        "changes": scanned.changes,
        "advisories": [
            asdict(each) | {"exploited": facts.is_exploited(each)}
            for each in facts.advisories or ()
        ],
        "notices": [
            # A vendor's own notice stays the record of the spec, which has no such field.
            to_builtins(record) | {"second_hand": True} if notice.second_hand else record
            for record, notice in zip(scanned.notices, verdict.notices, strict=True)
        ],
        "named_by": scanned.named_by,
        "behind": scanned.behind,
        "age_days": scanned.age_days,
        "via": scanned.via,
        "priority": scanned.priority,
        "fix": scanned.fix,
        "specs": facts.specs,
        "evidence": scanned.evidence,
        "unknowns": list(map(partial(Unknown, item.id), scanned.unknowns, scanned.unknown_kinds)),
    }
