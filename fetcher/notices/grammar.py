"""The grammatical role of a name in a sentence. In patterns, ◇ is another name and ◷ a date."""

import re
from typing import Literal, NamedTuple

from fetcher.documents.outline import Text
from fetcher.notices.list_kinds import list_kind
from fetcher.notices.names import DATE, NAME, mask, name_spans
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import is_gone

Role = Literal[
    "gone",  # "X has been retired"
    "ending",  # "X is deprecated", "we will remove X"
    "limited",  # "X is supported until 1 May"
    "aside",  # it is the replacement, an example, new or spared, or only a part of it is meant
    "other",
]

_JOIN = r"(?:[\s,;/|&*()\"'\u201c\u201d]|\^\w|<same_thing>|(?<=◇ )<thing>){1,16}+"
_NAMES_BEFORE = rf"(?:◇{_JOIN})++$"
_NAMES_AFTER = (
    rf"(?:{_JOIN}(?:◇(?: series| family)?|\d[\d.x]*\b))*+"
    r"(?:,? and (?:all )?its <family>)?+[\"\u201d*)]*+"
)
# What may stand between a verb and the name that it governs: "the older Acme model".
_UP_TO_NAME = r":? ?(?:[\"'\u201c(]|(?:<thing>|<maker>|<describing>|◇)[ ,:]*+)*+$"
_OF_WHAT_KIND = (
    r"(?!(?:<part>|<variant>|<preposition>|<done>|<helper>|<any_ending>|and|or) )[a-z][\w-]*+"
)
# What may stand between the name and its verb: "model (beta) on Acme Cloud".
_APPOSITION = (
    r"(?:(?!, our )[ ,]*+(?:\((?!<ending>)[^()]*\)|<thing>|<family>|<describing>|◇"
    rf"|(?<!, )(?:{_OF_WHAT_KIND} ){{1,2}}models?\b"
    r"|(?:of|on|in|for|from|and)?(?: the)? ?(?!<any_ending>)(?-i:[A-Z]\w*+)))*+"
)
_HELPERS = (
    r"(?:[ ,:\u2013\u2014(\[-]*+(?!stopped)(?:<to_come>|<done>|<helper>))*+[ ,:\u2013\u2014(\[-]*+"
)
_PREDICATE = (
    r"(?:, (?:released|launched|which|our) [^,]*,"
    rf"| (?:<done> |been )+replaced by ◇ and"
    r"| <done> (?:(?!<any_ending>|not |<usable> until)[\w◷-]+ ){1,5}and(?= <done>| will| reaches)"
    rf")?{_HELPERS}"
    r"(?:(?P<verb><any_ending>)|(?P<of_access>end(?:s|ed)?|fail|return (?:an? )?(?:\w+ )?errors?)\b"
    r"|<usable> (?:until|through) ◷)"
)
_VERB_BEFORE = (
    r"(?:(?P<verb><ending>)|(?:<removal>|<deprecation>)(?: notice)?(?: of| for|:)"
    r"|no longer be able to (?:use|call|access)|last day (?:to use|for)"
    r"|migrate (?:off(?: of)?|away from))"
    rf"(?: <whole_of>| for|\])?{_UP_TO_NAME}"
)
# Whatever is to be done with "the deprecated model X", it is deprecated.
_CALLED_ENDED = r"^(?:deprecated|retired) <thing>"
_ASIDE_BEFORE = (
    r"(?:<part>(?: \w+){0,3} <preposition>|<tuned>|<example>|<unaffected>|<introducing>"
    rf"|(?:<toward>|<arrow>|points? to)(?: us(?:e|ing)| either| explicitly| <live>)*){_UP_TO_NAME}"
)
_ASIDE_AFTER = r"^(?:(?:['\u2019]s)? ?\(?<part>|,? (?:\w+ ){0,2}(?:<denied>|<unaffected>))"
# "Fine-tuning and inference for X".
_WHOLE_AND_PART = r"<part> and <whole_of>|(?:inference|access) and <part>"
# "X removes the limit", "X is deprecated for batch jobs", "X is no longer supported with Y".
_ENDS_SOMETHING_ELSE = (
    r"^ (?:(?:for|in|from|on) (?!all )(?:[\w◇]+ ){0,2})?<part>|^[^,]*<offer>"
    r"|^ as (?:the|an?(?! result| part))\b"
    r"|^ (?:by default|support for|until|(?:with|for|by) ◇|◇|(?!<after_verb>)\w)"
)
_IS_A_SUCCESSOR = (
    r"^\W*(?:is (?:now )?(?:\w+ and )?)?(?:the )?(?:recommended |suggested )?"
    r"(?:<successor> (?:for|to|of)|replaces|new default)"
)
# Anywhere else "but" opens a clause, and "besides" adds to a list.
_ALL_BUT = r"\b(?:all|every\w*)(?: <describing>| <thing>)* (?:but|besides|apart from) (?:the )?$"
# In "X (Y is retired)" the verb is not about X.
_REMARK_ON_ANOTHER = r"^ ?\(◇ (?:<done>|will)[^()]*\)?"
_DATED_REMARK = r"(?<=◇) \([^()◇]*◷\)(?=,| and)"
_NEXT_CLAUSE = r"^, (?:the )?◇(?: <thing>)? (?:<done>|will)"
_NO_ADJECTIVE = r"<part>|<preposition>|<any_ending>|<hedge>|<toward>|<unaffected>|and "
_A_GROUP = (
    rf"(?<!\S)(?:(?:versions of|(?!{_NO_ADJECTIVE})[\w◇-]+) ){{0,5}}"
    r"(?:(?:<thing>|<family>|◇) \(<including>:? |<thing>(?<=s) \()$"
)
_CLAUSE_BREAK = r";|, and (?=[Oo]n ◷)|,? (?:but|however|while|whereas|although) "
_MOST_NAMES = 12
_BREAK = rf"{NAME}|[,;]"
# "Deprecated in LarkDB 2.1", "versions older than LarkDB 2.1".
_MARKS_A_RELEASE = r"(?:<ending> (?:in|as of|since)|older than|prior to|before) (?:the )?$"
# "LarkDB 2.1 drops support for…", "LarkDB 2.1 removed the old planner".
_ENDS_ITS_OBJECT = (
    r"^ (?:deprecate[sd]|remove[sd]|drops|dropped)(?: support for)? (?!<after_verb>|from )[\w◇]"
)


