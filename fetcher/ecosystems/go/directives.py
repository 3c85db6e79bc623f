"""The syntax of go.mod and go.work."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from fetcher.base.errors import FileError
from policies.items.item import Place

_TOKEN = re.compile(r'//(.*)|"([^"]*)"|`([^`]*)`|(=>|[()]|(?:(?!//|=>)[^\s()\[\],])+)')


class Directive(NamedTuple):
    verb: str
    words: list[str]
    comment: str  # on its line
    explanation: str  # the comments right above it and on its line, or else its block's
    place: Place


def parse(text: str, name: str, verbs: Container[str] | None = None) -> Iterator[Directive]:
    """Each line of a block, such as `require (…)`, is a directive. `verbs` are those allowed."""
    block: Directive | None = None
    comments: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        tokens, place = list(_TOKEN.finditer(line)), Place(name, number)
        words = [word for token in tokens if (word := token[2] or token[3] or token[4])]
        on_its_line = [token[1].strip() for token in tokens if token[1] is not None]
        comments += on_its_line
        if not tokens:
            comments = []
        if not words:
            continue
        comment, explanation, comments = "".join(on_its_line), "\n".join(comments), []
        if block and words == [")"]:
            block = None
        elif block:
            yield Directive(block.verb, words, comment, explanation or block.explanation, place)
        elif verbs and words[0] not in verbs:
            raise FileError(place, f"{words[0][:40]!r} is not a directive that is known")
        elif words[1:] == ["("]:
            block = Directive(words[0], [], comment, explanation, place)
        elif words[1:] != ["(", ")"]:
            yield Directive(words[0], words[1:], comment, explanation, place)
    if block:
        raise FileError(block.place, f"the `{block.verb}` block is not closed")
