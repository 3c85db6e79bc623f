"""composer.lock. The composer.json beside it tells which packages are direct."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.base.validation import convert
from fetcher.ecosystems.composer.installer import ComposerJson, Repository, parse, repositories_in
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_ADDRESS, FROM_GIT, FROM_PATH, Found, first_reason
from fetcher.manifests.graph import linked
from fetcher.manifests.syntax.located_json import parse_located
from fetcher.settings.indexes import Index
from policies.items.coverage import Reason
from policies.items.item import Place

BRANCH = Reason("unresolved", "follows a branch, and is no release")


class _Package(Struct, rename="kebab"):
    name: str
    version: str
    source: Repository | None = None
    dist: Repository | None = None
    require: dict[str, str] | list[str] = field(default_factory=list)
    notification_url: str | None = None  # where its index counts downloads

    @property
    def is_from_a_path(self) -> bool:
        return self.dist is not None and self.dist.type == "path"


class _Lock(Struct, rename="kebab"):
    packages: list[Any]
    packages_dev: list[Any] | None = None


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    lock = convert(parse_located(text, name), _Lock, name)
    entries = [
        (convert(entry, _Package, place), place, development)
        for development, listed in ((False, lock.packages), (True, lock.packages_dev or []))
        for entry in listed
        for place in [Place(name, getattr(entry, "line", None))]
    ]
    root, index = _root(path, project), project.indexes["composer"]
    repositories = list(repositories_in(root)) if root else []
    direct = {*root.require, *root.require_dev} if root else {each.name for each, _, _ in entries}
    direct.update(*(each.require for each, _, _ in entries if each.is_from_a_path))
    direct = set(map(str.lower, direct))
    pins = []
    for package, place, development in entries:
        origin, reason = _origin(package, repositories, index)
        is_branch = package.version.startswith("dev-") or package.version.endswith("-dev")
        pin = project.pin(
            "composer",
            package.name,
            package.version,
            place,
            reason or (BRANCH if is_branch else None),
            direct=package.name.lower() in direct,
            development=development,
            source_url=index.proof(origin),
        )
        pins.append((package.name.lower(), pin))
    tables: list[tuple[str | None, object]] = [(e.name.lower(), e.require) for e, _, _ in entries]
    tables += [(None, root.require), (None, root.require_dev)] if root else []
    asked = (
        (parent, child.lower(), wanted)
        for parent, table in tables
        if isinstance(table, dict)  # PHP writes an empty one as `[]`
        for child, wanted in table.items()
    )
    yield from linked(pins, asked, "composer")


def _root(lock: Path, project: Project) -> ComposerJson | None:
    """None if it cannot be read: the lockfile holds every pin without it."""
    try:
        name, text = project.read(lock.with_name("composer.json"))
        return parse(text, name)
    except InputError:
        return None


def _origin(
    package: _Package, repositories: list[Repository], index: Index
) -> tuple[str | None, Reason | None]:
    """The index that it came from, if that is known, and why it is not looked up."""
    if package.is_from_a_path:
        return None, FROM_PATH
    if package.notification_url:
        url = re.sub(r"/downloads(?:/%package%)?/?$", "", package.notification_url)
        return url, index.skip_reason(url)
    # Packagist always gives that address, so this is from a repository that the project names.
    others = [e.url for e in repositories if e.type == "composer" and not index.is_public(e.url)]
    in_git = {_repository(each.url) for each in repositories if each.type != "composer"}
    source = package.source
    if others and not (source and _repository(source.url) in in_git):
        if reason := first_reason(index.skip_reason(url, "composer.json") for url in others):
            return None, reason
        if declared := index.proof(others[0]):
            return declared, None
    return None, FROM_GIT if source else FROM_ADDRESS


def _repository(url: str) -> str:
    """Its owner and name, which its https and ssh addresses share."""
    return "/".join(re.split("[/:]", url.lower().rstrip("/").removesuffix(".git"))[-2:])
