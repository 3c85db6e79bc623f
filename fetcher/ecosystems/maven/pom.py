"""Maven's pom.xml: its parent, dependencies, plugins and extensions, in every profile."""

import re
from collections import ChainMap
from collections.abc import Container, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetcher.base.errors import FileError
from fetcher.ecosystems.maven import folders, pom_model
from fetcher.ecosystems.maven.installer import maven_pin, unknown_version
from fetcher.ecosystems.maven.pom_model import Pom
from fetcher.ecosystems.maven.ranges import is_exact
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_PATH, NOT_PINNED, OWN, SNAPSHOT, UNRESOLVED, Found
from fetcher.manifests.syntax.located_xml import line_of, text_of
from fetcher.settings.indexes import Configured
from policies.items.coverage import Reason
from policies.items.item import Managed, Place

_IN_THE_PROJECT = re.compile(r"file:(?:/*\$\{[\w.]*(?:basedir|Directory)}/|(?!/))([^$]+)")
_MANAGED = ("dependencyManagement/dependencies/dependency", "build/pluginManagement/plugins/plugin")
_LIBRARIES = ("parent", _MANAGED[0], "dependencies/dependency")
_PLUGINS = (_MANAGED[1], "build/plugins/plugin", "reporting/plugins/plugin")
_TOOLS = (
    *_PLUGINS,
    *(f"{plugin}/dependencies/dependency" for plugin in _PLUGINS),
    *(f"{plugin}//annotationProcessorPaths/*" for plugin in _PLUGINS),
    "build/extensions/extension",
)
_PROFILES = "profiles/profile"
_PLUGIN_GROUP = "org.apache.maven.plugins"


class _Entry(NamedTuple):
    """A dependency or a plugin, as one build of the pom sees it."""

    element: Element
    where: str
    defaults: Element  # the managed entry that fills in what it leaves out
    pom: Pom
    needs_other_profile: bool = False

    def value(self, tag: str, used: list[Element] | None = None) -> str:
        return self.pom.resolve(text_of(self.element, tag) or text_of(self.defaults, tag), used)


def read(path: Path, project: Project) -> Iterator[Found]:
    file, whole = project.name_of(path), project.once(pom_model.load, path)
    for_libraries = _repositories(whole, "repositories")
    for_tools = _repositories(whole, "pluginRepositories")
    managed = project.once(_managed_by, path)
    for entry, line in (*_declared(whole, managed), *_overridden(whole, managed)):
        place = Place(file, line)
        if not text_of(entry.element, "artifactId"):
            raise FileError(place, f"the <{entry.element.tag}> has no <artifactId>")
        name = _name(entry.element, entry.pom)
        version, scope = entry.value("version"), entry.value("scope")
        is_tool = entry.where in _TOOLS
        declared = (*for_libraries, *(for_tools if is_tool else ()))
        asked = [each for each in declared if _may_hold(each.url, name, file, project)]
        wanted: str | Managed = re.sub(r"^\[([^,]+)]$", r"\1", version)
        if not (version or is_tool):
            wanted = _left_to_others(entry, name, project)
        skip_reason = _skip_reason(name, wanted, scope, project)
        if entry.needs_other_profile:
            skip_reason = skip_reason or unknown_version("depends on which profiles go together")
        development = scope == "test" or is_tool
        yield maven_pin(project, name, wanted, place, skip_reason, asked, development=development)


def _may_hold(url: str, name: str, file: str, project: Project) -> bool:
    """A repository in a folder of the project's has only what lies there."""
    in_project = _IN_THE_PROJECT.fullmatch(url)
    bases = PurePosixPath(file).parents  # a parent POM's folder is one of these
    return not in_project or folders.may_hold([in_project[1]], name, bases, project)


