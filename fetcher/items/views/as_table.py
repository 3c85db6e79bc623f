"""`freshness check` and `scan` as a table: worst first, and what is current in one line."""

from collections.abc import Sequence

from msgspec.structs import replace

from fetcher.items.scan import Scan, ScannedItem
from fetcher.items.views import findings, summary
from fetcher.output.terminal import Layout, Page, count, label, places
from policies.items.freshness import ACTIONS

_MOST_ADVISORIES = 3
_MOST_UNKNOWNS = 20


def render(scan: Scan, layout: Layout) -> str:
    page = Page(layout)
    page.heading(summary.headline(scan))
    if scan.since and scan.items:
        page.heading(f"CHANGED SINCE {scan.since}")
        page.columns((label(each.item), "; ".join(each.changes)) for each in scan.items)
    found = findings.with_findings(scan)
    loud = replace(scan, items=tuple(e for e in scan.items if not e.effect.is_quiet))
    for action, (name, meaning, colour) in findings.HEADINGS.items():
        if group := [each for each in found if each.verdict.action == action]:
            page.heading(f"{name} ({len(group):,}): {meaning}", colour)
            _findings(page, group)
    if ending := findings.ending_soon(scan):
        page.heading(f"ENDING SOON ({len(ending):,})", "yellow")
        page.columns(
            (label(each.item), findings.end_of_support(each), places(each.item.used_in))
            for each in ending
        )
    _could_not_tell(page, loud, explained={e.item.id for e in found if not _is_one_line(e)})
    _in_development(page, findings.in_development(scan))
    page.gap()
    _not_checked(page, loud)
    _fold(page, "No notice", findings.without_notice(scan), f" {findings.NO_NOTICE}", "yellow")
    _fold(page, "Up to date", findings.up_to_date(scan), "", "green")
    for note in summary.notes(scan):
        page.text(note, hang=2)
    if layout.show_all:
        muted = ((e.item, e.effect.muted[0]) for e in scan.items if e.effect.is_quiet)
        page.columns((label(item), why.note) for item, why in muted if why.by != "development")
    return str(page)


def _is_one_line(scanned: ScannedItem) -> bool:
    only_behind = set(scanned.verdict.reasons) <= {"newer_upstream_version", "older_than_max_age"}
    return only_behind and not scanned.facts.text


def _findings(page: Page, group: Sequence[ScannedItem]) -> None:
    in_full = [each for each in group if not _is_one_line(each)]
    in_full.sort(key=lambda each: (-len(each.facts.advisories or ()), not each.item.direct))
    for each in in_full:
        page.columns([(findings.title(each), places(each.item.used_in))])
        reasons = list(findings.reasons(each))
        advisories = len(each.facts.advisories or ())
        if advisories > _MOST_ADVISORIES + 1 and not page.layout.show_all:
            more = f"{advisories - _MOST_ADVISORIES} more: `freshness show {each.item.name}`."
            first = int(each.tombstone is not None)
            reasons[first + _MOST_ADVISORIES : first + advisories] = [more]
        for line in (*reasons, *(f"Could not tell: {unknown}" for unknown in each.unknowns)):
            page.text(line, indent=4, hang=2)
        page.text(f"-> {findings.advice(each)}", indent=4, hang=3)
    page.columns(
        (findings.title(each), f"-> {_offer(each)}", places(each.item.used_in))
        for each in sorted(filter(_is_one_line, group), key=lambda each: not each.item.direct)
    )


def _offer(scanned: ScannedItem) -> str:
    facts = scanned.facts
    if facts.latest_in_cycle in (None, facts.latest, scanned.item.pinned_version):
        return str(facts.latest)
    return f"{facts.latest} (in this cycle: {facts.latest_in_cycle})"


def _could_not_tell(page: Page, scan: Scan, explained: set[str]) -> None:
    unsure = [
        each
        for each in scan.items
        if each.unknowns and each.check != "deferred" and each.item.id not in explained
    ]
    if not (unsure or scan.unchecked):
        return
    page.heading(f"COULD NOT TELL ({len(unsure) + len(scan.unchecked):,})", "magenta")
    for manifest in scan.unchecked:
        page.text(manifest.reason, indent=2, hang=2)
    unsure.sort(key=lambda each: each.check == "ok")
    shown = unsure if page.layout.show_all else unsure[:_MOST_UNKNOWNS]
    for each in shown:
        check = "" if each.check == "ok" else each.check
        page.columns([(label(each.item), places(each.item.used_in), check)])
        for unknown in each.unknowns:
            page.text(unknown, indent=4, hang=2)
    if len(shown) < len(unsure):
        page.text(f"and {len(unsure) - len(shown):,} more; --all lists them", indent=2)


def _in_development(page: Page, group: Sequence[ScannedItem]) -> None:
    if not group:
        return
    page.heading(f"ONLY IN TESTS AND EXAMPLES ({len(group):,}): {findings.IN_DEVELOPMENT}")
    worst_first = sorted(group, key=lambda each: ACTIONS.index(each.verdict.action))
    shown = worst_first if page.layout.show_all else worst_first[:_MOST_UNKNOWNS]
    page.columns((label(e.item), findings.gist(e), places(e.item.used_in)) for e in shown)
    if len(shown) < len(group):
        page.text(f"and {len(group) - len(shown):,} more; --all lists them", indent=2)


def _not_checked(page: Page, scan: Scan) -> None:
    never = [each for each in scan.items if each.check == "never" and each.has_source]
    overdue = [each for each in scan.items if each.check == "ok" and each.is_incomplete]
    _fold(page, "Never checked", never, " Run `freshness check`.", "yellow")
    _fold(page, "Check overdue", overdue, " Run `freshness check --due`.", "yellow")
    if deferred := [each for each in scan.items if each.check == "deferred"]:
        why = "; ".join(dict.fromkeys(each.deferred for each in deferred if each.deferred))
        _fold(page, "Deferred", deferred, f" Not read, as {why}. To finish:", "yellow")
        more = f" --max-fetches {scan.fetches_to_finish}" if scan.fetches_to_finish else ""
        page.command(page.layout.command + more)


def _fold(page: Page, title: str, group: Sequence[ScannedItem], then: str, colour: str) -> None:
    if group:
        page.text(f"{title}: {count(len(group), 'item')}.{then}", hang=2, colour=colour)
    if page.layout.show_all:
        page.columns((label(each.item), places(each.item.used_in)) for each in group)
