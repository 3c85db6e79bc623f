"""The version that a parent or a BOM manages, read from their POMs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetcher.base.errors import FetchFailed, InputError
from fetcher.documents.base import UnexpectedDocument
from fetcher.ecosystems.maven import hosts, pom_model
from fetcher.ecosystems.maven.pom_model import Pom
from fetcher.manifests.syntax.located_xml import parse_xml, text_of
from fetcher.sources import listing
from fetcher.sources.base import Get
from fetcher.web.messages import Request, Response
from policies.items.item import Item, Managed
from policies.versions.maven import maven
from policies.versions.schemes import ascending

MOST_POMS = 300
_MOST_PARENTS = 20
_ENTRIES = "dependencyManagement/dependencies/dependency"


class ManagedVersion(NamedTuple):
    version: str
    by: str | None  # the parent or BOM that the project names; None if the project's property


class _Table(NamedTuple):
    """Each version comes with whether one of the project's properties set it."""

    versions: dict[str, tuple[str, bool]]
    imports: dict[str, tuple[str, bool]]  # in order of precedence


def root_of(response: Response, tag: str, expected: str) -> Element:
    try:
        return parse_xml(response.text().lstrip(), response.url, tag)
    except InputError as error:
        raise UnexpectedDocument(f"the answer is not {expected}") from error


def pom_url(repository: str, name: str, version: str) -> str:
    group, _, artifact = name.rpartition("/")
    file = f"{artifact}-{version}.pom"
    return listing.address(repository, *group.split("."), artifact, version, file)


async def managed_version(item: Item, managed: Managed, get: Get) -> ManagedVersion | None:
    """None if every POM was read, and none of them manages it."""
    search = _Search(item, get)
    found = []
    inherited = _Table({}, {})
    if managed.parent:
        inherited = await search.table(managed.parent, managed.overrides)
    # What a parent lists goes before any import, and the project's imports before the parent's.
    if listed := inherited.versions.get(item.name):
        return ManagedVersion(listed[0], None if listed[1] else managed.parent)
    for bom in managed.boms:
        if listed := await search.within(bom, managed.overrides * (managed.tool == "spring")):
            found.append(ManagedVersion(listed[0], None if listed[1] else bom))
            if managed.tool != "gradle":  # which takes the highest
                return found[0]
    if found:
        highest = ascending(maven, {each.version for each in found})[-1]
        return next(each for each in found if each.version == highest)
    replaced = [bom.partition("@")[0] for bom in managed.boms]
    listed = await search.in_imports(inherited, replaced)
    return ManagedVersion(listed[0], None if listed[1] else managed.parent) if listed else None


class _Search:
    def __init__(self, item: Item, get: Get) -> None:
        self._item, self._get = item, get
        self._searched: set[str] = set()

    async def within(
        self, bom: str, overrides: tuple[tuple[str, str], ...] = ()
    ) -> tuple[str, bool] | None:
        if bom in self._searched:
            return None
        self._searched.add(bom)
        if len(self._searched) > MOST_POMS:
            raise FetchFailed(self._get.index_url, f"more than the limit of {MOST_POMS} BOMs")
        table = await self.table(bom, overrides)
        return table.versions.get(self._item.name) or await self.in_imports(table)

    async def in_imports(self, table: _Table, but: Sequence[str] = ()) -> tuple[str, bool] | None:
        for name, (version, is_overridden) in table.imports.items():
            if name not in but and (found := await self.within(f"{name}@{version}")):
                return found[0], is_overridden
        return None

    async def table(self, coordinates: str, overrides: tuple[tuple[str, str], ...]) -> _Table:
        lineage = [await self._read(*coordinates.split("@", 1))]
        while (parent := lineage[-1].find("parent")) is not None:
            if len(lineage) > _MOST_PARENTS:
                problem = f"{coordinates} has more than the limit of {_MOST_PARENTS} parents"
                raise FetchFailed(self._get.index_url, problem)
            name = f"{text_of(parent, 'groupId')}/{text_of(parent, 'artifactId')}"
            lineage.append(await self._read(name, text_of(parent, "version")))
        return _table(tuple(lineage), overrides)

    async def _read(self, name: str, version: str) -> Element:
        if "${" in name + version:
            problem = f"the BOM {name} {version} depends on a property that no POM sets"
            raise FetchFailed(self._get.index_url, problem)
        always, others = hosts.homes(self._item, name, self._get)
        failures = []
        for repository in (*always, *others):
            request = Request(pom_url(repository, name, version), at_index=True)
            try:
                return await self._get(request, _parse)
            except FetchFailed as failure:
                failures.append(failure)
        raise failures[0]


# Many libraries share each POM.
@lru_cache(maxsize=MOST_POMS)
def _parse(response: Response) -> Element:
    return root_of(response, "project", "a POM")


@lru_cache(maxsize=MOST_POMS)
def _table(lineage: tuple[Element, ...], overrides: tuple[tuple[str, str], ...]) -> _Table:
    own = {name: Element(name) for name, _ in overrides}
    for name, value in overrides:
        own[name].text = value
    pom = pom_model.of_lineage([*lineage])
    pom = Pom(pom.lineage, [own, *pom.properties], pom.built_in)
    table = _Table({}, {})
    for root in lineage:
        entries = (e for holder in pom_model.holders(root) for e in holder.iterfind(_ENTRIES))
        for entry in sorted(entries, key=lambda entry: bool(text_of(entry, "classifier"))):
            used: list[Element] = []
            name = pom.resolve(f"{text_of(entry, 'groupId')}/{text_of(entry, 'artifactId')}")
            if version := pom.resolve(text_of(entry, "version"), used):
                part = table.imports if text_of(entry, "scope") == "import" else table.versions
                part.setdefault(name, (version, any(own.get(e.tag) is e for e in used)))
    return table
