"""What kind of list or table a heading or a lead-in sentence introduces."""

import re
from functools import lru_cache
from typing import Literal

from fetcher.documents.outline import Text
from fetcher.notices.names import mask
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import LONGEST_SENTENCE, is_gone, without_denied_removal

ListKind = Literal[
    "gone",  # "Retired models"
    "ending",  # "Deprecated models", "These will be shut down:"
    "topic",  # "Deprecations"
    "near",  # "Legacy models", or a heading that may not reach this far
    "live",  # "Supported runtimes"
    "successor",  # "Use one of these instead:"
    "part",  # "Fine-tuned models"
    "mixed",  # "Current and retired models"
]

_LONGEST_TOPIC = 14  # words
_A_CALENDAR = (
    r"(?:<removal>|<deprecation>)(?: \(\w+\))? (?:and (?:<removal>|\w+) )?"
    r"(?:dates?|polic\w+|process|timelines?)"
    r"|(?:the|their|its) <end_of_life>(?= (?:schedule|calendar|(?:for|of) (?:each|every|all)))"
)
_LEADS_TO_SUCCESSORS = r"<toward>(?:(?!<ending>|<removal>)[^;]){0,90}(?:<pointer>[^,;]*|:\W*)$"
_LEADS_TO_THE_OLD_ONES = r"<moving> (?:away from|off(?: of)?|from) (?:the |any of )*<pointer>"
_BOTH_KINDS = (
    r"(?:<live>|updates|additions|changes)(?: <thing>)?,? (?:and|or|vs\.?|&) (?:\w+ )?<any_ending>"
    r"|<any_ending>,? (?:and|or|vs\.?|&) (?:<live>|updates|additions)"
    r"|<live>, <any_ending>"
)
_NOT_ALL_END = (
    r"<legend>|(?:following|these)(?: \w+){0,3} (?:(?:are|is) <live>|remain)"
    r"(?!,? (?:but|and|until|through|<usable>))"
)
# "Runtime EOL" is a subject, where "EOL runtimes" and "have reached EOL" say what became of them.
_AS_A_NOUN = (
    r"(?<!are )(?<!is )(?<!reached )(?<!reach )(?<!now )<removal>(?! (?:\(◇?\w*\) )?<thing>)"
)
_ABOUT_ENDED_THINGS = (
    r"(?:(?:with|from|of|using|about|after|to|use) (?:an? )?"
    r"|(?:replace|support|accept)s? (?:the )?)(?:<deprecated>|<removed>)"
    r"|(?<!we )(?<!will )no longer supports? (?!the |these )\w"
)
# "JSON mode is removed from the following models" ends nothing but the mode.
_ENDS_ELSEWHERE = r"(?:<part>|◇|<ending>).* <preposition> (?:the |all |of )*<pointer>"
_ENDS_THEM = (
    r"(?:<whole_of>|<removing>|<deprecating>) (?:for )?(?:the )?<pointer>"
    r"|<pointer> (?:tables?|lists?|dates?|schedule)|(?:dates?|shown|as) <pointer>"
)


@lru_cache(maxsize=4096)
def list_kind(text: Text) -> ListKind | None:
    masked = pattern(_A_CALENDAR).sub("", without_denied_removal(mask(text, 0, LONGEST_SENTENCE)))
    has_a_verb = says("<to_come>|<done>", masked)
    ends = says("<ending>", masked if has_a_verb else pattern(_AS_A_NOUN).sub("", masked))
    if says(_LEADS_TO_THE_OLD_ONES, masked):
        return "mixed"
    if says(_LEADS_TO_SUCCESSORS, masked):
        return "mixed" if says("if you|using (?:any|one|the)", masked) else "successor"
    if says("<tuned>", masked):
        return "mixed" if says("<tuned> and|and <tuned>", masked) else "part"
    if says("<denied>", masked):
        return "mixed" if says("<ending>", pattern("<denied>").sub("", masked)) else "live"
    if says("<unaffected>(?!.*until)", masked):
        return "mixed" if ends else "live"
    if says(_BOTH_KINDS, masked) or (says("<any_ending>", masked) and says(_NOT_ALL_END, masked)):
        return "mixed"
    if ends:
        return _of_an_ending(masked)
    if says("<removal>|<deprecation>", masked):
        # Everything has an end of life, so to point at that is to point at a calendar.
        pointed_at = "<pointer>.{0,60}(?!<end_of_life>)(?:<removal>|<deprecation>)"
        is_a_list = says(f"<to_come>|past|previous|{pointed_at}", masked)
        is_in_passing = not is_a_list and len(masked.split()) > _LONGEST_TOPIC
        if is_in_passing or says("<hedge>", masked):
            return "mixed"
        return "ending" if is_a_list else "topic"
    if says(r"<successor>|recommend\w*|migrat\w+|instead|what to use", masked):
        return "successor"
    if says("<usable> (?:until|through)", masked):
        return None
    if says(r"(?:not|n['\u2019]t) (?:be )?(?:used?|recommended)", masked):
        return None
    return "near" if says("<fading>", masked) else "live" if says("<live>", masked) else None


def _of_an_ending(masked: str) -> ListKind:
    # "…are deprecated, and will be removed on or after…" is open only about the day.
    is_open = says("<not_firm>", masked) and not says("<done> (?:<helper> )*<deprecated>", masked)
    if is_open or says("<hedge>|<as_a_rule>| (?:by|per) (?:release|version)$", masked):
        return "mixed"
    if says(_ABOUT_ENDED_THINGS, masked):
        # "Migrating from deprecated models" names the subject of a section, and lists nothing.
        return "ending" if says("(?:list|table) of", masked) else "mixed"
    if says(_ENDS_ELSEWHERE, masked) and not says(_ENDS_THEM, masked):
        return "part"
    # "X will be retired for these:" is about X.
    opens_with_a_name = re.match(r"(?:The )?◇", masked)
    if opens_with_a_name and says("<done>|will", masked) and not says("<pointer>", masked):
        return "mixed"
    return "gone" if is_gone(masked) else "ending"