def _imports(pom: Pom, nearer: Iterable[Element] = ()) -> dict[str, str]:
    """The version of each BOM that it imports, in order of precedence."""
    holders = (*nearer, *(each for root in pom.lineage for each in pom_model.holders(root)))
    imports: dict[str, str] = {}
    for element in (each for holder in holders for each in holder.iterfind(_MANAGED[0])):
        if text_of(element, "scope") == "import":
            imports.setdefault(_name(element, pom), pom.resolve(text_of(element, "version")))
    return imports


def _left_to_others(entry: _Entry, name: str, project: Project) -> str | Managed:
    """The version in a BOM of the project's own, or else the outside POMs that may give one."""
    # A dependency in a profile sees that profile's imports too.
    profiles = entry.pom.lineage[0].iterfind(_PROFILES)
    nearer = (each for each in profiles if entry.element in each.iterfind(entry.where))
    waiting, seen = [*_imports(entry.pom, nearer).items()], set()
    outside: dict[str, str] = {}
    while waiting:
        bom, version = waiting.pop(0)
        if not (path := project.once(pom_model.own_modules).get(bom)):
            outside.setdefault(bom, version)
        elif bom not in seen:
            seen.add(bom)
            own = project.once(pom_model.load, path)
            if (element := project.once(_managed_by, path).get(name)) is not None:
                # An outside POM that goes before it may manage the library too.
                is_first = not outside and entry.pom.lineage[-1].find("parent") is None
                return own.resolve(text_of(element, "version")) if is_first else ""
            if own.lineage[-1].find("parent") is not None:
                return ""  # that parent's entries would go between its own and its imports
            waiting[:0] = _imports(own).items()
    return _managed_outside(entry.pom, outside, project) or ""


def _managed_by(path: Path, project: Project) -> dict[str, Element]:
    pom = project.once(pom_model.load, path)
    return _managed(pom, pom.lineage)


def _managed_outside(pom: Pom, imports: dict[str, str], project: Project) -> Managed | None:
    """None if there is no such parent or BOM, or if one of them cannot be told or fetched."""
    parents = {
        _name(each, pom): pom.resolve(text_of(each, "version"))
        for each in pom.lineage[-1].iterfind("parent")
    }
    named = [*parents.items(), *imports.items()]
    if not named or any(
        _skip_reason(*each, "", project) or not is_exact(each[1]) for each in named
    ):
        return None
    poms = [f"{name}@{version}" for name, version in named]
    values = {key: pom.resolve(f"${{{key}}}") for each in pom.properties for key in each}
    overrides = (each for each in sorted(values.items()) if parents and _may_be_a_version(*each))
    return Managed(
        tool="maven",
        parent=poms[0] if parents else "",
        boms=tuple(poms[len(parents) :]),
        overrides=tuple(overrides),
    )


def _may_be_a_version(key: str, value: str) -> bool:
    """Modules that differ only in other properties, such as a port, share their items."""
    return "version" in key.lower() or bool(re.match(r"v?\d+\.\w", value))


def _declared(whole: Pom, managed: dict[str, Element]) -> Iterator[tuple[_Entry, int | None]]:
    root = whole.lineage[0]
    for holder in (root, *root.iterfind(_PROFILES)):
        for entry in _entries(holder, whole if holder is root else whole.within(holder), managed):
            yield entry, _line(entry.element)


def _overridden(whole: Pom, managed: dict[str, Element]) -> Iterator[tuple[_Entry, int | None]]:
    """Entries that get another version from a property: a module's own, or a profile's."""
    root, *parents = whole.lineage
    own = set(whole.properties[0].values())
    yield from _using(own, _in_effect([root], parents, whole, managed))
    switched = {e.tag for each in whole.lineage for e in each.iterfind(f"{_PROFILES}/properties/*")}
    for level, holder in enumerate(whole.lineage):
        for profile in holder.iterfind(_PROFILES):
            pom, changed = whole.within(profile, level), set(profile.iterfind("properties/*"))
            if holder is root:
                entries = _in_effect([profile], whole.lineage, pom, managed)
                yield from _using(changed, entries, switched)
                continue
            yield from _using(own, _in_effect([root], [profile], pom, managed))
            for entry, _ in _using(changed, _entries(root, pom, managed), switched):
                yield entry, _line(entry.element)


