"""Who serves which AI model, where they announce its end, and how they spell its id."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from policies.base.records import Text120, Text300

Role = Literal["notices", "models", "catalogue"]


class Page(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    url: str
    fallbacks: tuple[str, ...] = ()  # other addresses, tried in turn if it cannot be read
    id_patterns: tuple[Text120, ...] = ()  # the only ids that it is read for
    is_changelog: bool = False  # it may hold no notice, and to be named in it is not to be live
    lists_every_model: bool = False  # no catalogue clears an id that it leaves out
    is_the_makers: bool = False  # it shows a reseller's ids, and its dates are not the reseller's

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.url, *self.fallbacks)


Pages = str | tuple[str | Page, ...]


class Provider(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A `[[provider]]` table. docs/reference/models.md explains each key."""

    name: Text120
    also_known_as: tuple[Text120, ...] = ()
    id_patterns: tuple[Text120, ...] = ()
    resells: bool = False
    resold_ids: tuple[Text120, ...] = ()
    deprecation_page: Pages = ()
    models_page: Pages = ()
    expected_ids: tuple[Text120, ...] = ()
    catalogue_names: tuple[Text120, ...] = ()
    invitation_only: tuple[Text120, ...] = ()
    route_prefix: Text300 | None = None
    wrappers: tuple[Text300, ...] = ()
    alias_pattern: Text300 | None = None
    snapshot_suffix: Text300 | None = None
    spellings: tuple[tuple[Text300, str], ...] = ()
    deprecation_is_removal: bool = False
    has_routine_dates: bool = False
    has_deployments: bool = False
    deployment_patterns: tuple[Text120, ...] = ()
    clients: tuple[Text120, ...] = ()
    client_options: tuple[Text120, ...] = ()
    lends_clients: bool = False
    base_urls: tuple[Text120, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.also_known_as)

    def pages(self, model: str | None = None) -> list[tuple[Role, Page]]:
        """Those that may speak of a model; with none, all."""
        by_role: dict[Role, Pages] = {"notices": self.deprecation_page, "models": self.models_page}
        pages = [
            (role, Page(url=page) if isinstance(page, str) else page)
            for role, given in by_role.items()
            for page in ([given] if isinstance(given, str) else given)
        ]
        return [
            (role, page)
            for role, page in pages
            if not (model and page.id_patterns) or matches(self.as_listed(model), page.id_patterns)
        ]

    def as_listed(self, model: str) -> str:
        """Without the route or the region that the provider's pages leave out."""
        return re.sub(f"^(?:{self.route_prefix})", "", model) if self.route_prefix else model

    def unwrapped(self, text: str) -> str | None:
        """The id inside a fine-tuned model's name, a resource's name or a request's address."""
        found = (re.search(wrapper, text) for wrapper in self.wrappers)
        return next((each[1] for each in found if each), None)

    def claim(self, model: str) -> int:
        """How closely its patterns fit an id; 0 if none does."""
        listed, any_pattern = self.as_listed(model), any_of(self.id_patterns, re.IGNORECASE)
        if not (any_pattern.match(listed) or any_pattern.match(model)):
            return 0
        fitting = (p for p in self.id_patterns if matches(listed, [p]) or matches(model, [p]))
        return max(1 + len(re.sub(r"\[.*?]|\*", "", p)) for p in fitting)

    def other_spellings(self, model: str) -> Iterator[str]:
        """Each rewrite in turn gives one more way in which the provider's pages write the id."""
        for pattern, replacement in self.spellings:
            model = re.sub(pattern, replacement.replace("\\", r"\\"), model)
            yield model

    def alias_stem(self, model: str) -> str | None:
        """What an alias stands for, by the provider's rule: `lark-2` for `lark-2-latest`."""
        found = self.alias_pattern and re.fullmatch(self.alias_pattern, model)
        return found[1] if found else None

    def snapshot_stem(self, model: str) -> str | None:
        """The name whose notice covers this snapshot too, by the provider's rule."""
        found = self.snapshot_suffix and re.search(f"(?:{self.snapshot_suffix})$", model)
        return model[: found.start()] if found else None


class Providers:
    """The built-in providers and the user's own."""

    def __init__(self, providers: Iterable[Provider], preferred: Iterable[str] = ()) -> None:
        """The patterns of the `preferred` ones, by name, outrank the others'."""
        self.all = list(providers)
        self._preferred = set(preferred)
        self._by_name = {plain(name): each for each in self.all for name in each.names}

    def named(self, name: str) -> Provider | None:
        return self._by_name.get(plain(name))

    def maker_of(self, model: str) -> Provider | None:
        claims = [(p.name in self._preferred, p.claim(model), p) for p in self.all]
        claims = [claim for claim in claims if claim[1]]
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


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any_of(tuple(patterns), re.IGNORECASE).match(name) is not None


@lru_cache(maxsize=1024)
def any_of(globs: tuple[str, ...], flags: int = 0) -> re.Pattern[str]:
    """One pattern that matches any of the globs."""
    return re.compile("|".join(map(translate, globs)) or "(?!)", flags)


def plain(name: str) -> str:
    """A name without case or punctuation, for comparing."""
    return re.sub("[^a-z0-9]", "", name.lower())
