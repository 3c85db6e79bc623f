"""The state that a row gives in words: a status cell, a mark, a badge or a remark."""

import re

from fetcher.documents.outline import Text
from fetcher.notices.list_kinds import ListKind
from fetcher.notices.names import NAME, mask
from fetcher.notices.rows import DATED, LONGEST_CELL, NAMING, Cell, Row
from fetcher.notices.vocabulary import pattern, says
from fetcher.notices.wording import is_gone, sentences, without_denied_removal, without_routine_end

# "[Deprecated] Our first model", "Our first model (deprecated)", "This model will be retired".
_REMARK = (
    r"(?:^\W*+|\. |, (?=now |to be |will be )"
    r"|(?:^\W*+|\. )<this_thing> |(?<!^yes)(?<!^no) \((?=\w+\)$))"
    r"(?:<to_come> |<done> |<helper> )*+"
    r"(?:<retired>|<deprecated>|retir(?:es|ing)|deprecating|(?<=be )removed"
    r"|(?<=for )(?:<removal>|<deprecation>)|^removed$|^<no_longer>$)"
    r"(?=[^\w◇]*$|[\].:!)]| [-\u2013\u2014(]|, | (?:on|as of|since|in favou?r|and|after|soon)\b"
    r"| ◷| model(?:$|[,.]))"
)
# "lark-1 (deprecated)", "[Deprecated] lark-1".
_BADGE = (
    r"(?<=[^ \n(\[])[ \n(\[]++(?:<ending>|<unsupported>|legacy|deprecation)"
    r"[^,()]{0,30}(?:[)\]]?$|, )"
    r"|^[(\[]?(?:<deprecated>|<retired>)[)\]:]? (?=\S+$)"
)
_HEADS_A_STATE = (
    r"^(?:(?:<done>|<to_come>|<helper>|<thing>)[ _]?)*(?:<any_ending>|legacy)(?: <thing>)?\W*$"
)


def status_of(row: Row) -> ListKind | None:
    """Whether the row says that its thing is "gone", "ending" or "live"."""
    texts = []
    for cell in [*row.under("status"), *row.under(*DATED)]:
        texts.append(text := _status_in(cell))
        if state := "gone" if _denies_support(cell) else _state_of(text):
            return state
    badges = (pattern(_BADGE).search(_state_in(cell.text)) for cell in row.under(*NAMING))
    tags = [found[0] for found in (*badges, *map(_state_remarked, _remarks(row))) if found]
    if state := next(filter(None, map(_state_of, tags)), None):
        return state
    is_live = any(says("<in_service>", text) and not says("not?", text) for text in texts + tags)
    return "live" if is_live else None


def remarks_on_its_state(row: Row) -> list[Text]:
    return [remark for remark in _remarks(row) if says(_REMARK, mask(remark))]


def state_in_a_remark(remark: Text) -> ListKind | None:
    found = _state_remarked(remark)
    return _state_of(found[0]) if found else None


def hints_at_an_end(row: Row) -> bool:
    """A remark speaks of an ending, and of nothing else that it could be the ending of."""
    return any(
        says("(?!removes )<ending>", masked)
        and not says(f"{NAME}|<part>|<denied>|<hedge>|replaces", masked)
        for remark in _remarks(row)
        for masked in map(mask, sentences(remark))
    )


def _state_of(words: str) -> ListKind | None:
    text = without_denied_removal(pattern(r"\breplaces .*").sub("", words))
    if says(r"^\W*<unsupported>", text):
        return "gone"
    if says("<any_ending>|legacy", text) and not says("<denied>|<not_firm>", text):
        return "gone" if is_gone(text) and not says("<deprecated>", text) else "ending"
    return None


def _state_remarked(remark: Text) -> re.Match[str] | None:
    """After "Replaces lark-1" or "Has JSON mode", a tag in parentheses is for that."""
    masked = mask(Text(_state_in(remark), remark.marked))
    found = pattern(_REMARK).search(masked)
    is_anothers = found and found[0][0] == " " and says("(?:◇|<part>)$", masked[: found.start()])
    return None if is_anothers else found


def _status_in(cell: Cell) -> str:
    """The words of a status cell, or those that a column of dates has in place of a date."""
    text = cell.text.plain
    if cell.kind == "status":
        return _state_in(cell.text)
    # Under "Background removal", a yes is for a feature.
    if says("^<yes>$", text) and says(_HEADS_A_STATE, cell.header):
        return cell.header
    return text if not re.search(r"\d", text) and says("^<ending>", text) else ""


def _denies_support(cell: Cell) -> bool:
    is_asked = says("^<is_supported>$|^security (?:support|fixes|updates|patches)$", cell.header)
    return is_asked and says("^<no>$", cell.text.plain)


def _state_in(cell: Text) -> str:
    return without_routine_end(cell.plain[:LONGEST_CELL])


def _remarks(row: Row) -> list[Text]:
    return [c.text.cut(LONGEST_CELL) for c in row.under("other", None)]
