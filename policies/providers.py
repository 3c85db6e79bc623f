"""Which provider a name or a model's id means, among the built-in ones and the user's."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from policies.known_providers import BUILT_IN, Provider


class Catalogue:
    def __init__(self, own: Iterable[tuple[str, tuple[str, ...], str | None]] = ()) -> None:
        """`own` are the user's (name, id patterns, page). They outrank the built-in providers."""
        self._providers = {provider.name: provider for provider in BUILT_IN}
        self._own: set[str] = set()
        for name, patterns, page in own:
            base = self.named(name) or Provider(name=name, deprecation_page="", resells=True)
            if page:
                base = replace(base, deprecation_page=page, other_pages={})
            self._providers[base.name] = replace(base, id_patterns=patterns or base.id_patterns)
            self._own.update([base.name] if patterns else [])

    @property
    def providers(self) -> list[Provider]:
        return list(self._providers.values())

    def named(self, name: str) -> Provider | None:
        found = (p for p in self.providers if _plain(name) in map(_plain, p.names))
        return next(found, None)

    def maker_of(self, model: str) -> Provider | None:
        claims = [
            (p.name in self._own, p.claim(model), p) for p in self.providers if p.claim(model)
        ]
        return max(claims, key=lambda claim: claim[:2])[2] if claims else None

    def resolve(self, text: str) -> tuple[Provider, str] | None:
        """The provider and the id in `lark-2` or in `cloudco/lark-2`."""
        prefix, _, model = text.partition("/")
        provider = self.named(prefix) if model else None
        # `openai/gpt-oss-20b` is a whole id at another host.
        if provider and (provider.resells or provider.claim(model)):
            return provider, model
        provider = self.maker_of(text)
        return (provider, text) if provider else None


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
