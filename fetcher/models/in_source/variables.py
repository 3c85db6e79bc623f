"""Where a file's variables get their values, and where those go."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Part, Text

_MOST = 24  # values or uses that are followed for one name
_MEMBER = re.compile(r"\$?(?:self|this|cls)\.|@")
_SCOPES = ("function", "class", "file")


class Variables:
    def __init__(self, file: Group) -> None:
        self._file = file
        self._order: dict[Entry, int] = {}
        self._assigned: dict[tuple[Group, str], list[Entry]] = defaultdict(list)
        self._passed: dict[tuple[Group, str], list[Entry]] = defaultdict(list)  # by call or return
        self._fields: dict[str, list[Entry]] = defaultdict(list)  # read as `anything.name`
        self._attributes: dict[str, list[Entry]] = defaultdict(list)  # set as `name.anything`
        self._options: set[str] = set()
        self._imports: dict[str, str] = {}
        self._name_of: dict[Entry, str] = {}
        self._mentions: dict[str, list[tuple[Entry, str]]] = defaultdict(list)
        self.values, self.uses = cache(self._values), cache(self._uses)

    def _values(self, name: str, at: Entry) -> list[Entry]:
        """The entries that may have given a name, or the start of a dotted one, its value."""
        self._index()
        path = _MEMBER.sub("", name, count=1).split(".")[:8]
        skipped = ("function",) if _MEMBER.match(name) else ()
        scopes = [scope for scope in _scopes(at) if scope.kind not in skipped]
        found = self._fields.get(path[-1], [])[:_MOST] if path[1:] else []
        for length in range(len(path), 0, -1):
            for scope in scopes:
                key = scope, ".".join(path[:length])
                if key in self._assigned or key in self._passed:
                    return found + self._reaching(key, at) + self._passed.get(key, [])[:_MOST]
        return found

    def _uses(self, entry: Entry) -> list[tuple[Entry, str]]:
        """Where the value of an assignment, an argument or a `return` is read, and as what name."""
        self._index()
        if entry not in self._name_of:
            return []
        mentions = self._mentions.get(self._name_of[entry].rpartition(".")[2], [])
        here = bisect(mentions, self._order[entry], key=lambda each: self._order[each[0]])
        nearby = mentions[max(0, here - _MOST) : here + 2 * _MOST]
        return [(at, name) for at, name in nearby if entry in self.values(name, at)]

    def attributes(self, name: str) -> list[Entry]:
        """Each `name.anything = …`."""
        self._index()
        return self._attributes.get(name, [])[:_MOST]

    def is_option(self, name: str) -> bool:
        """Whether it reads an option of the file's own command line, as `args.name` does."""
        self._index()
        return "." in name and name.rpartition(".")[2] in self._options

    def imported(self, name: str) -> str:
        """A dotted name, with the module that its start comes from."""
        self._index()
        first, dot, rest = name.partition(".")
        return self._imports[first] + dot + rest if first in self._imports else name

    def _reaching(self, key: tuple[Group, str], at: Entry) -> list[Entry]:
        """Back from a use, up to the first assignment that no branch can go round."""
        assigned = self._assigned.get(key, [])
        around = {each.group: each for each in at.outward()}
        place = self._order.get(at, len(self._order))  # one from outside the outline comes last
        end = bisect(assigned, place, key=self._order.__getitem__)
        found = []
        for entry in reversed(assigned[max(0, end - _MOST) : end]):
            # In `x = f(x)` the value is an earlier one.
            if around.get(entry.group) is not entry or {"for", "with"} & set(entry.parts[:2]):
                found.append(entry)
                if entry.group in around:
                    break
        return found or assigned[end : end + _MOST]

    def _index(self) -> None:
        if self._order:
            return
        functions: dict[str, Group] = {}
        calls: list[Group] = []
        for entry in self._file.walk():
            self._order[entry] = len(self._order)
            if entry.key and (entry.group.kind in BLOCKS or "for" in entry.parts[:1]):
                self._note_assignment(entry)
            for name in entry.names:
                for segment in name.lstrip("@").split("."):
                    self._mentions[segment].append((entry, name))
            for group in entry.groups:
                if group.kind == "call":
                    calls.append(group)
                elif group.kind in ("function", "branch"):
                    self._note_parameters(group)
                    functions[function_name(group)] = group
            first = entry.parts[0] if entry.parts else ""
            if first == "return":
                self._note_return(entry)
            elif first in ("from", "import", "require"):
                self._imports.update(_imported_by(entry))
        functions.pop("", None)
        for call in calls:
            if function := functions.get(_MEMBER.sub("", call.name, count=1)):
                self._note_arguments(call, function)
            elif call.name.endswith("add_argument"):
                self._note_option(call)

    def _note_assignment(self, entry: Entry) -> None:
        name = self._name_of[entry] = _MEMBER.sub("", entry.key, count=1)
        kinds = ("class", "file") if name != entry.key else _SCOPES
        scope = next((e.group for e in entry.outward() if e.group.kind in kinds), self._file)
        self._assigned[scope, name].append(entry)
        if entry.group.kind == "class":
            self._fields[name].append(entry)
        if "." in name:
            self._attributes[name.rpartition(".")[0]].append(entry)

    def _note_parameters(self, block: Group) -> None:
        """A loop's variable counts as one."""
        scope = next(iter(_scopes(block.entries[0])), block)
        for name, entry in _parameters(block):
            if block.kind == "function" or entry.key:
                self._passed[scope, name].append(entry)
                self._name_of[entry] = name

    def _note_return(self, entry: Entry) -> None:
        scopes = _scopes(entry)
        if scopes[1:] and (name := function_name(scopes[0])):
            self._passed[scopes[1], name].append(entry)
            self._name_of[entry] = name

    def _note_arguments(self, call: Group, function: Group) -> None:
        if call.owner is function.owner:
            return
        names = [name for name, _ in _parameters(function) if name not in ("self", "cls")]
        for position, argument in enumerate(call.entries):
            if name := argument.key or "".join(names[position : position + 1]):
                self._passed[function, name].append(argument)
                self._name_of[argument] = name

    def _note_option(self, call: Group) -> None:
        flags = [text for each in call.entries[:2] for text in each.texts if text.startswith("--")]
        names = (text for each in call.entries[:2] if not each.key for text in each.texts)
        self._options.update(each.lstrip("-").replace("-", "_") for each in names)
        for entry in call.entries:
            if flags and entry.key == "default":
                name = self._name_of[entry] = flags[0][2:].replace("-", "_")
                self._fields[name].append(entry)


