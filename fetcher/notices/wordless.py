"""Signs of an end that need no word for one: a line through a name, or an unexplained date."""

from collections.abc import Iterator
from typing import NamedTuple

from fetcher.documents.outline import Grid, Outline, Text, row_text
from fetcher.notices.dates import DateParser
from fetcher.notices.names import Subject
from fetcher.notices.rows import DATED, LONGEST_CELL, NAMING, Cell, Row
from fetcher.notices.sections import HYPHENS, Page
from fetcher.notices.statement import Statement
from fetcher.notices.vocabulary import says

_MOST_WORDS_BESIDE_A_DATE = 4


class Sign(NamedTuple):
    names: Text  # where the thing that it marks is named
    quote: str
    marks_its_row: bool  # and so whatever the rules took that row to be about


def signs_on(outline: Outline, page: Page, rows: list[Row]) -> list[Sign]:
    found = list(_struck_out(outline))
    for row in rows:
        if has_an_unexplained_date(page, row):
            alone = [c for c in row.under(None, "other") if " " not in c.text.plain]
            found += (Sign(c.text, row.quote, True) for c in (*row.under(*NAMING), *alone))
    return found


def statements(signs: list[Sign], subject: Subject, said: list[Statement]) -> list[Statement]:
    """At most one doubt, and none if an unmarked row gives the subject a live status."""
    read = {each.quote for each in said}
    quotes = [
        sign.quote
        for sign in signs
        if (sign.marks_its_row and sign.quote in read) or _names(sign.names, subject)
    ]
    if any(each.by_status and each.quote not in quotes for each in said):
        return []
    return [Statement(verdict="unclear", quote=quote) for quote in quotes[:1]]


def _names(text: Text, subject: Subject) -> bool:
    """Not the product without our version, nor an ordinary word in a sentence."""
    return any(
        not (subject.version and subject.is_called(mention[0]))
        and (not mention[0].isalpha() or mention[0] in (*text.marked, text.plain))
        for mention in subject.mentions(text)
    )


def _struck_out(outline: Outline) -> Iterator[Sign]:
    for block in outline.blocks:
        for row in block.rows if isinstance(block, Grid) else [[block.text]]:
            for text in (each for each in row if each.struck):
                quote = row_text(row).translate(HYPHENS)
                is_whole = text is row[0] and text.struck == text.plain
                for line in text.struck.translate(HYPHENS).split("\n"):
                    yield Sign(Text(line, text.marked), quote, is_whole)


def has_an_unexplained_date(page: Page, row: Row) -> bool:
    """A date may be an end, unless its heading or its own cell says what else it is."""
    if any(_holds_a_date(cell) for cell in row.under(None) if _may_head_an_end(cell.header)):
        return not row.under(*DATED)
    if not any(map(_holds_a_date, row.under("date"))) or row.under(*DATED, "status"):
        return False
    # A bare "Date" means what the rest of the row, or the words above the table, say.
    told = (*row.texts(None, "other"), *(heading.plain for heading in page.headings(row.at)[:1]))
    is_explained = any(says("<no_end>", text[:LONGEST_CELL]) for text in told)
    return not is_explained and page.context(row.at).kind not in ("live", "successor", "part")


def _may_head_an_end(header: str) -> bool:
    return not says("<no_end>", header) or says("until|ends?|(?:last|final) release", header)


def _holds_a_date(cell: Cell) -> bool:
    text = cell.text.plain[:LONGEST_CELL]
    if not (dates := DateParser().find(text)) or says("<not_firm>", text):
        return False
    rest = f"{text[: dates[0].start]} {text[dates[-1].end :]}"
    is_a_date = len(rest.split()) <= _MOST_WORDS_BESIDE_A_DATE and not says("<no_end>", rest)
    return is_a_date or says("<lifetime>", cell.header)
