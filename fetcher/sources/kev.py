"""CISA's list of Known Exploited Vulnerabilities. It is read whole, so it learns no name."""

from functools import lru_cache

from msgspec import Struct, field

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import Get, decode_json
from fetcher.web.messages import Request, Response

# CISA's own copy on GitHub, a host that the catalogues of models need too.
URL = "https://raw.githubusercontent.com/cisagov/kev-data/develop/known_exploited_vulnerabilities.json"
REQUEST = Request(URL, "application/json", is_extra=True)


class _Entry(Struct, gc=False):
    cve: str = field(name="cveID")


class _Catalog(Struct):
    vulnerabilities: list[_Entry]


async def read(get: Get) -> frozenset[str]:
    """The ids of the CVEs."""
    return await get(REQUEST, _parse)


@lru_cache(maxsize=1)
def _parse(response: Response) -> frozenset[str]:
    entries = decode_json(response, _Catalog, "CISA's list").vulnerabilities
    if not entries:
        raise UnexpectedDocument("the list is empty")
    return frozenset(each.cve for each in entries)
