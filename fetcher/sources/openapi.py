"""`deprecated` in an OpenAPI or Swagger document."""

import re
from collections.abc import Sequence

from fetcher.documents.outline import Api, Operation, Text
from fetcher.notices.dates import DateParser
from fetcher.notices.vocabulary import says
from fetcher.notices.wording import dates_in, replacements_in, sentences
from policies.base.records import cut
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.versions import schemes

_PLACEHOLDER = re.compile(r"\{[^}]*}")
_MOST_LISTED = 5


def facts_of(item: Item, api: Api, url: str) -> Facts:
    for name in filter(None, (item.pinned_version, item.identity)):
        if named := _named(name, api):
            return _of_operations(named, url)
    is_a_title = " " in item.identity and "/" not in item.identity
    if item.identity == url or is_a_title:
        return _of_the_whole(item, api, url)
    return Facts(silent=(url,), gaps=(f"the OpenAPI document has no {item.identity}",))


def _named(name: str, api: Api) -> list[Operation]:
    """By `operationId`, or by path or address with or without a method."""
    if by_id := [each for each in api.operations if each.id == name]:
        return by_id
    method, _, target = name.strip().rpartition(" ")
    wanted = _segments(re.sub(r"^\w+://[^/]*|\?.*", "", target))
    shapes = [
        (each, _segments(base + each.path))
        for each in api.operations
        if method.upper() in ("", each.method)
        for base in api.base_paths
    ]
    # /things/mine is its own path before it is a case of /things/{id}.
    found = [each for each, shape in shapes if shape == wanted] or [
        each
        for each, shape in shapes
        if len(shape) == len(wanted)
        and all(a in ("{}", b) for a, b in zip(shape, wanted, strict=True))
    ]
    return list({str(each): each for each in found}.values()) if "/" in target else []


def _segments(path: str) -> list[str]:
    return _PLACEHOLDER.sub("{}", path).strip("/").split("/")


def _of_operations(named: list[Operation], url: str) -> Facts:
    deprecated = [each for each in named if each.is_deprecated]
    if deprecated and deprecated != named:
        gap = f"only {_listed(deprecated)} is deprecated; name the method, as in {str(named[0])!r}"
        return Facts(silent=(url,), gaps=(gap,))
    if deprecated:
        return Facts(listed=True, notices=(_notice(deprecated[0], url),))
    parameters = [name for each in named for name in each.deprecated_parameters]
    remark = f"whether you use its deprecated parameters: {_listed(parameters)}"
    return Facts(listed=True, remarks=(remark,) if parameters else ())


def _of_the_whole(item: Item, api: Api, url: str) -> Facts:
    deprecated = [each for each in api.operations if each.is_deprecated]
    gap = f"whether you call its deprecated operations: {_listed(deprecated)}"
    is_all = deprecated == api.operations
    return Facts(
        latest=api.version or None,
        newer=schemes.is_lower(item.pinned_version or "", api.version),
        listed=True,
        notices=(_notice(deprecated[0], url),) if is_all else (),
        gaps=(gap,) if deprecated and not is_all else (),
    )


def _notice(operation: Operation, url: str) -> Notice:
    prose = " ".join(operation.description.split())
    text = Text(prose.replace("`", ""), tuple(re.findall("`([^`]+)`", prose)))
    parts = [each for each in sentences(text) if not says("<part>", each.plain)]
    days = [
        *DateParser().days(operation.sunset),
        *(dates_in(p, DateParser()).removal for p in parts),
    ]
    named = (name for each in parts for name in replacements_in(each))
    return Notice(
        what=" … ".join(filter(None, (operation.path, cut(prose, 300), "deprecated"))),
        source_url=url,
        state="retiring",
        removal_date=next(filter(None, days), None),
        replacement=next((name for name in named if name != operation.path), None),
    )


def _listed(things: Sequence[object]) -> str:
    more = f" and {len(things) - _MOST_LISTED} more" if things[_MOST_LISTED:] else ""
    return ", ".join(map(str, things[:_MOST_LISTED])) + more
