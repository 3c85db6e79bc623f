"""Which findings are to be fixed, and the patch that does it."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from fetcher.items.fix.draft import Change, Draft, Left
from fetcher.items.scan import scan_items
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.run.context import Context


class Patch(Struct, frozen=True, kw_only=True):
    as_of: date
    diff: str  # empty if there is nothing to patch
    changes: tuple[Change, ...]
    mentions: tuple[Change, ...]  # where a model that it moves is named and not called
    left: tuple[Left, ...]
    unchecked: int  # items and files of which the recorded checks say too little
    is_check_due: bool  # some of those were not tried, or not lately

    @property
    def commands(self) -> list[str]:
        """For a shell in the project's root, the most urgent first."""
        return list(dict.fromkeys(each.command for each in self.left if each.command))


def fix(context: Context, parts: Sequence[str] = ()) -> Patch:
    """For the items that `parts` name or, with none, for those that fail the run."""
    watched = watched_items(context)
    names = set(watched.select(parts)) if parts else watched.items
    with Ledger.open(context.root) as ledger:
        scan = scan_items(context, watched, names, ledger, deferred={})
    draft = Draft(context)
    for each in scan.by_priority:
        if parts or each.effect.fails_on_finding:
            draft.add(each)
    used_in = {place for item in watched.items.values() for place in item.used_in}
    incomplete = [each for each in scan.items if each.is_incomplete and not each.effect.is_quiet]
    return Patch(
        as_of=context.as_of,
        diff="".join(file.diff(edits) for _, (file, edits) in sorted(draft.edited.items())),
        changes=tuple(draft.changes),
        mentions=tuple(draft.mentions(used_in)),
        left=tuple(draft.left),
        unchecked=len(incomplete) + (0 if parts else len(scan.unchecked)),
        is_check_due=any(each.check in ("never", "deferred", "ok") for each in incomplete),
    )
