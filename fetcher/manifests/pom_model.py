"""A pom.xml with what it inherits from those of its parents that are in the project."""

import re
from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetcher.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.syntax.located_xml import parse_xml, text_of

_FILE = "pom.xml"
_PROPERTY = re.compile(r"\$\{([^${}]+)}")
_MOST_ROUNDS = 20
_LONGEST = 1000


class Pom(NamedTuple):
    lineage: list[Element]  # its own <project>, then each parent's
    properties: MutableMapping[str, str]

    def resolve(self, text: str) -> str:
        """A property that is not at hand stays as it is written."""
        for _ in range(_MOST_ROUNDS):
            if "${" not in text or len(text) > _LONGEST:
                break
            text = _PROPERTY.sub(lambda m: self.properties.get(m[1], m[0])[:_LONGEST], text)
        return text

    def within(self, profile: Element) -> "Pom":
        return self._replace(properties=ChainMap(_properties(profile), self.properties))


def load(path: Path, project: Project) -> Pom:
    paths = [path]
    while (parent := _parent(paths[-1], project)) and parent not in paths:
        paths.append(parent)
    lineage = [project.once(_parse, each) for each in paths]
    properties: dict[str, str] = {}
    for root in reversed(lineage):
        properties |= _properties(root)
        for profile in root.iterfind("profiles/profile"):
            if text_of(profile, "activation/activeByDefault") == "true":
                properties |= _properties(profile)
    for tag in ("groupId", "artifactId", "version"):
        of_parent = text_of(lineage[0], f"parent/{tag}")
        for prefix in ("project.", "pom."):
            properties[f"{prefix}{tag}"] = _inherited(lineage[0], tag)
        for prefix in ("project.parent.", "parent."):
            properties[f"{prefix}{tag}"] = of_parent
    return Pom(lineage, properties)


def own_modules(project: Project) -> set[str]:
    """The `group/artifact` of every pom in the project."""
    modules = set()
    for (group, artifact, _), path in project.once(_readable).items():
        modules.add(f"{group}/{artifact}")
        with suppress(InputError):
            modules.add(project.once(load, path).resolve(f"{group}/{artifact}"))
    return modules


def _readable(project: Project) -> dict[tuple[str, ...], Path]:
    return {
        (*_coordinates(root), _inherited(root, "version")): path for path, root in _all(project)
    }


def _all(project: Project) -> Iterator[tuple[Path, Element]]:
    for name in project.files:
        if name.rpartition("/")[2].lower() == _FILE:
            with suppress(InputError):  # it is reported when its own turn comes
                yield project.root / name, project.once(_parse, project.root / name)


def _parent(path: Path, project: Project) -> Path | None:
    named = project.once(_parse, path).find("parent")
    if named is None:
        return None
    wanted = _coordinates(named)
    beside = path.parent / named.findtext("relativePath", "..").strip()
    for file in (beside, beside / _FILE):
        if project.holds(file) and file.is_file() and file.resolve() != path.resolve():
            # A parent that cannot be read may name a private repository, so its error stands.
            root = project.once(_parse, file.resolve())
            versions = text_of(named, "version"), _inherited(root, "version")
            is_same = len(set(versions)) == 1 or not versions[0] or "${" in "".join(versions)
            if _coordinates(root) == wanted and is_same:
                return file.resolve()
    return project.once(_readable).get((*wanted, text_of(named, "version")))


def _parse(path: Path, project: Project) -> Element:
    # Coordinates are ASCII, so the encoding that the file declares does not matter.
    name, text = project.read(path, errors="replace")
    return parse_xml(text, name, "project")


def _coordinates(element: Element) -> tuple[str, str]:
    return _inherited(element, "groupId"), text_of(element, "artifactId")


def _inherited(root: Element, tag: str) -> str:
    return text_of(root, tag) or text_of(root, f"parent/{tag}")


def _properties(holder: Element) -> dict[str, str]:
    return {each.tag: text_of(each, ".") for each in holder.iterfind("properties/*")}
