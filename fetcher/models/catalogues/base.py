"""What the catalogues' readers share."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from fetcher.documents.base import UnexpectedDocument
from fetcher.web.messages import Request, Response
from policies.items.facts import Specs

T = TypeVar("T")


class Row(Struct, frozen=True, kw_only=True):
    """One model at one provider, both as the catalogue spells them."""

    provider: str
    id: str
    quote: str
    display_name: str | None = None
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
