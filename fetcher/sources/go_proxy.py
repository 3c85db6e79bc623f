"""The addresses of a Go module proxy, and its answers."""

import re

from msgspec import Struct

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import go_mod
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import address
from fetcher.web.messages import Request, Response
from policies.versions.schemes import semver


class _Info(Struct, rename="pascal"):
    version: str


async def tagged_versions(path: str, get: Get, is_extra: bool = False) -> list[str]:
    request = Request(_url(path, get, "@v", "list"), at_index=True, is_extra=is_extra)
    return await get(request, _parse_list)


async def newest_commit(path: str, get: Get) -> str:
    """The pseudo-version of a module that has no tags."""
    return await get(Request(_url(path, get, "@latest"), at_index=True), _parse_info)


async def mod_file(path: str, version: str, get: Get) -> go_mod.GoMod:
    return await get(Request(mod_url(path, version, get), at_index=True), go_mod.parse)


def mod_url(path: str, version: str, get: Get) -> str:
    return _url(path, get, "@v", f"{version}.mod")


def _url(path: str, get: Get, *ending: str) -> str:
    segments = (*path.split("/"), *ending)
    return address(get.index_url, *(re.sub("([A-Z])", r"!\1", each).lower() for each in segments))


def _parse_list(response: Response) -> list[str]:
    # Some proxies put a time after each version.
    listed = [line.split()[0] for line in response.text().splitlines() if line.strip()]
    if not all(text.startswith("v") and semver(text) for text in listed):
        raise UnexpectedDocument("the answer is not a list of versions")
    return listed


def _parse_info(response: Response) -> str:
    version = decode_json(response, _Info, "a version's description").version
    if not semver(version):
        raise UnexpectedDocument("the answer names no version")
    return version
