"""What the text around a notice adds to it: its dates, its replacement and any caveat."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice

from fetcher.documents.outline import Paragraph, Text
from fetcher.notices import wording
from fetcher.notices.dates import DateParser
from fetcher.notices.list_kinds import list_kind
from fetcher.notices.names import DATE, NAME, Subject, mask, names_in, only_names
from fetcher.notices.sections import NEAR, Page, depth_of, is_listed, is_only_names, paragraphs
from fetcher.notices.spellings import shares_a_word
from fetcher.notices.statement import Statement
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import LONGEST_SENTENCE, Dates, dates_in, sentences

_SENTENCES_AFTER = 8
_DATED_REMARK = re.compile(r" \([^()]{1,100}\)")
_ABOUT_ANOTHER = (
    r"^(?:the )?◇(?! is (?:the|its|our) )|◇.*<ending>"
    r"|(?:<ending>|<deprecation> of) (?:the )?◇|(?:using|from) ◇.*<toward>"
)
_OPENS_WITH_A_NAME = r"^(?:[^,◇]{0,40}, )?(?:\w+:? ){0,3}◇ .*(?:<any_ending>|<last_day>)"
_CALLED_OFF = r"(?:th(?:is|e) (?:<removal>|<deprecation>)|^update\b).{0,60}(?<!be )<called_off>"
_IN_A_SCOPE = (
    r"\b(?:in|on|for|from|to)(?: (?!all |every |any |and |<any_ending>)[\w'-]+){0,4} <scope>"
)


class SentenceOnPage:
    """One sentence that names the subject, in its block, on its page."""

    def __init__(self, page: Page, at: int, text: Text, sentence: Text, subject: Subject) -> None:
        self.page, self.at, self.block = page, at, page.blocks[at]
        self.text, self.sentence, self.subject = text, sentence, subject

    def unclear(self) -> Statement:
        return Statement(verdict="unclear", quote=self.sentence.plain)

    @property
    def rest(self) -> Text:
        """What follows the sentence in its block."""
        return Text(self.text.plain.partition(self.sentence.plain)[2], self.text.marked)

    def notice(
        self, quoted: list[Text], is_gone: bool, in_a_list: bool = False, position: int = 0
    ) -> Statement:
        """The last of `quoted` is nearest to the subject, so what it says counts first."""
        date_parser = self.page.date_parser(self.at)
        later = list(self.following(past_the_list=in_a_list))
        if update := _cancellation(later):
            return Statement(verdict="withdrawn", quote=f"{quoted[-1].plain} … {update.plain}")
        if is_limited_in_scope(self.page, quoted[0], self.subject) or self.page.is_in_an_example(
            self.at
        ):
            return Statement(verdict="unclear", quote=" … ".join(text.plain for text in quoted))
        dates, dated_by = dates_in(self._own_clause(quoted[-1]), date_parser, position), None
        if in_a_list and not any(dates) and says("<removed>|<removing>|<removal>", quoted[0].plain):
            dates = Dates(removal=_only_date(quoted[-1], date_parser))
        if in_a_list and not dates.removal:
            around, dated_by = shared_dates(self.page, self.at, self.sentence.plain)
            dates = dates.filled_from(dates_in(quoted[0], date_parser)).filled_from(around)
        for sentence in later:
            if not (dates.removal or says("<part>|<offer>", sentence.plain)):
                dates = dates.filled_from(dates_in(sentence, date_parser))
                dated_by = sentence if dates.removal else None
        leads = islice(self.page.leads(self.at), 1 if in_a_list else 0)
        advising = [quoted[-1], *later, *(each for lead in leads for each in sentences(lead))]
        advice = next((each for each in advising if self.replacement(each, position)), None)
        parts = dict.fromkeys(text.plain for text in (*quoted, dated_by, advice) if text)
        stops_then = self.subject.deprecation_is_removal or self.page.deprecation_is_removal
        passage = " ".join([*parts, self.page.heading(self.at).plain])
        is_on_a_calendar = dates.removal and not advice and wording.is_routine(passage)
        return Statement(
            verdict="scheduled" if is_on_a_calendar else "notice",
            quote=" … ".join(parts),
            since=dates.start,
            removal=dates.removal or (dates.since if stops_then else None),
            is_gone=is_gone,
            replacement=self.replacement(advice, position) if advice else None,
        )

    def _own_clause(self, sentence: Text) -> Text:
        """Of "On 1 May we turn off A, and on 1 June B", the half that names the subject."""
        for mention in self.subject.mentions(sentence):
            own_date = _DATED_REMARK.match(sentence.plain, mention.end())
            if own_date and says("<any_ending>", own_date[0]) and DATE in mask(Text(own_date[0])):
                return Text(own_date[0])  # "A (retires on 1 May) and B (retires on 1 June)"
        clauses = [Text(c, sentence.marked) for c in re.split(r", and (?=on )|; ", sentence.plain)]
        own = [clause for clause in clauses if any(self.subject.mentions(clause))]
        is_shared = any(
            NAME in mask(c) and says("<ending>", c.plain) for c in clauses if c not in own
        )
        return own[0] if own and is_shared else sentence

    def replacement(self, sentence: Text, position: int = 0) -> str | None:
        first = position if says("respectively", sentence.plain) else 0
        names = wording.replacements_in(sentence)[first:]
        return names[0] if names and not self.subject.is_called(names[0]) else None

    def following(self, past_the_list: bool = False) -> Iterator[Text]:
        """The next sentences, for as long as they go on about the same things."""
        later = list(sentences(self.rest))
        depth = depth_of(self.block)
        for block in self.page.after(self.at):
            if not isinstance(block, Paragraph) or len(later) > _SENTENCES_AFTER:
                break
            is_item = block.opens_item or is_only_names(block)
            if is_item and later and later[-1].plain.endswith(":"):
                # "Use one of these:" goes on in the list below it.
                later.append(Text(f"{later.pop().plain} {block.text.plain}", block.text.marked))
            elif not (is_item and block.depth <= depth) or (
                past_the_list and block.depth < depth and _refers_to_the_list(block.text)
            ):
                later += sentences(block.text)
            elif not past_the_list:
                break
        for sentence in later:
            if self._changes_subject(sentence):
                return
            yield sentence

    def _changes_subject(self, sentence: Text) -> bool:
        if len(sentence.plain) > LONGEST_SENTENCE:
            return True
        if any(self.subject.mentions(sentence)) or only_names(sentence):
            return False
        masked = mask(sentence)
        lead, colon, _ = masked.rpartition(":")
        if colon and list_kind(Text(lead + colon)) in ("gone", "ending", "part"):
            return says("<pointer>|◇", masked)
        return says(_ABOUT_ANOTHER, masked) and not says("^[^◇]*<toward>", masked.partition("◇")[0])


def _only_date(item: Text, date_parser: DateParser) -> date | None:
    """Of an item that is a name and a date, and nothing else."""
    days = date_parser.days(item.plain)
    return days[0] if len(days) == 1 and not re.search(r"\w", mask(item)) else None


def _refers_to_the_list(item: Text) -> bool:
    """As "After 1 May, the deprecated models stop" does, in an item beside the list's lead."""
    masked = mask(item, 0, LONGEST_SENTENCE)
    return NAME not in masked and says("(?:these|the (?:above|<ending>)) <thing>", masked)


