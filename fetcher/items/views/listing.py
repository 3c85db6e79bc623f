"""`freshness list` and `init` as text: what is watched and what is skipped, with file and line."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fetcher.items.scanned import Scan
from fetcher.items.views import summary
from fetcher.items.watched_items import Watched
from fetcher.output.terminal import Layout, Page, count, label, places
from policies.items.coverage import Skipped
from policies.items.item import Item, Place, spelt

_MOST_FILES = 10


def render(scan: Scan, layout: Layout) -> str:
    page = Page(layout)
    items = [each.item for each in scan.items]
    if items:
        page.heading(f"WATCHED ({len(items):,})")
        _watched(page, items)
    for kind, reason in sorted({(each.kind, each.reason) for each in scan.skipped}):
        group = [each for each in scan.skipped if (each.kind, each.reason) == (kind, reason)]
        page.heading(f"SKIPPED, {kind} ({len(group):,}): {reason}")
        page.columns((spelt(each.name), _where(each)) for each in group)
    unchecked = [each.reason for each in scan.unchecked]
    page.section(f"MAKES A CHECK INCOMPLETE ({len(unchecked):,})", unchecked, "red")
    page.gap()
    # Last, because the end of a long list is what stays on the screen.
    for note in (*summary.on_unreadable(scan), *summary.warnings(scan), *_totals(items, scan)):
        page.text(note, hang=2)
    return str(page)


def _where(skip: Skipped) -> str:
    """A whole file is its own place."""
    return "" if skip.used_in == (Place(skip.name, 1),) else places(skip.used_in)


def _watched(page: Page, items: Sequence[Item]) -> None:
    """Never wrapped, so that `grep` finds a name with its place."""
    lengths = [len(label(each)) for each in items]
    width = max((each for each in lengths if each <= page.layout.width // 2), default=0)
    for item in items:
        for position, place in enumerate(item.used_in):
            name, role = ("", "") if position else (label(item), _role(item))
            page.line(f"{name:{width}}  {place}  {role}".rstrip(), indent=2)


def _totals(items: Sequence[Item], scan: Scan) -> Iterator[str]:
    if items:
        kinds = Counter(map(summary.ecosystem, items)).most_common()
        each_kind = ", ".join(f"{number:,} {kind}" for kind, number in kinds)
        yield f"Watched: {count(len(items), 'item')} ({each_kind})."
    if indirect := sum(not each.direct for each in items):
        yield f"Indirect: {indirect:,} of them; --direct leaves those out."
    if scan.skipped:
        yield f"Skipped: {summary.skipped_by_kind(scan)}."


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
        f"{count(len(read), 'file')}, and skipped {len(watched.skipped):,}."
    )
    page.columns((path,) for path in read[:_MOST_FILES])
    if read[_MOST_FILES:]:
        page.text(f"and {len(read) - _MOST_FILES:,} more", indent=2)
    if problems := [manifest.problem for manifest in watched.manifests if manifest.problem]:
        page.text(f"These could not be read. {summary.MEND_OR_EXCLUDE}")
        page.columns((problem,) for problem in problems)
    if watched.uncovered:
        page.text("Nothing in these can be checked, so `exclude_paths` leaves them out:")
        page.columns((path, str(reason)) for path, reason in watched.uncovered.items())
    page.text("Next: `freshness list` shows them, and `freshness check` reads upstream.")
    return str(page)