def function_name(block: Group) -> str:
    if block.kind != "function" or not block.owner:
        return ""
    names = [each.name for each in block.owner.groups[:3] if each.name not in ("", "func")]
    return block.owner.key or "".join(names[:1])


def _scopes(entry: Entry) -> list[Group]:
    return [each.group for each in entry.outward() if each.group.kind in _SCOPES]


def _parameters(block: Group) -> list[tuple[str, Entry]]:
    lists = [g for g in block.owner.groups[:3] if g.kind == "call"] if block.owner else []
    entries = lists[-1].entries[:_MOST] if lists else []
    return [(each.key or each.names[-1], each) for each in entries if each.key or each.names]


def _imported_by(entry: Entry) -> Iterator[tuple[str, str]]:
    """Each name that a statement brings in, and that name with its module."""
    match entry.parts:
        case ["from", str(module), "import", *listed] | ["import", *listed, "from", Text(module)]:
            pass
        case ["import", str(whole), "as", str(name)]:
            yield name, whole
            return
        case ["require", Group(entries=[Entry(parts=[Text(module, _)])]), *_] if entry.key:
            listed = [entry.key]
        case _:
            return
    for names in filter(None, _each_listed(listed)):
        yield names[-1], f"{module}.{names[0]}"


def _each_listed(parts: list[Part]) -> Iterator[list[str]]:
    """`a, b as c` and `{a, b as c}` both give `[a]` and `[b, as, c]`."""
    names = " ".join(part for part in parts if isinstance(part, str))
    yield from (each.split() for each in names.split(","))
    for part in parts:
        if isinstance(part, Group):
            yield from (each.names for each in part.entries)
