"""A scan as one HTML file, which opens on what to do first."""

from collections.abc import Sequence
from importlib.resources import files

from msgspec.structs import replace

from fetcher.items.scanned import GROUPS, WITH_FINDINGS, Scan
from fetcher.items.views import findings, first, summary
from fetcher.items.views.html_rows import (
    OF_GROUP,
    PARTLY_READ,
    Facets,
    facets_of_skipped,
    row_of,
    tone,
)
from fetcher.items.views.html_timeline import timeline
from fetcher.output.html_page import html_page
from fetcher.output.terminal import Layout, count, label, places
from policies.items.coverage import COUNTED
from policies.items.item import spelt

_SEVERITIES = ("exploited", "critical", "unrated", "high", "medium", "low")


def render(scan: Scan, layout: Layout) -> str:
    # By its own urgency: a mild finding has the priority of a grave one with the same cure.
    in_order = sorted(
        scan.by_priority, key=lambda e: (not e.urgency, e.urgency, GROUPS.index(e.group))
    )
    rows = [row_of(each) for each in in_order]
    skipped = [(each, facets_of_skipped(each)) for each in scan.skipped]
    return html_page(
        files(__package__) / "items.html",
        [*OF_GROUP.values(), PARTLY_READ],
        [row.tags for row in rows],
        as_of=scan.as_of,
        since=scan.since,
        heading=_heading(scan),
        headline=summary.headline(scan),
        outcome=summary.outcome(scan),
        fails=bool(scan.failures),
        # The reason names its file.
        unread=[{"item": "", "reason": each.reason} for each in scan.unchecked],
        # What was skipped has a list of its own.
        notes=list(summary.notes(replace(scan, skipped=()))),
        first=first,
        actions=first.actions(scan),
        timeline=timeline(scan.items, scan.as_of),
        only_ending=scan.counts["ending"],
        choices=_choices([*(row.facets for row in rows), *(facets for _, facets in skipped)]),
        rows=rows,
        skipped=skipped,
        anchors={row.scanned.item.id: f"item-{n}" for n, row in enumerate(rows, 1)},
        title=findings.title,
        has_releases=findings.has_releases,
        label=label,
        places=places,
        spelt=spelt,
        tone=tone,
    )


def _heading(scan: Scan) -> str:
    """It says that nothing needs action only if nothing went unread or unwatched."""
    counts = scan.counts
    items = count(
        sum(not each.may_have_changed for each in scan.items),
        "item" if scan.unchanged is None else "changed item",
    )
    if found := sum(counts[group] for group in WITH_FINDINGS):
        if scan.unchanged is not None:
            return f"{items}, {found:,} with findings"
        return f"{found:,} of {items} {'has' if found == 1 else 'have'} findings"
    if scan.unchecked:
        return "Could not tell: the report is incomplete"
    if counts["unknown"]:
        return f"Could not tell for {counts['unknown']:,} of {count(len(scan.items), 'item')}"
    open_ends = {
        "ending soon": counts["ending"],
        "with no notice": counts["no_notice"],
        "not covered": sum(scan.coverage[kind] for kind in COUNTED),
    }
    if said := [f"{number:,} {what}" for what, number in open_ends.items() if number]:
        return f"No findings in {items}; {', '.join(said)}"
    if scan.since:
        return f"{items} since {scan.since}"
    return "Nothing needs action" if scan.items else "No items to report"


def _choices(rows: Sequence[Facets]) -> dict[str, list[str]]:
    """Each filter's values, in the order of its menu."""
    found = {(name, value) for row in rows for name in row for value in row[name]}

    def values(facet: str) -> list[str]:
        return sorted(value for name, value in found if name == facet)

    return {
        "manifest": sorted(values("manifest"), key=lambda path: path.count("/")),
        "ecosystem": values("ecosystem"),
        "severity": [each for each in _SEVERITIES if ("severity", each) in found],
        "use": values("use")[::-1],
    }
