"""What is not watched and why, and all that makes a run incomplete."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from policies.items.item import Item, Place

SkipKind = Literal["own", "excluded", "private", "unresolved", "unsupported"]
UnknownKind = Literal[
    # Of a run or a file:
    "unreadable",
    "not_covered",  # it declares dependencies, and none of them is watched
    "nothing_watched",
    # Of an item:
    "deferred",
    "unreachable",
    "missing",  # upstream answered, but not in full
    # Of either. Only this one leaves a run complete.
    "remark",
]

COUNTED: tuple[SkipKind, ...] = ("private", "unresolved", "unsupported")
_LEAVE_A_FILE_UNCHECKED: tuple[SkipKind, ...] = ("private", "unsupported")
_NPM = "pkg:npm/npm"  # the one package manager that is watched as a package


class Reason(NamedTuple):
    """Why something is skipped."""

    kind: SkipKind
    text: str
    setting: str = ""  # the line of freshness.toml that would have it watched
    needs_proof: bool = False  # it only may be private, so proof that it is public lifts this
    named_by: str = ""  # the file or variable that names its index, if not the pin itself
    detail: str = ""  # particulars and advice, which a count of skips leaves out

    def __str__(self) -> str:
        return f"{self.text} {self.detail}" if self.detail else self.text


class Skipped(Struct, frozen=True):
    name: str
    why: Reason
    used_in: tuple[Place, ...] = ()
    item: Item | None = None  # what would have been watched, where that is known

    @property
    def kind(self) -> SkipKind:
        return self.why.kind

    @property
    def reason(self) -> str:
        return str(self.why)


def is_incomplete(check: str, flags: Collection[str]) -> bool:
    """Of an item. A run is incomplete if an item is, or for an unknown that is no remark."""
    return check != "ok" or "older_than_max_age" in flags


def uncovered_files(found: Iterable[Item | Skipped]) -> dict[str, Reason]:
    """The files that give no watched item because their pins are private or unsupported.

    What runs or installs a file's packages does not stand in for them.
    """
    watched: set[str] = set()
    with_a_runtime: set[str] = set()
    skips: list[Skipped] = []
    for each in found:
        if isinstance(each, Item):
            is_runtime = each.purl_type == "generic" or each.identity == _NPM
            (with_a_runtime if is_runtime else watched).add(each.used_in[0].path)
        elif each.kind in _LEAVE_A_FILE_UNCHECKED:
            skips.append(each)
    reasons: dict[str, Reason] = {}
    for each in skips:
        path = each.used_in[0].path
        is_a_package = each.item.kind == "package" if each.item else each.kind == "private"
        if path not in watched and (is_a_package or path not in with_a_runtime):
            reasons.setdefault(path, each.why)
    return dict(sorted(reasons.items()))
