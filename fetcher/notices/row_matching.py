"""Which rows of a page are about the subject."""

import re

from fetcher.documents.outline import Text
from fetcher.notices.list_kinds import list_kind
from fetcher.notices.names import Subject, is_id, mask
from fetcher.notices.rows import LIFECYCLE, LONGEST_CELL, NAMING, Cell, Row, is_blank
from fetcher.notices.sections import Page
from fetcher.notices.versions import is_range_of_ours
from fetcher.notices.vocabulary import pattern, says

_OF_NO_PRODUCT = r"^(?:(?:<thing>|<name_word>|major|minor)\W*)*$"
_ANOTHER_NOUN = (
    r"^ (?!<thing>|<family>|<describing>|<any_ending>|<same_thing>|<done>|<to_come>|<in_service>)"
    r"(?-i:[a-z]{3,})(?: |$)"
)
_IN_A_PHRASE = r"<part>|(?:<preposition>|<toward>|<arrow>)\W*$"
_QUALIFIED = r"^\W*(?:<thing> )?(?:<part>|(?:with|on|in|for) )"
_API_VERSION = re.compile(r".+/(v\d+(?:alpha|beta)\d+)")
_VERSION_AFTER_A_NAME = re.compile(
    r"(?: [-\u2013] | \(?version:? | \((?=0\d{2,3}\)))(\d[\d.-]{2,12})\)?$"
)


def rows_about(page: Page, rows: list[Row], subject: Subject) -> tuple[list[Row], list[Row]]:
    """The rows that are about the subject, and those that may be."""
    rows = _of_our_provider(rows, subject)
    near = [row for row in rows if _may_be_about(row, subject)]
    named = [row for row in near if _names(row, subject)]
    sure = [row for row in named if _covers_our_version(row, subject)]
    if not any(row.under(*LIFECYCLE) for row in sure):
        sure = _by_version_alone(page, rows, subject) + sure
    if sure:
        return sure, []
    if any(_recommends_our_version(row, subject) for row in named):
        return [], []
    return [], named or [row for row in near if _may_name(row, subject)]


def _may_be_about(row: Row, subject: Subject) -> bool:
    """Only a version or a pattern can stand for a name that the row does not hold."""
    return row.has_version or "*" in row.lowered or subject.may_be_in_lowered(row.lowered)


def _recommends_our_version(row: Row, subject: Subject) -> bool:
    cells = (cell.text.plain.lower() for cell in row.under("replacement"))
    ours = rf"(?:\W|version){{1,6}}{re.escape(subject.cycles[0])}(?![\w-]|\.\d)"
    return any(re.search(re.escape(n.lower()) + ours, c) for c in cells for n in subject.names)


def _of_our_provider(rows: list[Row], subject: Subject) -> list[Row]:
    """A page that covers several hosts gives each one's dates for the same id."""

    def is_ours(row: Row) -> bool:
        hosts = (re.findall(r"\w+", cell.text.plain.lower()) for cell in row.under("provider"))
        return any(subject.provider in words for words in hosts)

    if subject.provider and any(map(is_ours, rows)):
        return [row for row in rows if is_ours(row) or not row.under("provider")]
    return rows


def _names(row: Row, subject: Subject) -> bool:
    if any(_lists(cell.text, subject) for cell in row.under("name", "id")):
        return True
    # Beside the name of another product, v8.0 is that one's.
    is_anothers = subject.version and not is_id(subject.version) and _products_in(row)
    if not is_anothers and any(_lists(cell.text, subject) for cell in row.under("version")):
        return True
    # lark-3-2025-01-01 is the name lark-3 with the version 2025-01-01.
    return any(
        subject.is_called(f"{name.text.plain}{joint}{version.text.plain}")
        for name in row.under("name", "id")
        for version in row.under("version")
        for joint in "-@:"
    )


def _products_in(row: Row) -> list[Cell]:
    return [c for c in row.under("name", "id") if re.match(r"\W*[A-Za-z]{2}", c.text.plain)]


def _lists(cell: Text, subject: Subject) -> bool:
    """Whether the subject is one of the things in a cell, and not a word in a phrase about it."""
    if len(cell.plain) > LONGEST_CELL:
        return False
    for mention in subject.mentions(cell):
        before = mask(cell, 0, mention.start()).rpartition("\n")[2]
        after = mask(cell, mention.end()).partition("\n")[0]
        is_an_object = says(_IN_A_PHRASE, pattern("<thing> for $").sub("", before))
        if not (is_an_object or says(_QUALIFIED, after) or says(_ANOTHER_NOUN, after)):
            return True
    return False


