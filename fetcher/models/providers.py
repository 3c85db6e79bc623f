"""The providers of providers.toml, with the user's `[[provider]]` tables laid over them."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

import msgspec
import tomli
from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.settings import FILE_NAME, Settings
from policies.items.item import Item, Place
from policies.items.providers import Provider, Providers


@cache
def _tables() -> dict[str, Any]:
    return tomli.loads(files(__package__).joinpath("providers.toml").read_text("utf-8"))


@cache
def built_in() -> Providers:
    """The providers of providers.toml."""
    return Providers(msgspec.convert(_tables()["provider"], list[Provider]))


@cache
def uncovered(table: Literal["own_server", "other_host"]) -> Provider:
    """Hosts that have no pages here, as one provider."""
    return msgspec.convert(_tables()[table] | {"name": table, "resells": True}, Provider)


@cache
def built_in_urls() -> frozenset[str]:
    pages = (page for provider in built_in().all for _, page in provider.pages())
    return frozenset(url for page in pages for url in page.urls)


def providers_of(settings: Settings) -> Providers:
    providers = {each.name: each for each in built_in().all}
    preferred = []
    lines = iter(settings.lines_of("provider"))
    for own, keys in zip(settings.provider, settings.provider_keys, strict=True):
        place = Place(FILE_NAME, next(lines, None))
        base = Providers(providers.values()).named(own.name)
        if not (base or own.pages()):
            problem = f"{own.name!r} is not a built-in provider; add its deprecation_page"
            raise InputError(f"{place}: {problem}")
        base = base or Provider(name=own.name, resells=True)
        providers[base.name] = replace(base, **{k: getattr(own, k) for k in keys if k != "name"})
        preferred += [base.name] if own.id_patterns else []
    return Providers(providers.values(), preferred)


def with_provider(item: Item, providers: Providers) -> Item:
    """A model under its provider's own name, with that provider's pages and rules."""
    if item.kind != "model" or item.purl_type:
        return item
    if item.provider:
        provider, model = providers.named(item.provider), item.identity
        if (found := providers.resolve(model)) and found[0] == provider and not provider.resells:
            model = found[1]
    elif item.deprecation_page or item.release_feed:
        return item
    else:
        provider, model = providers.resolve(item.identity) or (None, "")
    if provider is None:
        return item
    return replace(
        item,
        identity=model,
        pinned_version=model if item.pinned_version == item.identity else item.pinned_version,
        provider=provider.name,
        served_by=provider,
        has_own_pages=bool(item.deprecation_page)
        or any(r == "notices" and p.url not in built_in_urls() for r, p in provider.pages()),
    )
