"""modeldeprecations.dev (MIT): statuses, dates, aliases and replacements."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from fetcher.models.catalogues.base import Catalogue, Row, day, quoted, readable
from fetcher.sources.base import decode_json
from fetcher.web.messages import Response


class _Replacement(Struct):
    provider: str
    model: str
    recommended: bool = False


class _Model(Struct):
    provider: str
    model: str
    status: str
    aliases: tuple[str, ...] = ()
    deprecated_on: str | None = None
    shutdown_on: str | None = None
    earliest_shutdown_on: str | None = None
    released_on: str | None = None
    replacements: tuple[_Replacement, ...] = ()


class _Document(Struct):
    models: list[Raw]


def _rows(response: Response) -> Iterator[Row]:
    entries = decode_json(response, _Document, "a list of models").models
    for each in filter(None, (readable(entry, _Model) for entry in entries)):
        own = (r.model for r in each.replacements if r.recommended and r.provider == each.provider)
        yield Row(
            provider=each.provider,
            id=each.model,
            quote=quoted(each.model, shutdown_on=each.shutdown_on, status=each.status),
            aliases=each.aliases,
            is_live=each.status == "active" and not each.shutdown_on,
            is_deprecated=each.status == "deprecated",
            is_gone=each.status == "retired",
            since=day(each.deprecated_on),
            ends_on=day(each.shutdown_on),
            replacement=next(own, None),
            released_on=day(each.released_on),
            promised_until=day(each.earliest_shutdown_on),
        )


CATALOGUE = Catalogue(
    "modeldeprecations.dev", "https://modeldeprecations.dev/api/v1/models.json", _rows
)
