"""`freshness check` and `scan` as a table: what to do first, then the rest, cut to a screen."""

import re
import shlex
from collections.abc import Sequence
from itertools import groupby

from fetcher.items.scanned import Scan, ScannedItem
from fetcher.items.views import findings, first, summary
from fetcher.items.views.sections import Doubts, Outline, Section, is_routine, more, totals
from fetcher.output.terminal import Layout, Page, count, label, places

_MOST_ADVISORIES = 3
_MOST_LINES = 100
_COMMIT = re.compile(r"(?<=@)([0-9a-f]{12})[0-9a-f]{28}\b")
_DIGEST = re.compile(r"(?<=@sha256:)([0-9a-f]{12})[0-9a-f]{52}\b")
_ROWS_IF_LONG = (10, 3, 0)  # of each section, beside those that are never folded


def render(scan: Scan, layout: Layout) -> str:
    for room in _ROWS_IF_LONG:
        outline = Outline(scan, layout.show_all, room)
        table = _table(scan, outline, Page(layout))
        if not outline.is_brief or table.count("\n") <= _MOST_LINES:
            break
    return table


def _table(scan: Scan, outline: Outline, page: Page) -> str:
    page.heading(summary.headline(scan))
    _do_first(page, outline.actions)
    if scan.since and scan.items:
        page.heading(f"CHANGED SINCE {scan.since}")
        page.columns((label(each.item), "; ".join(each.changes)) for each in scan.by_priority)
    for section in outline.sections:
        _section(page, outline, section)
    page.section(
        f"NOT CHECKED ({len(scan.unchecked):,})", [e.reason for e in scan.unchecked], "magenta"
    )
    _could_not_tell(page, outline, scan)
    _in_development(page, outline)
    page.gap()
    for group, total in totals(outline):
        page.text(total, hang=2, colour={"up_to_date": "green", "no_notice": "yellow"}.get(group))
        if page.layout.show_all:
            page.columns((findings.title(each), _aside(each)) for each in outline.groups[group])
    for note in summary.notes(scan):
        page.text(note, hang=2)
    page.text(summary.outcome(scan), hang=2, colour="red" if scan.failures else None)
    return str(page)


def _do_first(page: Page, actions: Sequence[first.Action]) -> None:
    if actions:
        page.heading(first.TITLE.upper())
    for action in actions:
        number = f"{action.step.priority}."
        page.text(f"{number:3} {action.what}", hang=4)
        page.text("; ".join(filter(None, (action.why, action.where))), indent=4, hang=2)
        if action.command:
            page.command(action.command, indent=4)


def _section(page: Page, outline: Outline, section: Section) -> None:
    page.heading(f"{section.name.upper()} {section.counted}", section.colour)
    for each in filter(outline.is_in_full, section.rows):
        _in_full(page, each)
    one_liners = (each for each in section.rows if not outline.is_in_full(each))
    for _, alike in groupby(one_liners, key=lambda each: each.item.kind == "model"):
        rows = (_row(each, outline) for each in alike)
        page.columns(rows if page.layout.show_all else map(_with_short_digests, rows))
    if section.rest:
        page.text(section.rest, indent=2, hang=2)


def _in_full(page: Page, scanned: ScannedItem) -> None:
    page.columns([(findings.title(scanned), places(scanned.item.used_in), first.state(scanned))])
    lines = dict(zip(findings.sentences(scanned), findings.reasons(scanned), strict=True))
    advisories = [line for each, line in lines.items() if each.advisory]
    if len(advisories) > _MOST_ADVISORIES + 1 and not page.layout.show_all:
        show = f"freshness show {shlex.quote(label(scanned.item))}"
        advisories[_MOST_ADVISORIES:] = [f"{len(advisories) - _MOST_ADVISORIES} more: `{show}`."]
    others = [line for each, line in lines.items() if not each.advisory]
    at = int(scanned.tombstone is not None)
    unknowns = (f"Could not tell: {unknown}" for unknown in scanned.unknowns)
    for line in (*others[:at], *advisories, *others[at:], *unknowns):
        page.text(line, indent=4, hang=2)
    page.text(f"-> {findings.advice(scanned)}", indent=4, hang=3)


