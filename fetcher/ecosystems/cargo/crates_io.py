"""crates.io: the crate's file in the sparse index."""

import msgspec
from msgspec import Struct

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import deps_dev
from fetcher.sources.base import Get
from fetcher.sources.listing import PackageSystem, address, listed_facts, package_for
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice
from policies.items.item import Item
from policies.versions import schemes

_UNEXPECTED = "the answer is not this crate's file in the index"


class _Line(Struct):
    name: str
    vers: str
    yanked: bool | None = None
    pubtime: str | None = None


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    name = item.name.lower()
    url = address(get.index_url, *_folders(name), name)
    lines = await get.shared(Request(url, at_index=True), _parse, name)
    releases = [schemes.Release(line.vers, not line.yanked, line.pubtime) for line in lines]
    package = package_for(ecosystem, item, releases, name=lines[-1].name)
    is_yanked = any(line.yanked and line.vers == package.pin for line in lines)
    yank = Notice(what="yanked", state="yanked", scope="release", source_url=url)
    facts = listed_facts(package, [yank] if is_yanked else [])
    return await deps_dev.with_advisories_and_licences(facts, package, get)


def _folders(name: str) -> list[str]:
    if len(name) > 3:
        return [name[:2], name[2:4]]
    return ["3", name[0]] if len(name) == 3 else [str(len(name))]


def _parse(name: str, response: Response) -> list[_Line]:
    try:
        lines = msgspec.json.Decoder(_Line).decode_lines(response.text())
    except msgspec.DecodeError as error:
        raise UnexpectedDocument(_UNEXPECTED) from error
    if {line.name.lower() for line in lines} != {name}:
        raise UnexpectedDocument(_UNEXPECTED)
    return lines
