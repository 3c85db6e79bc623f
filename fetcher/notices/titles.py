"""Notices that a title carries: a name above its section, or a page called "Lark sunset"."""

from collections.abc import Iterator
from itertools import islice, pairwise

from fetcher.documents.outline import Heading, Paragraph, Text
from fetcher.notices.details import SentenceOnPage
from fetcher.notices.grammar import clause_around
from fetcher.notices.list_kinds import list_kind
from fetcher.notices.names import mask, names_in
from fetcher.notices.sections import Page, depth_of, paragraphs
from fetcher.notices.statement import Statement
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import LONGEST_SENTENCE, is_gone, replacements_in, sentences

_LONGEST_SECTION = 20  # blocks
_A_TAG = r"^\W*<ending>(?:[^\w◇]*$|(?::| on| as of| since| in) ◷| in favou?r|\W+<toward>)"
_NAME_AND_ENDING = (
    r"(?!<thing>|<describing>|<to_come>|<live>)(?P<name>\w[\w. -]{2,40}?)(?: <thing>)?"
    r" (?:<removal>|deprecation|shut ?down)(?: notice| announcement)?"
)


def titled_ending(page: Page) -> str | None:
    """The name in a page's title, where the title is that name and an ending."""
    found = pattern(_NAME_AND_ENDING).fullmatch(page.title.plain)
    return found["name"] if found else None


def as_affected(place: SentenceOnPage, start: int) -> Statement | None:
    """On a page called "Lark sunset", a sentence that says which of Lark's ids are meant."""
    page, name = place.page, (titled_ending(place.page) or "").lower()
    if not (name and all(word in place.subject.name.lower() for word in name.split())):
        return None
    before = place.sentence.plain[:start]
    if not says("<affected>|affects|covers", before) or says("not|<unaffected>|<toward>", before):
        return place.unclear()
    at, title = next((n, b.text) for n, b in enumerate(page.blocks) if isinstance(b, Heading))
    below = (each.text for each in paragraphs(page.after(at), 1))
    opening = next((each for text in below for each in sentences(text)), Text(""))
    days = page.date_parser(at).days(opening.plain)
    if len(days) != 1 or not says("<ending>|<moving>", opening.plain):
        return place.notice([title, place.sentence], is_gone=False)
    return Statement(
        verdict="notice",
        quote=" … ".join(text.plain for text in (title, opening, place.sentence)),
        removal=days[0] if says("<removal>|<removed>", f"{title.plain} {opening.plain}") else None,
        replacement=next(iter(replacements_in(opening)), None),
    )


def as_title(place: SentenceOnPage) -> Statement | None:
    """A name on a line of its own, and below it "This model is deprecated"."""
    is_a_heading = isinstance(place.block, Heading)
    near = list(islice(place.following(), 3))
    for sentence in (*near, *(_rest_of_its_section(place) if is_a_heading else ())):
        subject = "<this_thing>" if sentence in near else "this model"
        if this := pattern(rf"(?:\w+: |<callout> )?{subject}").match(sentence.plain):
            role = clause_around(sentence, *this.span()).role
            if role in ("gone", "ending"):
                return place.notice([place.sentence, sentence], role == "gone")
        elif is_a_heading and sentence in near:
            masked = mask(sentence)
            if says(_A_TAG, masked) and not _labels_a_list(place, sentence):
                return place.notice([place.sentence, sentence], is_gone(masked.partition(",")[0]))
    if is_a_heading and place.page.headings(place.at)[1:]:
        # Each model has a section of its own under "Deprecated models".
        above = place.page.heading(place.at)
        is_of_another = names_in(above) or (place.subject.version and says("<part>", above.plain))
        if not is_of_another and (said := list_kind(above)) in ("gone", "ending"):
            return place.notice([above, place.sentence], said == "gone")
    return None


def _labels_a_list(place: SentenceOnPage, label: Text) -> bool:
    """In a release's notes, "Removed" heads what the release removes."""
    return any(
        isinstance(block, Paragraph)
        and block.text.plain == label.plain
        and depth_of(below) > block.depth
        for block, below in pairwise(place.page.after(place.at))
    )


def _rest_of_its_section(place: SentenceOnPage) -> Iterator[Text]:
    """Below a heading that is the subject's name, until another name takes over."""
    for block in paragraphs(place.page.after(place.at), _LONGEST_SECTION):
        for sentence in sentences(block.text):
            if len(sentence.plain) > LONGEST_SENTENCE:
                return
            if says("^(?:the )?◇", mask(sentence)) and not any(place.subject.mentions(sentence)):
                return
            yield sentence
