"""What a manifest's reader is given, and what it gives back."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from fetcher.settings import Settings
from fetcher.settings.indexes import Index
from policies.items import Item, Place, purl


class Skipped(Struct, frozen=True):
    name: str
    reason: str
    used_in: tuple[Place, ...] = ()


class Project:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root.resolve()
        self.pypi = Index("pypi", settings)
        self.npm = Index("npm", settings)
        # Files that another one includes under a private index -> why their pins are skipped.
        self.withheld: dict[str, str] = {}
        # What may hold pins and was not read, though the rest was: its place -> why.
        self.unread: dict[str, str] = {}

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()


Reader = Callable[[Path, Project], Iterator[Item | Skipped]]


def pin(purl_type: str, name: str, version: str, place: Place, direct: bool = True) -> Item:
    return Item(
        kind="package",
        identity=purl(purl_type, name),
        pinned_version=version,
        used_in=(place,),
        direct=direct,
        from_manifest=True,
    )
