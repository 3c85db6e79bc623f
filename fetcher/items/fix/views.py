"""What goes with a patch, for people and for programs."""

from urllib.parse import unquote

from fetcher.items.fix.draft import Left
from fetcher.items.fix.run import Patch
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page, count, places

_MOST_LINES = 10


def as_diff(patch: Patch, layout: Layout) -> str:
    return patch.diff


def as_json(patch: Patch) -> str:
    fields = ("changes", "mentions", "commands", "left", "unchecked")
    return document(patch.as_of, patch=patch.diff, **{f: getattr(patch, f) for f in fields})


def summary(patch: Patch, layout: Layout) -> str:
    """For stderr, so that it is seen while the patch goes down a pipe."""
    page = Page(layout)
    if patch.changes:
        items, files = {e.item for e in patch.changes}, {e.place.path for e in patch.changes}
        page.text(
            f"The patch moves {count(len(items), 'item')} in {count(len(files), 'file')}. "
            "Apply it with `git apply`, and run your tests."
        )
    elif patch.left:
        left = count(len({each.item for each in patch.left}), "item")
        page.text(f"The patch is empty. See below for {left} that it cannot move.")
    else:
        page.text("Nothing to patch: no recorded finding fails the run.")
    if patch.unchecked:
        unchecked = count(patch.unchecked, "item or file has", "items or files have")
        advice = "run `freshness check`" if patch.is_check_due else "`freshness scan` says why"
        page.text(f"{unchecked} no complete check, so there may be more; {advice}.")
    lines: dict[str, list[str]] = {}
    for mention in patch.mentions:
        lines.setdefault(mention.place.path, []).append(str(mention.place.line))
    if lines:
        page.heading("THE OLD MODELS ARE NAMED HERE TOO")
        page.text(
            "These are not calls, but a table, a type or a comparison may need the new id.",
            indent=2,
        )
    for path in list(lines)[: None if layout.show_all else _MOST_LINES]:
        page.text(f"{path}:{', '.join(dict.fromkeys(lines[path]))}", indent=2, hang=2)
    _more(page, len(lines))
    if patch.commands:
        page.heading("RUN THESE, IN THE PROJECT'S ROOT")
    for command in patch.commands[: None if layout.show_all else _MOST_LINES]:
        page.line(command, indent=2)
    _more(page, len(patch.commands))
    by_hand: dict[tuple[str, str], list[Left]] = {}
    for each in patch.left:
        if not each.command:
            by_hand.setdefault((each.item, each.reason), []).append(each)
    if by_hand:
        page.heading("LEFT FOR YOU")
    for first, *rest in list(by_hand.values())[: None if layout.show_all else _MOST_LINES]:
        used_in = [each.place for each in (first, *rest) if each.place]
        where = ", ".join(map(str, used_in)) if layout.show_all else places(used_in)
        move = f" -> {first.to}" if first.to else ""
        page.text(f"{unquote(first.item)}{move}  {where}", indent=2, hang=2)
        page.text(unquote(first.reason), indent=6)
    _more(page, len(by_hand))
    return str(page)


def _more(page: Page, total: int) -> None:
    if total > _MOST_LINES and not page.layout.show_all:
        page.text(f"and {total - _MOST_LINES:,} more; --all lists them", indent=2)
