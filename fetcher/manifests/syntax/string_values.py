"""The string values of a source or configuration file: not its comments, prose or keys."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Value(NamedTuple):
    text: str
    line: int
    before: str  # what stands before it on its line
    start: int


Syntax = tuple[str, ...]  # the tokens that matter; those with a group are values

_QUOTED = r"""(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))[^\\\n]|\\.){0,2000}+)(?P=quote)"""
_LONG_TEXT = r'""".*?"""' + r"|'''.*?'''"
_HASH, _SLASHES = r"(?<!\S)#[^\n]*", r"(?<!:)//[^\n]*|/\*.*?\*/"
_BARE = r"(?P<bare>\w[\w./:@-]*+)"
_AFTER_EQUALS = rf"(?:=[ \t]*|:-){_BARE}(?=[ \t]*(?:$|[#;}}\\])| \w+=)"
_AFTER_OPTION = r"(?<![\w-])--(?=[\w-]*model)[\w-]++ +(?P<option>\w[\w./:@-]*+)"
_IN_YAML = rf"(?:: +|^ *- +|(?<=[\[,]) *){_BARE}(?=[ \t]*(?:$|[#\]}}]|,[^\n\]}}]{{0,2000}}+[^\n]))"


_ENDINGS: dict[str, Syntax] = {
    "py pyi r jl ex exs toml": (r"#[^\n]*", _LONG_TEXT, _QUOTED),
    "rb pl ps1": (r"^=[a-z].*?(?:^=(?:end|cut)|\Z)|<#.*?#>|#[^\n]*", _QUOTED),
    "vue svelte": (r"<!--.*?-->", _SLASHES, _QUOTED),
    "js jsx mjs cjs ts tsx mts cts go rs java kt kts scala groovy cs fs swift dart c cc "
    "cpp h hpp json jsonc json5 bicep": (_SLASHES, _LONG_TEXT, _QUOTED),
    "php tf tfvars hcl": (_HASH, _SLASHES, _QUOTED),
    "yaml yml": (
        _HASH,
        rf"(?<![\w]){_QUOTED}",
        _AFTER_EQUALS.replace("bare", "set"),
        _AFTER_OPTION,
        _IN_YAML,
    ),
    "env sh bash zsh ini cfg conf properties dockerfile makefile": (
        _HASH,
        r"^;[^\n]*",
        _QUOTED,
        _AFTER_EQUALS,
        _AFTER_OPTION,
    ),
}
_SYNTAX = {ending: syntax for endings, syntax in _ENDINGS.items() for ending in endings.split()}


def syntax_of(name: str) -> Syntax | None:
    """By a file's ending or, as with `.env.example`, by how its name starts."""
    words = name.rpartition("/")[2].lower().lstrip(".").split(".")
    if words[0] in ("env", "dockerfile", "makefile") and words[-1] not in (*_SYNTAX, "md"):
        return _SYNTAX[words[0]]
    return _SYNTAX.get(words[-1]) if "." in name or words[0].endswith("file") else None


def string_values(text: str, syntax: Syntax) -> Iterator[Value]:
    line, counted_to = 1, 0
    for token in _tokens(syntax).finditer(_without_open_comments(text)):
        if not (group := token.lastgroup):
            continue
        start = token.start(group)
        line, counted_to = line + text.count("\n", counted_to, start), start
        before = text[max(0, start - 80) : start].rpartition("\n")[2]
        is_key = (
            text[token.end() : token.end() + 2].lstrip(" ").startswith(":") and "?" not in before
        )
        if not is_key:
            yield Value(token[group], line, before, start)


def without_comments(text: str, syntax: Syntax) -> str:
    code = _without_open_comments(text)
    return _tokens(syntax).sub(lambda token: token[0] if token.lastgroup else "", code)


def _without_open_comments(text: str) -> str:
    """The end of one that never ends would be looked for again at each of them."""
    for opens, harmless, closes in (
        ("/*", "/ ", "*/"),
        ("<!--", " !--", "-->"),
        ("<#", " #", "#>"),
    ):
        head, last, tail = text.rpartition(closes)
        text = head + last + tail.replace(opens, harmless)
    return text


def _tokens(syntax: Syntax) -> re.Pattern[str]:
    return re.compile("|".join(syntax), re.DOTALL | re.MULTILINE)
