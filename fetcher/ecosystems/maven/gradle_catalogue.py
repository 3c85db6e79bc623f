"""A Gradle version catalogue, such as gradle/libs.versions.toml."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import TomlLines, convert, parse_toml
from fetcher.ecosystems.maven.hosts import MARKER
from fetcher.ecosystems.maven.ranges import is_exact
from fetcher.manifests.base import Project
from policies.items.item import Place


class _Version(Struct):
    ref: str = ""
    strictly: str = ""
    require: str = ""
    prefer: str = ""


class _Entry(Struct):
    id: str = ""
    module: str = ""
    group: str = ""
    name: str = ""
    version: str | _Version = ""


class _File(Struct):
    versions: dict[str, str | _Version] = field(default_factory=dict)
    libraries: dict[str, str | _Entry] = field(default_factory=dict)
    plugins: dict[str, str | _Entry] = field(default_factory=dict)
    bundles: dict[str, list[str]] = field(default_factory=dict)


class Declared(NamedTuple):
    """A library, or the marker by which repositories know a plugin."""

    name: str  # group/artifact
    version: str  # empty if it is left to a platform
    place: Place


class Catalogue(NamedTuple):
    """Each key is an accessor without the catalogue's name, such as `plugins.android.lint`."""

    entries: dict[str, Declared]
    versions: dict[str, str]
    bundles: dict[str, list[str]]


def accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias).lower()


def marker(plugin: str) -> str:
    return f"{plugin}/{plugin}{MARKER}"


def chosen(strictly: str, require: str = "", prefer: str = "") -> str:
    """What Gradle takes of a rich version. `1.0!!` and `[1,2)!!1.5` are short for one."""
    bound, _, preferred = (strictly or require).partition("!!")
    return bound if is_exact(bound) else preferred or prefer or bound


def load(path: Path, project: Project) -> Catalogue:
    name, text = project.read(path)
    file, lines = convert(parse_toml(text, name), _File, name, toml=text), TomlLines(text)
    named = {accessor(alias): version for alias, version in file.versions.items()}

    def version_of(version: str | _Version, place: Place) -> str:
        if isinstance(version, _Version) and version.ref:
            if accessor(version.ref) not in named:
                raise FileError(place, f"[versions] has no {version.ref!r}")
            version = named[accessor(version.ref)]
        if isinstance(version, str):
            return chosen(version)
        return chosen(version.strictly, version.require, version.prefer)

    entries = {}
    for alias, entry in file.libraries.items():
        place = Place(name, lines.of("libraries", alias))
        if isinstance(entry, str):
            parts = entry.split(":")
            entry = _Entry(module=":".join(parts[:2]), version="".join(parts[2:3]))
        group, _, artifact = (entry.module or f"{entry.group}:{entry.name}").partition(":")
        if not (group and artifact):
            raise FileError(place, f"the library {alias!r} needs a group and a name")
        version = version_of(entry.version, place)
        entries[accessor(alias)] = Declared(f"{group}/{artifact}", version, place)
    for alias, entry in file.plugins.items():
        place = Place(name, lines.of("plugins", alias))
        if isinstance(entry, str):
            entry = _Entry(id=entry.partition(":")[0], version=entry.partition(":")[2])
        if not entry.id:
            raise FileError(place, f"the plugin {alias!r} needs an id")
        version = version_of(entry.version, place)
        entries[f"plugins.{accessor(alias)}"] = Declared(marker(entry.id), version, place)
    return Catalogue(
        entries,
        {f"versions.{key}": version_of(each, Place(name, None)) for key, each in named.items()},
        {f"bundles.{accessor(key)}": [*map(accessor, each)] for key, each in file.bundles.items()},
    )
