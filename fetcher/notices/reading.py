"""What is worked out once for a page, however many ids are asked of it."""

import re
from functools import cached_property, lru_cache

from fetcher.documents.outline import Outline
from fetcher.notices import braces, prose, tables, wordless
from fetcher.notices.aliases import Aliases
from fetcher.notices.names import is_id
from fetcher.notices.rows import Row, rows_of
from fetcher.notices.sections import HYPHENS, Page
from fetcher.notices.spellings import Spellings
from fetcher.notices.vocabulary import limited_time, says

_WORD = re.compile(r"(?<![\w@])@?\w(?:[\w.:/@+-]{0,150}[\w+])?")
_EXTENSION = re.compile(r"\.(?:md|mdx|html)(?:\.txt)?$")
_LINK = re.compile(r"""(?:]\(|href=["']?)([^\s"'()<>#?]{1,400})""")


class Reading:
    """Nothing here changes once it is known, so threads can share it without a lock."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    @cached_property
    def page(self) -> Page:
        return Page(self.outline)

    @cached_property
    def rows(self) -> list[Row]:
        return list(rows_of(self.page))

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.page, self.rows, self.outline.links)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.page, self.outline.links)

    @cached_property
    def in_braces(self) -> dict[str, list[str]]:
        return braces.spellings_by_id(line.translate(HYPHENS) for line in self.outline.lines())

    @cached_property
    def wordless_signs(self) -> list[wordless.Sign]:
        return wordless.signs_on(self.outline, self.page, self.rows)

    @cached_property
    def has_notices(self) -> bool:
        """Whether the rules can read one here, whichever thing it is about."""
        in_a_table = any(tables.is_about_a_lifecycle(self.page, row) for row in self.rows)
        return in_a_table or prose.announces_any_ending(self.page)

    @cached_property
    def ids(self) -> set[str]:
        """In lower case: each word that can only be a name, and each that a cell sets apart."""
        lines = (line.translate(HYPHENS) for line in self.outline.lines())
        words = (word for line in lines for word in _WORD.findall(line))
        cells = (cell.text for row in self.rows for cell in row.under("name", "id"))
        apart = (name for text in cells for name in (text.plain, *text.marked))
        return {name.lower() for name in (*filter(is_id, words), *filter(_WORD.fullmatch, apart))}

    @cached_property
    def gives_live_statuses(self) -> bool:
        """A table that says which things are active is meant to hold them all."""
        with limited_time():
            named = (row for row in self.rows if row.under("name", "id"))
            return any(says("^<live>", c.text.plain) for row in named for c in row.under("status"))


reading_of = lru_cache(maxsize=32)(Reading)


def linked_ids(source: str) -> set[str]:
    """A list of models may show display names, and give each id only in the link to its page."""
    paths = (_EXTENSION.sub("", link.rstrip("/").lower()) for link in _LINK.findall(source))
    # An id may have a publisher before it: `acme/lark-2`.
    return {"/".join(path.split("/")[-parts:]) for path in paths for parts in (1, 2)}
