"""`freshness ledger verify`: every digest, every reference, and every quote against its body."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

import msgspec
from msgspec import Struct

from fetcher.base.errors import LedgerError
from fetcher.evaluators.state import BUNDLE
from fetcher.items.item_state import KIND as ITEM
from fetcher.ledger import Ledger
from fetcher.ledger.history import Histories
from fetcher.run.context import Context
from fetcher.transfer import quotes
from fetcher.transfer.move import require_ledger, without_leases
from fetcher.transfer.shapes import decoded, flaws
from policies.items.facts import Notice


class Quotes(Struct, frozen=True):
    found: int = 0
    state_only: int = 0
    from_headers: int = 0
    not_found: int = 0
    undecided: int = 0


class Verified(Struct, frozen=True, kw_only=True):
    as_of: date
    versions: int
    checks: int
    bodies: int
    quotes: Quotes
    damage: tuple[str, ...]
    unknowns: tuple[str, ...]


def verify(context: Context) -> Verified:
    require_ledger(context)
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        damage = ledger.faults()
        histories: Histories = {}
        for subject in ledger.subjects():
            try:
                histories[subject] = ledger.history(*subject)
            except LedgerError as error:
                damage.append(str(error))
        damage += flaws(histories)
        stored, whole = ledger.body_digests(), set()
        for sha256 in stored:
            try:
                ledger.body(sha256)
                whole.add(sha256)
            except LedgerError as error:
                damage.append(str(error))
        found: Counter[str] = Counter()
        unknowns = []
        for sha256, place, notice in sorted(set(_citations(histories)), key=lambda each: each[:2]):
            if sha256 not in whole:
                damage.append(f"{place}: its body {sha256[:12]} is lost or damaged")
                found["not_found"] += notice is not None
            elif notice:
                found[finding := quotes.find(notice, ledger.body(sha256) or b"")] += 1
                where = f"the stored body {sha256[:12]} of {notice.source_url}"
                if finding == "not_found":
                    damage.append(f"{place}: the quote {notice.what!r} is not in {where}")
                elif finding == "undecided":
                    unknowns.append(f"{place}: {where} cannot be parsed here")
    return Verified(
        as_of=context.as_of,
        versions=sum(len(each.versions) for each in without_leases(histories).values()),
        checks=sum(len(each.checks) for each in histories.values()),
        bodies=len(stored),
        quotes=Quotes(**found),
        damage=tuple(sorted(set(damage))),
        unknowns=tuple(sorted(set(unknowns))),
    )


def _citations(histories: Histories) -> Iterator[tuple[str, str, Notice | None]]:
    """Each body that must be stored: its digest, what needs it, and the notice that quotes it."""
    for (kind, name), history in histories.items():
        place = f"{kind} {name}"
        for version in history.versions if kind in (ITEM, BUNDLE) else ():
            try:
                value = decoded(kind, version.json)
            except msgspec.DecodeError:
                continue  # `flaws` names it
            if kind == BUNDLE:
                yield from ((sha256, place, None) for sha256 in value.values())
            elif facts := value.facts:
                yield from ((each.content_sha256 or "", place, each) for each in facts.notices)
                if facts.text:
                    yield facts.text.sha256, place, None
