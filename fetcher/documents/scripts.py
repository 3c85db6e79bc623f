"""The data that a JavaScript file, or a page's scripts, spell out. Nothing is run."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from fetcher.documents import trees
from fetcher.documents.base import UnexpectedDocument, refuse_too_many

MAX_SCRIPT_CHARACTERS = 16_000_000
# Whatever opens also matches without its end, so that no text is scanned twice.
_SCRIPT = re.compile(
    r"<!--.*?(?:-->|\Z)|<script\b(?P<attributes>[^>]*+)>?(?P<code>.*?)(?:</script|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_ID = re.compile(r"""(?i)(?<![\w-])id\s*=\s*["']?([^"'\s]+)""")
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))
    |(?P<text>"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?)
    |(?P<number>-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<word>![01]|void\ 0|[\w$]+(?:\.[\w$]+)*+)
    |(?P<sign>[=!<>]=+|=>|\S)""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"(?s)\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_CONSTANTS = {"true": "true", "!0": "true", "false": "false", "!1": "false"} | dict.fromkeys(
    ("null", "undefined", "void 0"), "null"
)
_DECLARATIONS = ("const", "let", "var")

Tokens = Iterator[tuple[str | None, str]]


def data_in(text: str, is_page: bool) -> dict[str, list[Any]]:
    """The lists and objects that each variable is set to, or each script's id stands for."""
    if len(text) > MAX_SCRIPT_CHARACTERS:
        raise UnexpectedDocument(f"longer than the limit of {MAX_SCRIPT_CHARACTERS:,} characters")
    found: defaultdict[str, list[Any]] = defaultdict(list)
    for name, source in _in_page(text) if is_page else _assigned(text):
        try:
            value = trees.parse_json(source)
        except UnexpectedDocument:
            continue  # it is code
        if value and isinstance(value, dict | list):
            found[name].append(value)
    return dict(found)


def _in_page(html: str) -> Iterator[tuple[str, str]]:
    for script in _SCRIPT.finditer(html):
        attributes, code = script["attributes"] or "", script["code"] or ""
        if code.lstrip()[:1] in ("[", "{") and "json" in attributes.lower():
            named = _ID.search(attributes)
            yield named[1] if named else "script", code
        else:
            yield from _assigned(code)


def _assigned(code: str) -> Iterator[tuple[str, str]]:
    """Each name, with what it is set to as JSON."""
    tokens = _tokens(code)
    before = ["", "", "", ""]
    declared = ""
    for kind, token in tokens:
        if token == ":" and before[-2] in _DECLARATIONS:
            declared = before[-1]  # a TypeScript type follows
        if token in ("[", "{") and before[-1] in ("=", "default"):
            name = "default" if before[-1] == "default" else declared or before[-2]
            yield name, _literal(token, tokens)
        elif kind == "text" and before[-3:] == ["=", "JSON.parse", "("]:
            yield declared or before[-4], _unquoted(token)
        if before[-1] == "=" or token == ";":
            declared = ""
        before = [*before[1:], token]


def _tokens(code: str) -> Tokens:
    for number, token in enumerate(_TOKEN.finditer(code)):
        refuse_too_many(number // 2)
        if token.lastgroup != "comment":
            yield token.lastgroup, token[0]


def _literal(opening: str, tokens: Tokens) -> str:
    """Up to the closing bracket. Empty if anything in it would have to be computed."""
    parts, depth = [opening], 1
    for kind, token in tokens:
        if kind == "text":
            parts.append(json.dumps(_unquoted(token)))
        elif kind == "number":
            parts.append(re.sub(r"(?<!\d)\.", "0.", token).removesuffix(".") + " ")
        elif kind == "word":
            # A variable's name stays as text, so it is never taken for a number or for none.
            parts.append(_CONSTANTS.get(token) or json.dumps(token))
        elif token in ("]", "}"):
            if parts[-1] == ",":
                parts.pop()
            parts.append(token)
            if not (depth := depth - 1):
                return "".join(parts)
        elif token in ("[", "{", ",", ":"):
            if token == ":" and not parts[-1].startswith('"'):
                parts[-1] = json.dumps(parts[-1].strip())
            depth += token in "[{"
            parts.append(token)
        else:
            break
    return ""


def _unquoted(token: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[3])

    return _ESCAPE.sub(character, token[1:-1])
