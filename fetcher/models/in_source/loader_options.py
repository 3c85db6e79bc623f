"""The options that a call is given through variables, as with `**kwargs`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from fetcher.manifests.outlines.base import BLOCKS, Entry, Group
from fetcher.models.in_source.variables import Variables, function_name

_MOST = 400  # entries that are followed for one call


class Options:
    """It errs towards too many: an outline does not show which argument is unpacked."""

    def __init__(
        self, calls: list[Group], variables: Variables, is_loader: Callable[[Group], bool]
    ) -> None:
        self._calls, self._variables, self._is_loader = calls, variables, is_loader

    def of(self, call: Group) -> list[tuple[str, Entry]] | None:
        """Each option's name, and the entry that holds its value. None if there are too many."""
        entries = list(call.entries)
        seen = set(entries)
        for entry in entries:
            more = [each for each in islice(self._behind(entry), _MOST) if each not in seen]
            seen.update(more)
            entries += more
            if len(entries) > _MOST:
                return None
        return [(name, entry) for entry in entries if (name := _name_of(entry))]

    def _behind(self, entry: Entry) -> Iterator[Entry]:
        # What another loader made does not carry that loader's options.
        if not any(map(self._is_loader, entry.groups)):
            yield from (e for g in entry.groups if g.kind not in BLOCKS for e in g.entries)
        for name in entry.names:
            yield from (values := self._variables.values(name, entry))
            changes = (*self._variables.attributes(_bare(name)), *self._updates[_bare(name)])
            for change in changes:
                theirs = self._variables.values(name, change)
                if not (values and theirs) or set(values) & set(theirs):
                    yield change
        # A function's last parameter may collect the keywords that its callers give.
        header = entry.group.owner
        if header and not entry.key and entry is entry.group.entries[-1]:
            for name in filter(None, map(function_name, header.groups)):
                yield from (each for each in self._arguments[name] if each.key or each.names)

    @cached_property
    def _updates(self) -> dict[str, list[Entry]]:
        """The arguments of `name.update(…)` and `name.setdefault(…)`, by that name."""
        found: dict[str, list[Entry]] = defaultdict(list)
        for call in self._calls:
            name, _, method = call.name.rpartition(".")
            if method in ("update", "setdefault"):
                found[_bare(name)] += call.entries
        return found

    @cached_property
    def _arguments(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = defaultdict(list)
        for call in self._calls:
            found[call.name.rpartition(".")[2]] += call.entries
        return found


def _name_of(entry: Entry) -> str:
    first = entry.group.entries[0]
    if entry.group.name.endswith(".setdefault") and entry is not first:
        return "".join(first.texts)
    return entry.key.rpartition(".")[2]


def _bare(name: str) -> str:
    return name.removeprefix("self.").removeprefix("this.")
