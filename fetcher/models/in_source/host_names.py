"""Which provider a name, a client or an address stands for."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from fetcher.manifests.outlines.base import Group
from fetcher.models.in_source.spelling import words
from fetcher.models.providers import uncovered
from policies.items.providers import Provider, Providers, any_of, matches, plain

# Words that say a name is about calling a model, and words that add nothing to it.
_MODEL_WORDS = frozenset(
    {"chat", "llm", "llms", "model", "models", "client", "provider", "embedding", "embeddings"}
    | {"completion", "completions", "api", "sdk", "runtime", "inference"}
)
_FILLER = _MODEL_WORDS | frozenset(
    {"ai", "async", "create", "new", "get", "make", "init", "call", "ask", "query", "with", "from"}
    | {"config", "settings", "options", "service", "handler", "default", "list", "supported", "use"}
    | {"available", "cloud", "streaming", "builder", "self", "this", "is", "spring"}
)
# A `provider` that says how a host is called, and not which.
_NO_HOST = re.compile(r"(?i)litellm|langchain|default|auto|none|null|.*(?:test|mock|compatible).*")
_LONGEST_NAME = 4  # words


class Certainty(IntEnum):
    """How sure it is that a host is the one in use, and so which ids it gets."""

    HINT = 0  # it gets the ids that it is known to serve
    LIKELY = 1  # and those that nobody claims
    SURE = 2  # any id


class Host(NamedTuple):
    provider: Provider
    certainty: Certainty
    chosen_in: Group | None = None  # the branch or the call that picks it, out of several


class NameParts(NamedTuple):
    hosts: tuple[Host, ...]
    rest: frozenset[str]  # the words that name none


class HostNames:
    def __init__(self, providers: Providers) -> None:
        self.own_server, self.other_host = uncovered("own_server"), uncovered("other_host")
        self._all = [*providers.all, self.own_server, self.other_host]
        self._by_name = {plain(name): each for each in reversed(self._all) for name in each.names}
        self.split = cache(self._split)
        self.of_client = cache(self._of_client)

    def is_covered(self, provider: Provider) -> bool:
        return provider is not self.own_server and provider is not self.other_host

    def named(self, name: str) -> Provider | None:
        return self._by_name.get(plain(name))

    def of_setting(self, *names: str) -> list[Host]:
        """A maker's name is left out: it names the model's family too, whoever serves it."""
        return [h for name in names for h in self.split(name).hosts if h.provider.resells][:1]

    def of_label(self, name: str, alone: Certainty = Certainty.HINT) -> list[Host]:
        """For a name that says nothing else: `GroqProvider`, but not `azure_expert`."""
        rest = self.split(name).rest
        most = Certainty.LIKELY if rest & _MODEL_WORDS else alone
        return at_most(most, self.of_setting(name)) if rest <= _FILLER else []

    def of_provider_field(self, value: str) -> list[Host]:
        if hosts := self.split(value).hosts:
            return _as_client(hosts)
        is_name = re.fullmatch(r"[a-zA-Z][\w .-]{1,30}", value) and not _NO_HOST.fullmatch(value)
        return [Host(self.other_host, Certainty.SURE)] if is_name else []

    def of_option(self, key: str) -> list[Host]:
        found = (each for each in self._all if any_of(each.client_options).match(key))
        return [Host(each, Certainty.LIKELY) for each in found]

    def of_address(self, host_and_port: str) -> Host:
        host = host_and_port.partition(":")[0]
        known = (
            each
            for each in self._all
            if matches(host, each.base_urls)
            or matches(host_and_port, each.base_urls)
            or (not each.base_urls and plain(each.name) in map(plain, host.split(".")))
        )
        return Host(next(known, self.other_host), Certainty.SURE)

    def serves_only_models(self, host_and_port: str) -> bool:
        """Whether an address serves nothing but models: a provider's, or Ollama's port."""
        provider = self.of_address(host_and_port).provider
        ports = (each for each in provider.base_urls if ":" in each)
        return self.is_covered(provider) or matches(host_and_port, ports)

    def of_resource(self, kind: str) -> list[Host]:
        found = (each for each in self._all if any_of(each.clients).match(kind))
        return _as_client(Host(each, Certainty.SURE) for each in found)

    def _of_client(self, name: str, whole: str) -> list[Host]:
        """`whole` is the name with the module that it is imported from."""
        segments = whole.split(".")
        hosts = [host for each in (whole, *segments) for host in self.of_resource(each)]
        if whole != name:
            hosts += self.split(whole.removesuffix(name) or whole).hosts
        is_about_models = bool(_MODEL_WORDS.intersection(words(name)))
        for segment in name.split("."):
            named, rest = self.split(segment)
            if rest <= _FILLER:
                hosts += at_most(Certainty.SURE if is_about_models else Certainty.HINT, named)
        return _as_client(hosts)

    def _split(self, name: str) -> NameParts:
        left, hosts, rest = words(name), [], set()
        while left:
            for length in range(min(_LONGEST_NAME, len(left)), 0, -1):
                if provider := self._by_name.get(joined := "".join(left[:length])):
                    # "aws" and "google" stand for much else.
                    is_plain = plain(provider.name) in joined or not self.is_covered(provider)
                    hosts.append(Host(provider, Certainty.SURE if is_plain else Certainty.HINT))
                    break
            else:
                rest.add(left[0])
            left = left[length:]
        return NameParts(tuple(hosts), frozenset(rest))


def at_most(certainty: Certainty, hosts: Iterable[Host]) -> list[Host]:
    return [host._replace(certainty=min(certainty, host.certainty)) for host in hosts]


def _as_client(hosts: Iterable[Host]) -> list[Host]:
    """The one that a name with several in it means: `AnthropicVertex` is the reseller's."""
    best = max(hosts, key=lambda host: (host.provider.resells, host.certainty), default=None)
    if not best or best.provider.resells:
        return [best] if best else []
    return at_most(Certainty.HINT if best.provider.lends_clients else Certainty.LIKELY, [best])
