"""What an ecosystem's folder declares."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fetcher.manifests.base import PackageType
from fetcher.sources.base import Get, Question, Source
from fetcher.sources.listing import PackageSystem, Unsatisfied
from policies.items.facts import Facts
from policies.items.item import Item

ReadPackage = Callable[[PackageSystem, Item, Get], Awaitable[Facts]]

ADVISORY_HOSTS = ("https://api.deps.dev", "https://api.osv.dev")


class KnownRelease(NamedTuple):
    """What `freshness doctor` asks the index about."""

    source: str
    name: str
    version: str
    state: str  # such as "is yanked"
    holds: Callable[[Facts], bool] = lambda facts: facts.listed and bool(facts.notices)


@dataclass(frozen=True, kw_only=True, eq=False)
class Ecosystem(PackageType, PackageSystem):
    """One kind of package: its files (`PackageType`), its versions (`PackageSystem`), its index."""

    read: Callable[[], ReadPackage]  # imports the index's reader, which a scan does not need
    usual_cost: int  # in requests
    known_release: KnownRelease
    more_questions: tuple[Question, ...] = ()
    can_reuse: bool = True  # False if its facts rest on more than its evidence, such as a 404
    other_hosts: tuple[str, ...] = ADVISORY_HOSTS  # which its index's answers may lead to
    gives_severity: bool = True  # False if its advisories come with none, which OSV then gives
    # The start of the names that a declared index may serve privately.
    private_prefixes: tuple[str, ...] = ()

    @cached_property
    def source(self) -> Source:
        async def read(item: Item, get: Get) -> Facts:
            try:
                return await self.read()(self, item, get)
            except Unsatisfied as why:
                return Facts(gaps=(str(why),))

        return Source(read, self.usual_cost, self.can_reuse, self.other_hosts)
