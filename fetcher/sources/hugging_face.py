"""A model or a data set on the Hugging Face Hub: its revision, its successor and its licence."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, RateLimited
from fetcher.sources.base import Get
from fetcher.sources.listing import UNREAD, with_remark
from fetcher.web.messages import Request
from policies.items.facts import Facts, Notice
from policies.items.item import HUB, Item

_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_COMMIT = re.compile(r"[0-9a-f]{7,40}")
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
    def new_version(self) -> object:
        """As the card has it: a name, an address, or a list of them."""
        return (self.card_data or {}).get("new_version")

    @property
    def successor(self) -> str | None:
        named = next(iter(_as_list(self.new_version)), None)
        name = named.strip().removeprefix(f"{HUB}/") if isinstance(named, str) else ""
        return name if _NAME.fullmatch(name) and name.lower() != self.id.lower() else None


async def read(item: Item, get: Get) -> Facts:
    url = f"{HUB}/api/{'datasets' if item.kind == 'dataset' else 'models'}/{quote(item.name)}"
    repository = await _repository(url, get)
    pin = item.pinned_version if item.pinned_version not in (item.identity, "main") else None
    facts = Facts(
        latest=repository.sha,
        listed=True,
        notices=tuple(_notices(repository, url)),
        latest_license=repository.licence,
        gated=None if repository.gated is None else bool(repository.gated),
    )
    # The Hub gives the licence as it is now. A pin that follows the head has none of its own.
    if pin:
        facts = await _with_revision(facts, pin, repository, url, get)
    # The Hub keeps the names from before repositories had owners, such as `gpt2`.
    if "/" in item.name and repository.id.lower() != item.name.lower():
        return with_remark(facts, f"how long the old name will work: it is now {repository.id}")
    return facts


def _notices(repository: _Repository, url: str) -> Iterator[Notice]:
    if successor := repository.successor:
        # `ledger verify` looks for the quote in the stored answer.
        what = f'"new_version":{json.dumps(repository.new_version, ensure_ascii=False)}'
        yield Notice(what=what, source_url=url, state="superseded", replacement=successor)
    if repository.disabled:
        yield Notice(what="disabled", source_url=url, state="disabled")


async def _with_revision(facts: Facts, pin: str, head: _Repository, url: str, get: Get) -> Facts:
    """With the pinned revision's licence, and whether the head is newer."""
    is_commit = _COMMIT.fullmatch(pin.lower())
    try:
        commit = pin.lower() if is_commit else (await _repository(url, get, pin)).sha
    except (FetchFailed, RateLimited) as failure:
        return replace(facts, gaps=(f"the revision {pin} could not be read: {failure}",))
    if head.sha.startswith(commit):
        return replace(facts, license=head.licence)
    try:
        if not is_commit and await _is_a_branch(url, pin, get):
            return facts
    except UNREAD as failure:
        remark = f"whether {pin} is a branch, which nothing is newer than: {failure}"
        facts = with_remark(facts, remark)
    try:
        pinned = await _repository(url, get, commit, digests=True)
        facts = replace(facts, license=pinned.licence)
        latest = await _repository(url, get, head.sha, digests=True)
    except UNREAD as failure:
        remark = f"whether more than its card has changed: {failure}"
        return with_remark(replace(facts, newer=True), remark)
    files = pinned.contents
    has_same_files = files and all(files.values()) and files == latest.contents
    return replace(facts, newer=not has_same_files)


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
