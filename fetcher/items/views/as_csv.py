"""A scan as CSV: a row for each item, the most urgent first, and one for each unread manifest."""

from collections.abc import Mapping

from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.views import findings
from fetcher.output.escaping import csv_table
from fetcher.output.terminal import Layout
from policies.items.severity import worst

_COLUMNS = (
    *("id", "kind", "pinned_version", "used_in", "check", "last_checked", "latest", "ends_on"),
    *("action", "reasons", "fails", "advisories", "replacement", "notice", "source_url", "note"),
    *("unknowns", "changes", "named_by", "range", "resolved"),
    *("priority", "severity", "exploited", "development", "fix", "command"),
)


def render(scan: Scan, layout: Layout) -> str:
    unread = (
        {"id": str(m.place), "kind": "manifest", "unknowns": m.reason} for m in scan.unchecked
    )
    rows: list[Mapping[str, object]] = [*map(_row, scan.by_priority), *unread]
    return csv_table(_COLUMNS, ([row.get(name) for name in _COLUMNS] for row in rows))


def _row(scanned: ScannedItem) -> dict[str, object]:
    item, verdict = scanned.item, scanned.verdict
    notice = next(iter(verdict.notices), None)
    return {
        "id": item.id,
        "kind": item.kind,
        "pinned_version": item.pinned_version,
        "range": item.range,
        "resolved": scanned.facts.resolved,
        "used_in": " ".join(map(str, item.used_in)),
        "check": scanned.check,
        "last_checked": scanned.last_checked,
        "latest": scanned.facts.latest,
        "ends_on": verdict.ends_on,
        "action": verdict.action,
        "reasons": " ".join(verdict.reasons),
        "fails": " ".join(scanned.effect.fails),
        "advisories": " ".join(each.id for each in scanned.facts.advisories or ()),
        "replacement": scanned.successor and scanned.successor.name,
        "notice": notice and notice.what,
        "source_url": notice and notice.source_url,
        "named_by": " ".join(scanned.named_by),
        "note": findings.note(scanned),
        "unknowns": "; ".join(scanned.unknowns),
        "changes": "; ".join(scanned.changes),
        "priority": scanned.priority,
        "severity": worst({each.severity for each in scanned.advisories}),
        "exploited": " ".join(e.id for e in scanned.advisories if scanned.facts.is_exploited(e)),
        "development": "true" if item.development else "false",
        "fix": scanned.fix and scanned.fix.to,
        "command": scanned.fix and scanned.fix.command,
    }