def _row(scanned: ScannedItem, outline: Outline) -> tuple[str, ...]:
    title, where = findings.title(scanned), places(scanned.item.used_in)
    role = ", development" * scanned.item.development
    if is_routine(scanned):
        return title, f"-> {_offer(scanned)}{role}", where
    if not outline.is_brief:
        return title, findings.end_of_support(scanned) + role, where
    to = scanned.fix.to if scanned.fix else scanned.successor and scanned.successor.name
    return title, first.state(scanned, has_date=False), f"-> {to}" if to else ""


def _with_short_digests(row: Sequence[str]) -> list[str]:
    """The start of a commit still names it. That of an image's digest does not."""
    return [_DIGEST.sub(r"\1…", _COMMIT.sub(r"\1", cell)) for cell in row]


def _offer(scanned: ScannedItem) -> str:
    facts = scanned.facts
    if facts.is_latest_faulty:
        return f"wait: {facts.latest} has an advisory"
    if scanned.too_new_until:
        return f"{facts.latest}, from {scanned.too_new_until}"
    if facts.latest_in_cycle in (None, facts.latest, scanned.item.pinned_version):
        return str(facts.latest)
    return f"{facts.latest} (in this cycle: {facts.latest_in_cycle})"


def _could_not_tell(page: Page, outline: Outline, scan: Scan) -> None:
    if unknown := outline.groups["unknown"]:
        page.heading(f"COULD NOT TELL ({len(unknown):,})", "magenta")
        _doubts(page, outline, outline.doubts(is_of_unknown=True))
    else:
        page.gap()
    unread = outline.unread
    _fold(page, "Never checked", unread["never"], "Run `freshness check`.")
    _fold(page, "Check overdue", unread["overdue"], "Run `freshness check --due`.")
    if deferred := unread["deferred"]:
        why = "; ".join(dict.fromkeys(each.deferred for each in deferred if each.deferred))
        _fold(page, "Deferred", deferred, f"Not read, as {why}. To finish:")
        cap = f" --max-fetches {scan.fetches_to_finish}" if scan.fetches_to_finish else ""
        page.command(page.layout.command + cap)
    if others := outline.doubts(is_of_unknown=False):
        page.heading("COULD NOT TELL, of items that are counted elsewhere", "magenta")
        _doubts(page, outline, others)


def _doubts(page: Page, outline: Outline, groups: Sequence[Doubts]) -> None:
    # These take several lines each.
    shown = groups[: 1 + outline.room // 3 if outline.is_brief else outline.room]
    for items, texts in shown:
        check = "" if items[0].check == "ok" else items[0].check
        if items[1:] and not page.layout.show_all:
            page.columns([(first.some([label(each.item) for each in items]), check)])
        else:
            page.columns((label(each.item), places(each.item.used_in), check) for each in items)
        for text in texts:
            page.text(text, indent=4, hang=2)
    if rest := sum(len(each.items) for each in groups[len(shown) :]):
        page.text(more(rest), indent=2)


def _in_development(page: Page, outline: Outline) -> None:
    if not (group := outline.in_development):
        return
    page.heading(f"ONLY IN TESTS AND EXAMPLES ({len(group):,}): {findings.IN_DEVELOPMENT}")
    shown = outline.shown_in_development
    page.columns((label(e.item), findings.gist(e), places(e.item.used_in)) for e in shown)
    if rest := outline.rest_in_development:
        page.text(rest, indent=2, hang=2)


def _fold(page: Page, title: str, group: Sequence[ScannedItem], then: str) -> None:
    if group:
        elsewhere = sum(each.group != "unknown" for each in group)
        also = f", {elsewhere:,} of them counted by earlier findings" * bool(elsewhere)
        page.text(f"{title}: {count(len(group), 'item')}{also}. {then}", hang=2, colour="yellow")
    if page.layout.show_all:
        page.columns((label(each.item), places(each.item.used_in)) for each in group)


def _aside(scanned: ScannedItem) -> str:
    return scanned.effect.muted[0].note if scanned.effect.is_quiet else places(scanned.item.used_in)
