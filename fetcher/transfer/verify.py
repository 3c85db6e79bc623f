"""`freshness ledger verify`: every digest, every reference, and every quote against its body."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from fetcher.base.errors import LedgerError
from fetcher.ledger import Ledger
from fetcher.ledger.store import Histories
from fetcher.output.terminal import Layout, Page, count
from fetcher.run.context import Context
from fetcher.transfer.kinds import Kinds, flaws
from fetcher.transfer.move import Totals, require_ledger, without_leases
from fetcher.transfer.quotes import Finding, find
from policies.items.facts import Notice

_FINDINGS: dict[Finding, str] = {
    "found": "quoted from the stored body",
    "state_only": "only a state, with no words to compare",
    "from_headers": "from HTTP headers, which are not stored",
    "not_found": "not found in a stored body",
    "undecided": "undecided",
}


class Verified(Totals, frozen=True, kw_only=True):
    quotes: dict[Finding, int]
    damage: tuple[str, ...]
    unknowns: tuple[str, ...]


def verify(context: Context, kinds: Kinds) -> Verified:
    require_ledger(context)
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        damage = ledger.faults()
        histories: Histories = {}
        for subject in ledger.subjects():
            try:
                histories[subject] = ledger.history(*subject)
            except LedgerError as error:
                damage.append(str(error))
        damage += flaws(histories, kinds)
        stored, whole = ledger.body_digests(), set()
        for sha256 in stored:
            try:
                ledger.body(sha256)
                whole.add(sha256)
            except LedgerError as error:
                damage.append(str(error))
        found = dict.fromkeys(_FINDINGS, 0)
        unknowns = []
        citations = set(_citations(histories, kinds))
        for sha256, place, notice in sorted(citations, key=lambda each: each[:2]):
            if sha256 not in whole:
                damage.append(f"{place}: its body {sha256[:12]} is lost or damaged")
                found["not_found"] += notice is not None
            elif notice:
                found[finding := find(notice, ledger.body(sha256) or b"")] += 1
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
        quotes=found,
        damage=tuple(sorted(set(damage))),
        unknowns=tuple(sorted(set(unknowns))),
    )


def _citations(histories: Histories, kinds: Kinds) -> Iterator[tuple[str, str, Notice | None]]:
    """Each body that must be stored: its digest, what needs it, and the notice that quotes it."""
    for (kind, name), history in histories.items():
        for version in history.versions:
            with suppress(msgspec.DecodeError):  # `flaws` names it
                for sha256, notice in kinds[kind].cited_bodies(kinds[kind].decode(version)):
                    yield sha256, f"{kind} {name}", notice


def as_table(result: Verified, layout: Layout) -> str:
    page = Page(layout)
    for title, lines in (("Damage", result.damage), ("Could not tell", result.unknowns)):
        if lines:
            page.heading(f"{title} ({len(lines)})", "red")
            for line in lines:
                page.text(line, indent=2, hang=2)
            page.gap()
    verdict = "Damaged" if result.damage else "Incomplete" if result.unknowns else "Intact"
    page.heading(f"{verdict}: {result}")
    for finding, number in result.quotes.items():
        if number:
            page.text(f"{count(number, 'notice')}: {_FINDINGS[finding]}", indent=2)
    return str(page)