def _using(
    properties: set[Element], entries: Iterable[_Entry], switched: Container[str] = ()
) -> Iterator[tuple[_Entry, int | None]]:
    """Each with its property's line. `switched` names the properties that any profile sets."""
    for entry in entries if properties else ():
        used: list[Element] = []
        for tag in ("version", "artifactId", "groupId"):
            entry.value(tag, used)
        if causes := [each for each in used if each in properties]:
            # Such as a profile for the version and another for the `_2.13` of the name.
            is_open = any(each.tag in switched for each in used if each not in properties)
            yield entry._replace(needs_other_profile=is_open), line_of(causes[0])


def _in_effect(
    nearer: list[Element], holders: list[Element], pom: Pom, managed: dict[str, Element]
) -> Iterator[_Entry]:
    """The entries of `holders`, nearest first, that no nearer one gives another version."""
    replaced: set[tuple[str, str]] = set()
    for holder in (*nearer, *holders):
        entries = [(_name(each.element, pom), each) for each in _entries(holder, pom, managed)]
        for name, entry in entries if holder in holders else ():
            is_passed_on = (
                holder is pom.lineage[0] or text_of(entry.element, "inherited") != "false"
            )
            if is_passed_on and (name, entry.where) not in replaced:
                yield entry
        for name, entry in entries:
            if text_of(entry.element, "version"):
                replaced |= {(name, where) for where in (entry.where, *_MANAGED)}


def _entries(holder: Element, pom: Pom, managed: dict[str, Element]) -> Iterator[_Entry]:
    defaults = managed if holder in pom.lineage else ChainMap(_managed(pom, [holder]), managed)
    for where in (*_LIBRARIES, *_TOOLS):
        for element in holder.iterfind(where):
            yield _Entry(element, where, defaults.get(_name(element, pom), element), pom)


def _line(element: Element) -> int | None:
    return line_of(element.find("artifactId")) or line_of(element)


def _name(element: Element, pom: Pom) -> str:
    group = text_of(element, "groupId") or (_PLUGIN_GROUP if element.tag == "plugin" else "")
    return pom.resolve(f"{group}/{text_of(element, 'artifactId')}")


def _managed(pom: Pom, nearest_first: list[Element]) -> dict[str, Element]:
    """The entries that give a version to those that leave it out."""
    return {
        _name(element, pom): element
        for holder in reversed(nearest_first)
        for where in (*_MANAGED, "build/plugins/plugin")
        for element in holder.iterfind(where)
        if text_of(element, "version")
    }


def _repositories(pom: Pom, section: str) -> list[Configured]:
    return [
        Configured(pom.resolve(text_of(repository, "url")), f"<{section}>", is_extra=True)
        for root in pom.lineage
        for where in (f"{section}/*", f"profiles/profile/{section}/*")
        for repository in root.iterfind(where)
        if text_of(repository, "releases/enabled") != "false"
    ]


def _skip_reason(name: str, version: str | Managed, scope: str, project: Project) -> Reason | None:
    if name in project.once(pom_model.own_modules):
        return OWN
    if name == "org.eclipse.m2e/lifecycle-mapping":
        return Reason("own", "settings for Eclipse, which no repository holds")
    if scope == "system":
        return FROM_PATH
    if not version:
        return unknown_version("is left to a parent, a BOM or Maven itself")
    written = version if isinstance(version, str) else ""
    if "${" in name + written or "@" in written:
        return unknown_version(UNRESOLVED.text)
    if written in ("LATEST", "RELEASE"):
        return NOT_PINNED
    return SNAPSHOT if written.endswith("SNAPSHOT") else None
