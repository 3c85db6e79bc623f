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
    mode: str | None = None
    supports_function_calling: bool | None = None
    supported_output_modalities: tuple[str, ...] | None = None
    supports_audio_output: bool | None = None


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
            kind=_kind(key, each),
            calls_tools=each.supports_function_calling,
            specs=Specs(
                input_price=_for_a_million(each.input_cost_per_token),
                output_price=_for_a_million(each.output_cost_per_token),
                context=int(each.max_input_tokens or 0) or None,
                source_url=response.url,
            ),
        )


def _kind(key: str, model: _Model) -> str | None:
    """Its `mode` names the endpoint, which models that speak or moderate share with chat."""
    if model.mode != "chat":
        return model.mode
    outputs = model.supported_output_modalities
    if "audio" in outputs if outputs else model.supports_audio_output:
        return "audio_chat"
    return "moderation" if "guard" in key.lower() else "chat"


def _for_a_million(price: float | None) -> float | None:
    return None if price is None or price > 1 else round(price * 1e6, 6)


CATALOGUE = Catalogue(
    "LiteLLM",
    "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json",
    _rows,
)
