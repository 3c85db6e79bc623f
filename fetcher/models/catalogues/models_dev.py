"""models.dev (MIT): prices, contexts and a status, with no dates."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from fetcher.models.catalogues.base import Catalogue, Row, day, quoted, readable
from fetcher.sources.base import decode_json
from fetcher.web.messages import Response
from policies.items.facts import Specs


class _Cost(Struct, frozen=True):
    input: float | None = None
    output: float | None = None


class _Limit(Struct, frozen=True):
    context: int | None = None


class _Model(Struct):
    id: str
    name: str | None = None
    status: str | None = None
    release_date: str | None = None
    tool_call: bool | None = None
    cost: _Cost = _Cost()
    limit: _Limit = _Limit()


class _Provider(Struct):
    models: dict[str, Raw]


def _rows(response: Response) -> Iterator[Row]:
    entries = decode_json(response, dict[str, Raw], "a table of providers")
    for name, entry in entries.items():
        provider = readable(entry, _Provider) or _Provider({})
        for each in filter(None, (readable(model, _Model) for model in provider.models.values())):
            yield Row(
                provider=name,
                id=each.id,
                quote=quoted(each.id, status=each.status),
                display_name=each.name,
                is_deprecated=each.status == "deprecated",
                calls_tools=each.tool_call,
                released_on=day(each.release_date),
                specs=Specs(
                    input_price=each.cost.input,
                    output_price=each.cost.output,
                    context=each.limit.context or None,
                    source_url=response.url,
                ),
            )


CATALOGUE = Catalogue("models.dev", "https://models.dev/api.json", _rows)
