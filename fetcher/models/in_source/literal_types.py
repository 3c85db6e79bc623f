"""Strings that spell a type, which says what a value may be and calls nothing."""

import re
from functools import cached_property

from fetcher.manifests.outlines.base import Entry
from fetcher.manifests.outlines.languages import Language
from fetcher.models.in_source.variables import Variables

# An outline keeps no `|`, so a union is told from the text.
_QUOTED = re.compile(
    r"""(?P<after_bar>(?<!\|)\|\s{0,200}+)?["'`](?P<value>[\w./:@-]{1,200}+)["'`]"""
    r"(?P<before_bar>(?=(?:\s++|//.{0,200}+|/\*[^/]{0,200}+/){0,20}+\|(?!\|)))?"
)
_LISTS_THE_MEMBERS = re.compile(r"(?:^|\.)(?:get_args|__args__)$")


class LiteralTypes:
    """TypeScript's unions and Python's `Literal[…]` in one file."""

    def __init__(self, text: str, language: Language, variables: Variables) -> None:
        self._text, self._language, self._variables = text, language, variables

    def includes(self, text: str, line: int, entry: Entry) -> bool:
        if self._language == "javascript":
            return (text, line) in self._only_in_unions
        group = entry.group
        if group.kind != "list" or not group.name:
            return False
        is_literal = self._variables.imported(group.name).rpartition(".")[2] == "Literal"
        return is_literal and not any(map(self._is_read_as_a_list, entry.outward()))

    def _is_read_as_a_list(self, entry: Entry) -> bool:
        """`get_args(Model)` makes the members a list of the models on offer."""
        names = [name for at, own in self._variables.uses(entry) for name in (own, at.group.name)]
        return any(map(_LISTS_THE_MEMBERS.search, (entry.group.name, *names)))

    @cached_property
    def _only_in_unions(self) -> set[tuple[str, int]]:
        """With their lines. The default in `model: "a" | "b" = "a"` is a value."""
        members: set[tuple[str, int]] = set()
        values: set[tuple[str, int]] = set()
        line, counted_to = 1, 0
        for found in _QUOTED.finditer(self._text):
            line += self._text.count("\n", counted_to, found.start("value"))
            counted_to = found.start("value")
            is_member = found["after_bar"] or found["before_bar"] is not None
            (members if is_member else values).add((found["value"], line))
        return members - values
