"""`freshness list` and `init` as text: what is watched and what is skipped, with file and line."""

from fetcher.items.scanned import Scan
from fetcher.items.watched_items import Watched
from fetcher.output.terminal import Layout, Page, count, label, places
from policies.items.item import Item, spelt


def render(scan: Scan, layout: Layout) -> str:
    page = Page(layout)
    if scan.items:
        page.heading(f"WATCHED ({len(scan.items):,})")
        page.columns(
            ("" if position else label(each.item), str(place), _role(each.item))
            for each in scan.items
            for position, place in enumerate(each.item.used_in)
        )
    for kind, reason in sorted({(each.kind, each.reason) for each in scan.skipped}):
        group = [each for each in scan.skipped if (each.kind, each.reason) == (kind, reason)]
        page.heading(f"SKIPPED, {kind} ({len(group):,}): {reason}")
        page.columns((spelt(each.name), places(each.used_in)) for each in group)
    unchecked = [each.reason for each in scan.unchecked]
    page.section(f"MAKES A CHECK INCOMPLETE ({len(unchecked):,})", unchecked, "red")
    for warning in scan.warnings:
        page.gap()
        page.text(f"Warning: {warning.item}: {warning.reason}", hang=2)
    return str(page)


def _role(item: Item) -> str:
    return ", ".join(["indirect"] * (not item.direct) + ["dev"] * item.development)


def render_init(watched: Watched, layout: Layout) -> str:
    page = Page(layout)
    read = [
        manifest.path
        for manifest in watched.manifests
        if not manifest.problem and manifest.path not in watched.uncovered
    ]
    page.text(
        f"Wrote freshness.toml. Found {count(len(watched.items), 'pin')} in "
        f"{count(len(read), 'manifest')}, and skipped {len(watched.skipped):,}."
    )
    page.columns((path,) for path in read)
    for problem in filter(None, (manifest.problem for manifest in watched.manifests)):
        page.text(f"Could not read {problem}", hang=2)
    if watched.uncovered:
        page.text("Nothing in these can be checked, so `exclude_paths` leaves them out:")
        page.columns((path, str(reason)) for path, reason in watched.uncovered.items())
    page.text("Next: `freshness list` shows them, and `freshness check` reads upstream.")
    return str(page)
