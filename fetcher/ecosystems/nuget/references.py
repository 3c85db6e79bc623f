"""The packages that a .NET project refers to, and the versions that its files give them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.ecosystems.nuget.msbuild import Build, Entry
from fetcher.ecosystems.nuget.properties import Properties, Value
from fetcher.manifests.base import Project
from policies.items.item import Place

_PROJECTS = (".csproj", ".fsproj", ".vbproj")
# A project that has one of these runs tests. A library for tests has none.
_TEST_RUNNERS = {"microsoft.net.test.sdk", "mstest", "mstest.sdk", "tunit", "xunit", "xunit.v3"}


class Reference(NamedTuple):
    name: str
    version: Value  # its text is empty if no file gives one
    places: tuple[Place, ...]
    development: bool = False


class References:
    """Where the build decides between conditions, each outcome is one that the project uses."""

    def __init__(self, path: Path, project: Project) -> None:
        self.build = Build(path, project)
        self.properties = self.build.properties
        tables: dict[str, dict[str, list[Entry]]] = {}
        for entry in self.build.entries():
            _apply(entry, tables.setdefault(entry.tag, {}), self.properties)
        self._central = tables.get("packageversion", {})
        self._own = tables.get("packagereference", {})
        self._global = tables.get("globalpackagereference", {})
        self.names = {*self._own, *self._global}  # in lower case
        # One under a condition is likely in a file that all projects share.
        always = {name for name, each in self._own.items() if any(e.is_certain for e in each)}
        always |= {name.lower() for name, _, _ in self.build.sdks}
        self.is_for_tests = self.properties.is_only("IsTestProject", "true") or (
            bool(always & _TEST_RUNNERS) and not self.properties.is_only("IsTestProject", "false")
        )

    def used(self) -> Iterator[Reference]:
        for name, version, place in self.build.sdks:
            if version:
                yield Reference(name, Value(version), (place,), True)
        for table in (self._own, self._global):
            for key, entries in table.items():
                for entry in entries:
                    is_private = entry.keys.get("privateassets", "").strip().lower() == "all"
                    development = self.is_for_tests or is_private or table is self._global
                    is_own = entry.keys.get("versionoverride") or entry.keys.get("version")
                    for versioned in [entry] if is_own else self._central.get(key, [entry]):
                        yield from self._references(entry, versioned, development)

    def central(self) -> Iterator[Reference]:
        for entries in self._central.values():
            for entry in entries:
                yield from self._references(entry, entry, False)

    def _references(self, entry: Entry, versioned: Entry, development: bool) -> Iterator[Reference]:
        written = versioned.keys.get("versionoverride") or versioned.keys.get("version", "")
        for version in self.properties.expand(written):
            places = tuple(dict.fromkeys((entry.place, versioned.place, *version.places)))
            # NuGet ignores case, so the central spelling keeps one package one item.
            yield Reference(versioned.keys["include"], version, places, development)


def _apply(entry: Entry, table: dict[str, list[Entry]], properties: Properties) -> None:
    action = next((key for key in ("include", "update", "remove") if key in entry.keys), "")
    written = entry.keys.get(action, "")
    lists = (written if each.text is None else each.text for each in properties.expand(written))
    for name in filter(None, (name.strip() for each in lists for name in each.split(";"))):
        earlier = table.get(key := name.lower(), [])
        if action == "include":
            table[key] = [*earlier, entry._replace(keys=entry.keys | {"include": name})]
        elif action == "update" and earlier:
            # One copy for each spelling of the version, or conditions would double them each time.
            updated = {
                (keys := each.keys | entry.keys).get("version"): each._replace(
                    keys=keys, place=entry.place if "version" in entry.keys else each.place
                )
                for each in earlier
            }
            table[key] = [*(() if entry.is_certain else earlier), *updated.values()]
        elif action == "remove" and entry.is_certain:
            table.pop(key, None)


def every(project: Project) -> dict[Path, References]:
    """Of each project file that can be read."""
    found = {}
    for path in (project.root / name for name in project.files if name.lower().endswith(_PROJECTS)):
        with suppress(InputError):
            found[path] = project.once(References, path)
    return found
