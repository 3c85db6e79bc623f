"""Which values of a block's arguments go together, in each call of its module and `for_each`."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

from fetcher.manifests.base import Project
from fetcher.manifests.syntax import located_hcl as hcl
from fetcher.manifests.syntax.located_hcl import Block, Expression, String
from fetcher.manifests.terraform_modules import Module
from fetcher.manifests.terraform_values import Evaluation, Keys, Values

T = TypeVar("T")

# By argument, the texts that it may have. None is one that the files do not hold.
Instance = dict[str, list[str | None]]

_NAMES = "?"  # the key that asks an object for its own keys
_MOST_TRIES = 1000


class _Undecided(Exception):
    def __init__(self, subject: Hashable, options: int) -> None:
        self.subject, self.options = subject, options


def instances(block: Block, arguments: Sequence[str], project: Project) -> list[Instance]:
    """An argument that is absent or null has the empty text."""
    found: list[Instance] = []
    pending: list[dict[Hashable, int]] = [{}]
    steps = 0
    for _ in range(_MOST_TRIES):
        if not pending:
            return found
        evaluation = _OfOneInstance(pending.pop(), steps, project)
        try:
            found.append({name: evaluation.texts(block, name) for name in arguments})
        except _Undecided as fork:
            options = reversed(range(fork.options))
            pending += (evaluation.chosen | {fork.subject: each} for each in options)
        except RecursionError:  # it refers to itself, or takes too many steps
            break
        steps = evaluation.steps
    return [*found, {name: [None] for name in arguments}]


class _OfOneInstance(Evaluation):
    most_steps = 50_000  # for all of a block's instances

    def __init__(self, chosen: dict[Hashable, int], steps: int, project: Project) -> None:
        super().__init__(project)
        self.chosen, self.steps = chosen, steps

    def texts(self, block: Block, name: str) -> list[str | None]:
        found = (each and each.text for each in self._attribute(block, name, ()))
        return list(dict.fromkeys(found)) or [""]

    def values(self, expression: Expression, keys: Keys, block: Block) -> Values:
        match expression, keys:
            case hcl.Name("each"), (part, *rest):
                return self._each(part, (*rest,), block)
            case dict() as table, (name,) if name == _NAMES:
                return [String(key, block.place) for key in table]
            case hcl.Call("merge", tables), (name,) if name == _NAMES:
                return [key for each in tables for key in self.values(each, keys, block)]
        return super().values(expression, keys, block)

    def _each(self, part: str, keys: Keys, block: Block) -> Values:
        collection = block.get("for_each")
        names = list(dict.fromkeys(self.values(collection, (_NAMES,), block)))
        if not (names and (name := self._one(block, names))):
            return [None]
        is_a_set = name.text.isdigit()  # whose keys are its values
        if part == "key" and not is_a_set:
            return [name]
        return self.values(collection, (name.text, *keys), block)

    def _callers(self, module: Module, callers: list[Block]) -> list[Block]:
        return [self._one((module, len(callers)), callers)] if callers else []

    def _one(self, subject: Hashable, options: Sequence[T]) -> T:
        if options[1:] and subject not in self.chosen:
            raise _Undecided(subject, len(options))
        return options[self.chosen.get(subject, 0)]
