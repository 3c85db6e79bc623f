"""LiteLLM's list (MIT): prices, contexts and the day on which a model stops."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from fetcher.models.catalogues.base import Catalogue, Row, day, quoted, readable
from fetcher.sources.base import decode_json
from fetcher.web.messages import Response
from policies.items.facts import Specs


class _Model(Struct):
    litellm_provider: str
    deprecation_date: str | None = None
    input_cost_per_token: float | None = None
    output_cost_per_token: float | None = None
    max_input_tokens: float | None = None


def _rows(response: Response) -> Iterator[Row]:
    entries = decode_json(response, dict[str, Raw], "a table of models")
    for key, entry in entries.items():
        if not (each := readable(entry, _Model)):
            continue
        route, _, rest = key.partition("/")
        yield Row(
            provider=each.litellm_provider,
            id=rest if rest and each.litellm_provider.startswith(route) else key,
            quote=quoted(key, deprecation_date=each.deprecation_date),
            ends_on=day(each.deprecation_date),
            specs=Specs(
                input_price=_for_a_million(each.input_cost_per_token),
                output_price=_for_a_million(each.output_cost_per_token),
                context=int(each.max_input_tokens or 0) or None,
                source_url=response.url,
            ),
        )


def _for_a_million(price: float | None) -> float | None:
    return None if price is None or price > 1 else round(price * 1e6, 6)


CATALOGUE = Catalogue(
    "LiteLLM",
    "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json",
    _rows,
)
