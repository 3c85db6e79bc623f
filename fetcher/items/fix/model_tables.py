"""A file's lists and tables of model ids, in which a new id can repeat or mislabel a row."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import takewhile
from typing import NamedTuple

from fetcher.items.fix.diff import Edit, TextFile, Unsafe
from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Text
from fetcher.manifests.outlines.languages import Language
from fetcher.manifests.outlines.notebooks import code_cells
from fetcher.models.in_source.literal_types import LiteralTypes
from fetcher.models.in_source.lookup_tables import is_in_a_lookup_table
from fetcher.models.in_source.reader import outline_of
from fetcher.models.in_source.variables import Variables

_WORD = re.compile(r"[\w./:@-]+")
_NUMBER = re.compile(r"\d[\d_.]*(?:[eE]-?\d*)?[dfm]?")
_PRICE = re.compile(r"(?i)pric(?:e|ing)|cost")
_SUBSCRIPT = re.compile(r"""[\w\])]\[\\?["'`][\w./:@-]*$""")
_REGISTERS = re.compile(r"(?i)(?:.*\.)?register(?:_?(?:\w*model|llm)s?)?")
_ADDS = re.compile(r"(?i).*\.(?:add(?:_?model)?|append|extend|insert|push|put)")
_IS_A_KEY = "it is a key of a table or a registry, and what goes with it is the old model's"


class _Written(NamedTuple):
    entry: Entry
    text: Text
    word: str  # as the file has it, with its route


class ModelTables:
    def __init__(self, file: TextFile, language: Language) -> None:
        source, self._file = "".join(file.lines), file
        source, numbers = code_cells(source) if language == "notebook" else (source, [])
        self._keys: set[str] = set()
        self._on_line: dict[int, list[_Written]] = defaultdict(list)
        # Each word's places. Their columns are worked out only when the word is asked for.
        self._pending: dict[str, list[_Written]] = defaultdict(list)
        # For each word, the columns that hold it once patched, and what it was in each.
        self._held: dict[str, dict[Hashable, set[str]]] = defaultdict(lambda: defaultdict(set))
        outline = outline_of(source, language)
        self._variables = Variables(outline)
        self._types = LiteralTypes(source, language, self._variables)
        for entry in outline.walk():
            self._keys.add(entry.key)
            for text in (part for part in entry.parts if isinstance(part, Text)):
                line = numbers[text.line - 1] if numbers else text.line
                for word in _WORD.findall(text.value):
                    self._on_line[line].append(written := _Written(entry, text, word))
                    self._pending[word].append(written)

    def admit(self, edit: Edit) -> None:
        """Refuses the edit, or remembers it, so that a later one does not write its id again."""
        line = self._file.line(edit.line)
        old = line[edit.start : edit.end]
        found = [each for each in self._on_line[edit.line] if _is_id(each.word, old)]
        if any(self._types.includes(e.text.value, e.text.line, e.entry) for e in found):
            raise Unsafe("it is part of a type, which may have to allow its successor too")
        if (
            (not found and any(_is_id(key, old) for key in self._keys))
            or _SUBSCRIPT.search(line[max(0, edit.start - 200) : edit.start])
            or any(_is_key(each.entry, old) for each in found)
        ):
            raise Unsafe(_IS_A_KEY)
        if any(is_in_a_lookup_table(self._file.path, e.entry, self._variables) for e in found):
            raise Unsafe("it is in a table that describes models, which may not fit its successor")
        moves = [(each, each.word.removesuffix(old) + edit.text) for each in found]
        for each, new in moves:
            held = self._holding(new)
            others = set().union(*(held.get(c, ()) for c in _columns(each))) - {each.word}
            if new in others:
                raise Unsafe("its successor is in the same list or table already")
            if others:
                raise Unsafe(f"{min(others)}, in the same list or table, gets the same successor")
        for each, new in moves:
            self._pending[new].append(each)

    def _holding(self, word: str) -> dict[Hashable, set[str]]:
        for each in self._pending.pop(word, ()):
            for column in _columns(each):
                self._held[word][column].add(each.word)
        return self._held[word]


def _is_id(word: str, id_: str) -> bool:
    return word == id_ or word.endswith(tuple(mark + id_ for mark in ("/", ":", ".", ":-")))


def _columns(written: _Written) -> Iterator[Hashable]:
    """Ids share one if the same keys lead to them from one list. Two settings share none."""
    yield written.entry, written.text  # as in "a,b"
    path: tuple[str, ...] = ()
    for entry in written.entry.outward():
        group = entry.group
        if group.kind in BLOCKS:
            if _is_enum(group):
                yield group
            elif path and _ADDS.fullmatch(path[-1]):
                yield group, path
            return
        path += (entry.key,)
        if group.owner:  # the documents of a YAML file are no list
            yield group, path
        path += (group.name,)


def _is_enum(block: Group) -> bool:
    if block.kind != "class" or not (header := block.owner):
        return False
    bases = (e for group in header.groups if group.kind == "call" for e in group.entries)
    return any(name.lower().endswith("enum") for e in (header, *bases) for name in e.names)


def _is_key(entry: Entry, id_: str) -> bool:
    """Whether it names a row: its prices, its settings or its aliases stand beside it."""
    inner = list(takewhile(lambda each: each.group.kind not in BLOCKS, entry.outward()))
    for each in inner:
        row = each.group
        if _REGISTERS.fullmatch(row.name) or (row.owner and _is_id(row.owner.key, id_)):
            return True
        if row.owner and _is_element(row.owner) and _has_figures(row, each):
            return True
    statement = inner[-1].group.owner if inner else None
    return bool(statement and _is_registering_loop(statement))


def _is_element(entry: Entry) -> bool:
    group = entry.group
    return not entry.key and group.kind not in BLOCKS and group.owner is not None


def _has_figures(row: Group, own: Entry) -> bool:
    """A price under its name, or bare numbers after the id."""
    is_first = own is row.entries[0] and not own.key
    return any(
        _PRICE.search(each.key)
        if each.key
        else is_first and any(map(_NUMBER.fullmatch, (*each.names, *each.texts)))
        for each in row.entries
        if each is not own
    )


def _is_registering_loop(statement: Entry) -> bool:
    body = (e for group in statement.groups if group.kind in BLOCKS for e in group.walk())
    return "for" in statement.names and any(
        _REGISTERS.fullmatch(group.name) for entry in body for group in entry.groups
    )
