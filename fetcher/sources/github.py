"""What only GitHub's REST API says of a repository. Its quota is small, so this is best effort."""

from msgspec import Struct
from msgspec.structs import replace

from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import UNREAD, address, with_remark
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts, Notice
from policies.licences import licences

_REPOSITORIES = "https://api.github.com/repos"


class _Licence(Struct):
    spdx_id: str | None = None


class _Repository(Struct):
    full_name: str
    archived: bool
    license: _Licence | None = None


async def with_extras(facts: Facts, name: str, get: Get) -> Facts:
    try:
        repository = await read_repository(name, get)
    except UNREAD as failure:
        remark = f"cannot tell whether it is archived, renamed or relicensed: {failure}"
        # Silence must not lift an earlier notice.
        return with_remark(replace(facts, listed=False), remark)
    # The old name still works, so a new one is no deprecation.
    if repository.full_name.lower() != name.lower():
        facts = with_remark(facts, f"the repository is now named {repository.full_name}")
    archived = Notice(what="archived", state="archived", source_url=_url(name))
    return replace(
        facts,
        listed=True,
        notices=(archived,) if repository.archived else (),
        latest_license=repository.license and licences.stated(repository.license.spdx_id, None),
    )


async def read_repository(name: str, get: Get) -> _Repository:
    return await get(Request(_url(name), "application/vnd.github+json", is_extra=True), _parse)


def _url(name: str) -> str:
    return address(_REPOSITORIES, *name.split("/"))


def _parse(response: Response) -> _Repository:
    return decode_json(response, _Repository, "a repository's description")
