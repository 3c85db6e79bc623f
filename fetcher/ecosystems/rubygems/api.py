"""RubyGems: the gem's versions. A yanked one is just absent, so it is an unknown here."""

from msgspec import Struct

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources import deps_dev
from fetcher.sources.base import Get, decode_json
from fetcher.sources.listing import PackageSystem, address, listed_facts, package_for, with_licences
from fetcher.web.messages import Request, Response
from policies.items.facts import Facts
from policies.items.item import Item
from policies.licences import licences
from policies.versions import schemes

_EXPECTED = "a list of this gem's versions"


class _Build(Struct):
    number: str
    created_at: str | None = None
    platform: str | None = "ruby"
    licenses: list[str | None] | str | None = None

    @property
    def licence(self) -> str | None:
        names = self.licenses if isinstance(self.licenses, list) else [self.licenses]
        return licences.stated_in_list(filter(None, names))


async def read(ecosystem: PackageSystem, item: Item, get: Get) -> Facts:
    url = address(f"{get.index_url}/api/v1/versions", f"{item.name}.json")
    builds = await get.shared(Request(url, "application/json", at_index=True), _parse)
    known = {build.number: build.licence for build in builds}
    releases = {b.number: schemes.Release(b.number, published=b.created_at) for b in builds}
    package = package_for(ecosystem, item, [*releases.values()])
    facts = await with_licences(listed_facts(package), package, known)
    return await deps_dev.with_advisories(facts, package, get, known)


def _parse(response: Response) -> list[_Build]:
    if builds := decode_json(response, list[_Build], _EXPECTED):
        # A release has a build for each platform. The plain one comes last, and so speaks for it.
        return sorted(builds, key=lambda build: build.platform == "ruby")
    raise UnexpectedDocument(f"the answer is not {_EXPECTED}")
