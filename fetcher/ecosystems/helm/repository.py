"""A chart's releases: in its repository's index.yaml, or as the tags in an OCI registry."""

import re
from functools import lru_cache, partial

import msgspec
from msgspec import Struct

from fetcher.base.errors import InputError
from fetcher.documents.base import UnexpectedDocument
from fetcher.manifests.syntax.located_yaml import parse_mappings
from fetcher.sources import oci
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import PackageSystem, listed_facts, package_for
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice, Scope
from policies.items.item import Item
from policies.versions import schemes

_EXPECTED = "a chart repository's index"
_ENTRIES = re.compile(r"(?m)^entries:[ \t]*\n(?:[ \t]*(?:#.*)?\n)*( +)")
_NEXT_KEY = re.compile(r"\n[^\s#]")


class _Entry(Struct):
    version: str = ""
    created: str | None = None
    deprecated: bool = False


class _Index(Struct):
    entries: dict[str, list[_Entry]]


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    address = (item.repository_url or get.index_url).rstrip("/")
    if address.startswith("oci://"):
        return await _of_registry(ecosystem, item, address.removeprefix("oci://"), get)
    url = f"{address}/index.yaml"
    entries = await get(Request(url), partial(_entries, item.name))
    if not entries:
        return Facts(gaps=(f"{url} lists no chart named {item.name}",))
    package = package_for(
        ecosystem, item, [schemes.Release(str(e.version), published=e.created) for e in entries]
    )
    newest = package.newest()
    marked = {each.version for each in entries if each.deprecated}
    # By Helm's rule, the latest release speaks for the chart.
    scope: Scope = "project" if newest.version in marked else "release"
    notice = Notice(what="deprecated", source_url=url, scope=scope)
    return listed_facts(package, [notice] if marked & {newest.version, package.pin} else [], newest)


async def _of_registry(ecosystem: PackageSystem, item: Item, location: str, get: Get) -> Facts:
    registry, _, folder = location.partition("/")
    tags = await oci.list_tags(get, registry, f"{folder}/{item.name}".lstrip("/"))
    if tags.cut_short:
        return Facts(gaps=(f"only a part of its tags was read: {tags.cut_short}",))
    # A tag cannot hold a `+`.
    releases = [schemes.Release(tag.replace("_", "+")) for tag in tags.names]
    return listed_facts(package_for(ecosystem, item, releases))


def _entries(name: str, response: Response) -> list[_Entry]:
    if response.body[:100].lstrip().startswith(b"{"):  # as `helm repo index --json` writes it
        return decode_json(response, _Index, _EXPECTED).entries.get(name, [])
    text = _by_chart(response).get(name)
    return _parsed(text) if text else []


@lru_cache(maxsize=4)
def _by_chart(response: Response) -> dict[str, str]:
    """An index can be tens of megabytes, so it is cut up by indentation and parsed only in part."""
    text = response.exact_text().replace("\r\n", "\n")
    if not (start := _ENTRIES.search(text)):
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}, or it has no charts")
    end = _NEXT_KEY.search(text, start.end())
    charts = re.split(rf"\n{start[1]}(?=[^\s#-])", text[start.end() : end.start() if end else None])
    return {each[: each.find(":")].strip("\"'"): start[1] + each for each in charts}


@lru_cache(maxsize=64)
def _parsed(text: str) -> list[_Entry]:
    try:
        entries = [e for table in parse_mappings(text, "index.yaml") for e in table.values()]
        return msgspec.convert(entries[0] if entries else [], list[_Entry], strict=False)
    except (InputError, msgspec.ValidationError) as error:
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}") from error