class Clause(NamedTuple):
    role: Role
    opens: bool  # nothing but other names, or a few words of description, come before
    is_alone: bool  # the sentence holds only names
    is_row: bool  # or only names and dates
    has_own_verb: bool
    names_a_part: bool  # words follow with no mark between, as in "X rate limits"
    position: int  # among the names that are listed with it


def clause_around(sentence: Text, start: int, end: int) -> Clause:
    """Analyses the clause around the name at `start:end`."""
    before = re.sub(_DATED_REMARK, "", _with_plain_ids(mask(sentence, 0, start)))
    # In "Unlike A, X is deprecated" the comma parts the two names.
    before = re.sub(r"(?i)^(?:unlike|like|as with) ◇, ", "", before)
    listed = pattern(_NAMES_BEFORE).search(before)
    before = before[: listed.start()] if listed else before
    before = pattern(_ALL_BUT).sub("except ", before)
    after = pattern(_REMARK_ON_ANOTHER).sub("", _with_plain_ids(mask(sentence, end)))
    before, after = _out_of_parentheses(before, after)
    # In "Now that we have X, Y is deprecated" the comma ends a clause, and not a name in a list.
    if (
        not listed
        and says(r"\w $", before)
        and says(_NEXT_CLAUSE, after)
        and not says("<any_ending>|<thing> $|^(?:the|both) $", before)
    ):
        after = "."
    after = pattern(_NAMES_AFTER).sub("", after, count=1)
    is_row = not re.search(r"\w", pattern("<same_thing>").sub("", before + after))
    return Clause(
        _role(before, after),
        opens=len(before.split()) <= 5 and not says(f"<preposition>|<done>|{NAME}", before),
        is_alone=is_row and DATE not in before + after,
        is_row=is_row,
        has_own_verb=says("^ (?:<done>|will|can|supports?|offers?)", _past_apposition(after)),
        names_a_part=says(r"^ (?!<after_object>|<describing>|<family>|<any_ending>)[a-z]", after),
        position=listed[0].count(NAME) if listed else 0,
    )


def _past_apposition(after: str) -> str:
    return pattern(_APPOSITION).sub("", after, count=1)


