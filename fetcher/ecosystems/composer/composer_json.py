"""composer.json, where no composer.lock speaks for it."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from fetcher.ecosystems.composer.composer_lock import BRANCH
from fetcher.ecosystems.composer.installer import (
    Repository,
    added_by_builds,
    parse,
    repositories_in,
    users_settings,
)
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_GIT, FROM_PATH, OWN, Found, first_reason
from fetcher.manifests.syntax.located_json import key_line
from fetcher.settings.indexes import location_of
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.versions import schemes

_FILE = "composer.json"
# The names that the well-known open repositories serve, and Packagist does not.
_SERVED_BY = {
    "packages.drupal.org": r"drupal/(?!core\b|coder$)",
    "wpackagist.org": r"wpackagist-",
    "asset-packagist.org": r"(?:bower|npm)-asset/",
}
# Other packages provide these: they have no release.
_VIRTUAL = re.compile(r"[\w.-]+/[\w.-]+-implementation")


def read(path: Path, project: Project) -> Iterator[Found]:
    file, text = project.read(path)
    manifest = parse(text, file)
    repositories = [(each, file) for each in repositories_in(manifest)]
    for name, settings in users_settings():
        repositories += [(each, name) for each in repositories_in(parse(settings, name))]
    repositories += _of_its_hosts(manifest.name.lower(), path.parent, project)
    repositories += project.once(added_by_builds)
    local = {name for each in repositories for name in project.once(_in_path, *each)}
    for key, table in (("require", manifest.require), ("require-dev", manifest.require_dev)):
        for name, written in table.items() if isinstance(table, dict) else ():
            if "/" not in name or _VIRTUAL.fullmatch(name):  # PHP itself, or an extension
                continue
            written = written.partition(" as ")[0].strip()
            of_index = _index_reason(name.lower(), repositories, project)
            reason = FROM_PATH if name.lower() in local else _of_constraint(written)
            reason = project.first_of("composer", name.lower(), reason, of_index)
            exact = schemes.composer(written.lstrip("= "))
            add, version = (
                (project.pin, written.lstrip("= ")) if exact else (project.ranged, written)
            )
            place = Place(file, key_line(text, key, name))
            yield add("composer", name, version, place, reason, development=key == "require-dev")


def _of_its_hosts(own: str, folder: Path, project: Project) -> Iterator[tuple[Repository, str]]:
    """A project that takes this one from a path installs its needs from its own repositories."""
    above = (project.name_of(each / _FILE) for each in project.down_to(folder)[:-1])
    for file, text in project.readable(above):
        found = [(e, file) for e in repositories_in(parse(text, file))] if '"path"' in text else []
        if any(own in project.once(_in_path, *each) for each in found):
            yield from found


def _of_constraint(written: str) -> Reason | None:
    if written == "self.version":
        return OWN
    return BRANCH if re.fullmatch(r"dev-\S+|[\w.]+-dev(?:[#@]\w+)?", written) else None


def _in_path(repository: Repository, file: str, project: Project) -> set[str]:
    if repository.type != "path":
        return set()
    glob = project.name_of((project.root / file).parent / repository.url / _FILE)
    files = (name for name in project.files if fnmatchcase(name, glob))
    return {parse(text, name).name.lower() for name, text in project.readable(files)}


def _index_reason(
    name: str, repositories: list[tuple[Repository, str]], project: Project
) -> Reason | None:
    """Composer stops at the first repository that has a name, so each may hold any."""
    index, reasons = project.indexes["composer"], []
    for each, file in repositories:
        location = location_of(each.url).lower()
        served = _SERVED_BY.get(location.partition("/")[0])
        if served and re.match(served, name):
            return index.skip_reason(each.url, file)
        if each.type != "composer" and location.removesuffix(".git").endswith(name):
            return FROM_PATH if each.type == "path" else FROM_GIT
        if not project.once(_in_path, each, file):
            reasons.append(index.skip_reason(each.url or each.type, file, True))
    return first_reason(reasons)
