"""Mentions that no other rule reads. Near an ending, each is a doubt unless plainly harmless."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from fetcher.documents.outline import Grid, Heading, Text, row_text
from fetcher.notices.grammar import clause_around, is_recommended, is_unrelated_mention
from fetcher.notices.names import NAME, Subject, mask, names_in
from fetcher.notices.rows import LONGEST_CELL, NAMING, Cell, column_kind
from fetcher.notices.sections import Page, paragraphs
from fetcher.notices.statement import Statement
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import LONGEST_SENTENCE, replacements_in, sentences

Sign = Literal[
    "ending",  # its own sentence or row speaks of one
    "near",  # only the text around it does
    "successor",  # it is recommended in another's place
    "harmless",  # it is new or spared, or the ending is another thing's
]
Signs = Iterator[tuple[Sign | None, str]]  # each with its quote

_MOST_MENTIONS = 300
_LONGEST_SECTION = 20  # blocks
_JOINTS = re.compile(
    r"=|/\*|(?<=[-.]\d)/(?=[a-z]+-)"
)  # `model=lark-2`, `lark-2/*`, `lark-1/lark-2`
_OF_ENDINGS = ("gone", "ending", "topic", "near")
_BEFORE_THE_OLD_ONE = (
    r"(?:<moving>(?: \w+){0,4} from|instead of|in place of|replac(?:e|es|ing)|supersed(?:es|ing))"
    r"(?: (?:<describing>|<thing>|◇,?|and|or))* $"
)
_AFTER_THE_OLD_ONE = r"^(?: <thing>)?(?: <done>| been)* (?:<arrow> ◇|renamed to)"
_BEFORE_A_HARMLESS_ONE = r"^<unaffected>[^:]*:|<introducing>(?: an?| the| new| updated)+ $"
# Not "See the deprecated models".
_ENDS_A_THING = r"(?!(?<=\w )(?:<deprecated>|<retired>) <thing>)<ending>"
# In "the x feature flag is removed", the flag is x itself and no part of it.
_AFTER_AN_OPTIONS_NAME = (
    r"^(?:,? (?:and |or )?◇)* (?:\w+ )?(?:flag|gate|option|setting|parameter|field|header)s?\b"
)
_OF_ANOTHER_THING = r"^(?:base(?: <thing>)?|operating system|regions?)$"
_HINTS_AT_AN_END = r"<fading>|<cut_off>|\b(?:after|before|by|until) ◷|end(?:s|ed)? on ◷"


def statements(page: Page, subject: Subject, already_read: list[Statement]) -> list[Statement]:
    """At most one."""
    read = {each.quote for each in already_read}
    found = [each for each in islice(_signs(page, subject), _MOST_MENTIONS) if each[1] not in read]
    quotes = [quote for sign, quote in found if sign == "ending"]
    # A notice goes on to praise its successor, so for that one to be near an ending says nothing.
    if all(sign != "successor" for sign, _ in found):
        quotes += [quote for sign, quote in found if sign == "near"]
    return [Statement(verdict="unclear", quote=quote) for quote in quotes[:1]]


def _signs(page: Page, subject: Subject) -> Signs:
    for at in subject.among(range(len(page.blocks)), page.lowered_blocks):
        block = page.blocks[at]
        if isinstance(block, Grid):
            yield from _in_a_table(page, at, block, subject)
        elif not (isinstance(block, Heading) and _heads_longer_ids(page, at, subject)):
            for sentence in sentences(block.text):
                for mention in _mentions(sentence, subject):
                    sign = _by_its_sentence(sentence, mention, subject)
                    yield sign or _by_its_section(page, at, block.text), sentence.plain


def _mentions(text: Text, subject: Subject) -> Iterator[re.Match[str]]:
    """Not the product's name without our version, nor an ordinary word that is an id too."""
    parted = Text(_JOINTS.sub(lambda joint: " " * len(joint[0]), text.plain), text.marked)
    for mention in islice(subject.mentions(parted), 5):
        is_a_word = mention[0].isalpha() and mention[0] not in (*text.marked, text.plain)
        if not (is_a_word or (subject.version and subject.is_called(mention[0]))):
            yield mention


