"""An outline: groups of entries, whatever the language. It is a guess, and any text has one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

MAX_DEPTH = 60  # deeper groups are flattened, so that no walk outward is long

Kind = Literal["call", "list", "table", "branch", "function", "class", "file"]
BLOCKS = ("branch", "function", "class", "file")


class Text(NamedTuple):
    value: str
    line: int


@dataclass(eq=False, slots=True)
class Group:
    """What brackets, an indent or a section hold."""

    kind: Kind
    owner: "Entry | None" = None
    name: str = ""  # what stands before its bracket: `client.chat` in `client.chat(…)`
    line: int = 1  # of its bracket, in a program
    entries: "list[Entry]" = field(default_factory=list)
    first_branch: "Group | None" = None  # of the `if … else` or `switch` that it is a branch of

    def add(self, key: str = "", *parts: "Part") -> "Entry":
        self.entries.append(entry := Entry(self, key, list(parts)))
        return entry

    def rules_out(self, other: "Group") -> bool:
        """Whether they are branches of which only one runs."""
        return self is not other and self.first_branch is other.first_branch is not None

    def walk(self) -> "Iterator[Entry]":
        """Its entries at every depth, in the order of the file."""
        waiting = self.entries[::-1]
        while waiting:
            yield (entry := waiting.pop())
            for part in reversed(entry.parts):
                if isinstance(part, Group):
                    waiting += reversed(part.entries)


Part = Text | Group | str  # a `str` is a dotted name, a keyword or an operator


@dataclass(eq=False, slots=True)
class Entry:
    """A statement, an argument, an element, or a key with its value."""

    group: Group
    key: str
    parts: list[Part]

    @property
    def texts(self) -> list[str]:
        return [part.value for part in self.parts if isinstance(part, Text)]

    @property
    def names(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def groups(self) -> list[Group]:
        return [part for part in self.parts if isinstance(part, Group)]

    def open(self, kind: Kind, name: str = "") -> Group:
        self.parts.append(group := Group(kind, self, name))
        return group

    def outward(self) -> "Iterator[Entry]":
        """Itself, then each entry that it lies in."""
        entry: Entry | None = self
        while entry:
            yield entry
            entry = entry.group.owner

    def chains(self) -> "list[list[Part]]":
        """Its parts, parted into expressions such as `Client().chat.create(…)`."""
        chains: list[list[Part]] = []
        for part in self.parts:
            goes_on = isinstance(part, Group) or (isinstance(part, str) and part[0] == ".")
            if chains and goes_on:
                chains[-1].append(part)
            else:
                chains.append([part])
        return chains
