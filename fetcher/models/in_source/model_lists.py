"""Strings that nothing marks as a model's id but the collection that they are in."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache

from fetcher.manifests.outlines.base import Entry, Group
from fetcher.models.in_source import spelling
from fetcher.models.in_source.uses import Use, UsedAs
from policies.items.providers import plain

_ID_KEYS = ("id", "value", "slug")
_LONGEST_ROW = 8  # entries of a tuple whose positions have meanings


def among_models(others: list[Use], models: list[Use]) -> Iterator[Use]:
    """Of the strings that gave nothing, those that are listed as a model is."""
    if not (candidates := [use for use in others if _is_spelt_as_an_id(use)]):
        return
    holders = cache(_holders)

    def columns(use: Use) -> list[Hashable]:
        return _columns(use.entry, holders(use.entry))

    of_models = Counter(column for use in models for column in columns(use))
    of_others = Counter(column for use in others for column in columns(use))
    with_models = {group for use in models for group in holders(use.entry)}
    # In `{id: "…", family: "…"}` the other values describe the one model.
    by_purpose = {use.entry.group for use in models if use.used_as is UsedAs.NONE}
    for use in candidates:
        around = holders(use.entry)
        # One alone may be a setting among others, as in `[("model", "…"), ("region", "…")]`.
        is_listed = any(of_models[each] >= max(2, of_others[each]) for each in columns(use))
        if not is_listed and spelling.has_family_name(use.text):
            if spelling.phrase(use.entry.key) in _ID_KEYS or not use.entry.key:
                is_listed = any(each in with_models or _is_called_models(each) for each in around)
            else:
                is_listed = bool(around) and around[0] in by_purpose and use.text.islower()
        if is_listed:
            yield use._replace(used_as=max(use.used_as, UsedAs.POSSIBLE), is_among_models=True)


def _is_spelt_as_an_id(use: Use) -> bool:
    text = use.text
    is_named = "-" in text and spelling.has_family_name(text) and not spelling.is_not_a_model(text)
    if not (spelling.is_id(text) and (is_named or spelling.is_versioned(text))):
        return False
    # The label in `("Lark-2", "lark-2")`.
    beside = (other for each in use.entry.group.entries[:_LONGEST_ROW] for other in each.texts)
    return text.islower() or not any(o.islower() and plain(text) in plain(o) for o in beside)


def _holders(entry: Entry) -> list[Group]:
    """The lists, tuples and tables that it is a member of, innermost first."""
    found = []
    for each in entry.outward():
        group = each.group
        is_tuple = group.kind == "call" and group.name in ("", "return")
        if not (is_tuple or group.kind in ("list", "table")):
            break
        found.append(group)
    return found


def _columns(entry: Entry, holders: list[Group]) -> list[Hashable]:
    """What it shares with its like: its own list, and its key or position in a row."""
    if not holders:
        return []
    row = entry.group.entries
    field = entry.key or (row.index(entry) if len(row) <= _LONGEST_ROW else None)
    column = (holders[-1], len(holders), field)
    return [column] if entry.key else [column, entry.group]


def _is_called_models(group: Group) -> bool:
    return bool(group.owner and spelling.names_a_model(group.owner.key))
