"""Kubernetes' APIs: those that it serves, by its own list, and those that end, by Pluto's."""

from datetime import date
from functools import lru_cache

import msgspec
from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.documents.base import UnexpectedDocument
from fetcher.manifests.syntax.located_yaml import parse_mappings
from fetcher.sources import end_of_life
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD
from fetcher.web.messages import Request, Response
from policies.items import kubernetes
from policies.items.facts import Facts, Notice
from policies.items.item import Item

PLUTO = "https://raw.githubusercontent.com/FairwindsOps/pluto/master/versions.yaml"
_DISCOVERY = "https://raw.githubusercontent.com/kubernetes/kubernetes/master/api/discovery"
CORE, GROUPS = f"{_DISCOVERY}/api__v1.json", f"{_DISCOVERY}/aggregated_v2.json"

_Api = tuple[str, str]  # an apiVersion and a kind


class _Row(Struct, rename="kebab"):
    version: str
    kind: str = ""
    deprecated_in: str = ""
    removed_in: str = ""
    replacement_api: str = ""
    component: str = ""


class _Kind(Struct):
    kind: str = ""


class _Core(Struct):
    resources: list[_Kind]


class _Resource(Struct, rename="camel"):
    response_kind: _Kind = field(default_factory=_Kind)


class _Version(Struct):
    version: str
    resources: list[_Resource] = []


class _Named(Struct):
    name: str


class _Group(Struct):
    metadata: _Named
    versions: list[_Version]


class _Groups(Struct):
    items: list[_Group]


async def read(item: Item, get: Get) -> Facts:
    version, kind = api = (item.pinned_version or "", item.identity)
    rows = await get(Request(PLUTO), _rows)
    try:
        witness, unread = await served_by(version, kind, get), ""
    except UNREAD as failure:
        witness, unread = None, f"Kubernetes' list of its APIs was not read: {failure}"
    if api in rows:
        ends = await end_of_life.ends_of("kubernetes", get)
        notice = kubernetes.on_the_calendar(_notice(rows, api, bool(witness), ends), ends)
        return Facts(listed=True, notices=(notice,), named_by=(witness or PLUTO,))
    if witness:
        return Facts(listed=True, named_by=(witness,))
    if unread and "alpha" not in version and "beta" not in version:
        return Facts(remarks=(unread,))  # no release has removed a stable version
    gone = f"the newest Kubernetes serves no {kind} at {version}: it is misspelt, or was removed"
    return Facts(gaps=(unread or gone,))


async def served_by(version: str, kind: str, get: Get) -> str | None:
    """The address of Kubernetes' own list, if that has the API."""
    url, parse = (GROUPS, _group_apis) if "/" in version else (CORE, _core_apis)
    return url if (version, kind) in await get(Request(url), parse) else None


def _notice(
    rows: dict[_Api, _Row], api: _Api, is_served: bool, ends: dict[str, date | None]
) -> Notice:
    row = rows[api]
    deprecated, removed = _release(row.deprecated_in), _release(row.removed_in)
    if deprecated and removed:  # the list has some the wrong way round
        deprecated, removed = sorted((deprecated, removed), key=kubernetes.minor_of)
    if is_served and removed in ends:
        removed = None  # that release is out, and Kubernetes itself still lists the API
    said = {
        "version": row.version,
        "kind": row.kind,
        "deprecated-in": row.deprecated_in,
        "removed-in": row.removed_in,
    }
    return Notice(
        what=" … ".join(f"{key}: {value}" for key, value in said.items() if value),
        source_url=PLUTO,
        second_hand=True,
        deprecated_in=deprecated,
        removed_in=removed,
        replacement=_last_replacement(rows, row),
    )


def _release(written: str) -> str | None:
    numbers = kubernetes.minor_of(written)
    if written and len(numbers) != 2:
        raise UnexpectedDocument(f"{written[:40]!r} is no release of Kubernetes")
    return ".".join(map(str, numbers)) or None


def _last_replacement(rows: dict[_Api, _Row], row: _Row) -> str | None:
    """A beta's replacement may be another beta, which has ended too."""
    for _ in rows:
        if not (following := rows.get((row.replacement_api, row.kind))):
            return str(row.replacement_api) or None
        row = following
    return None


@lru_cache(maxsize=1)
def _rows(response: Response) -> dict[_Api, _Row]:
    try:
        (document,) = parse_mappings(response.exact_text(), "")
        listed = msgspec.convert(document.get("deprecated-versions"), list[_Row])
    except (InputError, ValueError, msgspec.ValidationError) as error:
        raise UnexpectedDocument("the answer is not a list of deprecated APIs") from error
    rows = {
        (row.version, row.kind): row
        for row in listed
        if row.component == "k8s" and any([_release(row.deprecated_in), _release(row.removed_in)])
    }
    if not rows:
        raise UnexpectedDocument("the list has none of Kubernetes' APIs")
    return rows


def _core_apis(response: Response) -> set[_Api]:
    return {("v1", each.kind) for each in decode_json(response, _Core, "a list of APIs").resources}


def _group_apis(response: Response) -> set[_Api]:
    return {
        (f"{group.metadata.name}/{version.version}", resource.response_kind.kind)
        for group in decode_json(response, _Groups, "a list of APIs").items
        for version in group.versions
        for resource in version.resources
    }
