"""What a sentence says: its tense, its dates and the replacement that it names."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from fetcher.documents.outline import Text
from fetcher.notices.dates import DateParser
from fetcher.notices.names import name_spans
from fetcher.notices.vocabulary import pattern, says

LONGEST_SENTENCE = 1500

_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b(?:Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec))(?<!\bSept)"
    r"[.!?]\)?\s+|\n"
)
# What may stand between "migrate to" and the name.
_BEFORE_A_NAME = (
    r"[\s:*(\"'\u201c]*(?:(?:<thing>|<before_successor>"
    r"|(?-i:[A-Z][a-z]+) <thing>(?=:? [a-z]\w*-| such as| like))"
    r"(?:,(?= like| such as))?[\s:]+)*"
)
_LEADS_TO_A_LIST = r"[^:.]*?(?:<pointer>|<thing>)[^:.]*: "
_AFTER_THE_NAME = (
    r"(?: model)?(?: ?\((?P<aside>[^()|…]{3,80})\)"
    r"|,? (?P<phrase>(?:with|using|and set) (?:[^,;.()|…]|\.(?=\w)){3,80}+)(?=[,;.()|…]|$))"
)
_AN_ORDER = "^(?:with|set|use|pass|(?:en|dis)able)|(?:en|dis)abled"
_KEY_AND_VALUE = r"(?!version|note|see|id|model|default|alias)\b[a-z][\w.]*\"? ?(?:=|: ) ?\S"


class Dates(NamedTuple):
    since: date | None = None
    removal: date | None = None
    announced: date | None = None

    def filled_from(self, other: "Dates") -> "Dates":
        return Dates(*(own or others for own, others in zip(self, other, strict=True)))

    @property
    def start(self) -> date | None:
        return self.since or self.announced


def sentences(text: Text) -> Iterator[Text]:
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text.plain)), len(text.plain)]:
        if sentence := text.plain[start:end].strip():
            yield Text(sentence, text.marked)
        start = end


def is_gone(masked: str) -> bool:
    """Whether words that end a thing put its end in the past or the present."""
    past = "<removed>|<no_longer>|(?:stopped|reached|passed|ended|dropped|went) "
    still_there = (
        "(?<!stopped )<to_come>|<only_for_newcomers>|sunset(?:s|ting)|(?:are|is|'re) \\w+ing\\b"
    )
    return says(past, masked) and not says(still_there, masked)


def is_routine(text: str) -> bool:
    """Whether the only end that it speaks of is one that a calendar gives to everything."""
    rest = pattern("<routine_end>").sub("", text)
    return rest != text and not says("<any_ending>|legacy|<announcing>", rest)


def without_routine_end(text: str) -> str:
    """ "EOL in May 2031" gives a date, where "EOL" alone gives a state."""
    for found in reversed(DateParser().find(text)):
        before = pattern(r"<routine_end>(?:\W{1,3}\w+){0,2}\W{1,3}$").sub("", text[: found.start])
        text = before + text[found.start :]
    return text


def without_denied_removal(text: str) -> str:
    """What is "deprecated, but will not be removed" is deprecated all the same."""
    denial = r"(<deprecated>)[ ,(]+(?:(?:but|and|though|with) (?:\w+ ){0,3})?<denied>"
    return pattern(denial).sub(r"\1", text) if says("<denied>", text) else text


def dates_in(sentence: Text, date_parser: DateParser, position: int = 0) -> Dates:
    """Each date belongs to the nearest verb before it or, if it opens the sentence, after it."""
    verbs = pattern(
        r"(?P<since>(?<!the )(?<!these )<deprecated>"
        r"|<deprecating>|<deprecation>)|(?P<announced><announcing>|legacy)"
        r"|(?P<removal><removed>|<removing>|<removal>|<no_longer>|<last_day>"
        r"|<moving>(?=.*(?:before|by|prior to) ))|(?P<other>released|launched|since|redirect\w*)"
    )
    text = sentence.plain[:LONGEST_SENTENCE]
    found: dict[str | None, date] = {}
    spelt = date_parser.find(text)
    if spelt[1:] and says("respectively", text):
        spelt = spelt[position : position + 1]
    for start, end, day in spelt:
        nearby = text[max(0, start - 40) : end + 20]
        if not day or says("<not_firm>", nearby):
            continue
        before = list(verbs.finditer(text, 0, start + 1))
        opens_clause = says(r"(?:^|[,;:] |\b(?:and|but|that) )(?:\w+ ){0,3}$", text[:start])
        ahead = verbs.search(text, end)
        is_fronted = ahead and (
            not before
            or (opens_clause and text[end : end + 1] == "," and before[-1].lastgroup != "other")
        )
        verb = ahead if is_fronted else before[-1] if before else None
        if verb:
            found[verb.lastgroup] = max(day, found.get(verb.lastgroup, day))
            if is_fronted and not spelt[1:] and says("^ and <removed>", text[verb.end() :]):
                found["removal"] = day
    return Dates(found.get("since"), found.get("removal"), found.get("announced"))


def replacements_in(sentence: Text) -> list[str]:
    """The names that follow words such as "migrate to", in their order."""
    text = sentence.cut(LONGEST_SENTENCE)
    for lead in pattern("<toward>|<arrow>").finditer(text.plain):
        if says(r"(?:not|n['\u2019]t|never|longer) $", text.plain[: lead.start()]):
            continue
        rest = pattern(_BEFORE_A_NAME).sub("", text.plain[lead.end() :], count=1)
        listing = pattern(_LEADS_TO_A_LIST).match(text.plain, lead.end())
        if listing and not _leading_names(rest, text):
            rest = text.plain[listing.end() :]
        if names := _leading_names(rest, text):
            return names
    return []


def _leading_names(rest: str, sentence: Text) -> list[str]:
    spans = name_spans(Text(rest, sentence.marked))
    if spans and spans[0][0] == 0:
        names = [rest[start:end] for start, end in spans]
        # In "Lark 3 (lark-3-0901)" the id is the better name.
        is_explained = " " in names[0] and names[1:] and f"{names[0]} ({names[1]}" in rest
        return names[1:] if is_explained else names
    title = re.match(r"[A-Z][a-z]\w+(?: [A-Z]\w+)*(?= (?:or|on|instead|models?)\b|[.,]|$)", rest)
    if title and all(found.start for found in DateParser().find(rest[:30])):
        return [title[0]]
    return re.findall(r"^\d+(?:\.\d+)+\b(?! [A-Z])", rest)


def required_settings(replacement: str | None, passage: str) -> str | None:
    """What the page says must be set along with the replacement, in its own words."""
    if not replacement:
        return None
    for name in re.finditer(rf"(?<![\w./-]){re.escape(replacement)}", passage):
        if found := pattern(_AFTER_THE_NAME).match(passage, name.end()):
            said = found["aside"] or found["phrase"]
            words = re.split(r" (?:or|instead|to (?:get|keep|match)|for) ", said)[0]
            if _is_a_setting(words, is_aside=bool(found["aside"])):
                return words.strip()
    return None


def _is_a_setting(words: str, is_aside: bool) -> bool:
    if DateParser().find(words) or says("<any_ending>|<praise>", words):
        return False
    # "(reasoning)" only says what kind of model it is.
    is_an_order = not is_aside or says(_AN_ORDER, words)
    return says(_KEY_AND_VALUE, words) or (is_an_order and says("<setting>", words))
