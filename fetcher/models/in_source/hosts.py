"""Which providers a model id is sent to, judged by where the value flows and what is near it."""

from collections.abc import Callable, Iterator

from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Text
from fetcher.models.in_source.clients import Clients
from fetcher.models.in_source.host_names import Certainty, Host, HostNames, at_most
from fetcher.models.in_source.spelling import is_getter, passes_value_on, phrase, words
from fetcher.models.in_source.uses import Use, is_main_argument
from fetcher.models.in_source.variables import Variables, function_name

_MOST_STEPS = 60  # that one value is followed for
_NEGATES = frozenset({"not", "!", "!=", "!==", "unless"})
_CONDITIONS = frozenset({"if", "elif", "elsif", "case", "when"})

Accepts = Callable[[Host], bool]


class Hosts:
    """Finds the hosts for the ids of one file."""

    def __init__(self, file_name: str, variables: Variables, names: HostNames) -> None:
        self._file_name, self._variables, self._names = file_name, variables, names
        self._clients = Clients(variables, names)

    def of(self, use: Use, accepts: Accepts) -> list[Host]:
        """The hosts from the strongest clue that gives any which could serve the id."""
        around = [entry.group for entry in use.entry.outward()]

        def fits(host: Host) -> bool:
            other = host.chosen_in
            return accepts(host) and not (other and any(map(other.rules_out, around)))

        for clue in self._clues(use, fits):
            if hosts := list(filter(fits, clue)):
                # `ask(client, "…")` keeps its client apart from those of other calls.
                call = use.entry.group if use.entry.group.kind == "call" else None
                return [host for host in hosts if call and host.chosen_in is call] or hosts
        return []

    def is_given_to_a_host(self, use: Use) -> bool:
        """As in `groq("…")` and `{provider: "groq", id: "…"}`."""
        group = use.entry.group
        ask = self._clients.of_call if group.kind == "call" else self._clients.beside
        return is_main_argument(use.entry) and bool(ask(group, ""))

    def _clues(self, use: Use, accepts: Accepts) -> Iterator[list[Host]]:
        names = self._names
        yield self._receivers(use.entry, accepts, set())
        setting = next((each for each in use.settings if names.split(each).hosts), use.entry.key)
        enclosing = list(_enclosing_entries(use.entry))
        if enclosing[-1].group.kind in BLOCKS:
            yield self._clients.beside(enclosing[-1].group, setting)
        yield from map(names.of_setting, use.settings)
        for entry in use.entry.outward():
            yield from self._of_surroundings(entry)
        for name in reversed(self._file_name.split("/")[-2:]):
            yield names.of_label(name.partition(".")[0])
        yield at_most(Certainty.HINT, names.of_resource(self._file_name))

    def _receivers(self, start: Entry, accepts: Accepts, seen: set[Entry]) -> list[Host]:
        """Outward through the tables that hold a value, and on through the variables."""
        member = setting = ""
        for entry in _enclosing_entries(start):
            group, setting = entry.group, setting or entry.key
            if group.kind == "call" and not is_getter(group):
                hosts = self._clients.of_call(group, setting)
            elif group.kind == "call":  # `requests.get(…)` and `fetch(…)` look like getters
                hosts = self._clients.beside(group, setting)
            elif group.kind == "table":
                hosts = self._clients.beside(group, setting) or self._of_resource(group)
            else:
                hosts = []
            if hosts := list(filter(accepts, hosts)):
                return hosts
            for at, name in self._variables.uses(entry):
                if at not in seen and len(seen) < _MOST_STEPS and _reads(at, name, entry, member):
                    seen.add(at)
                    hosts += self._receivers(at, accepts, seen)
            if hosts:
                return hosts
            member = entry.key or member
            # What lies under `embedder:` or `groq:` does not go by the options outside it.
            has_own_options = "embed" in entry.key.lower() or self._names.split(entry.key).hosts
            if group.kind == "table" and has_own_options:
                setting = entry.key
        return []

    def _of_resource(self, table: Group) -> list[Host]:
        """Of Terraform, Bicep, ARM or CloudFormation."""
        headers = [table.owner] if table.owner else []
        headers += [each for each in table.entries[:8] if phrase(each.key) == "type"]
        kinds = [k for each in headers for k in (each.key, *each.texts[:2]) if not k.isalnum()]
        return [host for kind in kinds for host in self._names.of_resource(kind)]

    def _of_surroundings(self, entry: Entry) -> Iterator[list[Host]]:
        names, group = self._names, entry.group
        is_path = "." in entry.key or any(g.kind == "table" for g in (group, *entry.groups[:1]))
        for key in entry.key.split(".")[:8]:
            yield names.of_label(key, Certainty.LIKELY if is_path else Certainty.HINT)
        if not (header := group.owner):
            return
        if group.kind == "function":
            yield names.of_label(function_name(group))
        elif group.kind == "class":
            yield [host for name in header.names[:4] for host in names.of_label(name)][:1]
        elif group.kind == "branch":
            yield self._of_condition(header)

    def _of_condition(self, header: Entry) -> list[Host]:
        """`if provider == "groq"`, `case Provider.GROQ` or `if use_groq`."""
        inner = [e for each in header.groups[:2] if each.kind == "call" for e in each.entries[:3]]
        parts = [part for entry in (header, *inner) for part in entry.parts[:12]]
        if _NEGATES.intersection(parts) or not _CONDITIONS.intersection(parts):
            return []
        said = [p.value if isinstance(p, Text) else p for p in parts if not isinstance(p, Group)]
        named = {h.provider.name for each in said for h in self._names.split(each).hosts}
        labels = (each.rpartition(".")[2] for each in said)
        hosts = [host for each in labels for host in self._names.of_label(each, Certainty.LIKELY)]
        return at_most(Certainty.LIKELY, hosts[:1]) if len(named) == 1 else []


def _enclosing_entries(start: Entry) -> Iterator[Entry]:
    """An entry and those around it, up to its statement or to the call that takes its value."""
    for entry in start.outward():
        yield entry
        group = entry.group
        # As `.model("…")` is in `builder().model("…").build()`.
        is_built_on = group.name.startswith(".") and "model" in words(group.name)
        if group.kind in BLOCKS or not (passes_value_on(group) or is_built_on):
            return


def _reads(at: Entry, name: str, variable: Entry, member: str) -> bool:
    """`MODELS.fast` and `MODELS["fast"]` read one member of a table, and not the others."""
    if not member:
        return True
    read = name.split(".")
    for group in at.groups[:8]:
        read += group.entries[0].texts if group.name == name and group.kind == "list" else ()
    own = variable.key.rpartition(".")[2]
    after = read[read.index(own) + 1 :] if own in read else []
    return not after or after[0] in (member, "get", "values", "items", "map", "forEach")
