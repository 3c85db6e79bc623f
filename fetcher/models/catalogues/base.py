"""What the catalogues' readers share, and a catalogue as a witness for one provider."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from fetcher.documents.base import UnexpectedDocument
from fetcher.web.messages import Request, Response
from policies.base.records import cut
from policies.items.facts import Notice, Specs
from policies.items.providers import Provider, Role, matches
from policies.items.witnesses import Entry, Name

T = TypeVar("T")
_LONGEST_QUOTE = 1000


class Row(Struct, frozen=True, kw_only=True):
    """One model at one provider, both as the catalogue spells them."""

    provider: str
    id: str
    quote: str
    aliases: tuple[str, ...] = ()
    is_live: bool = False
    is_deprecated: bool = False
    is_gone: bool = False
    since: date | None = None
    ends_on: date | None = None
    replacement: str | None = None
    specs: Specs | None = None
    kind: str | None = None
    calls_tools: bool | None = None
    released_on: date | None = None
    promised_until: date | None = None


class Catalogue(NamedTuple):
    name: str
    url: str
    read: Callable[[Response], Iterable[Row]]

    @property
    def request(self) -> Request:
        return Request(self.url, "application/json", is_extra=True)

    def rows(self, response: Response) -> list[Row]:
        if rows := list(self.read(response)):
            return rows
        raise UnexpectedDocument("the catalogue lists no model; its format may have changed")


class CatalogueWitness:
    role: Role = "catalogue"
    lists_current_models = lists_every_model = False

    def __init__(self, url: str, rows: Sequence[Row], provider: Provider) -> None:
        self.url = url
        names = {row.provider for row in rows}
        names = {name for name in names if matches(name, provider.catalogue_names)}
        # A region's own row speaks for the model only if no plainer one does.
        ours = sorted((row for row in rows if row.provider in names), key=lambda row: len(row.id))
        spellings = [(provider.as_listed(row.id), row) for row in ours]
        spellings += [(alias, row) for row in ours for alias in row.aliases]
        self.ids = {spelling.lower(): row for spelling, row in reversed(spellings)}

    def entry(self, name: Name) -> Entry | None:
        spellings = [f"{name.id}-{name.version}"] if name.version else [name.id, *name.also]
        row = next(filter(None, (self.ids.get(each.lower()) for each in spellings)), None)
        if row is None:
            return None
        notice = Notice(
            what=cut(row.quote, _LONGEST_QUOTE),
            source_url=self.url,
            state="retiring",
            since=row.since,
            removal_date=row.ends_on,
            replacement=row.replacement,
            is_gone=row.is_gone,
            is_routine=not (row.is_deprecated or row.is_gone),
            second_hand=True,
        )
        same = (row.id, *row.aliases) if row.aliases else ()
        return Entry(
            notice=notice if notice.applies_from else None,
            is_live=row.is_live,
            same_as=tuple(each for each in same if each.lower() != name.id.lower()),
            specs=row.specs,
        )


def readable(entry: msgspec.Raw, shape: type[T]) -> T | None:
    """None for a malformed entry, so that it does not cost the rest of the catalogue."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(entry, type=shape)
    return None


def day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text or "")
    return None


def quoted(name: str, **fields: str | None) -> str:
    """As the catalogue's own text has them, so that the quote can be found there."""
    pairs = (f'"{key}":{json.dumps(value)}' for key, value in fields.items() if value)
    return " … ".join([json.dumps(name, ensure_ascii=False), *pairs])
