"""A git repository on any host: one request gives every tag and branch with its commit."""

import re

from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed, MaybeRateLimited, RateLimited
from fetcher.sources import git_advertisement, github
from fetcher.sources.base import Get
from fetcher.sources.listing import address
from fetcher.web.messages import Request
from policies.items import git_refs
from policies.items.facts import Facts
from policies.items.item import GIT_HOSTS, Item

_ON_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+)\.git")
_FORGES = "|".join(map(re.escape, GIT_HOSTS.values()))
_ON_A_FORGE = re.compile(rf"https?://(?:www\.)?({_FORGES})/(.+?)(?:\.git)?", re.I)


async def read(item: Item, get: Get) -> Facts:
    facts = await read_refs(item, get)
    name = _name_on_github(item)
    return await github.with_extras(facts, name, get) if name else facts


async def read_refs(item: Item, get: Get) -> Facts:
    url = _clone_url(item)
    try:
        refs = await _refs(url, item, get)
    except FetchFailed as failure:
        if failure.status != 404 or url.endswith(".git"):
            raise
        # Some servers take an address without `.git` only from git itself.
        try:
            refs = await _refs(f"{url}.git", item, get)
        except FetchFailed:
            raise failure from None
    name = url.removesuffix(".git").rpartition("/")[2]
    facts = git_refs.facts_of(item.pinned_version or "", refs, name, item.uses)
    # GitHub's API may leave it not `listed`, but the refs have named it.
    return replace(facts, named_by=(get.urls[-1],) if facts.listed else ())


async def _refs(url: str, item: Item, get: Get) -> git_refs.Refs:
    request = Request(f"{url}/info/refs?service=git-upload-pack")
    try:
        return await get(request, git_advertisement.parse)
    except (FetchFailed, RateLimited) as refusal:
        if refusal.status != 401 or not (name := _name_on_github(item)):
            raise
        if await _is_throttled(name, refusal, get):
            raise get.rate_limits.setdefault(request, RateLimited("github.com")) from None
        get.rate_limits.pop(request, None)
        raise FetchFailed(request.url, "HTTP 401: it is missing or private", 401) from None


async def _is_throttled(name: str, guess: Exception, get: Get) -> bool:
    """A missing repository gives 401 too. The API knows which it is; else the guess stands."""
    try:
        await github.read_repository(name, get)
    except FetchFailed as failure:
        # An API that is out of reach may stay so, and a mere doubt must not defer for ever.
        if failure.status == 404 or isinstance(guess, MaybeRateLimited):
            return False
    except Deferred:
        pass
    else:
        return True
    return isinstance(guess, RateLimited)


def _name_on_github(item: Item) -> str | None:
    found = _ON_GITHUB.fullmatch(_clone_url(item))
    return found[1] if found else None


def _clone_url(item: Item) -> str:
    if item.purl_type:
        path = item.name.removesuffix(".git").split("/")
        return address(f"https://{GIT_HOSTS[item.purl_type]}", *path) + ".git"
    # Either mark would cut off the path that is added, and leave a manifest to choose the request.
    if "?" in item.identity or "#" in item.identity:
        raise FetchFailed(item.identity, "refused: not the plain address of a repository")
    url = item.identity.rstrip("/")
    forge = _ON_A_FORGE.fullmatch(url)
    return f"https://{forge[1].lower()}/{forge[2]}.git" if forge else url