def _may_name(row: Row, subject: Subject) -> bool:
    """The subject is inside a phrase or a column of unknown kind, or only its version is given."""
    for cell in row.under(None, *NAMING):
        text = cell.text
        is_a_pattern = text.plain.endswith("*") and "-" in text.plain
        if is_a_pattern and any(name.startswith(text.plain[:-1]) for name in subject.names):
            return True
        if any(f" {name}/*" in f" {text.plain}" for name in subject.names):
            return True  # all that lies under its path
        if len(text.plain) < 100 and any(subject.mentions(text)):
            return not says("<part>|<toward>|<arrow>", text.plain)
    if any(map(subject.version_fit, row.texts("version"))):
        return True
    return any(_is_of_our_line(text, subject) for text in row.texts(*NAMING))


def rows_of_its_api_version(rows: list[Row], subject: Subject) -> list[Row]:
    """Those that end shop.example/v1beta1, and call it by its version alone."""
    versions = [each[1] for name in subject.names if (each := _API_VERSION.fullmatch(name))]
    cells = (
        (row, row.cells[0].text.plain[:LONGEST_CELL]) for row in rows if versions and row.cells
    )
    return [r for r, text in cells if text.partition(" ")[0] in versions and says("<ending>", text)]


def _is_of_our_line(version: str, subject: Subject) -> bool:
    """A row for 2.4.7 may stand for all of 2.4, or for that release alone."""
    found = re.fullmatch(r"v?([\d.]+)\.\d+", version)
    return found is not None and found[1] in subject.lines


def version_of(row: Row, subject: Subject) -> str | None:
    """That of a row which gives the subject's name, and a version beside it."""
    versions = [c.text.plain for c in row.under("version") if not _lists(c.text, subject)]
    for text in (cell.text.plain[:LONGEST_CELL] for cell in row.under("name", "id")):
        found = _VERSION_AFTER_A_NAME.search(text)
        if found and any(subject.mentions(Text(text[: found.start()]))):
            versions.append(found[1])
    version = versions[0] if versions else ""
    return None if is_blank(version) or says("^all", version) else version


def _covers_our_version(row: Row, subject: Subject) -> bool:
    version = version_of(row, subject)
    return not (version and subject.version) or subject.version_fit(version) > 0


def _by_version_alone(page: Page, rows: list[Row], subject: Subject) -> list[Row]:
    """A product's own calendar has no need to name the product in each row."""
    if not subject.version:
        return []
    rows = [row for row in rows if row.under(*NAMING)]
    names = "|".join(re.escape(name.removesuffix("js")) for name in subject.names)
    own = re.compile(rf"\b(?:{names})(?:\.?js)?\b", re.IGNORECASE)
    headed = [
        row
        for row in rows
        if any(map(own.search, (page.heading(row.at).plain, *(c.header for c in row.cells))))
    ]

    def closeness(row: Row) -> int:
        first, *rest = row.under(*NAMING)
        others = _products_in(row)
        # A further column, such as "Compatible Loom versions", is of another product.
        further = [c for c in rest if own.search(c.header) or says(_OF_NO_PRODUCT, c.header)]
        cells = others[:1] if others and row.under("version") else [first, *further]
        # A row for the version itself is closer than one for "2.0 and earlier".
        fit = max(subject.version_fit(cell.text.plain) for cell in cells)
        return fit + 1 if fit else int(is_range_of_ours(cells[0].text.plain, subject))

    # Where sections take the products in turn, only ours counts.
    in_turn = any(re.search(r"\d\b", row.texts(*NAMING)[0]) for row in headed) and any(
        list_kind(heading) is None for row in rows for heading in page.headings(row.at)[:1]
    )
    ranked = [(closeness(row), row) for row in (headed if in_turn else rows)]
    # A table of what works with 2.1.7 must not hide the calendar's row for 2.1.
    best = max((rank for rank, _ in ranked), default=0)
    best_dated = max((rank for rank, row in ranked if row.under(*LIFECYCLE)), default=0)
    return [
        row for rank, row in ranked if rank == (best_dated if row.under(*LIFECYCLE) else best) > 0
    ]
