"""The repositories that Composer would ask before Packagist, and the project's own vendor."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json, read_text
from fetcher.manifests import builds
from fetcher.manifests.base import Installer, Project
from fetcher.manifests.found import first_reason
from fetcher.manifests.privacy import own_heads, unproven
from policies.items.coverage import Reason
from policies.items.item import Item

_IN_A_BUILD = r"composer(?:\.phar)? config (?:-\S+ +)*repo(?:s|sitories)?\.\S+ +(composer) +"
_OWN_VENDOR = re.compile(r'"name"\s*:\s*"([\w.-]+)\\?/')


class Repository(Struct, frozen=True):
    type: str = ""
    url: str = ""


class ComposerJson(Struct, rename="kebab"):
    """PHP writes an empty table as `[]`, and `false` switches a repository off."""

    name: str = ""
    require: dict[str, str] | list[str] = field(default_factory=list)
    require_dev: dict[str, str] | list[str] = field(default_factory=list)
    repositories: dict[str, Repository | bool] | list[Repository | bool] = field(
        default_factory=list
    )


def parse(text: str, name: str) -> ComposerJson:
    return convert(parse_json(text, name), ComposerJson, name)


def repositories_in(settings: ComposerJson) -> Iterator[Repository]:
    given = settings.repositories
    for each in given.values() if isinstance(given, dict) else given:
        if isinstance(each, Repository) and each.type:
            yield each


class ComposerInstaller(Installer):
    def own_name_reason(self, item: Item) -> Reason | None:
        if (vendor := item.name.partition("/")[0]) in self._vendors:
            return unproven("under the project's own vendor name", f"pkg:composer/{vendor}/*")
        return None

    @cached_property
    def _vendors(self) -> set[str]:
        names = (_OWN_VENDOR.search(text) for _, text in self.project.texts("composer.json"))
        return {name[1].lower() for name in names if name} | own_heads("composer", self.project)

    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        return self._of_other_repositories

    @cached_property
    def _of_other_repositories(self) -> Reason | None:
        """Composer stops at the first repository that has a name, so each may hold any."""
        added = self.project.once(added_by_builds)
        reasons = [self.index.skip_reason(each.url, file, True) for each, file in added]
        for file, text in (*self.project.texts("composer.json"), *users_settings()):
            try:
                found = list(repositories_in(parse(text, file)))
            except InputError:
                found = [Repository(url="an unreadable file")]
            reasons += [self.index.skip_reason(e.url or e.type, file, True) for e in found]
        return first_reason(reasons)


def added_by_builds(project: Project) -> list[tuple[Repository, str]]:
    """Each with the file that adds it."""
    found = builds.addresses(_IN_A_BUILD, project)
    return [(Repository("composer", each.value), each.file) for each in found]


def users_settings() -> Iterator[tuple[str, str]]:
    usual = (Path.home() / ".composer", Path.home() / ".config/composer")
    for folder in [Path(home)] if (home := os.environ.get("COMPOSER_HOME")) else usual:
        if (path := folder / "config.json").is_file():
            yield "Composer's configuration", read_text(path, path.name, "replace")
