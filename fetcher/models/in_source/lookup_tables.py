"""Tables that only describe models, such as a price list: they neither call nor offer one."""

import re

from fetcher.manifests.outlines.base import BLOCKS, Entry
from fetcher.manifests.outlines.languages import DATA, language_of
from fetcher.models.in_source.spelling import passes_value_on, phrase, words
from fetcher.models.in_source.variables import Variables

# By the noun that heads the name: `MODEL_COSTS`, and not `LOW_COST_MODELS`.
_OF_FIGURES = re.compile(
    r"\b(?:prices|pricing|costs|(?:price|cost|rate) (?:table|map|list|card|per \w+)"
    r"|context (?:window|length|size)s?|token limits|prefixes|patterns)"
    r"(?: (?:table|map|data|info|usd|(?:per|by) .+))?$"
)
_FIGURE_KEY = re.compile(r"(?i)input|output|(?:prompt|completion).*(?:price|cost)|context")
_CALL_OPTION = re.compile(r"(?i)max[_-]?(?:output|completion)|format|schema")
_MOST_KEYS = 20
_TIER = re.compile(r"pro|plus|max|ultra|mini|nano|lite|small|medium|large|fast|turbo|flash|\w")
_ENDED = re.compile(r"\b(?:deprecated|retired|unsupported|blocked|excluded) (?:\w+ )?models$")
_TRAIT = re.compile(
    r"\b(?:temperature|reasoning|thinking|streaming|vision|tools?|function|json|cach\w+|message"
    r"|system|responses|inference)\b"
)
_CONDITION = re.compile(r"\b(?:no|without|only|supports?|requires?|required)\b")
_TESTS_MEMBERSHIP = re.compile(r"(?i)\.(?:includes?|has|contains|indexOf)\??$")


def is_in_a_lookup_table(file_name: str, entry: Entry, variables: Variables) -> bool:
    has_figures = False
    for member in entry.outward():
        group = member.group
        # `pricing = {"pro": {"model": "…"}}` says which model a plan calls.
        has_figures = has_figures or _is_a_row_of_figures(member, entry.texts)
        if member.key and not has_figures:
            return False
        if not group.owner:
            stem = file_name.rpartition("/")[2].partition(".")[0]
            return language_of(file_name) in DATA and bool(_OF_FIGURES.search(phrase(stem)))
        if group.kind in BLOCKS or not (passes_value_on(group) or group.name.endswith("set")):
            return False
        name = phrase(group.owner.key)
        if _OF_FIGURES.search(name) or _ENDED.search(name):
            return True
        if _is_of_a_trait(name, group.owner, variables):
            return True
    return False


def _is_a_row_of_figures(member: Entry, ids: list[str]) -> bool:
    """A row that is not named after its model chooses it, whatever figures it has."""
    row = member.group
    name = row.owner.key if row.owner and row.owner.group.kind == "table" else ""
    if member.key and name and not any(_is_named_after(name, each) for each in ids):
        return False
    keys = (each.key for each in row.entries[:_MOST_KEYS])
    return any(_FIGURE_KEY.search(key) and not _CALL_OPTION.search(key) for key in keys)


def _is_named_after(name: str, model: str) -> bool:
    """`GPT-4 (0314)` and `claude2` are. `pro` and `claude` may stand for any model."""
    ours, its = (set(re.findall(r"[a-z]+|\d", " ".join(words(each)))) for each in (name, model))
    shared = ours & its
    return shared == its or (len(shared) > 1 and not all(map(_TIER.fullmatch, shared)))


def _is_of_a_trait(name: str, table: Entry, variables: Variables) -> bool:
    """`REASONING_MODELS` may be a choice of models too, so that depends on how it is read."""
    if not _TRAIT.search(name):
        return False
    if readers := variables.uses(table):
        return all(_tests_membership(at, read_as) for at, read_as in readers)
    return bool(_CONDITION.search(name))


def _tests_membership(at: Entry, name: str) -> bool:
    if _TESTS_MEMBERSHIP.search(name):
        return True
    position = at.parts.index(name)
    return "in" in at.parts[position - 1 : position] and "for" not in at.parts
