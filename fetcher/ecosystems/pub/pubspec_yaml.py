"""A pubspec.yaml that has no lockfile, as is usual for a library."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from fetcher.base.validation import convert
from fetcher.ecosystems.pub import pubspec
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_GIT, FROM_PATH, OWN, Found
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.versions import schemes


class _Server(Struct):
    url: str = ""


class _Dependency(Struct):
    version: str = ""
    hosted: str | _Server = ""
    git: object = None
    path: str = ""
    sdk: str = ""


def read(path: Path, project: Project) -> Iterator[Found]:
    name, own = project.name_of(path), pubspec.load(path, project)
    folders = project.down_to(path.parent) if own.is_a_member else [path.parent]
    is_locked = any(project.name_of(each / "pubspec.lock") in project.files for each in folders)
    overrides, overridden_in = own.dependency_overrides, name
    if project.name_of(beside := path.with_name("pubspec_overrides.yaml")) in project.files:
        overrides = (
            pubspec.load(beside, project, may_be_empty=True).dependency_overrides or overrides
        )
        overridden_in = name if overrides is own.dependency_overrides else project.name_of(beside)
    for table in (own.dependencies, own.dev_dependencies, overrides):
        for package in pubspec.lines(table):
            if isinstance(table.get(package), dict) and table[package].get("git"):
                pubspec.note_from_git(
                    package, overridden_in if table is overrides else name, project
                )
    for table in (own.dependencies, own.dev_dependencies):
        for package, line in pubspec.lines(table).items():
            is_overridden = package in pubspec.lines(overrides)
            place = Place(name, line)
            if is_overridden:
                place = Place(overridden_in, overrides.key_lines[package])
            given = (overrides if is_overridden else table).get(package, "")
            entry = {"version": given} if isinstance(given, str) else given
            wanted = convert(entry, _Dependency, place, entry=package)
            reason = _skip_reason(package, wanted, path.parent, project)
            if is_locked:  # which may be older than a move to a private server
                project.first_of("pub", package, OWN, reason if wanted.hosted else None)
                continue
            make = project.pin if schemes.pub(wanted.version) else project.ranged
            development = table is own.dev_dependencies
            yield make("pub", package, str(wanted.version), place, reason, development=development)


def _skip_reason(name: str, wanted: _Dependency, folder: Path, project: Project) -> Reason | None:
    if wanted.sdk:
        return pubspec.FROM_SDK
    if wanted.git or wanted.path:
        return FROM_GIT if wanted.git else FROM_PATH
    if url := wanted.hosted if isinstance(wanted.hosted, str) else wanted.hosted.url:
        return project.indexes["pub"].skip_reason(url)
    if name in project.once(_built_here):
        return OWN
    return project.installer("pub").default_skip_reason(name, folder)


def _built_here(project: Project) -> set[str]:
    """An app that is not published may be named after a public package that it shows."""
    found = project.once(pubspec.every).values()
    return {each.name for each in found if each.is_a_member or each.publish_to != "none"}
