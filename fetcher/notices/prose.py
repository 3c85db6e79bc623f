"""What a page's sentences, lists and headings say of the subject."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from fetcher.documents.outline import Block, Grid, Heading, Paragraph, Text, row_text
from fetcher.notices import names
from fetcher.notices.details import SentenceOnPage
from fetcher.notices.grammar import Clause, clause_around, is_unrelated_mention
from fetcher.notices.list_kinds import list_kind
from fetcher.notices.names import Subject, mask
from fetcher.notices.rows import LIFECYCLE, column_kind
from fetcher.notices.sections import NEAR, Page, depth_of, is_label, is_only_names, paragraphs
from fetcher.notices.statement import Statement
from fetcher.notices.statuses import state_in_a_remark
from fetcher.notices.titles import as_affected, as_title, titled_ending
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import LONGEST_SENTENCE, is_routine, sentences

_NEAR_AN_ENDING = r"<any_ending>|<fading>|<moving>.{0,150} (?:before|by) (?:\w+ )?\d"
_MORE_THAN_A_DATE = r"(?!<routine_end>)<any_ending>"
_REFERS_BACK = r"(?:^it|<this_thing>|^the old <thing>) (?:\w+ ){0,3}<ending>|<ending> (?:it|them)\b"
_MOST_MENTIONS = 300
_MOST_NAMES_TRIED = 300


def statements(page: Page, subject: Subject) -> Iterator[Statement]:
    found = places(page, subject)
    yield from filter(None, map(statement, islice(found, _MOST_MENTIONS)))
    # What is left unread must not pass as fine.
    yield from map(SentenceOnPage.unclear, islice(found, 1))


def places(page: Page, subject: Subject) -> Iterator[SentenceOnPage]:
    """Each sentence that mentions the subject."""
    return (
        SentenceOnPage(page, at, text, sentence, subject)
        for at, text in subject.among(page.prose, page.lowered_prose)
        if any(subject.mentions(text))
        for sentence in sentences(text)
        if any(subject.mentions(sentence))
    )


def announces_any_ending(page: Page) -> bool:
    """Whether the rules can read a notice here, whichever thing it is about."""
    if titled_ending(page) or any(says("<nothing_announced>", t.plain) for _, t in page.prose):
        return True
    named = (
        SentenceOnPage(page, at, text, sentence, Subject(sentence.plain[start:end]))
        for at, text in page.prose
        if says("<any_ending>", text.plain) or _opens_ending_list(page, at)
        for sentence in sentences(text)
        if len(sentence.plain) < LONGEST_SENTENCE
        for start, end in names.name_spans(sentence)[:3] or _as_one_word(page, at, sentence)
    )
    said = map(statement, islice(named, _MOST_NAMES_TRIED))
    return any(each and each.verdict in ("notice", "scheduled") for each in said)


def _as_one_word(page: Page, at: int, item: Text) -> list[tuple[int, int]]:
    """A list of ended things may hold plain words, such as the names of voices."""
    return [(0, len(item.plain))] if depth_of(page.blocks[at]) and item.plain.isalpha() else []


def _opens_ending_list(page: Page, at: int) -> bool:
    """Looks at a list's first item only: the others stand under the same words."""
    block = page.blocks[at]
    above = page.blocks[at - 1]
    opens_a_run = _is_names_outside_a_list(block) and not _is_names_outside_a_list(above)
    is_first = depth_of(above) < depth_of(block) or opens_a_run
    return at > 0 and is_first and _is_in_ending_list(page, at)


def _is_in_ending_list(page: Page, at: int) -> bool:
    said = page.context(at).kind
    return page.is_about_endings(at) if said == "successor" else said in ("gone", "ending", "topic")


def _is_names_outside_a_list(block: Block) -> bool:
    return isinstance(block, Paragraph) and not block.depth and is_only_names(block)


def statement(place: SentenceOnPage) -> Statement | None:
    if len(place.sentence.plain) > LONGEST_SENTENCE:
        return place.unclear() if says("<any_ending>", place.text.plain) else None
    if reversed_ := _as_reversal(place):
        return reversed_
    found = (at_mention(place, each) for each in islice(place.subject.mentions(place.sentence), 5))
    return min(filter(None, found), key=lambda each: each.verdict != "notice", default=None)


def _as_reversal(place: SentenceOnPage) -> Statement | None:
    """A notice that is taken back or put off outweighs the older one that is still on the page."""
    sentence = place.sentence
    is_about_an_end = says("<any_ending>|<comeback>|been extended", sentence.plain)
    taken_back = pattern(r"(?<!not be )<reversal>(?! support)").search(sentence.plain)
    mention = next(place.subject.mentions(sentence), None)
    if not (is_about_an_end and taken_back and mention):
        return None
    if says(r"<toward>\W*$|<part>", sentence.plain[: mention.start()]):
        return None
    rest = sentence.plain[taken_back.end() :]
    days = place.page.date_parser(place.at).days(rest)
    if days and says("(?:to|until) ◷", mask(Text(rest))):
        return Statement(verdict="notice", quote=sentence.plain, removal=max(days), in_table=True)
    return Statement(verdict="withdrawn", quote=sentence.plain)


