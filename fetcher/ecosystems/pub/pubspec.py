"""What a pubspec.yaml declares."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.base.validation import convert
from fetcher.manifests.base import Project
from fetcher.manifests.privacy import unproven
from fetcher.manifests.syntax.located_yaml import Table, parse_documents
from policies.items.coverage import Reason
from policies.items.item import purl

FROM_SDK = Reason("own", "comes with the SDK")


class Pubspec(Struct):
    name: str = ""
    publish_to: str = ""
    resolution: str = ""
    dependencies: Any = field(default_factory=dict)
    dev_dependencies: Any = field(default_factory=dict)
    dependency_overrides: Any = field(default_factory=dict)

    @property
    def is_a_member(self) -> bool:
        return self.resolution == "workspace"


class _Tables(Struct):
    dependencies: dict[str, Any] = field(default_factory=dict)
    dev_dependencies: dict[str, Any] = field(default_factory=dict)
    dependency_overrides: dict[str, Any] = field(default_factory=dict)


def load(path: Path, project: Project, may_be_empty: bool = False) -> Pubspec:
    name, text = project.read(path)
    if may_be_empty and not re.search(r"(?m)^[ \t]*[^#\s]", text):
        return Pubspec()
    document = parse_documents(text, name)[0]
    convert(document, _Tables, name)  # only checks them: a copy would lose their lines
    return convert(document, Pubspec, name)


def lines(table: object) -> dict[str, int]:
    """Of each name in a table of dependencies, also one with no value, which allows any release."""
    return table.key_lines if isinstance(table, Table) else {}


def note_from_git(package: str, file: str, project: Project) -> None:
    """It may be a fork or a private package, so another file's plain name for it needs proof."""
    identity = purl("pub", package)
    project.private_names.setdefault(identity, unproven(f"comes from git in {file}", identity))


def every(project: Project) -> dict[Path, Pubspec]:
    """The project's readable ones, by folder."""
    found = {}
    for name in project.files:
        if name.rpartition("/")[2] == "pubspec.yaml":
            with suppress(InputError):
                found[(project.root / name).parent] = load(project.root / name, project)
    return found
