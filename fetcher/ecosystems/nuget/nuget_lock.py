"""NuGet's packages.lock.json."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from fetcher.base.validation import convert
from fetcher.ecosystems.nuget import references
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import OWN, Found
from fetcher.manifests.graph import Edge, linked
from fetcher.manifests.syntax.located_json import entries_of, parse_located


class _Entry(Struct):
    type: str
    resolved: str | None = None
    requested: str | None = None
    dependencies: dict[str, str] = field(default_factory=dict)


class _Lock(Struct):
    dependencies: dict[str, Any]  # by target framework


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    lock = parse_located(text, name)
    check_version(name, lock.get("version"), range(1, 4), "dotnet restore")
    of_feeds = project.installer("nuget").default_skip_reason
    owners = [e for at, e in project.once(references.every).items() if at.parent == path.parent]
    is_for_tests = bool(owners) and all(each.is_for_tests for each in owners)
    used = [reference for each in owners for reference in each.used()]
    tools = {e.name.lower() for e in used} - {e.name.lower() for e in used if not e.development}
    for table in convert(lock, _Lock, name).dependencies.values():
        pins = []
        asked: list[Edge[str]] = []
        for package, (entry, place) in entries_of(table, _Entry, name).items():
            kind = entry.type.lower()
            reason = OWN if kind == "project" else of_feeds(package, path.parent)
            pin = project.pin(
                "nuget",
                package,
                entry.resolved,
                place,
                reason,
                direct=kind == "direct",
                development=is_for_tests or package.lower() in tools,
            )
            pins.append((node := package.lower(), pin))
            asked += [(None, node, entry.requested)] if entry.requested else []
            asked += ((node, child.lower(), wanted) for child, wanted in entry.dependencies.items())
        yield from linked(pins, asked, "dotnet")
