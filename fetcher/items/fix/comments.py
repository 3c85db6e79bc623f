"""A file's text without its comments, in which everything else keeps its column."""

import re

from fetcher.items.fix.diff import TextFile
from fetcher.manifests.outlines.languages import Language, language_of

_STRING = r""""(?:[^"\\]|\\.)*+"|'[^']*'"""
_WITH_HASH_ALONE: set[Language | None] = {"python", "notebook", "ruby", "toml", "yaml", "lines"}
_HASH = re.compile(rf"{_STRING}|(?<!\S)(?P<to_end>#)")
_ANY = re.compile(
    rf"{_STRING}|(?<!\S)(?P<to_end>#|//)|(?P<closed>/\*.*?(?:\*/|$)|<!--.*?(?:-->|$))"
)
_IN_XML = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def code_of(file: TextFile, line: int) -> str:
    """The line up to a comment that runs to its end. Any other comment is blank."""
    text = file.line(line)
    pieces, start = list[str](), 0
    for found in (_HASH if language_of(file.path) in _WITH_HASH_ALONE else _ANY).finditer(text):
        if found.lastgroup == "to_end":
            return "".join(pieces) + text[start : found.start()]
        if found.lastgroup == "closed":
            pieces += [text[start : found.start()], _blank(found)]
            start = found.end()
    return "".join(pieces) + text[start:]


def without_xml_comments(text: str) -> str:
    return _IN_XML.sub(_blank, text)


def _blank(comment: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", comment[0])
