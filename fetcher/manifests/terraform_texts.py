"""Every text that may go into an expression's value, whatever its functions and conditions do.

It errs on the side of too much, so it suits holding a name back, and not choosing what to watch.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from textwrap import dedent
from typing import Any, NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.syntax import located_hcl as hcl
from fetcher.manifests.syntax.located_hcl import Block, Expression, String
from fetcher.manifests.terraform_inputs import given, inputs_of
from fetcher.manifests.terraform_modules import module_of
from fetcher.manifests.terraform_values import Evaluation, Keys

# Digits leave `${account}.dkr.ecr.…` a valid host.
UNKNOWN = "09090"  # what only a run knows
FILLER = "0"  # what is null, or is known and not spelt out here
_ON_ECR = "0.dkr.ecr.0.amazonaws.com/0"
_PLACEHOLDER = re.compile(r"(?<!\$)\$\{~?((?:[^{}]|\{[^{}]*+}){1,2000}+)}")
_VERB = re.compile(r"%(?:\[\d])?[sdv]")  # of `format`
_HOST = re.compile(r"[\w-]++(?:\.[\w-]++)++(?::\d+)?")
_MOST_STEPS, _MOST_DEPTH, _MOST_TEXTS = 20_000, 60, 16
_CHARACTERS_A_STEP = 500


class Term(NamedTuple):
    node: Expression
    block: Block  # that holds it
    depth: int = 0
    is_an_argument: bool = False  # so it may be only a part of the value

    def to(self, node: Expression, block: Block | None = None) -> "Term":
        return Term(node, block or self.block, self.depth + 1, self.is_an_argument)

    def whole(self, node: Expression) -> "Term":
        """A value of its own, such as an object's member."""
        return Term(node, self.block, self.depth + 1)


