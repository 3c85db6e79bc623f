"""Resolves a string in source code to a provider's model, a reason to skip it, or nothing."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from fetcher.models.in_source import spelling
from fetcher.models.in_source.host_names import Certainty, Host, HostNames
from fetcher.models.in_source.hosts import Hosts
from fetcher.models.in_source.uses import Use, UsedAs, is_near_a_model
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason
from policies.items.providers import Provider, Providers, matches

_COVER_IT = f"add a [[provider]] to {FILE_NAME}, with its deprecation_page and"
UNCLAIMED = Reason(
    "unsupported",
    "not covered, as no provider claims this model",
    detail=f"({_COVER_IT} id_patterns)",
)
OTHER_HOST = Reason(
    "unsupported",
    "not covered, as its host is not a known provider",
    detail=f"({_COVER_IT} base_urls)",
)
OWN_SERVER = Reason("unresolved", "a model on a server of your own, which no vendor retires")
DEPLOYMENT = Reason("unresolved", "the name of a deployment, which does not say its model")

_ROUTE = re.compile(r"([\w-]+)[/:](?!:)(.+)")  # not a type, such as `AWS::SageMaker::Model`


class Served(NamedTuple):
    """A model id as its provider spells it."""

    provider: Provider
    model: str


class Ids:
    def __init__(self, providers: Providers, names: HostNames) -> None:
        self._providers, self._names = providers, names
        self._resold = tuple(pattern for each in providers.all for pattern in each.resold_ids)
        wrapping = (each for each in providers.all if each.wrappers)
        self._with_wrappers = sorted(wrapping, key=lambda each: not each.resells)
        self._claimed = cache(self._by_spelling)

    def of(self, use: Use, hosts: Hosts) -> Iterator[Served | Reason]:
        """One result for each host that the string is given to."""
        text, claimed = self._claimed(use.text)
        if not (spelling.is_id(text) and self._may_be_a_model(text, claimed, use)):
            return
        if text != use.text and "/" in use.text and claimed:  # an address says whose it is
            found = [Host(claimed.provider, Certainty.SURE)]
        else:
            found = hosts.of(use, partial(self._accepts, text, claimed))
        # Of several clients that share the code, those that have the model.
        found = [host for host in found if self._serves(host.provider, text)] or found
        for host in {each.provider.name: each for each in found}.values() or [None]:
            if result := self._result(text, claimed, host, use, hosts):
                yield result

    def _by_spelling(self, text: str) -> tuple[str, Served | None]:
        """The text without a wrapper, and whose model it is by its spelling alone."""
        for provider in self._with_wrappers:
            if (model := provider.unwrapped(text)) and (provider.resells or provider.claim(model)):
                return model, Served(provider, model)
        route = _ROUTE.fullmatch(text)
        is_routed = route and self._providers.named(route[1])
        found = self._providers.resolve(f"{route[1]}/{route[2]}" if route and is_routed else text)
        if not found:
            return text, None
        provider, model = found
        # Not the maker's ids: "GPT-4o", `gpt-4o:online` and `mistralai/Mistral-Small-24B`.
        is_label = model[0].isupper() and not any(p[:1].isupper() for p in provider.id_patterns)
        is_other = (is_label and not is_routed) if provider.resells else (is_label or ":" in model)
        return text, None if is_other else Served(provider, model)

    def _may_be_a_model(self, text: str, claimed: Served | None, use: Use) -> bool:
        """A cheap test, which saves looking for the host of most strings."""
        if claimed or use.used_as >= UsedAs.DEPLOYMENT or use.is_among_models:
            return True
        is_possible = use.used_as is UsedAs.POSSIBLE or matches(text, self._resold)
        return is_possible and (spelling.is_versioned(text) or _is_wrapped(use))

    def _serves(self, provider: Provider, model: str) -> bool:
        claimed = self._claimed(model)[1]
        if claimed and claimed.provider is provider:
            return True
        return matches(provider.as_listed(model), provider.resold_ids)

    def _accepts(self, text: str, claimed: Served | None, host: Host) -> bool:
        provider = host.provider
        if host.certainty is Certainty.SURE or self._serves(provider, text):
            return True
        if not self._names.is_covered(provider):
            return host.certainty is Certainty.LIKELY or not claimed or "/" in text
        is_plain = provider.resells or "/" not in provider.as_listed(text)
        return host.certainty is Certainty.LIKELY and not claimed and is_plain

    def _result(
        self, text: str, claimed: Served | None, host: Host | None, use: Use, hosts: Hosts
    ) -> Served | Reason | None:
        served = self._at(host.provider, text, claimed) if host else claimed
        if not served or not self._names.is_covered(served.provider):
            return self._uncovered(text, claimed, host, use)
        provider, model = served
        is_known = self._serves(provider, model)
        # As in `validate_model("bedrock", …)`. Only a deployment may be called after a provider.
        if self._names.named(model) and use.used_as is not UsedAs.DEPLOYMENT:
            return None
        if not _is_meant_for(served, is_known, use, hosts):
            return UNCLAIMED if use.is_among_models and not is_known and text.islower() else None
        is_own_name = matches(provider.as_listed(model), provider.deployment_patterns)
        if is_own_name or (provider.has_deployments and not is_known):
            return DEPLOYMENT
        return OWN_SERVER if matches(model, self._names.own_server.id_patterns) else served

    def _at(self, provider: Provider, text: str, claimed: Served | None) -> Served:
        """`openai/gpt-oss-20b` is a whole id at a reseller, and `azure/gpt-4o` has a route."""
        if not self._names.is_covered(provider):
            return Served(provider, text)
        is_routed = claimed and claimed.provider.resells and claimed.model != text
        if claimed and (claimed.provider is provider or is_routed):
            return claimed
        route = _ROUTE.fullmatch(text)
        if route and (named := self._providers.named(route[1])):
            is_whole = self._serves(provider, text) or not self._serves(provider, route[2])
            if named is provider or not is_whole:
                return Served(provider, route[2])
        return Served(provider, text)

    def _uncovered(
        self, text: str, claimed: Served | None, host: Host | None, use: Use
    ) -> Reason | None:
        names, route = self._names, _ROUTE.fullmatch(text)
        provider = host.provider if host else names.named(route[1]) if route else None
        is_own = provider is names.own_server
        # On a server of your own, `mistral` is a model.
        if (named := names.named(text)) and not (is_own and names.is_covered(named)):
            is_model = False
        elif claimed:
            is_model = _is_meant(claimed.model, use)
        elif spelling.is_not_a_model(text):
            is_model = False
        elif use.used_as is UsedAs.MODEL:
            is_model = bool(host) or spelling.is_ai_model(text, use.entry)
        else:
            is_label = self._providers.maker_of(text) is not None
            is_near = _is_under_a_model(use) and spelling.has_family_name(text)
            is_model = (is_near or use.is_among_models) and not is_label
        if not is_model:
            return None
        if is_own or matches(text, names.own_server.id_patterns):
            return OWN_SERVER
        is_resold = "/" in text and self._claimed(text.rpartition("/")[2])[1]
        return OTHER_HOST if provider is names.other_host or is_resold else UNCLAIMED


def _is_meant_for(served: Served, is_known: bool, use: Use, hosts: Hosts) -> bool:
    provider, model = served
    is_display_name = use.entry.key == "name" and not (model.islower() or "/" in model)
    if is_display_name and not (provider.has_deployments or provider.claim(model)):
        return False
    if provider.has_deployments and use.used_as >= UsedAs.DEPLOYMENT:
        return not spelling.is_secret(model)  # its user may call it anything
    if is_known:
        return _is_meant(model, use) or hosts.is_given_to_a_host(use)
    if spelling.is_not_a_model(model):
        return False
    if use.used_as is not UsedAs.POSSIBLE:
        return use.used_as is UsedAs.MODEL
    if hosts.is_given_to_a_host(use):
        return spelling.is_versioned(model) or _is_wrapped(use)
    return spelling.is_versioned(model) and spelling.has_family_name(model)


def _is_meant(known: str, use: Use) -> bool:
    """An id that is also an ordinary word counts only where a model is expected."""
    return use.used_as is UsedAs.MODEL or spelling.is_unmistakable(known) or _is_under_a_model(use)


def _is_wrapped(use: Use) -> bool:
    """As in `model: azure("…")`."""
    return use.entry.group.kind == "call" and not use.entry.key and _is_under_a_model(use)


def _is_under_a_model(use: Use) -> bool:
    return use.used_as is UsedAs.POSSIBLE and is_near_a_model(use.entry, use.settings)
