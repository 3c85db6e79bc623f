"""`--format json`. The fields are a public contract, with schemas in docs/schemas/."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import asdict

from fetcher.reports import findings
from fetcher.verbs.common import Unknown
from policies.sightings import CHANGES

if TYPE_CHECKING:
    from fetcher.ledger import Version
    from fetcher.verbs.board_state import ScoreVersion
    from fetcher.verbs.flag import ScoreReport
    from fetcher.verbs.flagged_score import FlaggedScore
    from fetcher.verbs.inspect_source import Inspection
    from fetcher.verbs.replacements import Proposals
    from fetcher.verbs.scan import Scan, ScannedItem
    from fetcher.verbs.show_item import ItemHistory
    from fetcher.verbs.show_score import ScoreHistory
    from fetcher.verbs.tombstone import Burial
    from policies.marks import Marks

_SCHEMA = 1


def scan(result: Scan) -> str:
    return document(
        result.as_of,
        fetches=result.fetches,
        items=list(map(_item, result.items)),
        skipped=result.skipped,
        unknowns=[*result.unreadable, *result.remarks],
        ignored=sum(any(why.by == "ignore" for why in each.gate.muted) for each in result.items),
        since=result.since,
        unchanged=result.unchanged,
        window=result.window,
    )


def item_history(history: ItemHistory) -> str:
    checks = [
        {
            "checked_at": past.day,
            "version": past.version,
            **{
                name: value
                for name, value in _item(past.scanned).items()
                if name in ("check", "latest", "reasons", "action", "evidence", "unknowns")
            },
        }
        for past in history.checks
    ]
    return document(history.as_of, item=_item(history.now), history=checks, diff=history.diff)


def proposals(result: Proposals) -> str:
    return document(
        result.as_of,
        fetches=result.fetches,
        candidates=result.cards,
        without_replacement=result.unnamed,
        unknowns=result.unknowns,
    )


def burial(result: Burial) -> str:
    outcome = "tombstone_recorded" if result.is_new else "no_change"
    return document(result.as_of, id=result.id, outcome=outcome, tombstone=result.tombstone)


def scores(report: ScoreReport) -> str:
    counts = Counter((report.changes or {}).values())
    ranks = report.ranks
    return document(
        report.as_of,
        fetches=report.fetches,
        changes=None if report.changes is None else {name: counts[name] for name in CHANGES},
        scores=[score_fields(each) | {"rank": ranks.get(each.facts.id)} for each in report.scores],
        unknowns=[*report.unread, *report.remarks],
        since=report.since,
        window=report.window,
    )


def score_history(history: ScoreHistory) -> str:
    versions = [
        {
            "version": each.number,
            "recorded_at": each.day,
            "relations": _relations(each.value),
            "claim": each.value.sighting.claim,
        }
        for each in history.versions
    ]
    return document(
        history.as_of,
        score=score_fields(history.now),
        history=versions,
        marks=marks_of(history.marks),
        comparisons=[{"recorded_at": each.day, **asdict(each.value)} for each in history.trials],
    )


def marks_of(revisions: Iterable[Version[Marks]]) -> list[dict[str, object]]:
    return [{"revision": r.number, "committed_at": r.day, **asdict(r.value)} for r in revisions]


def inspection(result: Inspection) -> str:
    from fetcher.reports.inspection import toml_of

    tables = [
        {
            "index": number,
            "heading": table.heading,
            "rows": table.rows,
            "columns": [column.name for column in table.columns],
        }
        for number, table in enumerate(result.tables)
    ]
    starter = result.starter
    unreadable = starter.unreadable if starter else ()
    return document(
        result.as_of,
        fetches=result.fetches,
        url=result.url,
        format=result.format,
        tables=tables,
        preset=result.preset,
        leaderboard=toml_of(starter) if starter else None,
        unknowns=[*result.unknowns, *(Unknown(result.url, r) for r in unreadable)],
    )


def _item(scanned: ScannedItem) -> dict[str, object]:
    item, facts, verdict = scanned.item, scanned.facts, scanned.verdict
    return {
        "id": item.id,
        "kind": item.kind,
        "identity": item.identity,
        "pinned_version": item.pinned_version,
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
        "fails": scanned.gate.fails,
        "muted": scanned.gate.muted,
        "changes": scanned.changes,
        "advisories": facts.advisories or (),
        "notices": scanned.notices,
        "evidence": scanned.evidence,
        "unknowns": [Unknown(item.id, reason) for reason in scanned.unknowns],
    }


def score_fields(flagged: FlaggedScore) -> dict[str, object]:
    recorded = flagged.recorded
    return {
        "id": flagged.facts.id,
        "version": recorded.version if recorded else 1,
        "leaderboard": recorded.record.sighting.leaderboard if recorded else None,
        "observed_at": flagged.facts.observed_at,
        "missing": bool(recorded and recorded.missing),
        "flags": flagged.verdict.flags,
        "status": flagged.verdict.status,
        "changes": flagged.changes,
        "relations": [*_relations(recorded.record), *recorded.relations] if recorded else [],
        "our_value": flagged.facts.our_value,
        "score": flagged.score,
    }


def _relations(record: ScoreVersion) -> list[dict[str, str]]:
    if not record.supersedes:
        return []
    target = f"{record.sighting.id}@{record.supersedes}"
    return [{"type": "supersedes", "target": target, "note": record.why}]


def document(as_of: date, **fields: object) -> str:
    encoded = msgspec.json.encode({"schema": _SCHEMA, "as_of": as_of, **fields})
    text = msgspec.json.format(encoded).decode()
    # JSON lets these stand raw, and a terminal would obey them.
    return (
        re.sub("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda c: f"\\u{ord(c[0]):04x}", text)
        + "\n"
    )
