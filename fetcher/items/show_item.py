"""`freshness show`: one item's history and evidence."""

from datetime import date
from difflib import unified_diff
from itertools import groupby
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from fetcher.items.item_state import KIND, ItemState
from fetcher.items.scan import scan_item
from fetcher.items.scanned import ScannedItem
from fetcher.items.views import findings
from fetcher.items.views.as_json import item_fields
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Check, Ledger
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count, label
from fetcher.run.context import Context, only


class PastCheck(Struct, frozen=True):
    version: int
    scanned: ScannedItem  # as a scan on its day saw it


class ItemHistory(Struct, frozen=True):
    now: ScannedItem
    checks: tuple[PastCheck, ...]  # newest first
    diff: tuple[str, ...]  # of a watched page's text


def show_item(context: Context, part: str) -> ItemHistory:
    watched = watched_items(context)
    item = watched.items[only(part, watched.select([part]), "watched item")]
    with Ledger.open(context.root) as ledger:
        checks = ledger.checks(KIND, item.id, context.as_of, ItemState)
        diff = _diff(ledger, checks)

    def scanned_on(day: date, check: Check[ItemState] | None) -> ScannedItem:
        return scan_item(replace(context, as_of=day), watched.tombstone_index, item, check)

    past = tuple(PastCheck(each.version.number, scanned_on(each.day, each)) for each in checks)
    return ItemHistory(scanned_on(context.as_of, checks[0] if checks else None), past, diff)


def _diff(ledger: Ledger, checks: list[Check[ItemState]]) -> tuple[str, ...]:
    """From the accepted text or, if this ledger never saw that, from the last different one."""
    facts = ((check.day, check.version.value.facts) for check in checks)
    texts = [(day, each.text) for day, each in facts if each and each.text]
    if not texts or texts[0][1].sha256.startswith(texts[0][1].accepted or ""):
        return ()
    new_day, new = texts[0]
    others = [(day, text.sha256) for day, text in texts if text.sha256 != new.sha256]
    others.sort(key=lambda other: not other[1].startswith(new.accepted or ""))
    if not others:
        return ()
    old_day, old_sha256 = others[0]
    lines = ((ledger.body(each) or b"").decode().split("\n") for each in (old_sha256, new.sha256))
    return tuple(
        unified_diff(next(lines), next(lines), str(old_day), str(new_day), n=1, lineterm="")
    )


def as_table(history: ItemHistory, layout: Layout) -> str:
    page = Page(layout)
    now = history.now
    item, facts, verdict = now.item, now.facts, now.verdict
    unknown = "unknown" if findings.has_releases(now) else None
    page.heading(f"{label(item)} as of {now.as_of}")
    page.fields(
        [
            ("Used in", list(item.used_in)),
            ("Needed by", item.noun_ref),
            ("Brought in by", " > ".join(map(unquote, now.via))),
            ("Check", now.check),
            ("Named by", list(now.named_by) or "nothing that was read"),
            ("Last answer", now.last_checked or "none"),
            ("Range", item.range),
            ("Resolves to", facts.resolved),
            ("Latest", facts.latest or unknown),
            ("Behind by", now.behind and f"a {now.behind} release"),
            ("Pin released", facts.released_on),
            (
                "In its cycle",
                facts.latest_in_cycle if facts.latest_in_cycle != facts.latest else None,
            ),
            ("Ends on", verdict.ends_on),
            ("Paid support", next((n.extended_until for n in facts.notices), None)),
            ("Licence", verdict.recorded_license or unknown),
            ("Advisories", unknown if facts.advisories is None else len(facts.advisories)),
            ("Reasons", ", ".join(verdict.reasons)),
            ("Action", verdict.action),
        ]
    )
    if verdict.reasons:
        page.section("FINDINGS", list(findings.reasons(now)))
        page.text(f"-> {findings.advice(now)}", indent=2, hang=3)
    if history.diff:
        page.heading("WHAT CHANGED")
    for line in history.diff:
        page.text(line, indent=2, hang=2, colour={"+": "green", "-": "red"}.get(line[:1]))
    page.section("COULD NOT TELL", now.unknowns)
    if now.evidence:
        page.heading("EVIDENCE")
    for evidence in now.evidence:
        page.text(evidence.url, indent=2, hang=2)
        page.fields(
            [("read", evidence.retrieved_at), ("sha256", evidence.content_sha256)], indent=4
        )
    if history.checks:
        page.heading("HISTORY")
    for summary, alike in groupby(history.checks, _summary):
        days = [check.scanned.as_of for check in alike]
        repeats = f" ({count(len(days), 'check')} since {days[-1]})" if days[1:] else ""
        page.text(f"{days[0]}  {summary}{repeats}", indent=2, hang=12)
    return str(page)


def _summary(check: PastCheck) -> str:
    scanned = check.scanned
    if scanned.check == "source_unreachable":
        return f"source_unreachable: {scanned.unknowns[0]}"
    versions = {"resolved": scanned.facts.resolved, "latest": scanned.facts.latest}
    said = [f"{name} {version}" for name, version in versions.items() if version]
    return ": ".join(filter(None, (scanned.check, ", ".join([*said, *scanned.verdict.reasons]))))


def as_json(history: ItemHistory) -> str:
    now, checks = history.now, list(map(_past_fields, history.checks))
    return document(now.as_of, item=item_fields(now), history=checks, diff=history.diff)


def _past_fields(past: PastCheck) -> dict[str, object]:
    fields = item_fields(past.scanned)
    names = ("check", "resolved", "latest", "action", "reasons", "evidence", "unknowns")
    kept = {name: fields[name] for name in names}
    return {"checked_at": past.scanned.as_of, "version": past.version} | kept