def _with_plain_ids(masked: str) -> str:
    """Between the commas of a list of names, lark-cover-free is a name too."""
    word = r"[a-z]+(?:-[a-z]+)+"
    return re.sub(rf"(?<=, ){word}(?=[,)]| and ◇)|(?<=\(){word}(?=, )", NAME, masked)


def _out_of_parentheses(before: str, after: str) -> tuple[str, str]:
    """ "The old models (X and Y) are retired" says of X what it says of the old models."""
    closing = pattern(rf"{_NAMES_AFTER}(?:(?<=\))| ?\))").match(after)
    if closing and (group := pattern(_A_GROUP).search(before)):
        return before[: group.start()], after[closing.end() :]
    # In "Y (now X) is retired" the verb is out of X's reach.
    is_a_remark = closing and says(r"◇ \((?:now|new|see|via|not|vs)\b[^()]*$", before)
    return before, "." if is_a_remark else after


def _role(whole_before: str, whole_after: str) -> Role:
    before = re.split(_CLAUSE_BREAK, whole_before)[-1]
    after = re.split(rf"{_CLAUSE_BREAK}|,? so ", whole_after)[0]
    is_whole = says(rf"(?:^|[,:] |(?:that|the|all|<ending>) )<whole_of>{_UP_TO_NAME}", before)
    if says("^ (?:support|access) (?:<done>|will|end)", after):
        is_whole, after = True, re.sub(r"^ \w+", "", after)
    if _is_aside(before, after, is_whole):
        return "other" if _is_example_of_an_ending(before, after) else "aside"
    if says("<not_meant>", before + after):
        return "other"
    if says("^ (?:preview|beta|experimental)(?! <thing>)", after):
        return "other"  # of the model's preview, it may be
    if says(f"<removal>(?: date)? (?:for|of){_UP_TO_NAME}", before) and after.startswith(" is ◷"):
        return "ending"
    predicate = pattern(_PREDICATE).match(after, len(after) - len(_past_apposition(after)))
    if predicate and (is_whole or not predicate["of_access"]):
        return _as_subject(predicate, before, is_whole)
    if says("<denied>", before):
        return "aside"
    verb = pattern(_VERB_BEFORE).search(before)
    if (
        verb
        and not says(r"<hedge>|\?", before + after[-1:])
        and (says(_CALLED_ENDED, verb[0]) or not says("<instruction>", before))
        and not _opens_a_clause(verb, after)
        and says(r"^(?!['\u2019]s| (?!<after_object>|are)\w)", after)
        and not says(r"^ (?:from|in|on) (?:the )?(?:\w+ )?<part>", after)
    ):
        clause = before[max(0, verb.start() - 25) : verb.end()]
        return "gone" if verb["verb"] and is_gone(clause + after[:30]) else "ending"
    return _as_listed(whole_before)


def _opens_a_clause(verb: re.Match[str], after: str) -> bool:
    """As X does in "We are retiring Y and X is the new default"."""
    is_an_adjective = says("(?:the|an?|our) $", verb.string[: verb.start()])
    return bool(verb["verb"]) and not is_an_adjective and says("^ (?:<done>|will)", after)


def _is_aside(before: str, after: str, is_whole: bool) -> bool:
    return (
        says(_IS_A_SUCCESSOR, after)
        or says(_ASIDE_AFTER, _past_apposition(after))
        or (says("<only_some> $", before) and says("^ (?:versions|releases)", after))
        or (says(_ASIDE_BEFORE, before) and not (is_whole or says(_WHOLE_AND_PART, before)))
    )


def _is_example_of_an_ending(before: str, after: str) -> bool:
    is_an_example = says(f"<example>{_UP_TO_NAME}", before) and (
        says("<ending>", before) or says(r"^[),]* (?:<done> |will |be |been )+<ending>", after)
    )
    return is_an_example and not says("<toward>|<successor>|<part>|may|might|can", before)


