"""The directives of go.mod and go.work."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fetcher.base.errors import InputError
from policies.items.item import Place

_TOKEN = re.compile(r'//(.*)|"([^"]*)"|`([^`]*)`|(=>|[()]|(?:(?!//|=>)[^\s()])+)')
_VERBS = frozenset(
    {"module", "go", "toolchain", "godebug", "require", "exclude", "replace", "retract"}
    | {"tool", "ignore", "use"}
)


class Directive(NamedTuple):
    verb: str
    words: list[str]
    comment: str
    place: Place


def parse_directives(text: str, name: str) -> Iterator[Directive]:
    """Each line of a block, such as `require (…)`, is a directive of its own."""
    block: Directive | None = None
    for number, line in enumerate(text.split("\n"), 1):
        tokens, place = _TOKEN.findall(line), Place(name, number)
        words = [word for _, *forms in tokens if (word := "".join(forms))]
        if not words:
            continue
        comment = tokens[-1][0].strip()
        if block and words == [")"]:
            block = None
        elif block:
            yield Directive(block.verb, words, comment, place)
        elif words[0] not in _VERBS:
            raise InputError(f"{place}: {words[0][:40]!r} is not a directive that is known")
        elif words[1:] == ["("]:
            block = Directive(words[0], [], comment, place)
        elif words[1:] != ["(", ")"]:
            yield Directive(words[0], words[1:], comment, place)
    if block:
        raise InputError(f"{block.place}: the `{block.verb}` block is not closed")
