"""An MSBuild project's properties and items, with those of the files that it imports."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetcher.ecosystems.nuget.properties import Properties
from fetcher.manifests.base import Project
from fetcher.manifests.syntax.located_xml import line_of, parse_xml
from policies.items.item import Place

CENTRAL = "Directory.Packages.props"

_ITEMS = ("packagereference", "packageversion", "globalpackagereference")
_FILE_ABOVE = re.compile(r"(?i)\$\(\[MSBuild]::Get(?:PathOf|DirectoryNameOf)FileAbove\(")
_EXISTS = re.compile(r"(?i)\s*Exists\s*\(\s*'[^']*'\s*\)\s*")
_FILE_NAME = re.compile(r"(?i)[\w.-]{1,200}\.(?:props|targets)\b")


class Entry(NamedTuple):
    """An item's element. Its attributes and children are in `keys`, by their lower case."""

    tag: str
    keys: dict[str, str]
    place: Place
    is_certain: bool  # no condition on it is left to the build


class Build:
    """Properties come first, in the order of the files, and items see their last values."""

    def __init__(self, path: Path, project: Project) -> None:
        self._project = project
        self.properties = Properties()
        self.files: list[Path] = []
        self.sdks: list[tuple[str, str, Place]] = []  # those with a version are packages
        self._items: list[tuple[Element, Path, str, bool]] = []  # with their groups' conditions
        self.properties.fix("MSBuildProjectName", path.stem)
        self.properties.fix("MSBuildProjectExtension", path.suffix)
        self.properties.fix("MSBuildProjectDirectory", str(path.parent))
        for name in ("Directory.Build.props", CENTRAL):
            self._import(self._nearest(name, path.parent))
        self._import(path)
        self._import(self._nearest("Directory.Build.targets", path.parent))

    def entries(self) -> Iterator[Entry]:
        for element, file, of_group, is_certain in self._items:
            holds = set(map(self.properties.holds, (of_group, element.get("Condition", ""))))
            if False not in holds:
                is_certain &= None not in holds
                keys = {child.tag.lower(): child.text or "" for child in element}
                keys |= {key.lower(): text for key, text in element.attrib.items()}
                yield Entry(element.tag.lower(), keys, self._place(element, file), is_certain)

    def _import(self, path: Path | None, is_certain: bool = True) -> None:
        if path and path not in self.files:
            self.files.append(path)
            root = self._project.once(_parse, path)
            for sdk in root.get("Sdk", "").split(";"):
                name, _, version = sdk.strip().partition("/")
                self.sdks.append((name, version, self._place(root, path)))
            self._walk(root, path, is_certain)

    def _walk(self, parent: Element, file: Path, is_certain: bool) -> None:
        for element in parent:
            self.properties.fix("MSBuildThisFileDirectory", f"{file.parent}/")
            condition, place = element.get("Condition", ""), self._place(element, file)
            if element.tag == "ItemGroup":
                packages = (each for each in element if each.tag.lower() in _ITEMS)
                self._items += ((each, file, condition, is_certain) for each in packages)
                continue
            # A file that is there to be imported meets its `Exists(…)`.
            is_met = element.tag == "Import" and _EXISTS.fullmatch(condition)
            assigned = element.tag if parent.tag == "PropertyGroup" else ""
            holds = True if is_met else self.properties.holds(condition, assigned)
            if holds is False:
                continue
            always = bool(is_certain and holds)
            if assigned:
                self.properties.assign(assigned, element.text or "", place, always)
            elif element.tag in ("PropertyGroup", "ImportGroup", "Choose"):
                self._walk(element, file, always)
            elif element.tag in ("When", "Otherwise"):
                self._walk(element, file, always)
                if holds:
                    break
                is_certain = False
            elif element.tag == "Sdk":
                self.sdks.append((element.get("Name", ""), element.get("Version", ""), place))
            elif element.tag == "Import":
                for path in self._imported(element.get("Project", ""), file):
                    self._import(path, always)

    def _imported(self, written: str, file: Path) -> Iterator[Path | None]:
        if _FILE_ABOVE.search(written):
            for name in _FILE_NAME.findall(written)[-1:] or [file.name]:
                yield self._nearest(name, file.parent.parent if name == file.name else file.parent)
            return
        for text in filter(None, (each.text for each in self.properties.expand(written))):
            yield self._own(Path(os.path.normpath(file.parent / text.replace("\\", "/"))))

    def _nearest(self, name: str, folder: Path) -> Path | None:
        found = (self._own(each / name) for each in (folder, *folder.parents))
        return next(filter(None, found), None)

    def _own(self, path: Path) -> Path | None:
        """Windows takes a name in any case."""
        return self._project.once(_by_lower_case).get(str(path).lower())

    def _place(self, element: Element, file: Path) -> Place:
        return Place(self._project.once(_name, file), line_of(element))


def _name(path: Path, project: Project) -> str:
    return project.name_of(path)


def _parse(path: Path, project: Project) -> Element:
    name, text = project.read(path, errors="replace")  # older ones are in a Windows code page
    return parse_xml(text, name, "Project")


def _by_lower_case(project: Project) -> dict[str, Path]:
    names = (name for name in project.files if name.lower().endswith(("props", "targets", "proj")))
    return {str(project.root / name).lower(): project.root / name for name in names}
