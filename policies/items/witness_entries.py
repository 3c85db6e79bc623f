"""What a witness is asked about a name, and what it answers."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple, Protocol

from msgspec import Struct

from policies.items.facts import Notice, Specs
from policies.items.providers import Role


class Name(NamedTuple):
    id: str
    version: str | None = None
    also: tuple[str, ...] = ()  # spellings that are surely the same thing


class Entry(Struct, frozen=True, kw_only=True):
    """What one witness says of a name. With no field set, it only mentions it."""

    notice: Notice | None = None
    doubt: str = ""  # the passage, where the rules cannot tell whether it is a notice
    is_live: bool = False  # a status says so
    is_listed: bool = False  # it stands among what is on offer
    version: str | None = None  # if the notice is for one version alone
    promised_until: date | None = None
    same_as: tuple[str, ...] = ()
    specs: Specs | None = None


class Witness(Protocol):
    """A document that was read, and can be asked what it says of a name."""

    url: str
    role: Role
    lists_every_model: bool

    @property
    def ids(self) -> Collection[str]:
        """All that it names, in lower case."""

    @property
    def lists_current_models(self) -> bool: ...

    def ids_called(self, display_name: str) -> Collection[str]: ...

    def entry(self, name: Name) -> Entry | None: ...


class Unread(NamedTuple):
    """A document that could not be read."""

    role: Role
    url: str
    reason: str

    def __str__(self) -> str:
        return f"{self.reason} ({self.url})"
