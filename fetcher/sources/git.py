"""A git repository on any host: its tags and branches, and what GitHub's API adds."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import Deferred, FetchFailed, MaybeRateLimited, RateLimited
from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get
from fetcher.sources.listing import UNREAD, address, with_remark
from fetcher.web.messages import Request, Response
from policies.items import git_refs
from policies.items.facts import Facts, Notice
from policies.items.item import GIT_HOSTS, Item
from policies.licences import licences

_REPOSITORIES = "https://api.github.com/repos"
_ON_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+)\.git")
_FORGES = "|".join(map(re.escape, GIT_HOSTS.values()))
_ON_A_FORGE = re.compile(rf"https?://(?:www\.)?({_FORGES})/(.+?)(?:\.git)?", re.I)
_UNEXPECTED = "the answer is not a repository's whole list of refs"
_LENGTH = re.compile(rb"[0-9a-fA-F]{4}")
_REF = re.compile(rb"([0-9a-f]{40}|[0-9a-f]{64})[ \t]([^\0\s]+)")
_ERROR = re.compile(rb"(?:[0-9a-f]{4}# service=\S+\n0000)?[0-9a-f]{4}ERR (.{1,200})")
_NO_REF = (b"# service=", b"version 1", b"shallow ")


class _Licence(Struct):
    spdx_id: str | None = None


class _Repository(Struct):
    full_name: str
    archived: bool
    license: _Licence | None = None


async def _with_github_details(facts: Facts, name: str, get: Get) -> Facts:
    """The API's quota is small, so this is best effort."""
    try:
        repository = await read_repository(name, get)
    except UNREAD as failure:
        remark = f"cannot tell whether it is archived, renamed or relicensed: {failure}"
        # Silence must not lift an earlier notice.
        return with_remark(replace(facts, listed=False), remark)
    # The old name still works, so a new one is no deprecation.
    if repository.full_name.lower() != name.lower():
        facts = with_remark(facts, f"the repository is now named {repository.full_name}")
    archived = Notice(what="archived", state="archived", source_url=_api_url(name))
    return replace(
        facts,
        listed=True,
        notices=(archived,) if repository.archived else (),
        latest_license=repository.license and licences.stated(repository.license.spdx_id, None),
    )


async def read_repository(name: str, get: Get) -> _Repository:
    request = Request(_api_url(name), "application/vnd.github+json", is_extra=True)
    return await get.json(request, _Repository, "a repository's description")


def _api_url(name: str) -> str:
    return address(_REPOSITORIES, *name.split("/"))


async def read(item: Item, get: Get) -> Facts:
    facts = await read_refs(item, get)
    name = _name_on_github(item)
    return await _with_github_details(facts, name, get) if name else facts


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
        return await get.shared(request, _parse_refs)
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
        await read_repository(name, get)
    except FetchFailed as failure:
        # An API that is out of reach may stay so, and a mere doubt must not defer for ever.
        is_sure = isinstance(guess, RateLimited) and not isinstance(guess, MaybeRateLimited)
        return failure.status != 404 and is_sure
    except Deferred:
        return isinstance(guess, RateLimited)
    return True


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


def _parse_refs(response: Response) -> git_refs.Refs:
    body = response.body
    if error := _ERROR.match(body):
        raise UnexpectedDocument(f"the server refuses: {error[1].decode(errors='replace')}")
    if body[4:].startswith(_NO_REF):
        lines = [line for line in _packets(body) if not line.startswith(_NO_REF)]
    else:
        lines = body.splitlines() if body.endswith(b"\n") else []
    tags: dict[str, tuple[str, ...]] = {}
    branches, head = {}, ""
    for line in lines:
        if not (match := _REF.match(line)):
            raise UnexpectedDocument(_UNEXPECTED)
        target, ref = match[1].decode(), match[2].decode(errors="replace")
        if ref.startswith("refs/tags/"):
            # An annotated tag comes twice: its own object, then with `^{}` the commit.
            name = ref.removeprefix("refs/tags/").removesuffix("^{}")
            tags[name] = (*tags.get(name, ())[:1], target)
        elif ref.startswith("refs/heads/"):
            branches[ref.removeprefix("refs/heads/")] = target
        elif ref == "HEAD":
            head = target
    if not (tags or branches):
        raise UnexpectedDocument(_UNEXPECTED)
    return git_refs.Refs(tags, branches, head)


def _packets(body: bytes) -> Iterator[bytes]:
    """Git's pkt-lines, each after its length. A whole list ends with a length of 0."""
    start, length = 0, 0
    while start < len(body):
        digits = _LENGTH.match(body, start)
        length = int(digits[0], 16) if digits else -1
        if length and length <= 4:
            raise UnexpectedDocument(_UNEXPECTED)
        if length:
            yield body[start + 4 : start + length]
        start += length or 4
    if length:
        raise UnexpectedDocument(_UNEXPECTED)
