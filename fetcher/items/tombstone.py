"""`freshness tombstone`: reread an item's stored evidence, and record a do-not-use version."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from fetcher.base.errors import Blocked
from fetcher.documents.base import UnexpectedDocument
from fetcher.items import tombstone_file
from fetcher.items.item_state import KIND as ITEM
from fetcher.items.item_state import ItemState
from fetcher.items.scan import scan_item
from fetcher.items.scanned import ScannedItem
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.models import witnesses
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page
from fetcher.run.context import Context, Evidence, only
from fetcher.sources import deprecation_page
from fetcher.web.messages import Response
from policies.base.records import cut, fitted
from policies.items.acceptance import evidence_cited
from policies.items.facts import Facts, Notice
from policies.items.item import spelt
from policies.items.records import Tombstone
from policies.items.tombstones import TombstoneIndex, version_of
from policies.receipts.envelope import Acceptance, Task, artifact, judgment, match_templates

KIND = "tombstone"
_MOST_EVIDENCE = 10
_LONGEST_EVIDENCE = 400


class TombstoneResult(Struct, frozen=True):
    as_of: date
    id: str
    tombstone: Tombstone
    is_new: bool
    checked_as: str = ""  # the id of the item whose checks are its evidence


class _Finding(NamedTuple):
    reason: str
    quote: str
    evidence: Evidence

    def __str__(self) -> str:
        read = self.evidence
        source = f" ({read.url}, read {read.retrieved_at[:10]}, sha256 {read.content_sha256})"
        quote = cut(self.quote, max(60, _LONGEST_EVIDENCE - len(source)))
        return cut(quote + source, _LONGEST_EVIDENCE)


def tombstone(context: Context, part: str) -> TombstoneResult:
    watched = watched_items(context)
    item = watched.items[only(part, watched.select([part]), "watched item")]
    if existing := watched.tombstone_index.covering(item, date.max):
        return TombstoneResult(context.as_of, item.id, existing, is_new=False)
    if context.as_of > context.today:
        raise Blocked(f"--as-of {context.as_of} is in the future; a tombstone states what is so")
    with Ledger.open(context.root) as ledger:
        check = ledger.last_check(ITEM, item.id, context.as_of, ItemState)
        scanned = scan_item(context, watched.tombstone_index, item, check)
        item = scanned.judged  # a tombstone is for a release, never for a range
        if existing := watched.tombstone_index.covering(item, date.max):
            return TombstoneResult(context.as_of, item.id, existing, is_new=False)
        findings = [*_advisories(scanned, ledger), *_notices(scanned, ledger, context.as_of)]
        if not findings:
            raise Blocked(f"no tombstone for {spelt(item.id)}: {_why_not(scanned)}")
        fields = {
            "subject": item.subject,
            "version": version_of(item),
            "reason": findings[0].reason,
            "evidence": list(map(str, findings[:_MOST_EVIDENCE])),
            "replacement": _replacement(scanned),
            "recorded_at": str(context.as_of),
        }
        record = Tombstone(**fitted(fields, Tombstone))
        # The ledger's lock also makes writers of the file take turns.
        with ledger.transaction():
            in_file = TombstoneIndex(tombstone_file.read(context.root))
            if existing := in_file.covering(item, date.max):
                return TombstoneResult(context.as_of, item.id, existing, is_new=False)
            ledger.append(KIND, item.id, record, context.as_of, ledger.head(KIND, item.id))
            tombstone_file.add(context.root, record)
    return TombstoneResult(context.as_of, item.id, record, is_new=True, checked_as=scanned.item.id)


def _advisories(scanned: ScannedItem, ledger: Ledger) -> Iterator[_Finding]:
    bodies = {each: ledger.body(each.content_sha256) or b"" for each in scanned.evidence}
    for advisory in scanned.facts.advisories or ():
        if source := next((e for e, body in bodies.items() if advisory.id.encode() in body), None):
            quote = ": ".join(filter(None, (advisory.id, advisory.summary)))
            yield _Finding("security_advisory", quote, source)


def _notices(scanned: ScannedItem, ledger: Ledger, as_of: date) -> Iterator[_Finding]:
    for recorded in scanned.verdict.notices:
        evidence = next(e for e in scanned.evidence if e.content_sha256 == recorded.content_sha256)
        body = ledger.body(evidence.content_sha256)
        notice = None if body is None else _reread(scanned, recorded, body)
        if notice and notice.applies(as_of):
            reason = "end_of_life" if notice.has_ended(as_of) else "deprecated"
            yield _Finding(reason, notice.what, evidence)


def _reread(scanned: ScannedItem, recorded: Notice, body: bytes) -> Notice | None:
    """An index states its notice for the very version. A page has to be understood again."""
    if recorded.content_type is None:
        return recorded
    item = scanned.item
    response = Response(recorded.source_url, 200, {"content-type": recorded.content_type}, body, 0)
    try:
        if item.kind == "model" and not item.purl_type:
            return witnesses.notice_in(item, recorded.about, response)
        return next(iter(deprecation_page.facts_in(item, response).notices), None)
    except UnexpectedDocument:
        return None


def _why_not(scanned: ScannedItem) -> str:
    facts = scanned.facts
    if scanned.verdict.notices or facts.advisories:
        return "the stored evidence, read again, does not cover this version; run `freshness check`"
    if not scanned.evidence:
        return "no evidence is recorded for it; run `freshness check`"
    if scanned.verdict.ends_on:
        return f"upstream supports it until {scanned.verdict.ends_on}"
    doubt = f" ({scanned.unknowns[0]})" if scanned.unknowns else ""
    return f"no recorded notice or advisory covers this version{doubt}"


def _replacement(scanned: ScannedItem) -> str:
    if successor := scanned.successor:
        return successor.name
    if scanned.fix and all(notice.scope == "release" for notice in scanned.verdict.notices):
        return f"{scanned.item.name} {scanned.fix.to}"
    return "none: upstream names no replacement"


def as_table(result: TombstoneResult, layout: Layout) -> str:
    page, record = Page(layout), result.tombstone
    done = "Recorded a tombstone" if result.is_new else "There is a tombstone already"
    page.heading(f"{done} for {spelt(result.id)}")
    page.fields(
        [
            ("Reason", record.reason),
            ("Replacement", record.replacement),
            ("Recorded", record.recorded_at),
            *(("Evidence", each) for each in record.evidence),
        ]
    )
    if result.is_new:
        page.gap()
        page.text(f"Commit {tombstone_file.FILE_NAME}: this version then fails every scan.")
    return str(page)


def as_json(result: TombstoneResult) -> str:
    outcome = "tombstone_recorded" if result.is_new else "no_change"
    return document(result.as_of, id=result.id, outcome=outcome, tombstone=result.tombstone)


def as_receipt(context: Context, result: TombstoneResult) -> list[Task]:
    record = result.tombstone
    with Ledger.open(context.root) as ledger:
        # A tombstone that came with the project's file is in no ledger.
        version = ledger.head(KIND, result.id) or 1
        check = ledger.last_check(ITEM, result.checked_as or result.id, result.as_of, ItemState)
    printed = artifact("tombstone", KIND, result.id, record, version)
    if result.is_new:
        facts = (check and check.version.value.facts) or Facts()
        cited = evidence_cited(printed.value["evidence"], facts)
    else:
        cited = Acceptance("evidence-cited", "not_run", "This run wrote no evidence.")
    task = Task(
        ready_outcome="tombstone_recorded",
        summary=f"Do not use {result.id}: {record.reason}. Replacement: {record.replacement}",
        artifacts=(printed,),
        checks=(
            match_templates("tombstone-matches-template", [printed], tombstone=Tombstone),
            cited,
            judgment("version-covered"),
        ),
        no_change_reason="" if result.is_new else f"Its tombstone is of {record.recorded_at}.",
    )
    return [task]
