"""Which host a call goes to, by its client and by the options that it or the client is given."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Part, Text
from fetcher.models.in_source.host_names import Certainty, Host, HostNames, at_most
from fetcher.models.in_source.spelling import phrase, words
from fetcher.models.in_source.variables import Variables

K = TypeVar("K")
T = TypeVar("T")

_MOST = 40  # entries that are looked at for one value, and options that are kept for one group
_MAX_DEPTH = 8  # of clients that are made from clients
_URL = re.compile(r"\b(?:https?|wss?)://(?:[^\s/@]{1,200}@)?([^\s/?]++)\S*+")
_PATH_OF_AN_API = re.compile(
    r"(?<!/api)/v1/?\}?$|/(?:completions|embeddings|v1/(?:messages|responses))$"
)
_STARTS_WITH_A_VARIABLE = re.compile(r"[$#]?\{([\w.]++)\}|\$(\w++)")
_BASE_URL = re.compile(r"(?:^| )(?:base (?:url|uri|path|address)|baseurl|api base|uri base)$")
_ADDRESS = re.compile(r"(?:^| )(?:url|uri|endpoint|host)$")
_PROVIDER = re.compile(r"(?:^| )(?:provider(?: name| id| type)?|api type)$")
_API_KEY = re.compile(r"(?:^| )api key$")
_MORE_OPTIONS = re.compile(r"(?:^| )(?:client|config|configuration|options|kwargs|args|params)$")
_MAKES_A_CLIENT = re.compile(r"client|build|model|provider|options|from|wrap|patch|new|config")
_UNSET = frozenset({"false", "none", "null", "undefined", "nil", "0", ""})
# The words of an option's or a model's key that do not say which model it is for.
_GENERIC_WORDS = frozenset(
    {"model", "models", "name", "id", "default", "value", "provider", "type", "api", "key", "base"}
    | {"url", "uri", "baseurl", "endpoint", "host", "path", "address", "with", "set", "custom"}
    | {"client", "config", "configuration", "options", "kwargs", "args", "params", "deployment"}
    | {"self", "this", "os", "environ", "process", "env"}
)
_MAIN_MODEL_WORDS = frozenset({"llm", "ai", "chat"})


class Option(NamedTuple):
    """A setting that says who serves the models beside it."""

    kind: Literal["address", "provider", "clue"]  # a clue is a key's name, say
    key: str
    hosts: list[Host]


class Clients:
    def __init__(self, variables: Variables, names: HostNames) -> None:
        self._variables, self._names = variables, names
        self._depth = 0
        self._chains = cache(Entry.chains)
        self._of_value = self._once(self._find_clients)
        self._set_on = self._once(self._find_attributes)
        self._options = self._once(self._find_options)

    def of_call(self, call: Group, setting: str) -> list[Host]:
        """`setting` is the key that the model is given under."""
        if not call.owner:
            return []
        chains = self._chains(call.owner)
        alone: list[Part] = [call]
        chain = next((each for each in chains[:_MOST] if call in each[:_MOST]), alone)
        return self._of_chain(chain[:_MOST], call.owner, setting)

    def beside(self, group: Group, setting: str) -> list[Host]:
        """By the options in a table, or by the settings around one in a file."""
        return self._chosen(self._options(group), setting)

    def _chosen(self, options: list[Option], setting: str) -> list[Host]:
        """An address outranks a name, and the option with the most in common outranks the rest."""
        fitting = [each for each in options if self._is_for(each.key, setting)]
        for kind in ("address", "provider", "clue"):
            if found := [each for each in fitting if each.kind == kind and each.hosts]:
                return max(reversed(found), key=lambda each: len(words(each.key))).hosts
        return []

    def _is_for(self, key: str, setting: str) -> bool:
        """`EMBEDDING_PROVIDER` is not for `CHAT_MODEL`, nor `OLLAMA_URL` for `OPENAI_MODEL`."""
        option, model = self._names.split(key), self._names.split(setting)
        own, wanted = option.rest - _GENERIC_WORDS, model.rest - _GENERIC_WORDS
        hosts = [host.provider for host in option.hosts]
        if model.hosts:
            return hosts == [host.provider for host in model.hosts] and own <= wanted
        if not all(each.lends_clients for each in hosts):
            return False
        if any(word.startswith("embed") for word in wanted):
            return bool(own or hosts) and own <= wanted
        return own <= wanted | _MAIN_MODEL_WORDS

    def _of_chain(self, chain: list[Part], entry: Entry, setting: str = "") -> list[Host]:
        names = [part for part in chain if isinstance(part, str)]
        groups = [part for part in chain if isinstance(part, Group) and part.kind not in BLOCKS]
        options = [option for group in groups for option in self._options(group)]
        if not names:
            return self._chosen(options, setting)
        options += self._set_on(names[0].partition(".")[0])
        plain = [each for each in options if each.kind != "clue"]
        if hosts := self._chosen(plain, setting) or self._of_variable(names[0], entry):
            return hosts
        hosts = self._of_name("".join(names), groups)
        if not (hosts and hosts[0].provider.lends_clients):
            return hosts or self._chosen(options, setting)
        # Such a client takes its address from the environment too.
        variables = self._set_on("os.environ") + self._set_on("process.env")
        redirected = self._chosen(variables, hosts[0].provider.name)
        if redirected := redirected or self._chosen(options, setting):
            return redirected
        return [] if any(each.kind == "address" for each in options) else hosts

    def _of_name(self, name: str, calls: list[Group]) -> list[Host]:
        """boto3's `client("bedrock-runtime")` has the name as an argument."""
        arguments = (e for call in calls if phrase(call.name) == "client" for e in call.entries[:3])
        services = (text for each in arguments for text in each.texts)
        hosts = [host for each in services for host in self._names.of_resource(each)]
        return hosts or self._names.of_client(name, self._variables.imported(name))

    def _of_variable(self, name: str, at: Entry) -> list[Host]:
        values = self._variables.values(name, at)
        hosts = (h._replace(chosen_in=each.group) for each in values for h in self._of_value(each))
        return list({(host.provider.name, *host[1:]): host for host in hosts}.values())[:_MOST]

    def _find_clients(self, entry: Entry) -> Iterator[Host]:
        """The client that an entry holds. What a client answers is none."""
        for chain in filter(_may_be_a_client, entry.chains()[:8]):
            yield from self._of_chain(chain[:_MOST], entry)

    def _find_attributes(self, name: str) -> Iterator[Option]:
        """As set by `openai.api_base = "…"`."""
        for each in self._variables.attributes(name):
            yield from self._as_options(each, each.key.rpartition(".")[2])

    def _find_options(self, group: Group) -> Iterator[Option]:
        entries = (each for each in group.entries if each.key or group.kind not in BLOCKS)
        options = (option for each in entries for option in self._as_options(each, each.key))
        return islice(options, 0 if group.kind == "list" else _MOST)

    def _as_options(self, entry: Entry, key: str) -> Iterator[Option]:
        group, names = entry.group, self._names
        # A builder's `.baseUrl("…")`, and JavaScript's `{baseURL}`.
        label = key or "".join(entry.names[:1] if group.kind == "table" else [group.name])
        said = phrase(label)
        is_method = "." in group.name or group.kind == "table"
        key = key or (said if _BASE_URL.search(said) or (is_method and said == "provider") else "")
        if hosts := names.of_option(key):
            if not _UNSET.issuperset(each.lower() for each in (*entry.names, *entry.texts)):
                yield Option("provider", "", hosts)
        elif _BASE_URL.search(said) or _ADDRESS.search(said):
            yield from self._address(entry, key, bool(_BASE_URL.search(said)))
        elif _API_KEY.search(said):
            hosts = names.of_setting(*self._strings_and_names(entry))
            yield Option("clue", key, at_most(Certainty.LIKELY, hosts))
        elif key and _PROVIDER.search(said):
            yield Option("provider", key, self._of_provider_field(entry))
        elif group.kind in BLOCKS:
            return
        elif not key and group.kind == "call":
            yield from self._address(entry, "", is_base=False)
            yield from self._within(entry, "")
        elif _MORE_OPTIONS.search(said):
            yield from self._within(entry, key)

    def _within(self, entry: Entry, key: str) -> Iterator[Option]:
        """A client, or a table of options, that is itself an argument."""
        for group in entry.groups[:3]:
            if group.kind == "table" and not key:
                yield from self._options(group)
        if hosts := self._of_value(entry):
            is_sure = any(host.certainty is Certainty.SURE for host in hosts)
            yield Option("provider" if is_sure else "clue", key, hosts)

    def _address(self, entry: Entry, key: str, is_base: bool) -> Iterator[Option]:
        """An address that is not known counts only where it is plainly a model's."""
        if not key and not is_base and any(each.kind != "call" for each in entry.groups):
            return
        written, hosts = self._strings_and_names(entry), []
        is_plain = is_base and (entry.group.kind not in BLOCKS or len(words(key)) > 2)
        for url in filter(None, map(_URL.match if not key else _URL.search, written)):
            if is_plain or _PATH_OF_AN_API.search(url[0]) or self._names.serves_only_models(url[1]):
                hosts.append(self._names.of_address(url[1]))
        if key and not hosts:
            hosts = self._names.of_setting(*(w for w in written if "/" not in w and w != key))
        is_unset = _UNSET.issuperset(each.lower() for each in written)
        if hosts or (is_base and not is_unset):
            yield Option("address", key, hosts)

    def _of_provider_field(self, entry: Entry) -> list[Host]:
        if hosts := self._of_value(entry):
            return hosts
        values = [each for name in entry.names[:3] for each in self._variables.values(name, entry)]
        texts = [text for each in (entry, *values) for text in each.texts]
        # The default in `getenv("PROVIDER", "…")`.
        calls = [g for each in (entry, *values) for g in each.groups if g.kind == "call"]
        texts += [text for call in calls for each in call.entries[1:][-1:] for text in each.texts]
        texts = [re.sub(r"^\$\{\w+:-?|\}$", "", text) for text in texts[:8]]
        # An enumeration's `Provider.GROQ`.
        members = (name.rpartition(".")[2] for name in entry.names[:3] if "." in name)
        texts += [each for each in members if self._names.named(each)]
        return [host for text in texts for host in self._names.of_provider_field(text)]

    def _strings_and_names(self, entry: Entry) -> list[str]:
        """The strings and names that a value is made of, through calls and variables."""
        found, entries = [], [entry]
        for each in islice(entries, _MOST):
            for part in each.parts[:_MOST]:
                if isinstance(part, Group):
                    entries += part.entries[:3] if part.kind in ("call", "list") else ()
                    continue
                found.append(part.value if isinstance(part, Text) else part)
                start = isinstance(part, Text) and _STARTS_WITH_A_VARIABLE.match(part.value)
                if name := (start[1] or start[2]) if start else isinstance(part, str) and part:
                    entries += (v for v in self._variables.values(name, each) if v not in entries)
        return found

    def _once(self, find: Callable[[K], Iterable[T]]) -> Callable[[K], list[T]]:
        """Each thing is worked out once. While it is, it counts as empty, which ends any cycle."""
        known: dict[K, list[T]] = {}

        def cached(key: K) -> list[T]:
            if key not in known and self._depth < _MAX_DEPTH:
                known[key] = []
                self._depth += 1
                known[key] = list(find(key))
                self._depth -= 1
            return known.get(key, [])

        return cached


def _may_be_a_client(chain: list[Part]) -> bool:
    last = chain[-1]
    if isinstance(last, Text):
        return False
    if isinstance(last, str) or last.kind != "call" or "." not in last.name:
        return True
    method = last.name.rpartition(".")[2]
    return method[:1].isupper() or bool(_MAKES_A_CLIENT.search(method.lower()))