def _heads_longer_ids(page: Page, at: int, subject: Subject) -> bool:
    """ "Lark 3 deprecations" may head its snapshots alone."""
    below = (page.lowered_blocks[n] for n, _ in enumerate(page.after(at), at + 1))
    return any(_has_a_longer_id(text, subject) for text in below)


def _has_a_longer_id(lowered: str, subject: Subject) -> bool:
    return any(f"{name.lower()}-" in lowered for name in subject.names)


def _by_its_sentence(sentence: Text, mention: re.Match[str], subject: Subject) -> Sign | None:
    if len(sentence.plain) > LONGEST_SENTENCE:
        return None
    before, after = mask(sentence, 0, mention.start()), mask(sentence, mention.end())
    if says(_BEFORE_THE_OLD_ONE, before) or says(_AFTER_THE_OLD_ONE, after):
        return None if says("<example>", before) else "ending"
    if is_recommended(before) or says("<arrow> $", before):
        return "successor"
    is_aside = clause_around(sentence, *mention.span()).role == "aside"
    is_an_option = not re.search(r"\d", mention[0]) and says(_AFTER_AN_OPTIONS_NAME, after)
    if (
        says(_BEFORE_A_HARMLESS_ONE, before)
        or (is_aside and not is_an_option)
        or is_unrelated_mention(sentence, mention, bool(subject.version))
    ):
        return "harmless"
    masked = pattern("<denied>").sub("", f"{before}{NAME}{after}")
    return "ending" if says("<any_ending>", masked) or says(_HINTS_AT_AN_END, masked) else None


def _by_its_section(page: Page, at: int, text: Text) -> Sign | None:
    kind = page.context(at).kind
    if kind in ("successor", "part"):
        return "successor" if kind == "successor" else "harmless"
    if isinstance(page.blocks[at], Heading):
        around = [each.text for each in paragraphs(page.after(at), _LONGEST_SECTION)]
    else:
        around = [text, *islice(page.leads(at), 1)]
    return "near" if kind in _OF_ENDINGS or any(map(_ends_an_unnamed_thing, around)) else None


def _ends_an_unnamed_thing(text: Text) -> bool:
    return any(
        says(_ENDS_A_THING, masked) and not says(f"{NAME}|<part>|<denied>|<hedge>", masked)
        for masked in map(mask, sentences(text.cut(LONGEST_SENTENCE)))
    )


def _in_a_table(page: Page, at: int, grid: Grid, subject: Subject) -> Signs:
    kind = page.context(at).kind
    if kind == "part":
        return
    if any(any(_mentions(Text(header), subject)) for header in grid.header):
        rows = (row_text(row) for row in grid.rows if row and says("<any_ending>", row[0].plain))
        yield from (("near", f"{' | '.join(grid.header)} … {row}") for row in rows)
    for row in (row for row in grid.rows if any(subject.may_be_in(cell.plain) for cell in row)):
        cells = list(map(Cell, map(column_kind, grid.header), grid.header, row))
        for cell in cells:
            for mention in _mentions(cell.text, subject):
                sign = _by_its_sentence(cell.text, mention, subject)
                if cell.kind == "replacement":
                    sign = "successor"
                elif says(_OF_ANOTHER_THING, cell.header):
                    sign = "harmless"
                sign = sign or _by_its_row([each for each in cells if each is not cell], subject)
                yield sign or ("near" if kind in _OF_ENDINGS else None), row_text(row)


def _by_its_row(others: list[Cell], subject: Subject) -> Sign | None:
    named = (cell.text.plain.lower() for cell in others if cell.kind in NAMING)
    if any(_has_a_longer_id(text, subject) for text in named):
        return "harmless"  # it is the name of that id's group
    for cell in others:
        text = cell.text.cut(LONGEST_CELL)
        successors = names_in(text) if cell.kind == "replacement" else replacements_in(text)
        is_a_label = says(r"^(?:\w+ )?(?:<removal>|<deprecation>)$", text.plain)
        if successors or is_a_label or _ends_an_unnamed_thing(text):
            return "ending"
    return None
