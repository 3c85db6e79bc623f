"""The outline of a program, or of JSON, TOML or HCL, from its brackets and indents alone.

No grammar is needed, so a newer syntax, a template or half a file is read like any other.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from fetcher.manifests.outlines.base import BLOCKS, MAX_DEPTH, Entry, Group, Kind, Text
from fetcher.manifests.outlines.languages import Language

# Every pattern takes time in proportion to the text.
_HASH = r"#[^\n]*+"
_SLASHES = r"(?<!:)//[^\n]*+|/\*.*?\*/"
_DOUBLE = r'(?<!\\)"(?:[^"\\\n]++|\\.)*+"'
_SINGLE = r"(?<!\\)'(?:[^'\\\n]++|\\.)*+'"
_TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,3}' + r"|'''(?:[^'\\]++|\\.|'(?!''))*+'{0,3}"
_ANY_QUOTES = f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}"
_CHARACTER = r"'(?:\\[^'\n]{0,9}'?|[^'\\])'"
_INNER_TEMPLATE = r"`(?:[^`\\]++|\\.)*+`"
_TEMPLATE = (
    r"(?<!\\)`(?:[^`\\$]++|\\.|\$\{(?:[^`{}]++|\{[^`{}]*+\}|" + _INNER_TEMPLATE + r")*+\}|\$)*+`"
)
# A quote or a bracket in one opens nothing.
_REGEX = r"(?:(?<=[(=,:!\[])|(?<=[=,:&|n] ))/(?:[^/\\\[\n]|\\.|\[[^\]\n]{0,80}+\]){1,300}+/"
_MAX_PARTS = 100  # a longer expression is cut, so that no look along one is long
_BRANCHES = frozenset(
    {"if", "elif", "elsif", "else", "unless", "switch", "match", "case", "when", "for", "foreach"}
    | {"while", "do", "try", "except", "catch", "finally", "with", "using", "begin", "rescue"}
)
_ALTERNATIVES = frozenset({"elif", "elsif", "else", "case", "when", "default"})
_CLASSES = frozenset({"class", "interface", "impl", "object", "namespace", "mod", "enum"})
_NAME_BEFORE_TYPE = ("var", "const", "param")
_BRACKETS: dict[str, Kind] = {"(": "call", "[": "list"}
_COMMENT_MARKS = (("/*", "/ ", "*/"), ("<!--", " !--", "-->"), ("<#", " #", "#>"))
_JOINT = re.compile(r"[?!]\.|->|::")


class _Dialect(NamedTuple):
    ignored: str
    text: str
    letters: str = r"\w$"
    assigns: str = ""  # besides `=` and `:=`
    is_indented: bool = False


_PYTHON = _Dialect(_HASH, _ANY_QUOTES, is_indented=True)
_C_LIKE = _Dialect(f"{_SLASHES}|{_CHARACTER}", f"{_TRIPLE}|{_DOUBLE}")
_CONFIGURATION = _Dialect(f"{_HASH}|{_SLASHES}", _ANY_QUOTES, r"\w$-")
_DIALECTS: dict[Language, _Dialect] = {
    "python": _PYTHON,
    "notebook": _PYTHON,
    "ruby": _Dialect(
        rf"(?<![^\n])=[a-z].*?(?:\n=(?:end|cut)|\Z)|{_HASH}",
        rf"{_ANY_QUOTES}|(?<=[ (\[]):\w++",
        r"\w$@",
        "=>",
        is_indented=True,
    ),
    "script": _Dialect(f"<#.*?#>|{_HASH}", f"{_DOUBLE}|{_SINGLE}", assigns="<-"),
    # JSX has apostrophes outside strings.
    "javascript": _Dialect(
        f"<!--.*?-->|{_SLASHES}|{_REGEX}", rf"{_DOUBLE}|(?<!\w){_SINGLE}|{_TEMPLATE}"
    ),
    "c": _C_LIKE,
    "go": _C_LIKE._replace(text=f"{_DOUBLE}|`[^`]*+`"),
    "dart": _Dialect(_SLASHES, _ANY_QUOTES),
    "php": _Dialect(f"{_HASH}|{_SLASHES}", f"{_DOUBLE}|{_SINGLE}", assigns="=>"),
    "bicep": _Dialect(_SLASHES, _ANY_QUOTES),
    "hcl": _CONFIGURATION,
    "toml": _CONFIGURATION,
    "json": _Dialect(_SLASHES, _ANY_QUOTES),
}


@cache
def _tokens(dialect: _Dialect) -> re.Pattern[str]:
    letter = f"[{dialect.letters}]"
    # Go gives two results, and the second is the error.
    assigns = "|".join(filter(None, [dialect.assigns, r", *+(?:err|_) *+:?=|:=|(?:\|\||\?\?)="]))
    goes_on = r"[.?|&]" if dialect.is_indented else r"[.?:|&+{]"
    joint = r"(?:[?!]?\.|->|::)"
    patterns = {
        "name": rf"(?![rbfuRBFU]{{1,2}}[\"'])(?:\.|->)?{letter}++(?:{joint}{letter}++)*+",
        "ignored": rf"{dialect.ignored}|\\\n|\.\.\.|[<>+*-]=|\?(?=[.:])|\n[ \t]*+(?={goes_on})",
        "text": dialect.text,
        "assign": rf"(?:{assigns}|=(?![=>~]))\s*+",
        "operator": r"(?:[=!]==?|=>|\?\??|\|\||&&|!(?=\w))\s*+",
        "line": r"\n[ \t]*+",
        "end": "[,;]",
        "colon": ":" if dialect.is_indented else r":\s*+",
        "open": r"[(\[{]",
        "close": r"[)\]}]",
    }
    either = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
    return re.compile(either, re.DOTALL)


def _without_open_comments(text: str) -> str:
    """The end of one that never ends would be looked for again at each of them."""
    for opens, harmless, closes in _COMMENT_MARKS:
        head, last, tail = text.rpartition(closes)
        text = head + last + tail.replace(opens, harmless)
    return text


def outline(text: str, language: Language) -> Group:
    file = _Reader(_without_open_comments(text), _DIALECTS[language]).read()
    return _with_sections(file) if language == "toml" else file


def _with_sections(toml: Group) -> Group:
    """With the keys under each `[header]` as a table."""
    file = section = Group("file")
    for entry in toml.entries:
        if not entry.key and (headers := entry.groups):
            names = (name for each in headers[0].walk() for name in (*each.names, *each.texts))
            section = file.add(".".join(names)).open("table")
        else:
            entry.group = section
            section.entries.append(entry)
    return file


class _Reader:
    def __init__(self, text: str, dialect: _Dialect) -> None:
        self._source, self._dialect = text, dialect
        self._file = Group("file")
        self._entry = self._file.add()
        self._assigned: Entry | None = None  # the last entry that had an `=`
        self._name_end = -1
        self._line, self._counted_to = 1, 0
        self._indents: dict[Group, int] = {self._file: 0}  # of blocks that no bracket closes
        self._first_branches: dict[Group, Group] = {}  # of the latest choice in each block
        self._depth = self._flattened = 0

    def read(self) -> Group:
        steps: dict[str | None, Callable[[re.Match[str]], None]] = {
            "name": self._name,
            "text": self._text,
            "assign": self._assign,
            "operator": lambda token: self._entry.parts.append(token[0].rstrip()),
            "line": self._new_line,
            "end": self._end,
            "colon": self._colon,
            "open": self._open,
            "close": self._close,
            "ignored": lambda token: None,
        }
        for token in _tokens(self._dialect).finditer(self._source):
            steps[token.lastgroup](token)
        return self._file

    def _name(self, token: re.Match[str]) -> None:
        name, entry = token[0], self._entry
        if not name.isidentifier():
            name = _JOINT.sub(".", name)
        elif name in ("in", "of") and entry.parts[-2:-1] in (["for"], ["const"], ["let"]):
            if entry.parts[2:]:  # a comprehension
                self._entry = entry.group.add("", *entry.parts[-2:])
                del entry.parts[-2:]
            self._assign(token)
            return
        elif entry.parts and entry.parts[-1] == "as" and "with" in entry.parts[:2]:
            entry.key = name
            return
        entry.parts.append(name)
        self._name_end = token.end()

    def _text(self, token: re.Match[str]) -> None:
        quoted = token[0]
        quotes = 3 if quoted[:3] in ('"""', "'''") else 1
        value = quoted[1:] if quoted[0] == ":" else quoted[quotes:-quotes]
        if len(self._entry.parts) > _MAX_PARTS:
            self._entry = self._entry.group.add(self._entry.key)
        self._entry.parts.append(Text(value, self._line_of(token)))

    def _line_of(self, token: re.Match[str]) -> int:
        self._line += self._source.count("\n", self._counted_to, token.start())
        self._counted_to = token.start()
        return self._line

    def _assign(self, _: re.Match[str]) -> None:
        entry = self._entry
        if entry is self._assigned or not entry.key:
            key = _take_target(entry)
            # As after `if (…)`, or among a tag's attributes.
            if entry is self._assigned or entry.groups:
                entry = self._entry = entry.group.add()
            entry.key = key
        entry.parts[:] = ["for"] if entry.parts[:1] == ["for"] else []  # the rest was its type
        self._assigned = entry

    def _colon(self, token: re.Match[str]) -> None:
        entry = self._entry
        if entry.key or not entry.parts or len(entry.parts) > 5:
            return
        first, last = entry.parts[0], entry.parts[-1]
        is_case = first == "case" or (first == "default" and entry.group in self._indents)
        if is_case and not self._dialect.is_indented and entry.group.owner:
            self._open_case()
        elif first not in _BRANCHES and not {"?", "class"} & set(entry.parts) and not entry.groups:
            entry.key = last.value if isinstance(last, Text) else str(last)
            entry.parts.clear()

    def _open_case(self) -> None:
        """A `case` runs until the next one."""
        entry = self._entry
        if entry.group in self._indents:
            header, entry.parts = entry.parts, []
            self._leave()
            entry = self._entry.group.add("", *header)
        self._indents[self._enter(entry, "branch")] = 0

    def _end(self, token: re.Match[str]) -> None:
        if token[0] == "," and self._entry.parts[:1] in (["from"], ["import"]):
            self._entry.parts.append(",")
        elif self._entry.parts or self._entry.key:
            self._entry = self._entry.group.add()

    def _new_line(self, token: re.Match[str]) -> None:
        group = self._entry.group
        if self._dialect.is_indented:
            if group in self._indents and self._source[token.end() : token.end() + 1] not in "\n#":
                self._indent(len(token[0]) - 1)
                self._end(token)
        elif group.kind not in _BRACKETS.values():
            self._end(token)

    def _indent(self, width: int) -> None:
        entry = self._entry
        if width > self._indents[entry.group] and self._depth < MAX_DEPTH:
            self._indents[self._enter(entry, _block_kind(entry))] = width
        while width < self._indents.get(self._entry.group, 0):
            self._leave()

    def _open(self, token: re.Match[str]) -> None:
        entry = self._entry
        if self._depth >= MAX_DEPTH:
            self._flattened += 1
            return
        last = entry.parts[-1] if entry.parts else ""
        is_named = isinstance(last, str) and token.start() - self._name_end <= 1
        kind = _BRACKETS.get(token[0]) or self._brace_kind()
        group = self._enter(entry, kind)
        group.name = str(last) if is_named and kind not in BLOCKS else ""
        group.line = self._line_of(token)

    def _brace_kind(self) -> Kind:
        entry = self._entry
        parts = entry.parts[-12:]
        if self._dialect.is_indented or not parts or "new" in parts[-3:]:
            return "table"
        follows_call = any(isinstance(p, Group) and p.kind == "call" for p in parts[-4:])
        is_value = (entry.key or "return" in parts) and not isinstance(parts[-1], Group)
        kind = _block_kind(entry)
        is_block = kind != "function" or parts[-1] == "=>" or (follows_call and not is_value)
        return kind if is_block else "table"

    def _close(self, token: re.Match[str]) -> None:
        if self._flattened:
            self._flattened -= 1
            return
        if not self._dialect.is_indented and self._entry.group in self._indents:
            self._leave()
        if (group := self._entry.group) not in self._indents:
            self._leave()
            if group.kind in BLOCKS:
                self._end(token)

    def _enter(self, owner: Entry, kind: Kind) -> Group:
        group = owner.open(kind)
        if kind == "branch":
            if not _ALTERNATIVES.intersection(owner.parts[:1]):
                self._first_branches[owner.group] = group
            group.first_branch = self._first_branches.setdefault(owner.group, group)
        self._entry = group.add()
        self._depth += 1
        return group

    def _leave(self) -> None:
        if owner := self._entry.group.owner:
            self._entry = owner
            self._depth -= 1


def _block_kind(header: Entry) -> Kind:
    start = header.parts[:4]
    if _BRANCHES.intersection(start[:2]):
        return "branch"
    return "class" if _CLASSES.intersection(start) and not header.key else "function"


def _take_target(entry: Entry) -> str:
    """The name that an `=` gives a value to. `env["NAME"]` is `env.NAME`."""
    if not entry.parts:
        return ""
    if len(entry.parts) == 3 and entry.parts[0] in _NAME_BEFORE_TYPE:
        entry.parts.pop()
    last = entry.parts.pop()
    if isinstance(last, Group):
        return ".".join([last.name, *last.entries[0].texts]) if last.kind == "list" else ""
    return last.value if isinstance(last, Text) else last
