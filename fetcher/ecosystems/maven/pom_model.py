"""A pom.xml with what it inherits from those of its parents that are in the project."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.syntax.located_xml import parse_xml, text_of

_FILE = "pom.xml"
_PROPERTY = re.compile(r"\$\{([^${}]+)}")
_MOST_ROUNDS = 20
_LONGEST = 1000


class Pom(NamedTuple):
    lineage: list[Element]  # its own <project>, then each parent's
    properties: list[dict[str, Element]]  # those of each of them
    built_in: dict[str, str]

    def resolve(self, text: str, used: list[Element] | None = None) -> str:
        """A property that is not at hand stays as it is written. `used` collects the others."""

        def value(match: re.Match[str]) -> str:
            element = next((each[match[1]] for each in self.properties if match[1] in each), None)
            if element is None or match[1] in self.built_in:
                return self.built_in.get(match[1], match[0])[:_LONGEST]
            if used is not None:
                used.append(element)
            return text_of(element, ".")[:_LONGEST]

        for _ in range(_MOST_ROUNDS):
            before = text
            if "${" in text and len(text) <= _LONGEST:
                text = _PROPERTY.sub(value, text)
            if text == before:
                break
        return text

    def within(self, profile: Element, level: int = 0) -> "Pom":
        """With a profile of `lineage[level]` on. A nearer pom's properties still come first."""
        properties = [*self.properties]
        properties[level] = properties[level] | _properties(profile)
        return self._replace(properties=properties)


def load(path: Path, project: Project) -> Pom:
    paths = [path]
    while (parent := _parent(paths[-1], project)) and parent not in paths:
        paths.append(parent)
    return of_lineage([project.once(_parse, each) for each in paths])


def of_lineage(lineage: list[Element]) -> Pom:
    built_in = {}
    for tag in ("groupId", "artifactId", "version"):
        of_parent = text_of(lineage[0], f"parent/{tag}")
        for prefix in ("project.", "pom."):
            built_in[f"{prefix}{tag}"] = _inherited(lineage[0], tag)
        for prefix in ("project.parent.", "parent."):
            built_in[f"{prefix}{tag}"] = of_parent
    pom = Pom(lineage, [*map(_properties, lineage)], built_in)
    for level, root in enumerate(lineage):
        for profile in reversed(holders(root)[:-1]):
            pom = pom.within(profile, level)
    return pom


def holders(root: Element) -> list[Element]:
    """The profiles that are on by default, and the pom itself, in order of precedence."""
    profiles = reversed(root.findall("profiles/profile"))
    return [*(e for e in profiles if text_of(e, "activation/activeByDefault") == "true"), root]


def own_modules(project: Project) -> dict[str, Path]:
    """Every pom in the project, by its `group/artifact`."""
    modules = {}
    for (group, artifact, _), path in project.once(_readable).items():
        modules[f"{group}/{artifact}"] = path
        with suppress(InputError):
            modules[project.once(load, path).resolve(f"{group}/{artifact}")] = path
    return modules


def _readable(project: Project) -> dict[tuple[str, ...], Path]:
    found: dict[tuple[str, ...], Path] = {}
    for name in project.files:
        if name.rpartition("/")[2].lower() == _FILE:
            with suppress(InputError):  # it is reported when its own turn comes
                root = project.once(_parse, project.root / name)
                found[(*_coordinates(root), _inherited(root, "version"))] = project.root / name
    return found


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


def _properties(holder: Element) -> dict[str, Element]:
    return {each.tag: each for each in holder.iterfind("properties/*")}