class Texts:
    """Where only one of several texts fits, as in a template, one that `is_sought` is taken."""

    def __init__(self, project: Project, is_sought: Callable[[str], bool] = bool) -> None:
        self._project, self._is_sought = project, is_sought
        self._steps_left, self._evaluation = _MOST_STEPS, Evaluation(project)

    def leaves(self, term: Term, keys: Keys = ()) -> list[tuple[Keys, str]]:
        """Each text, with the keys of the objects that it lies in."""
        found = list(self._leaves(term, keys))
        is_known = any(UNKNOWN in text for _, text in found) and self._is_known(term)
        return [(at, text.replace(UNKNOWN, FILLER)) for at, text in found] if is_known else found

    def _is_known(self, term: Term) -> bool:
        """It may be though a part is not, as in a branch that is never taken."""
        with suppress(RecursionError):
            return all(self._evaluation.values(term.node, (), term.block))
        return False

    def _leaves(self, term: Term, keys: Keys) -> Iterator[tuple[Keys, str]]:
        for part in self.parts(term):
            if isinstance(part.node, dict):
                for key, value in part.node.items():
                    yield from self.leaves(part.whole(value), (*keys, key))
            else:
                yield from ((keys, text) for text in self._written(part))

    def texts(self, term: Term) -> list[str]:
        """Those that are sought come first."""
        found = dict.fromkeys(text for keys, text in self.leaves(term) if not keys)
        return sorted(found, key=self._is_sought, reverse=True)[:_MOST_TEXTS] or [FILLER]

    def parts(self, term: Term) -> Iterator[Term]:
        """The objects and texts behind its references, calls and lists."""
        self._steps_left -= 1
        if self._steps_left < 0 or term.depth > _MOST_DEPTH:  # it may refer to itself
            return
        match term.node:
            case hcl.Call("file" | "templatefile" | "templatestring" | "<<", _):
                inner = None
            case hcl.Call("?", [_, *results]):
                inner = [term.to(each) for each in results]
            case hcl.Call(_, arguments):
                inner = [term.to(each)._replace(is_an_argument=True) for each in arguments]
            case hcl.Template([only]):
                inner = [term.to(only)]
            case dict() as table if all(map(str.isdigit, table)):
                inner = [term.to(each) for each in table.values()]
            case hcl.Index(of, key):
                inner = self._referred_to(of, key, term) or None
            case _:
                inner = None
        if inner is None:
            yield term
        for each in inner or ():
            yield from self.parts(each)

    def _referred_to(self, of: Expression, key: Expression, term: Term) -> list[Term]:
        module = module_of(term.block, self._project)
        match of, key:
            case hcl.Name("local"), String(name):
                return _arguments(module.blocks("locals"), name, term)
            case hcl.Name("var"), String(name):
                declared = [each for each in module.blocks("variable") if each.labels == [name]]
                inputs = self._project.once(inputs_of, name, module)
                setters = (*inputs.callers, *inputs.files)
                types = [term.to(each.get("type"), each) for each in declared]
                optional = [each for each in types if isinstance(each.node, hcl.Call)]
                written = [term.to(node, each) for each in setters for node in given(each, name)]
                written += _arguments(declared, "default", term)
                unknown = [term.to(None)] * (inputs.is_in_doubt or not written)
                return [*written, *optional, *unknown]
            case hcl.Index(hcl.Name("data"), String("template_file")), String(name):
                blocks = (e for e in module.blocks("data") if e.labels == ["template_file", name])
                return [term.to({"rendered": _rendered(each)}, each) for each in blocks]
            case hcl.Name("each"), String("value"):
                whole = list(self.parts(term.to(term.block.get("for_each"))))
                return [member for each in whole for member in _members(each, None) or [each]]
        whole = list(self.parts(term.to(of)))
        if isinstance(key, String) and key.text.isdigit():  # a list stands for its members
            return whole
        wanted = key.text if isinstance(key, String) else None
        found = [member for each in whole for member in _members(each, wanted)]
        if found and any(e.node is None or isinstance(e.node, hcl.Index) for e in whole):
            found.append(term.to(None))  # an unknown object may have that member too
        return found if wanted else [*found, *whole]

    def _written(self, term: Term) -> list[str]:
        match term.node:
            case String(text):
                found = [_unescaped(text)]
            case hcl.Template(parts):
                pieces = [self.texts(term.whole(each)) for each in parts]
                found = list(map("".join, islice(product(*pieces), _MOST_TEXTS)))
            case hcl.Call("<<", [String(text)]):
                found = [self._filled(dedent(text), term, lambda name: name)]
            case hcl.Call(function, [first, *rest]):
                found = self._of_template(function, term.whole(first), next(iter(rest), None))
            case hcl.Index(hcl.Name("path"), _):
                found = ["."]
            case hcl.Index(_, String("repository_url")):  # an attribute of ECR's repositories
                found = [_ON_ECR]
            case hcl.Name("null" | "string" | "number" | "bool" | "any"):
                found = [FILLER]
            case _:
                found = [UNKNOWN]
        self._steps_left -= sum(map(len, found)) // _CHARACTERS_A_STEP
        return list(map(self._completed, found)) if term.is_an_argument else found

    def _completed(self, argument: str) -> str:
        """A function may put values into a pattern, and a path after a host."""
        text = _VERB.sub(FILLER, argument)
        return f"{text}/{FILLER}" if _HOST.fullmatch(text) and self._is_sought(text) else text

    def _of_template(self, function: str, first: Term, table: Expression) -> list[str]:
        texts = self.texts(first)
        if function == "templatestring":  # one that is written in place escapes its `${`
            texts = [text.replace("$${", "${") for text in texts]
        else:
            folder = posixpath.dirname(first.block.place.path)
            names = {posixpath.normpath(posixpath.join(folder, each)) for each in texts}
            inside = sorted(names & self._project.once(_files))
            texts = [text for _, text in self._project.readable(inside)]
        if function == "file":
            return texts
        place = first.block.place
        return [
            self._filled(text, first, lambda name: hcl.Index(table, String(name.name, place)))
            for text in texts
        ]

    def _filled(self, text: str, term: Term, meaning: Callable[[hcl.Name], Expression]) -> str:
        def value(found: re.Match[str]) -> str:
            node = None
            with suppress(InputError):
                if self._steps_left > 0:
                    written = f"value = ({found[1].removesuffix('~')})"
                    node = hcl.parse_hcl(written, term.block.place.path).get("value")
            inner = term.whole(_with_names(node, meaning))
            before = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]
            return self._one_text(inner).strip().replace("\n", "\n" + " " * len(before))

        return _PLACEHOLDER.sub(value, text)

    def _one_text(self, term: Term) -> str:
        """An object becomes JSON, with only what is sought or unknown."""
        leaves = list(dict.fromkeys(self.leaves(term)))
        table: dict[str, Any] = {}
        sought = [each for each in leaves if self._is_sought(each[1])]
        unknown = [each for each in leaves if UNKNOWN in each[1]]
        for keys, text in (*(each for each in unknown if each[0]), *sought):
            if not keys:
                return text
            inner = table
            for key in keys[:-1]:
                if not isinstance(inner.get(key), dict):
                    inner[key] = {}
                inner = inner[key]
            inner[keys[-1]] = text
        if table:
            return json.dumps(table)
        if len(leaves) == 1 and not leaves[0][0]:
            return leaves[0][1]
        return UNKNOWN if unknown else FILLER


def _rendered(template_file: Block) -> Expression:
    return hcl.Call("templatestring", [template_file.get("template"), template_file.get("vars")])


def _arguments(blocks: list[Block], name: str, term: Term) -> list[Term]:
    return [term.to(each.get(name), each) for each in blocks if name in each.attributes]


def _members(term: Term, wanted: str | None) -> list[Term]:
    table = term.node if isinstance(term.node, dict) else {}
    return [term.whole(value) for key, value in table.items() if wanted in (key, None)]


def _with_names(node: Expression, meaning: Callable[[hcl.Name], Expression]) -> Expression:
    match node:
        case hcl.Name():
            return meaning(node)
        case hcl.Index(of, key):
            return hcl.Index(_with_names(of, meaning), _with_names(key, meaning))
        case hcl.Call(function, arguments):
            return hcl.Call(function, [_with_names(each, meaning) for each in arguments])
        case hcl.Template(parts, place):
            return hcl.Template([_with_names(each, meaning) for each in parts], place)
        case dict():
            return {key: _with_names(each, meaning) for key, each in node.items()}
    return node


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace('\\"', '"')


def _files(project: Project) -> set[str]:
    return set(project.files)
