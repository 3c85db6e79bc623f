"""A .csproj, .fsproj or .vbproj file, and Directory.Packages.props."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from fetcher.ecosystems.nuget import references, target_framework, version_range
from fetcher.ecosystems.nuget.properties import Value
from fetcher.ecosystems.nuget.references import Reference, References
from fetcher.manifests.base import Project
from fetcher.manifests.found import NO_VERSION, OWN, UNRESOLVED, Found, first_reason
from fetcher.settings.indexes import NOT_IN_THE_FILE
from policies.items.coverage import Reason
from policies.items.item import Item, Place

_FEEDS = ("RestoreSources", "RestoreAdditionalProjectSources")


def read(path: Path, project: Project) -> Iterator[Found]:
    own = project.once(References, path)
    project.opened.update(map(project.name_of, own.build.files))
    locked = _locked(path, project)
    for reference in own.used():
        if f'"{reference.name.lower()}"' not in locked:
            yield _found(reference, own, path.parent, project)
    yield from target_framework.read(own, project.name_of(path))


def read_central(path: Path, project: Project) -> Iterator[Found]:
    """Only what no project refers to. Such a version may still pin an indirect dependency."""
    own = project.once(References, path)
    project.opened.update(map(project.name_of, own.build.files))
    users = {at: e for at, e in project.once(references.every).items() if path in e.build.files}
    if users and all(_locked(at, project) for at in users):
        return
    used = {name for each in users.values() for name in each.names}
    for reference in (*own.central(), *(() if users else own.used())):
        if reference.name.lower() not in used and reference.places[0].path == project.name_of(path):
            found = _found(reference, own, path.parent, project)
            yield replace(found, direct=not users) if isinstance(found, Item) else found


def tool(name: str, version: str, place: Place, folder: Path, project: Project) -> Found:
    """A package that helps to build, and that no project file refers to."""
    reference = Reference(name, Value(version), (place,), development=True)
    return _found(reference, None, folder, project)


def _locked(path: Path, project: Project) -> str:
    """The text of the project's lockfile, in lower case. Any other folder's is another's."""
    for name in (f"packages.{path.stem.replace(' ', '_')}.lock.json", "packages.lock.json"):
        if project.name_of(lock := path.with_name(name)) in project.once(_lockfiles):
            return "".join(text for _, text in project.readable([project.name_of(lock)])).lower()
    return ""


def _lockfiles(project: Project) -> set[str]:
    return {name for name in project.files if name.endswith(".lock.json")}


def _found(reference: Reference, own: References | None, folder: Path, project: Project) -> Found:
    name, (written, _), places, development = reference
    of_feeds = project.installer("nuget").default_skip_reason(name, folder)
    reason = first_reason([of_feeds, *(_of_added_feeds(own, project) if own else ())])
    if name.lower() in project.once(_built_here):
        reason = OWN
    if not written:
        missing = UNRESOLVED if written is None else NO_VERSION
        reason = project.first_of("nuget", name, OWN if reason is OWN else missing, reason)
        return project.pin("nuget", name, None, places[0], reason)
    version = version_range.exact(written)
    make = project.pin if version else project.ranged
    found = make("nuget", name, version or written, places[0], reason, development=development)
    return replace(found, used_in=places) if isinstance(found, Item) else found


def _of_added_feeds(own: References, project: Project) -> Iterator[Reason | None]:
    for text, places in (value for name in _FEEDS for value in own.properties[name]):
        for url in [NOT_IN_THE_FILE] if text is None else re.findall(r"[^\s;]+", text):
            yield project.indexes["nuget"].skip_reason(url, places[0].path, True)


def _built_here(project: Project) -> set[str]:
    """A sample or a test may be named after the public package that it shows."""
    names: set[str] = set()
    for path, each in project.once(references.every).items():
        given = each.properties["PackageId"] or each.properties["AssemblyName"]
        is_a_program = each.properties.is_only("OutputType", "Exe") or each.is_for_tests
        if not (is_a_program or each.properties.is_only("IsPackable", "false")):
            names.update(name.lower() for name in [v.text for v in given if v.text] or [path.stem])
    return names