def _as_subject(predicate: re.Match[str], before: str, is_whole: bool) -> Role:
    words, rest = predicate.string[: predicate.end()], predicate.string[predicate.end() :]
    # "X is deprecated, and will be removed no sooner than…" is a notice all the same.
    is_a_promise = says(r"^\W*<not_firm>", rest) and says("<to_come>", words)
    is_unset = says(r"^\W*<not_firm>", rest) and says("^<removal>$", predicate["verb"] or "")
    if is_a_promise or is_unset or says("<denied>", before + words):
        return "aside"
    if says("^(?:deprecation|removal)s$", predicate["verb"] or ""):
        return "other"  # those that a release brings
    # In "JSON mode on X is deprecated" the verb is not about X.
    in_a_phrase = (
        says(f"(?!(?:before|after) (?:the )?$)<preposition>{_UP_TO_NAME}", before) and not is_whole
    )
    is_open = says("<hedge>", before) or says(r"^,? (?:if|when|once|unless) |\?", rest)
    is_open |= says("^(?:after|before) $", before) and DATE not in rest
    # "Versions before X are deprecated" speaks of the others.
    in_a_phrase |= says("<thing> (?:before|after) $", before)
    in_a_phrase |= says(r"^ (?:\w+ )?<part>", words)
    is_a_tag = says("^: <ending>$", words) and says(r"^(?: (?!<ending>)\w+){0,2} <thing>\.?$", rest)
    ends_another = says(_ENDS_SOMETHING_ELSE, rest) or _takes_object(words, rest)
    if in_a_phrase or is_open or (ends_another and not is_a_tag):
        return "other"
    return _by_tense(predicate, words, rest)


def _takes_object(words: str, rest: str) -> bool:
    if says("(?:end|drop)\\w* support$", words) and rest.startswith(" for "):
        return True
    is_active = says(r"(?:support|serve|offer|host)s?$", words)
    return is_active and not says("<removing>|end|out", words) and says(r"^ \w", rest)


def _by_tense(predicate: re.Match[str], words: str, rest: str) -> Role:
    if predicate["of_access"]:
        return "ending" if DATE in rest or says("<to_come>", words) else "other"
    if not predicate["verb"]:
        return "limited"
    also = pattern(r"(?: \w+){0,4},? and (?:\w+ ){0,3}<ending>").match(rest)
    said = words + (also[0] if also else "")
    is_a_noun = says("^(?:<removal>|<deprecation>)$", predicate["verb"])
    if (is_a_noun and not says("<done>", said)) or says("<only_for_newcomers>", rest):
        return "ending"
    return "gone" if is_gone(said) else "ending"


def _as_listed(before: str) -> Role:
    """ "These will be retired: A, B and X"."""
    lead = re.search(r"(?::| -|including|namely)[\s*\"'\u201c]*(?:GET )?$", before)
    if not lead:
        return "other"
    # An earlier list in the same run of text has a lead of its own.
    said = list_kind(Text(re.split(r"◇ (?=[A-Z*])", before[: lead.start()])[-1] + ":"))
    if said in ("gone", "ending"):
        return said
    return "aside" if said in ("successor", "live", "part") else "other"


def is_unrelated_mention(sentence: Text, mention: re.Match[str], is_a_version: bool) -> bool:
    """Whether the ending in the sentence is plainly about another thing than this name."""
    before, after = mask(sentence, 0, mention.start()), mask(sentence, mention.end())
    if says("<likewise>|<aliased_to>|alias|based on", sentence.plain):
        return False
    if is_a_version and says(_ENDS_ITS_OBJECT, after):
        return True
    own_before, own_after = re.split(_BREAK, before)[-1], re.split(_BREAK, after)[0]
    if is_a_version and says(_MARKS_A_RELEASE, own_before):
        return not says("(?:up to|through|including) ", own_before)
    if is_recommended(before) and not says("<any_ending>|<fading>", own_after):
        return True
    own_before = pattern(r".* (?:and|so|when) ").sub("", own_before)
    if says("<any_ending>|<fading>", own_before + own_after):
        return False
    # With no verb or preposition of its own, it may share the other's.
    stands_apart = says(
        r"(?:<preposition>|following|have|now|try|choose)(?: the)? $", own_before
    ) or says(r"^ (?:<done>|<live>|support\W*$|becomes|should|supersedes)", own_after)
    return stands_apart and _ends_another(sentence, mention)


def is_recommended(before: str) -> bool:
    """It is among the names that follow "migrate to", however they are described."""
    _, *advice = pattern("<toward>").split(before)
    return bool(advice) and not says(r"<any_ending>|<fading>|;|<preposition> $", advice[-1])


def _ends_another(sentence: Text, mention: re.Match[str]) -> bool:
    spans = name_spans(sentence)[:_MOST_NAMES]
    others = (span for span in spans if span[1] <= mention.start() or span[0] >= mention.end())
    return any(clause_around(sentence, *span).role in ("gone", "ending") for span in others)
