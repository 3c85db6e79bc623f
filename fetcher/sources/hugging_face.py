"""A model or a data set on the Hugging Face Hub: its revision, its successor and its licence."""

import re
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from fetcher.base.errors import FetchFailed, RateLimited
from fetcher.sources.base import Get
from fetcher.sources.listing import UNREAD
from fetcher.web.messages import Request
from policies.items.facts import Facts, Notice
from policies.items.item import HUB, Item

_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_DOCS = re.compile(r"README[\w-]*\.md|\.gitattributes|\.eval_results/.*")


class _File(Struct, rename="camel"):
    rfilename: str
    blob_id: str | None = None


class _Branch(Struct):
    name: str


class _Refs(Struct):
    branches: list[_Branch]


class _Repository(Struct, rename="camel"):
    id: str
    sha: str
    gated: Any = None
    disabled: bool | None = None
    card_data: dict[str, Any] | None = None
    siblings: list[_File] | None = None

    @property
    def contents(self) -> dict[str, str | None]:
        """Each file's digest, without the card and other documentation."""
        return {
            f.rfilename: f.blob_id for f in self.siblings or () if not _DOCS.fullmatch(f.rfilename)
        }

    @property
    def licence(self) -> str | None:
        card = self.card_data or {}
        stated = card.get("license")
        names = [card.get("license_name") if n == "other" else n for n in _as_list(stated)]
        known = [name for name in names if isinstance(name, str) and name != "unknown"]
        return " AND ".join(known) or None

    @property
    def successor(self) -> str | None:
        named = next(iter(_as_list((self.card_data or {}).get("new_version"))), None)
        name = named.strip().removeprefix(f"{HUB}/") if isinstance(named, str) else ""
        return name if _NAME.fullmatch(name) and name.lower() != self.id.lower() else None


async def read(item: Item, get: Get) -> Facts:
    url = f"{HUB}/api/{'datasets' if item.kind == 'dataset' else 'models'}/{quote(item.name)}"
    repository = await _repository(url, get)
    pin = item.pinned_version if item.pinned_version not in (item.identity, "main") else None
    commit, gaps = (pin or repository.sha).lower(), []
    is_commit = re.fullmatch("[0-9a-f]{7,40}", commit)
    if pin and not is_commit:
        try:
            commit = (await _repository(url, get, pin)).sha
        except (FetchFailed, RateLimited) as failure:
            gaps.append(f"the revision {pin} could not be read: {failure}")
    is_latest = repository.sha.startswith(commit)
    # The Hub gives the licence as it is now. A pin that follows the head has none of its own.
    licence = repository.licence if is_latest and pin else None
    is_newer, remarks = not (is_latest or gaps), []
    if is_newer and pin and not is_commit:
        try:
            is_newer = not await _is_a_branch(url, pin, get)
        except UNREAD as failure:
            remarks.append(f"whether {pin} is a branch, which nothing is newer than: {failure}")
    if is_newer:
        try:
            pinned = await _repository(url, get, commit, digests=True)
            licence = pinned.licence
            old = pinned.contents
            new = (await _repository(url, get, repository.sha, digests=True)).contents
            is_newer = not (old and all(old.values()) and old == new)
        except UNREAD as failure:
            remarks.append(f"whether more than its card has changed: {failure}")
    notices = []
    if successor := repository.successor:
        what = f'"new_version":"{successor}"'
        notices.append(Notice(what=what, source_url=url, state="superseded", replacement=successor))
    if repository.disabled:
        notices.append(Notice(what="disabled", source_url=url, state="disabled"))
    # The Hub keeps the names from before repositories had owners, such as `gpt2`.
    if "/" in item.name and repository.id.lower() != item.name.lower():
        remarks.append(f"how long the old name will work: it is now {repository.id}")
    return Facts(
        latest=repository.sha,
        newer=is_newer,
        listed=True,
        notices=tuple(notices),
        license=licence,
        latest_license=repository.licence,
        gated=None if repository.gated is None else bool(repository.gated),
        gaps=tuple(gaps),
        remarks=tuple(remarks),
    )


async def _is_a_branch(url: str, revision: str, get: Get) -> bool:
    """A branch, such as `fp16`, is a variant that moves by itself, and not an old `main`."""
    if revision.startswith(("refs/pr/", "refs/convert/", "refs/heads/")):
        return True
    refs = await get.json(Request(f"{url}/refs", "application/json"), _Refs, "a list of branches")
    return any(branch.name == revision for branch in refs.branches)


async def _repository(url: str, get: Get, revision: str = "", digests: bool = False) -> _Repository:
    url += f"/revision/{quote(revision, safe='')}" if revision else ""
    url += "?blobs=true" if digests else ""
    try:
        request = Request(url, "application/json", is_extra=digests)
        return await get.json(request, _Repository, "a repository on the Hub")
    except FetchFailed as failure:
        if failure.status == 401:
            problem = "it is missing or private, or gated; if you have access, add it to `exclude`"
            raise FetchFailed(url, f"HTTP 401: {problem}", 401) from None
        raise


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