def at_mention(place: SentenceOnPage, mention: re.Match[str]) -> Statement | None:
    """What the sentence says at one mention of the subject."""
    clause = clause_around(place.sentence, *mention.span())
    # An id such as `command` is also an ordinary word.
    is_a_word = mention[0].isalpha() and mention[0] not in place.sentence.marked
    if is_a_word and mention[0].islower() and not clause.is_alone:
        return None
    if clause.role in ("aside", "other") and (said := _by_next_sentence(place)):
        return said
    if clause.role == "aside":
        return None
    # "DELETE /things" is only a part of /things.
    if says(r"(?!GET)<method> $", place.sentence.plain[: mention.start()]):
        is_listed = _is_item(place, clause) and _is_in_ending_list(place.page, place.at)
        is_in_doubt = is_listed or clause.is_alone or says("<any_ending>", place.text.plain)
        return place.unclear() if clause.role != "other" or is_in_doubt else None
    # "Lark 3 deprecations" may head a table of its snapshots alone.
    if isinstance(place.block, Heading) and _details_follow(place):
        return None
    if clause.role in ("gone", "ending", "limited"):
        is_anothers = place.subject.is_anothers_version(mention, place.page.heading(place.at))
        if is_anothers or (is_a_word and mention[0] not in place.subject.names):
            return place.unclear()
        notice = place.notice([place.sentence], clause.role == "gone", position=clause.position)
        if isinstance(place.block, Grid) and not notice.removal:
            notice = _dated_by_its_row(place, place.block, notice)
        is_routine = clause.role == "limited" and not says(_MORE_THAN_A_DATE, place.text.plain)
        return replace(notice, verdict="scheduled") if is_routine else notice
    if isinstance(place.block, Grid):
        return None
    if clause.is_alone and (said := as_title(place)):
        return said
    is_listed = clause.opens and not isinstance(place.block, Heading)
    if place.subject.version and place.subject.is_called(mention[0]) and not is_listed:
        # The product is named, and not our version of it.
        is_of_all = not says(r"\d|^(?:once|when|if) an? ", place.sentence.plain)
        return place.unclear() if is_of_all and says("<any_ending>", place.sentence.plain) else None
    # "Lark Two: lark-2" explains a name, where "lark-1: lark-2" may give a successor.
    title, _, rest = place.sentence.plain[: mention.start()].partition(":")
    is_explained = " " in title and not (rest.strip() or names.ids_in(title)) and clause.is_row
    if clause.opens and (said := _as_described(place, mention)):
        return said
    is_an_item = (clause.opens or is_explained) and _is_item(place, clause)
    if is_an_item and (said := _as_item(place, clause)):
        return said
    if (clause.is_row and not depth_of(place.block)) or " | " in place.sentence.plain:
        return _as_div_table_cell(place)
    if depth_of(place.block) and place.page.context(place.at).kind in ("gone", "ending"):
        return place.unclear()
    if is_a_word:
        return None
    if said := as_affected(place, mention.start()):
        return said
    return place.unclear() if _is_near_an_ending(place, mention) else None


def _is_near_an_ending(place: SentenceOnPage, mention: re.Match[str]) -> bool:
    sentence = place.sentence
    earlier = place.text.plain.partition(sentence.plain)[0]
    if says("<likewise>", sentence.plain) and says("<any_ending>", earlier[-300:]):
        return True
    is_a_version = bool(place.subject.version)
    if _details_follow(place) or is_unrelated_mention(sentence, mention, is_a_version):
        return False
    following = mask(next(sentences(place.rest.cut(LONGEST_SENTENCE)), Text("")))
    lead = next(place.page.leads(place.at), Text(""))
    is_a_topic = says(r"^(?:the )?$", sentence.plain[: mention.start()])
    # A heading that names what it ends says nothing of other things.
    heading = place.page.heading(place.at)
    is_under_an_ending = not names.names_in(heading) and list_kind(heading) in ("gone", "ending")
    return (
        says(_NEAR_AN_ENDING, sentence.plain)
        or (says(_REFERS_BACK, following) and not says("◇|<part>|<denied>", following))
        or (bool(place.replacement(sentence)) and says("<any_ending>", lead.plain))
        or (is_a_topic and not depth_of(place.block) and is_under_an_ending)
    )


