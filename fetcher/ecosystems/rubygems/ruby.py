"""Enough of Ruby's syntax to list the calls in a Gemfile or a gemspec, with the blocks around."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fetcher.base.errors import FileError
from policies.items.item import Place

STRING = r""""(?:[^"\\#]|\\.|#\{[^}]*+}|#)*+"|'(?:[^'\\]|\\.)*+'|%[qQ](?:<[^>]*+>|\{[^}]*+})"""
_TOKEN = re.compile(
    r"(?P<blank>[ \t]+|\\\n|#[^\n]*|^=begin\b.*?^=end[^\n]*|^__END__$.*)"
    r"""|<<[~-]?(?P<quote>['"]?)(?P<tag>[A-Z_]+)(?P=quote).*?^[ \t]*(?P=tag)$"""
    r"|(?:(?<=[(~,])|(?<=[~,] )|(?<=when ))/(?:[^/\\\n]|\\.)*+/"  # a pattern
    r"|%[rqQx]?\((?:[^()\\]|\\.|\([^()]*+\))*+\)|%r?\{(?:[^{}\\]|\\.|\{[^{}]*+})*+}|`[^`]*+`"
    rf"|{STRING}|[.:]?\w+[?!]?(?::(?!:))?|=>|\|\||&&|.",
    re.S | re.M,
)
_OPENS = ("if", "unless", "case", "begin", "def", "while", "until", "for", "class", "module")
_GOES_ON = (",", "=>", "||", "&&", "=", "+", "?")
_CLOSED_BY = {"(": ")", "[": "]", "{": "}"}
_DEEPEST = 100  # each call lists the blocks around it
_CONFLICT = re.compile(r"(?m)^<{7} ")


class Call(NamedTuple):
    """One statement. Its arguments are its tokens, parted at the commas."""

    method: str
    arguments: list[list[str]]
    place: Place
    inside: tuple["Call", ...]  # the calls whose blocks it stands in, outermost first
    has_block: bool

    @property
    def positional(self) -> list[list[str]]:
        return [each for each in self.arguments if not key_of(each)]

    @property
    def options(self) -> dict[str, list[str]]:
        keyed = ((key_of(each), each) for each in self.arguments)
        return {key: each[2 if each[1:2] == ["=>"] else 1 :] for key, each in keyed if key}


def literal(token: str) -> str | None:
    """The text of a string that interpolates nothing."""
    if not re.fullmatch(STRING, token, re.S) or "#{" in token:
        return None
    return token[3:-1] if token.startswith("%") else token[1:-1]


def key_of(argument: list[str]) -> str:
    is_keyed = argument[0].endswith(":") or argument[1:2] == ["=>"]
    return argument[0].strip(":'\"") if is_keyed else ""


def calls(text: str, file: str) -> Iterator[Call]:
    """Every branch of a condition counts. Blocks must balance, or a source's would end unseen."""
    if conflict := _CONFLICT.search(text):
        raise FileError(Place(file, text.count("\n", 0, conflict.start()) + 1), "a merge conflict")
    blocks: list[Call] = []
    brackets: list[str] = []
    tokens: list[str] = []
    line = start = 1
    for match in _TOKEN.finditer(f"{text}\n"):
        token, last = match[0], tokens[-1] if tokens else ""
        start = start if tokens else line
        line += token.count("\n")
        goes_on = bool(brackets) or last in _GOES_ON or last.endswith(":")
        if match["blank"] or (token == "\n" and goes_on):
            continue
        if token in ("'", '"'):
            raise FileError(Place(file, line), "a string is not closed")
        opens = token in ("do", "{") and not goes_on and bool(tokens)
        opens = opens or (token in _OPENS and not brackets and last in ("", *_GOES_ON))
        closes = token in ("end", "}") and not brackets
        if opens or closes or (token in ("\n", ";", "then", "else") and not brackets):
            call = _call(tokens, Place(file, start), tuple(blocks), opens)
            tokens = []
            yield call
            if opens and len(blocks) >= _DEEPEST:
                raise FileError(call.place, f"nested deeper than the limit of {_DEEPEST} levels")
            if opens:
                blocks.append(call)
            elif closes and not blocks:
                raise FileError(Place(file, line), f"this `{token}` closes nothing")
            elif closes:
                blocks.pop()
            continue
        if token in _CLOSED_BY:
            brackets.append(_CLOSED_BY[token])
        elif brackets[-1:] == [token]:
            brackets.pop()
        tokens.append(token)
    if blocks or tokens:
        place = Place(file, start) if tokens else blocks[-1].place
        raise FileError(place, "what starts here is not closed")


def _call(tokens: list[str], place: Place, inside: tuple[Call, ...], has_block: bool) -> Call:
    if tokens[:1] == ["|"] and "|" in tokens[1:]:  # a block's parameters
        tokens = tokens[tokens.index("|", 1) + 1 :]
    if tokens[1:] and re.match(r"\.\w", tokens[1]):  # the receiver
        tokens = tokens[1:]
    arguments: list[list[str]] = [[]]
    for token in tokens[1:]:
        if token in ("if", "unless"):
            break
        if token == ",":
            arguments.append([])
        elif token not in (*"()[]{}", ".freeze"):
            arguments[-1].append(token)
    method = tokens[0].lstrip(".") if tokens else ""
    return Call(method, [each for each in arguments if each], place, inside, has_block)