def shared_dates(page: Page, at: int, entry: str) -> tuple[Dates, Text | None]:
    """For one entry of the list or table, with the sentence that gives the removal date."""
    date_parser, dates = page.date_parser(at), Dates()
    headings = page.headings(at)[:2]
    is_under_a_date = headings[1:] and mask(headings[0]) == DATE
    if is_under_a_date and says("<removal>|<removed>", headings[1].plain):
        # Under "Past retirements", a date for a heading is the day of one.
        headings = [Text(f"{headings[1].plain} {headings[0].plain}")]
    for text in (*islice(page.leads(at), NEAR), *headings):
        for sentence in sentences(text):
            if not _is_about_another_thing(sentence, entry):
                dates = dates.filled_from(dates_in(sentence, date_parser))
            if dates.removal:
                return dates, sentence
    for introduction in page.introductions(at):
        # Further off, a date counts if it is the only one, and is not said of a named thing.
        found = {
            day: sentence
            for text in introduction[: NEAR * 2]
            for sentence in sentences(text)
            if (day := dates_in(sentence, date_parser).removal)
        }
        if len(found) == 1 and NAME not in mask(next(iter(found.values())), 0, LONGEST_SENTENCE):
            ((day, sentence),) = found.items()
            return dates._replace(removal=day), sentence
        if found:
            return dates, None
    for sentence in _leads_above_the_heading(page, at):
        if day := dates_in(sentence, date_parser).removal:
            return dates._replace(removal=day), sentence
    return dates, None


