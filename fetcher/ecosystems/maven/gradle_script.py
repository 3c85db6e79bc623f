"""A Groovy or Kotlin script, cut into statements and their blocks. Nothing is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fetcher.base.errors import FileError
from fetcher.documents.base import MAX_DEPTH

STRING = (
    r'"(?:\\.|\$\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}|[^"\\\n])*+"' r"|'(?:\\.|[^'\\\n])*+'"
)  # fmt: skip
_TOKEN = re.compile(
    r"(?P<comment>//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|\A#![^\n]*)"
    r'''|(?P<long>"""(?s:.*?)(?:"{3,}|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)|\$/(?s:.*?)(?:/\$|\Z))'''
    r"|(?P<slashy>(?<=[~(,=]) ?/(?![/*])(?:\\.|[^/\\\n])++/)"
    rf"|{STRING}|`[^`\n]*+`|\\.|[\w.]++|\n\s*+|(?s:.)"
)
_ARGUMENT_TOKEN = re.compile(rf"{STRING}|\\.|[\w.]++|(?s:.)")
_MOST_MEBIBYTES = 1
_WORD = re.compile(r"\w+")


@dataclass
class Statement:
    """Its text has no comments, and keeps its line breaks."""

    text: str
    line: int
    within: tuple[str, ...]  # the words that open the blocks around it, outermost first
    block: list["Statement"] = field(default_factory=list)

    def walk(self) -> Iterator["Statement"]:
        yield self
        for each in self.block:
            yield from each.walk()

    @property
    def whole_text(self) -> str:
        return "\n".join(each.text for each in self.walk())


class Script(NamedTuple):
    name: str
    statements: list[Statement]  # at every depth
    fault: FileError | None = None  # what was read before it may still name a private repository
    is_cut: bool = False  # a limit was passed, and the rest was not read


def parse(name: str, text: str) -> Script:
    top = Statement("", 1, ())
    # Each open block, the words around its statements, and the brackets that were open before it.
    stack: list[tuple[Statement, tuple[str, ...], int]] = [(top, (), 0)]
    parts: list[str] = []
    line = start = 1
    brackets = 0
    fault, is_cut = None, True

    def close() -> Statement:
        holder, within, _ = stack[-1]
        holder.block.append(Statement("".join(parts).strip(), start if parts else line, within))
        parts.clear()
        return holder.block[-1]

    for match in _TOKEN.finditer(text.replace("\xa0", " ")):  # as pasted from a web page
        token = match[0]
        if match.end() > _MOST_MEBIBYTES * 2**20:
            fault = FileError(name, f"larger than the limit of {_MOST_MEBIBYTES} MiB for a script")
            break
        if token == "{":
            if len(stack) > MAX_DEPTH:
                fault = FileError(name, f"nested deeper than the limit of {MAX_DEPTH}", line)
                break
            siblings = stack[-1][0].block
            opened = close() if parts or not siblings else siblings[-1]  # `{` on its own line
            stack.append((opened, (*opened.within, *_WORD.findall(opened.text)), brackets))
            brackets = 0
        elif token in ("}", ";") or (token[0] == "\n" and brackets <= 0 and not _goes_on(parts)):
            if parts:
                close()
            if token == "}" and stack[1:]:
                brackets = stack.pop()[2]
            elif token == "}":
                fault = fault or FileError(name, "this `}` closes nothing", line)
        elif match.lastgroup:
            if parts:
                parts.append("\n" * token.count("\n") + ("" if match["comment"] else "<text>"))
        elif parts or not token.isspace():
            start = start if parts else line
            parts.append(token)
            brackets += (token in ("(", "[")) - (token in (")", "]"))
        line += token.count("\n")
    else:
        is_cut = False
    close()
    if stack[1:]:
        fault = fault or FileError(name, "this `{` is never closed", stack[-1][0].line)
    return Script(name, [each for each in top.walk() if each.text], fault, is_cut)


def _goes_on(parts: list[str]) -> bool:
    return next((each for each in reversed(parts) if each.strip()), "") in (",", "=", "+")


def split(text: str, separator: str = ",") -> Iterator[tuple[str, int]]:
    """The parts outside any bracket or string, each with the line breaks before it."""
    depth = start = 0
    cuts = []
    for token in _ARGUMENT_TOKEN.finditer(text):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if token[0] == separator and not depth:
            cuts.append(token.start())
    breaks = 0
    for end in (*cuts, len(text)):
        part, start = text[start:end], end + 1
        if part.strip():
            yield part.strip(), breaks + part.count("\n", 0, len(part) - len(part.lstrip()))
        breaks += part.count("\n")
