"""What the table and Markdown list and what they fold into counts, so that the two agree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from fetcher.items.scanned import WITH_FINDINGS, Group, Scan, ScannedItem
from fetcher.items.views import findings, first
from fetcher.output.terminal import count
from policies.items.freshness import ACTIONS
from policies.items.priority import Tier

_MOST_IN_FULL = 12  # past this, each finding gets one line
_MOST_ROWS = 20
_FOLDED = {
    Tier.CRITICAL: "critical in development",
    Tier.UNRATED: "unrated",
    Tier.HIGH: "high",
    Tier.MEDIUM: "medium",
    Tier.LOW: "low",
    Tier.NOTICE: "deprecated, relicensed or unreachable",
    Tier.ENDS_LATER: "ending within a year",
}


class Section(NamedTuple):
    group: Group
    name: str
    counted: str  # what follows the name in its heading
    colour: str
    rows: list[ScannedItem]
    rest: str  # the items that have no row


class Doubts(NamedTuple):
    """Items of which the same could not be told."""

    items: list[ScannedItem]
    texts: tuple[str, ...]


class Outline:
    """One report's lists, each with the most urgent first. `room` is a long report's rows."""

    def __init__(self, scan: Scan, show_all: bool, room: int) -> None:
        self.groups, self.actions = scan.groups, first.actions(scan)
        self._items, self._show_all = scan.by_priority, show_all
        found = (each for group in WITH_FINDINGS for each in self.groups[group])
        self.is_brief = not show_all and sum(not is_routine(e) for e in found) > _MOST_IN_FULL
        self.room = (
            len(scan.items) if show_all else room if self.is_brief else max(room, _MOST_ROWS)
        )
        self.sections = [
            self._section(group) for group in (*WITH_FINDINGS, "ending") if self.groups[group]
        ]

    def _section(self, group: Group) -> Section:
        items = self.groups[group]
        name, colour, meaning, _ = findings.HEADINGS[group]
        named = {e.item.id for action in self.actions for e in action.named if self.is_brief}
        # By its own urgency: a mild finding has the priority of a grave one with the same cure.
        others = sorted((e for e in items if e.item.id not in named), key=attrgetter("urgency"))
        rows: list[ScannedItem] = []
        folded: list[ScannedItem] = []
        for each in others:
            is_worth_a_row = self._show_all or each.item.direct or not is_routine(each)
            has_room = len(rows) < self.room and (is_worth_a_row or each.effect.fails_on_finding)
            (rows if has_room or _is_never_folded(each) else folded).append(each)
        rest = " ".join(_rest(len(items) - len(others), folded))
        return Section(
            group, name, f"({len(items):,})" + f": {meaning}" * bool(meaning), colour, rows, rest
        )

    def is_in_full(self, scanned: ScannedItem) -> bool:
        return not self.is_brief and scanned.group in WITH_FINDINGS and not is_routine(scanned)

    def doubts(self, is_of_unknown: bool) -> list[Doubts]:
        """Of the items counted as unknown, or else of the others. What fails a run comes first."""
        told = {e.item.id for each in self.sections for e in each.rows if self.is_in_full(e)}
        alike: dict[tuple[bool, str, tuple[str, ...]], list[ScannedItem]] = {}
        for each in self._items:
            is_told = each.item.id in told or each.check == "deferred" or each.effect.is_quiet
            if each.unknowns and not is_told and (each.group == "unknown") == is_of_unknown:
                alike.setdefault((each.check == "ok", each.check, each.unknowns), []).append(each)
        in_order = sorted(alike, key=lambda key: (key[0], -len(alike[key])))
        return [Doubts(alike[key], key[2]) for key in in_order]

    @property
    def in_development(self) -> list[ScannedItem]:
        """Models with findings that only tests and examples name, worst first."""
        group = (e for e in self._items if any(why.by == "development" for why in e.effect.muted))
        return sorted(group, key=lambda each: ACTIONS.index(each.verdict.action))

    @property
    def shown_in_development(self) -> list[ScannedItem]:
        """Tests are full of made-up ids, so one of which nothing is known gets no row."""
        told = (e for e in self.in_development if self._show_all or not findings.is_untold(e))
        return list(told)[: self.room]

    @property
    def rest_in_development(self) -> str:
        group, shown = self.in_development, self.shown_in_development
        if len(shown) == len(group):
            return ""
        untold = sum(map(findings.is_untold, group))
        if len(shown) + untold == len(group):
            return f"Could not tell for {count(untold, 'item')}; --all lists them."
        return more(len(group) - len(shown))

    @property
    def unread(self) -> dict[str, list[ScannedItem]]:
        """By what a new check would mend. Some may have findings too, from an earlier one."""
        loud = [each for each in self._items if not each.effect.is_quiet]
        return {
            "never": [each for each in loud if each.check == "never" and each.has_source],
            "overdue": [each for each in loud if each.check == "ok" and each.is_incomplete],
            "deferred": [each for each in loud if each.check == "deferred"],
        }


def is_routine(scanned: ScannedItem) -> bool:
    """A newer release, and nothing else."""
    is_only_behind = scanned.urgency is not None and scanned.urgency.tier == Tier.ROUTINE
    return is_only_behind and not scanned.facts.text


def _is_never_folded(scanned: ScannedItem) -> bool:
    tier = scanned.urgency.tier if scanned.urgency else Tier.ROUTINE
    return tier < Tier.CRITICAL or (tier == Tier.CRITICAL and not scanned.item.development)


def _rest(above: int, folded: Sequence[ScannedItem]) -> Iterator[str]:
    if above:
        yield f"{above:,} named above."
    if folded:
        kinds = Counter(map(_kind, folded))
        yield more(len(folded), ", ".join(f"{n:,} {kind}" for kind, n in kinds.items()))


def _kind(scanned: ScannedItem) -> str:
    kind = _FOLDED.get(scanned.urgency.tier) if scanned.urgency else None
    return kind or ("direct" if scanned.item.direct else "indirect")


def more(number: int, kinds: str = "") -> str:
    return f"{number:,} more{f' ({kinds})' if kinds else ''}; --all lists them."


def totals(outline: Outline) -> Iterator[tuple[Group, str]]:
    """The groups that call for nothing."""
    in_tests = sum(each.group == "muted" for each in outline.in_development)
    said: tuple[tuple[Group, str, str], ...] = (
        ("muted", "Muted", f" ({in_tests:,} only in tests and examples)." if in_tests else "."),
        ("no_notice", "No notice", f". {findings.NO_NOTICE}"),
        ("up_to_date", "Up to date", "."),
    )
    for group, name, then in said:
        if items := outline.groups[group]:
            yield group, f"{name}: {count(len(items), 'item')}{then}"
