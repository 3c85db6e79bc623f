"""What a kind of ledger record declares, so that it can be verified and merged."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec

from fetcher.ledger import Ledger
from fetcher.ledger.store import Histories, History, Row, Stored
from fetcher.run import window
from policies.items.facts import Notice

T = TypeVar("T")

Retrieval = tuple[str, int]  # a body's digest, and when it was retrieved
_LAST_SECOND = 253402300799  # of the year 9999


class Checked(NamedTuple, Generic[T]):
    """A check, with the value of its version."""

    row: Row
    value: T


class Renumbering(Protocol):
    """The names and version numbers that an export's records get in this ledger."""

    theirs: Histories
    renamed: dict[str, str]

    def numbers_here(self, kind: str, name: str) -> list[int]: ...


@dataclass(frozen=True)
class RecordKind(Generic[T]):
    """By default a record refers to nothing, and a later check replaces an earlier one."""

    name: str
    shape: type[T]
    same_on_any_day: bool = False  # equal content is one version, whenever it was recorded
    checks_are_independent: bool = False  # none carries anything over from the one before

    def decode(self, version: Stored) -> T:
        return msgspec.json.decode(version.json, type=self.shape)

    def broken_references(self, name: str, number: int, value: T, ours: Histories) -> Iterable[str]:
        return ()

    def cited_bodies(self, value: T) -> Iterable[tuple[str, Notice | None]]:
        """The digest of each body that must be stored, with the notice that quotes it."""
        return ()

    def retrieval_count(self, check: Checked[T]) -> int:
        return len(check.row.retrieved)

    def identity(self, version: Stored) -> object:
        """Equal for two ledgers' copies of one version."""
        return version.json if self.same_on_any_day else version

    def conflict(self, name: str, number: int, ours: Stored, theirs: Stored) -> str | None:
        """Why two ledgers' versions of one number cannot both be kept."""
        return None

    def is_overtaken(self, theirs: Stored, our_newest: Stored) -> bool:
        """Whether their version is dropped, as it must not follow ours."""
        return False

    def name_here(self, name: str, merge: Renumbering) -> str:
        """What this ledger calls the export's record of that name."""
        return name

    def renumber_references(self, name: str, value: Any, merge: Renumbering) -> None:
        """In place. `value` is plain JSON, so that the fields of a later release come through."""

    def take_number(self, name: str, value: Any, number: int, merge: Renumbering) -> None:
        """For a value that holds its own version's number."""

    def precedence(self, value: T) -> int:
        """Of two checks that no time tells apart, the higher counts as the later."""
        return 0

    def retrievals(self, check: Checked[T]) -> Iterable[Retrieval]:
        """Those that `merge_check` is to find in `seen` at later checks."""
        return ()

    def merge_check(
        self, before: Checked[T], check: Checked[T], seen: set[Retrieval], ledger: Ledger
    ) -> Checked[T]:
        """What one ledger would hold if it had recorded `check` after `before`.

        A check carries facts from its own machine's earlier ones. Those must not pass for news,
        and merging a check twice must change nothing: an earlier import may have added a copy.
        """
        return check


class Kinds(dict[str, RecordKind[Any]]):
    """By name. A kind of a later release stays plain JSON."""

    def __init__(self, *of_features: RecordKind[Any]) -> None:
        windows = RecordKind(window.KIND, object, same_on_any_day=True)
        super().__init__((each.name, each) for each in (windows, *of_features))

    def __missing__(self, name: str) -> RecordKind[Any]:
        return RecordKind(name, object)


def flaws(histories: Histories, kinds: Kinds) -> Iterator[str]:
    """What would keep the other commands from reading these records."""
    for (kind, name), history in histories.items():
        found = dict.fromkeys(_flaws_of(kinds[kind], name, history, histories))
        yield from (f"{kind} {name}: {flaw}" for flaw in found)


def _flaws_of(kind: RecordKind[T], name: str, history: History, ours: Histories) -> Iterator[str]:
    values = {}
    for number, version in enumerate(history.versions, 1):
        try:
            values[number] = value = kind.decode(version)
        except msgspec.DecodeError as error:
            yield f"version {number} cannot be read ({error})"
            return
        for missing in kind.broken_references(name, number, value, ours):
            yield f"version {number} refers to {missing}, which is missing"
    for row in history.checks:
        if row.version not in values:
            yield f"the check of {row.day} refers to version {row.version}, which is missing"
            continue
        times = kind.retrieval_count(Checked(row, values[row.version]))
        if len(row.retrieved) != times or not all(0 <= t <= _LAST_SECOND for t in row.retrieved):
            yield f"the check of {row.day} has wrong retrieval times"
        if (row.answered_day or row.day) > row.day or not (row.failures or row.answered_day):
            yield f"the check of {row.day} has a wrong day of answer"
