"""YAML whose scalars stay text, so that `3.10` is not 3.1, and know their line."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from fetcher.base.errors import FileError, InputError
from fetcher.base.validation import limit_size
from fetcher.documents.base import MAX_CELLS, MAX_DEPTH, MAX_YAML_MEBIBYTES, size_of

# Text that is pasted from a web page. To YAML that space is a letter, so the key would go unseen.
_NO_BREAK_SPACE = re.compile(r"[ -]*+(?:\xa0[ \xa0-]*+[\w./-]++:(?!\S)|[\w./-]++:\xa0)")
_RETYPE = "a no-break space stands before or after a key; type a plain space there"
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Text(str):
    __slots__ = ("is_quoted", "line")  # a large lockfile has millions

    line: int
    is_quoted: bool


class TaggedText(Text):
    """Such as CloudFormation's `!Ref Name`."""

    tag: str


class TaggedList(list[Any]):
    """Such as GitLab's `!reference [job, image]`."""

    tag: str


class Table(dict[str, Any]):
    __slots__ = ("key_lines",)

    key_lines: dict[str, int]  # msgspec takes no subclass of `str` as a key


def parse_documents(text: str, name: str) -> list[Table]:
    """The mapping of each document, at least one. A key whose value is null is left out."""
    documents = [each for each in _parse(text, name, may_repeat_keys=False) if each is not None]
    if not documents or not all(isinstance(document, dict) for document in documents):
        raise FileError(name, "holds no YAML mapping (`key: value`)")
    return documents


def parse_mappings(text: str, name: str) -> list[Table]:
    """As Helm and kubectl read: a file may be empty, and of two equal keys the last counts."""
    return [each for each in _parse(text, name, may_repeat_keys=True) if isinstance(each, Table)]


def parse_list(text: str, name: str) -> list[Any]:
    """The entries of each document that is a list."""
    documents = _parse(text, name, may_repeat_keys=True)
    return [entry for each in documents if isinstance(each, list) for entry in each]


def _parse(text: str, name: str, may_repeat_keys: bool) -> list[Any]:
    limit_size(text, name, MAX_YAML_MEBIBYTES, "YAML")
    starts = enumerate(re.finditer("(?m)^", text) if "\xa0" in text else (), 1)
    pasted = {number for number, line in starts if _NO_BREAK_SPACE.match(text, line.start())}
    try:
        events = yaml.parse(text, yaml.CBaseLoader)
        return _Builder(events, name, may_repeat_keys, pasted).children(0)
    except yaml.MarkedYAMLError as error:
        line = [error.problem_mark.line + 1] if error.problem_mark else []
        if near := pasted.intersection(each - back for each in line for back in (0, 1)):
            raise FileError(name, _RETYPE, min(near)) from error
        raise FileError(name, f"not valid YAML: {error.problem}", *line) from error
    except yaml.YAMLError as error:
        raise FileError(name, f"not valid YAML: {str(error).splitlines()[0]}") from error


def line_at(lines: list[str], value: Text) -> str:
    """The line that holds a value, for its comment. YAML knows more line breaks than `\\n`."""
    return lines[value.line - 1] if value.line <= len(lines) else ""


class _Builder:
    """Works from events, because libyaml's own composer crashes on deep nesting."""

    def __init__(
        self, events: Iterator[Any], name: str, may_repeat_keys: bool, pasted: set[int]
    ) -> None:
        self._pasted = pasted  # lines that may hold a key, unless they are inside a text
        self._events, self._name, self._may_repeat_keys = events, name, may_repeat_keys
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0  # with every alias written out

    def children(self, depth: int) -> list[Any]:
        found = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                found.append(self._node(event, depth))
            elif isinstance(event, yaml.CollectionEndEvent):
                break
        return found

    def _node(self, event: Any, depth: int) -> Any:
        before = self._size
        self._size += size_of(event)
        if self._size > MAX_CELLS:
            raise self._error(event, f"more than the limit of {MAX_CELLS:,} values")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            if self._pasted and self._is_pasted(event):
                raise self._error(event, _RETYPE)
            value = _scalar(event)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"the alias *{event.anchor} has no anchor before it")
            value, size = self._anchors[event.anchor]
            self._size += size
            if self._size > MAX_CELLS:
                raise self._error(event, f"aliases expand to more than {MAX_CELLS:,} values")
            return value
        elif depth > MAX_DEPTH:
            raise self._error(event, f"nested deeper than the limit of {MAX_DEPTH}")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self.children(depth + 1)
            if _has_own_tag(event):
                value = TaggedList(value)
                value.tag = event.tag
        else:
            value = self._mapping(event, self.children(depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _mapping(self, event: Any, children: list[Any]) -> Table:
        merged: dict[str, Any] = {}
        own = {}
        lines: dict[str, int] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key == "<<":
                for base in value if isinstance(value, list) else [value]:
                    if not isinstance(base, Table):
                        raise self._error(event, "`<<` can only merge mappings")
                    merged.update((k, v) for k, v in base.items() if k not in merged)
                    lines.update((k, n) for k, n in base.key_lines.items() if k not in lines)
            elif key is not None and not isinstance(key, Text):
                raise self._error(event, "a key is not text; is this file a template?")
            elif key in own and not self._may_repeat_keys:
                raise self._error(event, f"the key {key!r} appears twice; keep one")
            elif key is not None:
                own[str(key)], lines[str(key)] = value, key.line
        table = Table(pair for pair in (merged | own).items() if pair[1] is not None)
        table.key_lines = lines
        return table

    def _is_pasted(self, scalar: Any) -> bool:
        return not scalar.style and scalar.start_mark.line + 1 in self._pasted

    def _error(self, event: Any, problem: str) -> InputError:
        return FileError(self._name, problem, event.start_mark.line + 1)


def _has_own_tag(event: Any) -> bool:
    return bool(event.tag and event.tag.startswith("!"))


def _scalar(event: Any) -> Text | None:
    if not event.style and event.value in _NULLS:
        return None
    text = Text(event.value)
    if _has_own_tag(event):
        text = TaggedText(text)
        text.tag = event.tag
    # A block scalar starts on the line after its `|`.
    text.line = event.start_mark.line + 1 + (event.style in ("|", ">"))
    text.is_quoted = bool(event.style or event.tag)
    return text
