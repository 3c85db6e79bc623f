"""`freshness ledger verify`: every digest, every reference, and every quote against its body."""

import html
import json
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

import msgspec

from fetcher.base.errors import LedgerError
from fetcher.documents.base import UnexpectedDocument
from fetcher.ledger import Ledger
from fetcher.ledger.store import Histories
from fetcher.notices.sections import HYPHENS
from fetcher.output.terminal import Layout, Page, count
from fetcher.run.context import Context
from fetcher.sources.page_requests import outline_in
from fetcher.transfer.kinds import Kinds, flaws
from fetcher.transfer.move import Totals, require_ledger, without_leases
from fetcher.web.messages import Response, decode
from policies.items.facts import Notice

K = TypeVar("K")
V = TypeVar("V")
Finding = Literal["found", "state_only", "from_headers", "not_found", "undecided"]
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


class _Citation(NamedTuple):
    """A body that must be stored."""

    sha256: str
    place: str  # the record that needs it
    notice: Notice | None  # that quotes it


class _Quotes(NamedTuple):
    counts: dict[Finding, int]
    damage: list[str]
    unknowns: list[str]


def verify(context: Context, kinds: Kinds) -> Verified:
    require_ledger(context)
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        damage = ledger.faults()
        histories, unreadable = _readable(ledger.subjects(), lambda each: ledger.history(*each))
        damage += [*unreadable, *flaws(histories, kinds)]
        stored = ledger.body_digests()
        whole, unreadable = _readable(stored, lambda sha256: len(ledger.body(sha256) or b""))
        quotes = _check_quotes(set(_citations(histories, kinds)), whole, ledger)
        damage += [*unreadable, *quotes.damage]
    return Verified(
        as_of=context.as_of,
        versions=sum(len(each.versions) for each in without_leases(histories).values()),
        checks=sum(len(each.checks) for each in histories.values()),
        bodies=len(stored),
        quotes=quotes.counts,
        damage=tuple(sorted(set(damage))),
        unknowns=tuple(sorted(set(quotes.unknowns))),
    )


def _readable(keys: Iterable[K], read: Callable[[K], V]) -> tuple[dict[K, V], list[str]]:
    """What could be read, and the errors of the rest."""
    found, errors = {}, []
    for key in keys:
        try:
            found[key] = read(key)
        except LedgerError as error:
            errors.append(str(error))
    return found, errors


def _check_quotes(citations: set[_Citation], whole: Container[str], ledger: Ledger) -> _Quotes:
    """`whole` has the digests of the undamaged bodies."""
    quotes = _Quotes(dict.fromkeys(_FINDINGS, 0), [], [])
    for sha256, place, notice in sorted(citations, key=lambda each: (each.sha256, each.place)):
        if sha256 not in whole:
            quotes.damage.append(f"{place}: its body {sha256[:12]} is lost or damaged")
            if notice:
                quotes.counts["not_found"] += 1
        elif notice:
            finding = find_quote(notice, ledger.body(sha256) or b"")
            quotes.counts[finding] += 1
            where = f"the stored body {sha256[:12]} of {notice.source_url}"
            if finding == "not_found":
                quotes.damage.append(f"{place}: the quote {notice.what!r} is not in {where}")
            elif finding == "undecided":
                quotes.unknowns.append(f"{place}: {where} cannot be parsed here")
    return quotes


def _citations(histories: Histories, kinds: Kinds) -> Iterator[_Citation]:
    for (kind, name), history in histories.items():
        for version in history.versions:
            with suppress(msgspec.DecodeError):  # `flaws` names it
                for sha256, notice in kinds[kind].cited_bodies(kinds[kind].decode(version)):
                    yield _Citation(sha256, f"{kind} {name}", notice)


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


def find_quote(notice: Notice, body: bytes) -> Finding:
    if notice.state == "sunsetting":
        return "from_headers"
    if notice.what == notice.state:
        return "state_only"
    # Passages and cells come from different places, and a long quote is cut.
    pieces = [_bare(each) for each in re.split(r"…| \| ", notice.what)]
    missing = [each for each in pieces if not any(each in text for text in _as_data(body))]
    # An OpenAPI document that an endpoint served has no content type on record.
    if missing and (notice.content_type is not None or notice.state == "retiring"):
        try:
            text = _as_page(body, notice.source_url, notice.content_type or "")
        except (UnexpectedDocument, UnicodeError, LookupError):
            return "undecided"
        missing = [each for each in missing if each not in text]
    return "not_found" if missing else "found"


def _bare(text: str) -> str:
    return re.sub(r"[\s`]+", "", text.translate(HYPHENS))


@lru_cache(maxsize=1)  # notices come sorted by body
def _as_data(body: bytes) -> list[str]:
    """The body as it is, and without the escapes of JSON and XML or the comment marks of go.mod."""
    text = decode(body)
    spellings = [text, html.unescape(text), re.sub(r"(?m)^\s*//", "", text)]
    with suppress(ValueError, RecursionError):
        spellings.append(",".join(_strings(json.loads(text))))
    return [_bare(each) for each in dict.fromkeys(spellings)]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


@lru_cache(maxsize=1)
def _as_page(body: bytes, url: str, content_type: str) -> str:
    outline = outline_in(Response(url, 200, {"content-type": content_type}, body, 0), None)
    operations = outline.api.operations if outline.api else ()
    return _bare("".join([*outline.lines(), *(e.path + e.description for e in operations)]))
