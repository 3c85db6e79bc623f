"""Retirement and end-of-life dates as an iCalendar file (RFC 5545)."""

import re
from collections.abc import Iterator
from datetime import date

from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.views import findings
from fetcher.output.terminal import Layout, count, label, plain
from policies.base.digests import digest

_LONGEST_LINE = 75  # bytes


def render(scan: Scan, layout: Layout) -> str:
    events = (_event(e, e.verdict.ends_on) for e in scan.items if e.verdict.ends_on)
    lines = (
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Freshness//Freshness//EN"),
        "X-WR-CALNAME:Ends of life",
        *_warning(scan),
        *(line for event in events for line in event),
        "END:VCALENDAR",
    )
    return "".join(f"{_folded(line)}\r\n" for line in lines)


def _warning(scan: Scan) -> Iterator[str]:
    """An empty calendar must not pass for one with nothing in it to fear."""
    said = []
    if incomplete := sum(each.is_incomplete for each in scan.items) + len(scan.unchecked):
        what = count(incomplete, "item or file", "items or files")
        said.append(f"Incomplete: {what} not read in full as of {scan.as_of}.")
    if unnamed := sum(each.has_no_notice for each in scan.items):
        said.append(f"No notice: {count(unnamed, 'item')} that nothing names.")
    if said:
        yield f"X-WR-CALDESC:{_text(' '.join(said))}"


def _event(scanned: ScannedItem, day: date) -> Iterator[str]:
    item = scanned.item
    notice = next(each for each in scanned.facts.notices if each.removal_date == day)
    successor = notice.successor(scanned.as_of)
    details = (
        f"{'A catalogue' if notice.second_hand else 'Upstream'} says: {notice.what}",
        f"Replacement: {successor.name}" if successor else "",
        findings.advice(scanned) if scanned.verdict.notices else "",
        f"Used in: {', '.join(map(str, item.used_in))}",
        f"Source: {notice.source_url}",
    )
    yield "BEGIN:VEVENT"
    # The date is no part of it, so an end that is put off moves its event.
    yield f"UID:{digest(item.id)[:32]}@freshness"
    yield f"DTSTAMP:{_compact(scanned.last_checked or scanned.as_of)}T000000Z"
    yield f"DTSTART;VALUE=DATE:{_compact(day)}"
    yield f"SUMMARY:{_text(f'{label(item)} ends')}"
    yield "DESCRIPTION:" + "\\n".join(map(_text, filter(None, details)))
    yield "TRANSP:TRANSPARENT"
    yield "END:VEVENT"


def _compact(day: date) -> str:
    return day.isoformat().replace("-", "")


def _text(text: str) -> str:
    return re.sub(r"[\\;,]", r"\\\g<0>", plain(text))


def _folded(line: str) -> str:
    pieces, room = [""], _LONGEST_LINE
    for character in line:
        if (size := len(character.encode())) > room:
            pieces.append(" ")
            room = _LONGEST_LINE - 1
        pieces[-1] += character
        room -= size
    return "\r\n".join(pieces)