def _as_described(place: SentenceOnPage, mention: re.Match[str]) -> Statement | None:
    """An entry such as "lark-2: Our first model. Deprecated." is read as a table's row is."""
    entry = pattern(r"(?::| [-\u2013\u2014]) (.+)").match(place.text.plain, mention.end())
    if mention.start() or not (entry and place.text.plain.startswith(place.sentence.plain)):
        return None
    remark = Text(entry[1][:LONGEST_SENTENCE], place.text.marked)
    said = state_in_a_remark(remark)
    is_dated = is_routine(remark.plain) and says("<routine_end>[^◇]{0,10}◷", mask(remark))
    if said or (is_dated and not says("◇|<offer>|<part>", mask(remark))):
        return place.notice([place.text.cut(LONGEST_SENTENCE)], said == "gone")
    return None


def _dated_by_its_row(place: SentenceOnPage, grid: Grid, notice: Statement) -> Statement:
    """In a timeline, "lark-2 retired" stands beside its date, which may be yet to come."""
    row = next(row for row in grid.rows if place.text in row)
    days = place.page.date_parser(place.at).days(row_text(row))
    if len(days) == 1 and says("<removed>|<removing>|<removal>", place.sentence.plain):
        return replace(notice, removal=days[0], quote=row_text(row))
    return notice


def _by_next_sentence(place: SentenceOnPage) -> Statement | None:
    """ "We launched X in 2024. It will be retired in May." """
    following = next(sentences(place.rest), Text(""))
    if following.plain.startswith("It ") and len(names.names_in(place.sentence)) == 1:
        role = clause_around(following, 0, len("It")).role
        if role in ("gone", "ending") and not says("<toward>|<part>", place.sentence.plain):
            return place.notice([place.sentence, following], role == "gone")
    return None


def _is_item(place: SentenceOnPage, clause: Clause) -> bool:
    if not isinstance(place.block, Paragraph):
        return False
    is_first = place.text.plain.startswith(place.sentence.plain)
    return clause.is_alone or (place.block.opens_item and is_first)


def _as_item(place: SentenceOnPage, clause: Clause) -> Statement | None:
    """An item of a list, which says what the words that lead into the list say."""
    first_line = Text(place.text.plain.partition("\n")[0], place.text.marked)
    said = list_kind(first_line) if first_line.plain.endswith(":") else None
    said, lead = (said, first_line) if said else place.page.context(place.at)
    has_successor = place.replacement(place.sentence) is not None
    is_loose = clause.is_alone and not depth_of(place.block)
    if lead is None or (is_loose and _is_among_other_text(place, lead)):
        return None
    if said == "live":
        return Statement(verdict="live", quote=place.sentence.plain) if clause.is_alone else None
    if said == "successor":
        is_pointer = says("currently|default|alias(?:es)?", f"{lead.plain} {place.sentence.plain}")
        if is_pointer or not place.page.is_about_endings(place.at):
            return None
        if has_successor:
            return place.notice([place.sentence], False, in_a_list=True)
        return place.unclear() if says("<moving> to", place.sentence.plain) else None
    if said in ("gone", "ending") or (said == "topic" and (clause.is_alone or has_successor)):
        if (clause.has_own_verb or clause.names_a_part) and not has_successor:
            return place.unclear()
        return place.notice([lead, place.sentence], said == "gone", in_a_list=True)
    return None if said == "part" else place.unclear()


def _is_among_other_text(place: SentenceOnPage, lead: Text) -> bool:
    """Names on lines of their own are a list only if nothing else stands among them."""
    near = paragraphs(place.page.before(place.at), 1) + paragraphs(place.page.after(place.at), 1)
    others = (each.text for each in near if not (is_only_names(each) or each.text == lead))
    return any(is_label(text) and not text.plain.endswith((":", "-")) for text in others)


def _as_div_table_cell(place: SentenceOnPage) -> Statement | None:
    """A name among loose pieces of text, as in a table that is drawn with `div`s."""
    page, at = place.page, place.at
    if depth_of(place.block) or page.context(at).kind in ("successor", "part"):
        return None
    before, after = _neighbouring_texts(page.before(at)), _neighbouring_texts(page.after(at))
    passage = " ".join([place.text.plain, *after])
    is_dated = page.date_parser(at).find(place.text.plain) and not isinstance(place.block, Heading)
    is_near = says("<any_ending>", " ".join([*before, passage])) or page.is_about_endings(at)
    return Statement(verdict="unclear", quote=passage) if is_near or is_dated else None


def _neighbouring_texts(side: Iterator[Block]) -> list[str]:
    """Up to the first whole sentence, since what lies beyond it is another entry's."""
    pieces = []
    for text in (each.text for each in paragraphs(side, NEAR)):
        pieces.append(text.plain)
        if not is_label(text):
            break
    return pieces


def _details_follow(place: SentenceOnPage) -> bool:
    """Whether the section goes on to a table, or to longer ids, that say which things it means."""
    stems = tuple(f"{name.lower()}-" for name in place.subject.names)
    return any(
        not {"name", *LIFECYCLE}.isdisjoint(map(column_kind, block.header))
        if isinstance(block, Grid)
        else any(names.is_id(name) and name.lower().startswith(stems) for name in block.text.marked)
        for block in place.page.after(place.at)
    )