def _is_about_another_thing(sentence: Text, entry: str) -> bool:
    """As "Acme Linux 2 ends on 1 May" is, above a table of the runtimes that are built on it."""
    masked = mask(sentence, 0, LONGEST_SENTENCE)
    if says("<pointer>|<affected>|:$", masked) or not says(_OPENS_WITH_A_NAME, masked):
        return False
    return not any(shares_a_word(name, entry) for name in names_in(sentence.cut(LONGEST_SENTENCE)))


def _leads_above_the_heading(page: Page, at: int) -> Iterator[Text]:
    """A section that speaks of "the following", and lists nothing, means the next one's list."""
    own = list(page.before(at))
    above = list(page.before(at - len(own) - 1))
    texts = [each.text for each in paragraphs(above) if not is_listed(each)]
    if len(own) <= NEAR and len(texts) == len(above) and len(texts) <= NEAR:
        for sentence in (each for text in texts for each in sentences(text)):
            masked = mask(sentence, 0, LONGEST_SENTENCE)
            if says("following <thing>|<thing> (?:listed )?below", masked) and NAME not in masked:
                yield sentence


def shared_advice(page: Page, at: int) -> tuple[str | None, str]:
    """The replacement that the paragraph above or below a table names, and its sentence."""
    below = [each.text for each in paragraphs(page.after(at), 2)]
    if below[1:] and below[0].plain.endswith(":"):
        below[0] = Text(f"{below[0].plain} {below[1].plain}", below[1].marked)
    for text in (*islice(page.leads(at), 1), *below[:1]):
        for sentence in sentences(text):
            # With a name before the verb, the advice is for that one alone.
            is_for_all = says("<toward>", mask(sentence).partition(NAME)[0])
            if is_for_all and (names := wording.replacements_in(sentence)):
                return names[0], sentence.plain
    return None, ""


def is_limited_in_scope(page: Page, sentence: Text, subject: Subject) -> bool:
    """It ends only in a region, on a plan or in a tool. What the advice names does not count."""
    words = sentence.plain
    for mention in subject.mentions(sentence):
        words = words.replace(mention[0], NAME)  # "support for the X plugin" is for all of X
    if says("<tooling>", page.title.plain):
        words = pattern("<tooling>").sub("", words)  # whoever watches this page uses the tool
    ending = pattern("<any_ending>").search(words)
    advice = pattern("<toward>|;").search(words, ending.end() if ending else 0)
    return says(_IN_A_SCOPE, words[: advice.start()] if advice else words)


def _cancellation(later: Iterable[Text]) -> Text | None:
    """The sentence that takes back the one before it, as an update below a notice does."""
    for sentence in later:
        masked = mask(sentence)
        if NAME not in masked and says(_CALLED_OFF, masked):
            return sentence
    return None
