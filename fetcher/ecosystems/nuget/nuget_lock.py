"""NuGet's packages.lock.json."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from fetcher.base.validation import convert
from fetcher.ecosystems.nuget.installer import nuget_skip_reason
from fetcher.manifests.base import OWN, Found, Project, check_version
from fetcher.manifests.syntax.located_json import entries_of, parse_located


class _Entry(Struct):
    type: str
    resolved: str | None = None


class _Lock(Struct):
    dependencies: dict[str, Any]  # by target framework


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    lock = parse_located(text, name)
    check_version(name, lock.get("version"), range(1, 4), "dotnet restore")
    for table in convert(lock, _Lock, name).dependencies.values():
        for package, (entry, place) in entries_of(table, _Entry, name).items():
            kind = entry.type.lower()
            skip_reason = (
                OWN if kind == "project" else nuget_skip_reason(package, path.parent, project)
            )
            yield project.pin(
                "nuget", package, entry.resolved, place, skip_reason, direct=kind == "direct"
            )
