"""Where each block of a page is: under which headings, and after which lead-in paragraphs."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.documents.outline import Block, Grid, Heading, Outline, Paragraph, Text
from fetcher.notices.dates import DateParser, puts_day_first
from fetcher.notices.list_kinds import ListKind, list_kind
from fetcher.notices.names import DATE, NAME, is_id, mask, names_in, only_names
from fetcher.notices.vocabulary import says
from fetcher.notices.wording import LONGEST_SENTENCE, sentences

HYPHENS = str.maketrans("\u2010\u2011\u2212", "---")
NEAR = 4  # blocks
_FOOTNOTE = re.compile(r"(?:\*{1,3}|[†‡]|\^\w) ?\w[^*]*[^:*]$")
_LONGEST_LABEL = 60
_LONGEST_HEADING = 300
_LONGEST_GROUP_NAME = 4  # words
_CALLOUT_LEVEL = 4
_FARTHEST = 200
_LONGEST_LIST = 1000


class ListContext(NamedTuple):
    """The kind of a list or table, and the heading or sentence that shows it."""

    kind: ListKind | None
    said_by: Text | None = None


class Page:
    def __init__(self, outline: Outline) -> None:
        self.blocks = [_normalised(_with_plain_hyphens(block)) for block in outline.blocks]
        self._day_first = any(map(puts_day_first, outline.lines()))
        self.context = cache(self._context)
        self._above: list[dict[int, Heading]] = []  # each block's headings, by their positions
        above: dict[int, Heading] = {}
        for at, block in enumerate(self.blocks):
            if isinstance(block, Heading):
                above = {start: each for start, each in above.items() if each.level < block.level}
            self._above.append(above)
            above = above | {at: block} if isinstance(block, Heading) else above

    @cached_property
    def title(self) -> Text:
        """Its first heading."""
        return next((block.text for block in self.blocks if isinstance(block, Heading)), Text(""))

    @cached_property
    def prose(self) -> list[tuple[int, Text]]:
        """All text but code and a table's short cells. A long cell may hold a sentence."""
        return [(at, text) for at, text in self.texts() if _is_prose(self.blocks[at], text.plain)]

    @cached_property
    def lowered_prose(self) -> list[str]:
        return [text.plain.lower() for _, text in self.prose]

    @cached_property
    def lowered_blocks(self) -> list[str]:
        return ["\n".join(Outline([block]).lines()).lower() for block in self.blocks]

    def texts(self) -> Iterator[tuple[int, Text]]:
        """Of every heading, paragraph and cell."""
        for at, block in enumerate(self.blocks):
            if isinstance(block, Grid):
                yield from ((at, cell) for row in block.rows for cell in row)
            else:
                yield at, block.text

    def headings(self, at: int) -> list[Text]:
        """Nearest first."""
        return [each.text.cut(_LONGEST_HEADING) for each in reversed(self._above[at].values())]

    def heading(self, at: int) -> Text:
        """The nearest; empty above the first."""
        return next(iter(self.headings(at)), Text(""))

    def date_parser(self, at: int) -> DateParser:
        plain = DateParser(self._day_first)
        days = (day for heading in self.headings(at) for day in plain.days(heading.plain))
        return plain._replace(written_on=next(days, None))

    def before(self, at: int) -> Iterator[Block]:
        """The rest of the section, backwards."""
        return self._until_heading(range(at - 1, max(-1, at - _FARTHEST), -1))

    def after(self, at: int) -> Iterator[Block]:
        return self._until_heading(range(at + 1, min(len(self.blocks), at + _FARTHEST)))

    def _until_heading(self, positions: range) -> Iterator[Block]:
        blocks = (self.blocks[at] for at in positions)
        return takewhile(lambda block: not isinstance(block, Heading), blocks)

    def leads(self, at: int) -> Iterator[Text]:
        """The paragraphs that lead into a list's item or a table, nearest first."""
        depth = depth_of(self.blocks[at])
        last: Text | None = None
        just_left_items = False
        for position in range(at - 1, max(-1, at - _LONGEST_LIST), -1):
            earlier = self.blocks[position]
            if isinstance(earlier, Heading):
                return
            if isinstance(earlier, Paragraph) and 0 < earlier.depth < depth:
                depth = earlier.depth
                yield earlier.text
            elif isinstance(earlier, Grid) or earlier.is_code or is_listed(earlier):
                # Only labelled groups ("Chat models:", "Image models:") share one lead.
                if last and not is_label(last):
                    return
                just_left_items = last is not None
            elif _FOOTNOTE.match(earlier.text.plain):
                return  # it belongs to the table above it
            elif just_left_items and is_label(earlier.text):
                if list_kind(earlier.text):
                    return  # as "Removed" and "Added" are, these are no groups of one list
                just_left_items = False
            elif just_left_items:
                return
            else:
                depth, last = 0, earlier.text
                yield earlier.text

    def _context(self, at: int) -> ListContext:
        """The nearest words above that say what kind of list the block is in."""
        leads = list(islice(self.leads(at), NEAR))
        for number, lead in enumerate(leads):
            said = list_kind(lead) if is_label(lead) else None
            # "Affected models:" stands for whatever the paragraph before it says.
            is_pointed_at = number > 0 and says("^<affected>", leads[number - 1].plain)
            is_pointed_at |= says(r"\. <affected>[^.]{0,40}:$", lead.plain)
            if found := ListContext(said, lead) if said else _context_of_lead(lead, is_pointed_at):
                return found
        found = self._by_headings(at, leads)
        if found.kind is None and leads and (hint := _dated_ending_in(leads[0])):
            return ListContext("near", hint)
        return found

    def _by_headings(self, at: int, leads: list[Text]) -> ListContext:
        has_own_text = not all(map(is_label, leads))
        has_own_lead = any(
            lead.plain.endswith(":") and not (is_label(lead) or says("<affected>", lead.plain))
            for lead in leads
        )
        headings = self.headings(at)
        for number, heading in enumerate(headings):
            if said := list_kind(heading):
                is_far = has_own_lead or (number and has_own_text)
                if said in ("gone", "ending", "topic") and is_far:
                    return ListContext("near", heading)
                is_title = number > 0 and heading is headings[-1]
                return ListContext(None if said == "topic" and is_title else said, heading)
            # A heading reaches down through groups ("Chat", "June 2026"), but not past prose.
            has_own_text |= len(mask(heading).split()) > _LONGEST_GROUP_NAME
        return ListContext(None)

    def is_about_endings(self, at: int) -> bool:
        return any(says("<any_ending>", heading.plain) for heading in self.headings(at))

    def is_in_an_example(self, at: int) -> bool:
        return says(r"^(?:an )?examples?\b|\bexample$", self.heading(at).plain)

    def introductions(self, at: int) -> Iterator[list[Text]]:
        """The paragraphs above a block in its section; then those that open each outer section."""
        outer = map(self.after, list(self._above[at])[-2::-1])
        for blocks in (self.before(at), *outer):
            yield [each.text for each in paragraphs(blocks) if not (each.depth or each.is_code)]

    @cached_property
    def deprecation_is_removal(self) -> bool:
        """Some vendors say that a thing stops working on what they call its deprecation date."""
        passages = (text.plain[:LONGEST_SENTENCE] for _, text in self.prose)
        return any(says("<stops_when_deprecated>", each) for each in passages)


