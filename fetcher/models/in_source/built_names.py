"""The strings that a program builds from pieces, such as `f"{ORG}/lark"`."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product

from fetcher.manifests.outlines import code
from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Part, Text
from fetcher.models.in_source.inputs import Input, function_taking, input_of
from fetcher.models.in_source.spelling import is_getter, passes_value_on
from fetcher.models.in_source.variables import Variables

ANY = "*"  # stands for a piece that the project does not hold

_MOST = 32  # values of one expression
_MOST_STEPS = 60  # for one name, so that a circle of variables ends
_MOST_SOUGHT = 4  # names, each of which takes a look at every file
_MAX_LENGTH = 200
_PLACEHOLDER = re.compile(r"(\$?\{\{?[^{}]*+\}\}?|\$\(\w+\)|\$\w+)")
_BETWEEN = ("or", "||", "??", "?", "if", "else")
_NO_PIECE = ("for", "return", "await", "new")
_CUTS = ("split", "rsplit", "rpartition", "basename", "Path")  # taken to keep the last segment
_BUILDS = (*_CUTS, "replace", "format", "join")
_KEEPS = ("lower", "toLowerCase", "strip", "trim", "pop", "name", "stem")

Supplied = tuple[Entry, Variables]


def expressions(entry: Entry) -> Iterator[Entry]:
    """The operands of `a or b` and their like, each as an entry in the same place."""
    run: list[Part] = []
    for part in (*entry.parts, "or"):
        if part in _BETWEEN:
            # An outline drops the colon of `x ? a : b`, so its values look like a sum.
            chains = Entry(entry.group, "", run).chains() if "?" in entry.parts else [run]
            yield from (Entry(entry.group, entry.key, each) for each in chains if each)
            run = []
        elif part not in _NO_PIECE or len(entry.parts) == 1:
            run.append(part)


def is_built(expression: Entry) -> bool:
    """Whether its value is none of the strings that go into it."""
    if any(map(_PLACEHOLDER.search, expression.texts)):
        return True
    calls = (each.name.rpartition(".")[2] for each in expression.groups if each.kind == "call")
    # An outline drops the `+` too.
    is_sum = len(expression.chains()) > 1 and all(
        name not in ("as", "in", "=>", "lambda") and name[0] not in "=!&"
        for name in expression.names
    )
    return is_sum or any(name in _BUILDS for name in calls)


class BuiltName:
    def __init__(self, suppliers: Callable[[Input], Iterable[Supplied]]) -> None:
        """`suppliers` gives what may set a name that its own file does not."""
        self._suppliers, self._steps = suppliers, 0
        self._sought: set[Input] = set()

    def of(self, expression: Entry, at: Entry, variables: Variables) -> set[str]:
        return _joined([self._chain(each, at, variables) for each in expression.chains()])

    def _entry(self, entry: Entry, variables: Variables) -> set[str]:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return {ANY}
        if function_taking(entry):
            return {ANY, *entry.texts}
        return {text for each in expressions(entry) for text in self.of(each, entry, variables)}

    def _name(self, name: str, at: Entry, variables: Variables) -> set[str]:
        sources = [(each, variables) for each in variables.values(name, at)]
        found = {ANY} if "." in name or not sources else set()
        if found and (wanted := input_of(name, variables)):
            if len(self._sought) < _MOST_SOUGHT:
                self._sought.add(wanted)
            if wanted in self._sought:
                sources += islice(self._suppliers(wanted), _MOST)
        return found.union(*(self._entry(*each) for each in sources)) or {ANY}

    def _chain(self, chain: list[Part], at: Entry, variables: Variables) -> set[str]:
        first, values = chain[0], {ANY}
        calls = [each for each in chain if isinstance(each, Group)]
        if isinstance(first, Text):
            values = self._template(first.value, calls, at, variables)
        elif isinstance(first, str) and not calls:
            return self._name(first, at, variables)
        elif isinstance(first, str) and (subject := first.rpartition(".")[0]):
            values = self._name(subject, at, variables) if _is_a_method(calls[0]) else values
        for call in calls:
            values = self._called(call, values, variables)
        return values

    def _template(self, text: str, calls: list[Group], at: Entry, file: Variables) -> set[str]:
        arguments = [e for call in calls if call.name == ".format" for e in call.entries]
        keyed = {each.key: each for each in arguments if each.key}
        unnamed = (each for each in arguments if not each.key)
        pieces = []
        for position, piece in enumerate(_PLACEHOLDER.split(text[:_MAX_LENGTH])):
            name = piece[2:-1] if piece.startswith("$(") else piece.strip("${} ")
            if position % 2 == 0:
                pieces.append({piece})
            elif argument := keyed.get(name) or next(unnamed, None):
                pieces.append(self._entry(argument, file))
            else:
                inner = code.outline(name, "python").entries[0]
                pieces.append(self.of(inner, at, file) if inner.parts else {ANY})
        return _joined(pieces)

    def _called(self, call: Group, values: set[str], variables: Variables) -> set[str]:
        name = call.name.rpartition(".")[2]
        is_last = call.kind == "list" and not name and values != {ANY}  # `[-1]`
        if name in (*_KEEPS, "format") or is_last:
            return values
        if call.kind in (*BLOCKS, "table") or not call.entries or (name and call.kind == "list"):
            return {ANY}
        inner = call.entries[0].groups if name == "join" else []
        entries = inner[0].entries if inner and inner[0].kind == "list" else call.entries
        if name in _CUTS:
            values = values if _is_a_method(call) else self._entry(entries[0], variables)
            return {each.rpartition("/")[2] for each in values}
        if not (name in _BUILDS or passes_value_on(call)):
            return {ANY}
        given = [self._entry(each, variables) for each in entries[:_MOST] if each.parts]
        if name == "replace":
            changes = product(values, *given) if len(given) == 2 else ()
            return {text.replace(old, new) for text, old, new in islice(changes, _MOST)} or {ANY}
        if name == "join":
            joint = values if call.name == ".join" else {"/"}
            return _joined([piece for each in given for piece in (joint, each)][1:])
        return {ANY}.union(*given[1:]) if is_getter(call) else set().union(*given) or {ANY}


def _is_a_method(call: Group) -> bool:
    name = call.name.rpartition(".")[2]
    return name in (*_BUILDS, *_KEEPS) and name not in ("basename", "Path", "join")


def _joined(pieces: list[set[str]]) -> set[str]:
    ways = islice(product(*map(sorted, pieces)), _MOST)
    return {"".join(each)[:_MAX_LENGTH] for each in ways}
