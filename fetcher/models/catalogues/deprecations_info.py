"""deprecations.info (MIT): dates that were scraped from the vendors' pages."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from fetcher.models.catalogues.base import Catalogue, Row, day, quoted, readable
from fetcher.sources.base import decode_json
from fetcher.web.messages import Response


class _Deprecation(Struct):
    provider: str
    model_id: str
    shutdown_date: str | None
    deprecation_date: str | None = None
    replacement_models: tuple[str, ...] | None = None
    last_observed: str = ""


def _rows(response: Response) -> Iterator[Row]:
    entries = decode_json(response, list[Raw], "a list of deprecations")
    read = filter(None, (readable(entry, _Deprecation) for entry in entries))
    for each in sorted(read, key=lambda each: each.last_observed, reverse=True):
        dates = {"shutdown_date": each.shutdown_date, "deprecation_date": each.deprecation_date}
        yield Row(
            provider=each.provider,
            id=each.model_id,
            quote=quoted(each.model_id, **dates),
            since=day(each.deprecation_date),
            ends_on=day(each.shutdown_date),
            replacement=next(iter(each.replacement_models or ()), None),
        )


CATALOGUE = Catalogue("deprecations.info", "https://deprecations.info/v1/deprecations.json", _rows)