def paragraphs(blocks: Iterable[Block], within: int | None = None) -> list[Paragraph]:
    """Those among the first `within` blocks."""
    return [block for block in islice(blocks, within) if isinstance(block, Paragraph)]


def _is_prose(block: Block, text: str) -> bool:
    if isinstance(block, Grid):
        return text.count(" ") > 3 or (" " in text and says(r"^\S+ <ending>$", text))
    return isinstance(block, Heading) or not block.is_code


def depth_of(block: Block) -> int:
    return block.depth if isinstance(block, Paragraph) else 0


def is_label(text: Text) -> bool:
    """Whether it is a short phrase, and not a sentence."""
    return len(text.plain) <= _LONGEST_LABEL and not re.search(r"[.!?](?:\s|$)", text.plain)


@lru_cache(maxsize=4096)
def is_only_names(paragraph: Paragraph) -> bool:
    """A paragraph of nothing but names serves as an item of a list."""
    text = paragraph.text.plain
    is_a_title = not paragraph.depth and re.fullmatch(r"[A-Z][a-z]+(?: [A-Z&][a-z]*)*:?", text)
    return len(text) < 2000 and not is_a_title and only_names(paragraph.text)


def is_listed(paragraph: Paragraph) -> bool:
    return bool(paragraph.depth) or is_only_names(paragraph)


def _context_of_lead(lead: Text, is_pointed_at: bool) -> ListContext | None:
    """What a paragraph says of the list below it, if it refers to that list."""
    found = [
        ListContext(said, sentence)
        for sentence in reversed(list(sentences(lead))[-NEAR:])
        if (is_pointed_at or says(r"<pointer>|[:-]$", sentence.plain))
        and (said := list_kind(sentence))
    ]
    if is_pointed_at:
        found.sort(key=lambda each: each.kind == "successor")  # advice affects nothing
    # "The following are deprecated. Please move to newer ones:" lists the former.
    if found[1:] and found[0].kind in ("successor", "mixed") and not names_in(lead):
        pointers = (each for each in found if each.said_by and "following" in each.said_by.plain)
        return next(pointers, found[0])
    return next(iter(found), None)


def _dated_ending_in(lead: Text) -> Text | None:
    """ "We retire some older models on 1 May" names none, so what follows may be them."""
    for sentence in list(sentences(lead))[-NEAR:]:
        masked = mask(sentence, 0, LONGEST_SENTENCE)
        if DATE in masked and NAME not in masked and list_kind(sentence) in ("gone", "ending"):
            return sentence
    return None


def _with_plain_hyphens(block: Block) -> Block:
    def plain(text: Text) -> Text:
        if text.plain.isascii():
            return text
        return Text(text.plain.translate(HYPHENS), tuple(m.translate(HYPHENS) for m in text.marked))

    if isinstance(block, Grid):
        return Grid(block.header, [list(map(plain, row)) for row in block.rows])
    return replace(block, text=plain(block.text))


def _normalised(block: Block) -> Block:
    """A callout's title opens no section, and code that is only ids is a list of them."""
    if isinstance(block, Heading) and block.level >= _CALLOUT_LEVEL:
        return Paragraph(block.text) if says(r"^\W*<callout>\W*$", block.text.plain) else block
    if isinstance(block, Paragraph) and block.is_code:
        words = block.text.plain.split()
        if words[1:] and all(is_id(word) and "=" not in word for word in words):
            return replace(block, is_code=False)
    return block
