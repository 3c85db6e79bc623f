"""HCL, Terraform's language: its blocks, and its expressions as data that knows its place."""

import re
from collections.abc import Iterator
from functools import cached_property
from time import thread_time
from typing import NamedTuple, TypeAlias

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_size, limit_values
from policies.items.item import Place

_LANGUAGE = Language(tree_sitter_hcl.language())
_MOST_MEBIBYTES, _MOST_VALUES = 4, 500_000  # the tree takes 500 bytes a value
_QUICK_BYTES, _BYTES_A_SECOND, _MOST_CPU_SECONDS = 2**15, 2**17, 8
_LONG_GAP = re.compile(r"(?<!\s)\s{501}")
_WRAPPERS = ("literal_value", "collection_value", "template_expr", "for_expr")


class String(NamedTuple):
    text: str
    place: Place


class Template(NamedTuple):
    parts: list["Expression"]
    place: Place


class Name(NamedTuple):
    name: str


class Index(NamedTuple):
    """`of.key` or `of[key]`."""

    of: "Expression"
    key: "Expression"


class Call(NamedTuple):
    """A function, or what is written otherwise.

    `?` has a condition and its two results, `for` its collection and results, and `<<` a heredoc.
    """

    name: str
    arguments: list["Expression"]


# None stands for all else, such as a sum. `null` is a `Name`, and a tuple is keyed "0"….
Expression: TypeAlias = "String | Template | Name | Index | Call | dict[str, Expression] | None"


class Block:
    """Or a whole file. Its parts are converted when asked for, since few of them ever are."""

    def __init__(self, node: Node, file: str) -> None:
        self._node, self._file = node, file
        self._converted: dict[str, Expression] = {}
        self.place = _place(node, file)
        heads = (each for each in node.children if each.type in ("identifier", "string_lit"))
        self.type, *self.labels = [_text(each).strip('"') for each in heads] or [""]

    def blocks(self, block_type: str) -> list["Block"]:
        return [each for each in self._blocks if each.type == block_type]

    def get(self, name: str) -> Expression:
        if name in self.attributes and name not in self._converted:
            self._converted[name] = _expression(self.attributes[name], self._file)
        return self._converted.get(name)

    def place_of(self, name: str) -> Place:
        return _place(self.attributes[name], self._file) if name in self.attributes else self.place

    @cached_property
    def attributes(self) -> dict[str, Node]:
        return {_text(each.children[0]): _parts(each)[-1] for each in self._body("attribute")}

    @cached_property
    def _blocks(self) -> list["Block"]:
        return [Block(each, self._file) for each in self._body("block")]

    def _body(self, node_type: str) -> Iterator[Node]:
        bodies = (each for each in self._node.children if each.type == "body")
        return (each for body in bodies for each in body.children if each.type == node_type)


def parse_hcl(text: str, name: str) -> Block:
    limit_size(text, name, _MOST_MEBIBYTES, "HCL")
    limit_values(text, name, _MOST_VALUES)
    text = re.sub(r"[ \t]{64,}", " ", text)  # the grammar is quadratic in a run of blanks
    if gap := _LONG_GAP.search(text):  # nor can lines be joined, as places count them
        place = Place(name, text.count("\n", 0, gap.start()) + 1)
        raise FileError(place, "over 500 characters of blank lines follow; remove them")
    source = f"{text}\n".encode()
    trial = _trial(source, name) if len(source) > _QUICK_BYTES else None
    node = root = trial if trial and trial.has_error else Parser(_LANGUAGE).parse(source).root_node
    if not root.has_error:
        return Block(root, name)
    # What is never closed shows only at the file's end, so the place is where it opens.
    while not node.is_error and (inner := next((e for e in node.children if e.has_error), None)):
        if inner.start_byte >= len(text.rstrip().encode()):
            break
        node = inner
    raise FileError(_place(node, name), "not valid HCL")


def _trial(source: bytes, name: str) -> Node:
    """Recovery from errors is quadratic. This trial is handed no more text once time is up."""
    seconds = min(_MOST_CPU_SECONDS, 1 + len(source) // _BYTES_A_SECOND)
    deadline = thread_time() + seconds

    def piece(start: int, _: object) -> bytes:
        return source[start : start + 1024] if thread_time() < deadline else b""

    root = Parser(_LANGUAGE).parse(piece).root_node
    if thread_time() >= deadline:
        problem = f"takes longer than the limit of {seconds} s to parse; is it valid HCL?"
        raise FileError(name, problem)
    return root


def _expression(node: Node, file: str) -> Expression:
    parts, place = _parts(node), _place(node, file)
    match node.type:
        case "expression":
            found = _expression(parts[0], file)
            for step in parts[1:]:
                found = Index(found, _expression(step, file))
            return found
        case "get_attr" | "legacy_index":
            return String(_text(node).lstrip(". \n"), place)
        case "string_lit" | "numeric_lit" | "template_literal" | "bool_lit":
            return String(_text(node).removeprefix('"').removesuffix('"'), place)
        case "variable_expr" | "null_lit":
            return Name(_text(node))
        case "index" | "new_index":
            return _expression(parts[0], file)
        case "template_interpolation":
            return _expression(parts[1], file)
        case "quoted_template":
            return Template([_expression(each, file) for each in parts[1:-1]], place)
        case "conditional":
            return Call("?", [_expression(each, file) for each in parts])
        case "for_tuple_expr" | "for_object_expr":
            inner = (_parts(each)[-1] if each.type == "for_intro" else each for each in parts)
            return Call("for", [_expression(e, file) for e in inner if e.type == "expression"])
        case "heredoc_template":
            lines = _text(node).split("\n")[1:-1]
            return Call("<<", [String("".join(f"{each}\n" for each in lines), place)])
        case "function_call":
            given = _parts(parts[-1]) if parts[-1].type == "function_arguments" else []
            return Call(_text(parts[0]), [_expression(each, file) for each in given])
        case "tuple":
            return {str(n): _expression(each, file) for n, each in enumerate(parts[1:-1])}
        case "object":
            pairs = map(_parts, parts[1:-1])
            return {_text(pair[0]).strip('"'): _expression(pair[-1], file) for pair in pairs}
    return _expression(parts[0], file) if node.type in _WRAPPERS else None


def _parts(node: Node) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"]


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _place(node: Node, file: str) -> Place:
    return Place(file, node.start_point[0] + 1)
