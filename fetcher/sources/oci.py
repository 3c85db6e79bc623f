"""An OCI registry: a repository's tags, and the digests that one tag stands for."""

import re
from typing import NamedTuple
from urllib.parse import urlencode

from msgspec import Struct

from fetcher.base.errors import FetchFailed
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, address
from fetcher.web.messages import Request, Response
from policies.items.item import DOCKER_HUB

MOST_PAGES = 30
_HUB_REGISTRY = "registry-1.docker.io"
_HUB_API = "https://hub.docker.com/v2/repositories"
_NEXT = re.compile(r"""<[^<>?]*+\??+([^<>#]*+)[^<>]*+>[^<,]*\brel\s*=\s*["']?next\b""", re.I)
_MANIFESTS = (
    "application/vnd.oci.image.index.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.v2+json"
)
_DIGEST = re.compile(r"[a-z0-9]+:[0-9a-f]+")


class Tags(NamedTuple):
    names: list[str]
    url: str  # of the first page
    cut_short: str | None  # why the list is not whole; it then proves no tag absent or newest


class _Page(Struct):
    tags: list[str] | None


class _Part(Struct):
    digest: str | None = None


class _Manifest(Struct, rename="camel"):
    schema_version: int
    manifests: list[_Part] | None = None


class _HubTag(Struct):
    digest: str | None = None
    images: list[_Part] | None = None


async def list_tags(
    get: Get, registry: str, name: str, most_pages: int = MOST_PAGES, prefix: str | None = None
) -> Tags:
    """`registry` is a host. The first page's failure is raised; a later one's cuts the list short.

    With a `prefix`, tags that do not start with it and a digit may be left out.
    """
    base = _address(registry, name, "tags", "list")
    # Docker Hub gives any number at once. Some others refuse to be asked for more than 1,000.
    size = 10_000 if registry in DOCKER_HUB else 1000
    first = url = f"{base}?n={size}"
    names: list[str] = []
    asked: set[str] = set()
    while url not in asked and len(asked) < most_pages:
        request = Request(url, "application/json", is_extra=bool(asked), may_need_token=True)
        try:
            page, query = await get(request, _page)
        except UNREAD as failure:
            if not asked:
                raise
            return Tags(names, first, str(failure))
        asked.add(url)
        names += page
        if query is None and len(page) == size:  # not every registry links to the next page
            query = urlencode({"n": size, "last": page[-1]})
        if query and registry == "quay.io" and prefix is not None:
            query = _skipping_ahead(query, names, prefix, size)
        if query is None:
            return Tags(names, first, None)
        # Only the link's query is taken, so that it cannot lead out of the repository.
        url = f"{base}?{query}"
    why = "its pages go in a loop" if url in asked else f"it has more than {most_pages} pages"
    return Tags(names, first, why)


def _skipping_ahead(query: str, names: list[str], prefix: str, size: int) -> str | None:
    """The query of the next page that can hold a version with this prefix; None if none can.

    Quay gives only 100 tags a page, but by name, so signatures and commits can be skipped.
    """
    # Whether it puts capitals first depends on its database.
    if prefix != prefix.lower() or not (reached := _initial(names)):
        return query
    wanted = (prefix or "9")[0]
    if reached > wanted:
        return None
    return urlencode({"n": size, "last": prefix}) if prefix and reached < wanted else query


async def digests_of(
    get: Get, registry: str, name: str, tag: str, is_extra: bool = False
) -> list[str]:
    """The tag's own digest, and then those of its platforms. Empty if there is no such tag."""
    try:
        if registry in DOCKER_HUB:  # where reading a manifest counts as a pull
            request = Request(
                address(_HUB_API, *name.split("/"), "tags", tag),
                "application/json",
                is_extra=is_extra,
            )
            if digests := await get(request, _of_hub_tag):
                return digests
        url = _address(registry, name, "manifests", tag)
        return await get(
            Request(url, _MANIFESTS, is_extra=is_extra, may_need_token=True), _of_manifest
        )
    except FetchFailed as failure:
        if failure.status != 404:
            raise
        return []


def _address(registry: str, name: str, *rest: str) -> str:
    host = _HUB_REGISTRY if registry in DOCKER_HUB else registry
    return address(f"https://{host}/v2", *name.split("/"), *rest)


def _page(response: Response) -> tuple[list[str], str | None]:
    """Its tags, and the query of the next page."""
    link = _NEXT.search(response.headers.get("link", ""))
    return decode_json(response, _Page, "a list of tags").tags or [], link[1] if link else None


def _initial(names: list[str]) -> str | None:
    """The last name's initial, if they are in order. Every collation agrees on initials."""
    initials = [name[0] for name in names if name[:1].isdigit() or name[:1].islower()]
    return initials[-1] if initials and initials == sorted(initials) else None


def _of_hub_tag(response: Response) -> list[str]:
    """Docker Hub's API has no digest for a tag that was last pushed years ago."""
    tag = decode_json(response, _HubTag, "a tag")
    if not (tag.digest or tag.images):
        raise UnexpectedDocument("the answer is not a tag")
    return _digests(tag.digest, tag.images) if tag.digest else []


def _of_manifest(response: Response) -> list[str]:
    parts = decode_json(response, _Manifest, "an image's manifest").manifests
    own = response.headers.get("docker-content-digest") or f"sha256:{response.sha256}"
    return _digests(own, parts)


def _digests(own: str, parts: list[_Part] | None) -> list[str]:
    if not _DIGEST.fullmatch(own):
        raise UnexpectedDocument("the tag's digest is not valid")
    return [own, *(part.digest for part in parts or () if part.digest)]
