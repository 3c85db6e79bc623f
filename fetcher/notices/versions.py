"""Passages that end versions without the product's name beside each: ranges, and bare numbers."""

import re
from collections.abc import Iterator
from itertools import islice

from fetcher.documents.outline import Heading, Outline
from fetcher.notices import prose
from fetcher.notices.details import SentenceOnPage
from fetcher.notices.names import Subject, names_in
from fetcher.notices.rows import LIFECYCLE, Row
from fetcher.notices.sections import Page, depth_of
from fetcher.notices.statement import Statement
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import LONGEST_SENTENCE, sentences
from policies.versions.schemes import is_lower

_NUMBER = r"\d{1,4}(?:\.\d{1,4}){0,3}"
_RANGE = (
    r"(?:before|prior to|below|(?:older|earlier|lower) than|<) ?(?:version )?"
    rf"v?(?P<below>{_NUMBER})"
    rf"|(?:<=|≤|up to(?: and including)?) ?(?:version )?v?(?P<up_to>{_NUMBER})"
    rf"|(?<![\w.-])v?(?P<last>{_NUMBER})(?:\.x)? (?:and|or) (?:earlier|older|below|lower|previous)"
    rf"|(?<![\w.-])v?(?P<low>{_NUMBER})(?: through | to | ?[\u2013-] ?)"
    rf"v?(?P<high>{_NUMBER})(?![\w-])"
)
_ORDINARY = (
    r"<any_ending>|<fading>|<thing>|<in_service>|<describing>|<preposition>|<pointer>|<done>"
    r"|<lifetime>|and|history|policy|schedule|past|[\W\d]|\bv(?=\d)|\bx\b"
)
_NO_OWNER = r"(?:^|[,:(] ?|(?:<preposition>|<thing>|<any_ending>|the|and|or|that) )$"
_ALL_OLDER = r"\b(?:older|earlier|previous|prior|other) (?:versions|releases) (?:\w+ ){0,4}<ending>"
_MOST_PLACES = 300


def in_ranges(outline: Outline, subject: Subject) -> Iterator[Statement]:
    """ "Versions before 1.44 are deprecated" may speak of another thing's versions."""
    for line in outline.lines() if subject.cycles else ():
        is_within = any(_range_includes(found, subject) for found in pattern(_RANGE).finditer(line))
        if is_within and says("<ending>", line):
            yield Statement(verdict="unclear", quote=line, in_table=True)


def in_our_ranges(page: Page, subject: Subject) -> Iterator[Statement]:
    """ "Kiln 3.7 through 3.10" is read as the name of each version in it."""
    if not subject.cycles:
        return
    names = "|".join(map(re.escape, subject.names))
    ranges = re.compile(rf"(?i)(?<![\w-])(?:{names})(?: versions?| releases?)? (?:{_RANGE})")
    for at, text in page.prose:
        for sentence in sentences(text) if ranges.search(text.plain) else ():
            found = len(sentence.plain) <= LONGEST_SENTENCE and ranges.search(sentence.plain)
            if found and _range_includes(found, subject):
                said = prose.at_mention(SentenceOnPage(page, at, text, sentence, subject), found)
                yield from [said] if said and said.verdict == "notice" else []


def as_bare_numbers(page: Page, subject: Subject) -> Iterator[Statement]:
    """ "3.9" is surely ours only where the words above name no other product."""
    numbers = [each for line in subject.lines if line[0].isdigit() for each in (line, f"{line}.x")]
    if not numbers:
        return
    bare = Subject(numbers[0], also=tuple(numbers[1:]))
    for place in islice(prose.places(page, bare), _MOST_PLACES):
        mention = next(bare.mentions(place.sentence))
        is_heading = isinstance(place.block, Heading)
        is_entry = place.text.plain.startswith(mention[0]) and (is_heading or depth_of(place.block))
        is_unowned = "." in mention[0] and says(_NO_OWNER, place.sentence.plain[: mention.start()])
        if any(subject.mentions(place.sentence)) or not (is_entry or is_unowned):
            continue
        if is_heading and re.match(r"[\d.]+ [A-Z][a-z]", place.text.plain):
            continue  # a section's number
        said = prose.statement(place)
        if said and said.verdict in ("notice", "scheduled"):
            named = "".join(names_in(place.sentence))
            has_other_names = any(c.isalpha() and c != "x" for c in named)
            is_ours = _is_under_our_name(page, place.at, subject) and not has_other_names
            yield said if is_ours else Statement(verdict="unclear", quote=said.quote)
        elif said and said.verdict == "unclear" and says("<any_ending>|<last_day>", said.quote):
            yield said


def _is_under_our_name(page: Page, at: int, subject: Subject) -> bool:
    """The nearest words above that name any product name ours."""
    lead = page.context(at).said_by
    owners = pattern(r"(?<= )(?-i:[A-Z][\w.]+)(?= <thing>)").findall(lead.plain) if lead else []
    for words in (*owners, *(heading.plain for heading in page.headings(at))):
        if _names_ours(words, subject):
            return True
        if pattern(_ORDINARY).sub("", words):
            return False
    if lead and lead not in page.headings(at):
        return _names_ours(lead.plain, subject)
    return bool(page.headings(at))


def _names_ours(words: str, subject: Subject) -> bool:
    return any(name.lower() in words.lower() for name in subject.names)


def older_than_listed(page: Page, rows: list[Row], subject: Subject) -> Iterator[Statement]:
    """A version that the page never names may be among "all older versions"."""
    if not subject.cycles:
        return
    yield from _before_the_calendar(rows, subject)
    line = ".".join(subject.cycles[0].split(".")[:2])
    if line and not any(line in text.plain for _, text in page.texts()):
        passages = (each.plain for _, text in page.prose for each in sentences(text))
        yield from (Statement(verdict="unclear", quote=p) for p in passages if says(_ALL_OLDER, p))


def _before_the_calendar(rows: list[Row], subject: Subject) -> Iterator[Statement]:
    """Calendars drop their oldest rows, so a version below them all has most likely ended."""
    cells = ((row, cell) for row in rows if row.under(*LIFECYCLE) for cell in row.under("version"))
    listed = [
        (found[1], row)
        for row, cell in cells
        if (found := re.match(rf"v?({_NUMBER})(?![\d-])", cell.text.plain))
    ]
    ours = subject.cycles[0]
    is_below = re.fullmatch(_NUMBER, ours) and all(
        is_lower(ours, version) and not version.startswith(f"{ours}.") for version, _ in listed
    )
    if listed[1:] and is_below:
        yield Statement(verdict="unclear", quote=f"{listed[0][1].quote} … {listed[-1][1].quote}")


def is_range_of_ours(cell: str, subject: Subject) -> bool:
    found = pattern(_RANGE).fullmatch(cell.removesuffix(".x"))
    return found is not None and _range_includes(found, subject)


def _range_includes(found: re.Match[str], subject: Subject) -> bool:
    ours = subject.cycles[0]
    if found["below"]:
        return is_lower(ours, found["below"])
    if found["low"] and ("." not in found["low"] or not is_lower(found["low"], ours)):
        return False
    last = found["up_to"] or found["last"] or found["high"]
    is_a_move = found["low"] and says("from $", found.string[: found.start()][-5:])
    return not is_a_move and (is_lower(ours, last) or last in subject.cycles)
