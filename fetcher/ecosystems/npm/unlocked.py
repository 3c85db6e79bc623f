"""package.json, where no lockfile speaks for it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json
from fetcher.ecosystems.npm import bunfig, installer
from fetcher.manifests.base import Project
from fetcher.manifests.found import (
    FROM_ADDRESS,
    FROM_GIT,
    FROM_PATH,
    OWN,
    UNRESOLVED,
    Found,
    first_reason,
    from_elsewhere,
)
from fetcher.manifests.syntax.located_json import key_line
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.versions.schemes import semver

_FILE = "package.json"
_ALIAS = re.compile(r"npm:(@?[^@]+)(?:@(.*))?")
_PATH = re.compile(r"(?:file|link|portal):|\.|~?/")
_GIT = re.compile(
    r"git[+:@]|(?:ssh|github|gitlab|bitbucket|gist):|[\w.-]+/[\w.-]+(?:#|$)|.*\.git\b"
)
_Ranges = dict[str, str]


class _Workspace(Struct):
    """As package.json, pnpm-workspace.yaml and lerna.json declare one."""

    packages: list[str] | None = None
    catalog: dict[str, str | int | float] | None = None
    catalogs: dict[str, dict[str, str | int | float]] | None = None


class _Peer(Struct):
    optional: bool = False


class _Package(_Workspace, rename="camel"):
    name: str = ""
    dependencies: _Ranges | None = None
    optional_dependencies: _Ranges | None = None
    dev_dependencies: _Ranges | None = None
    peer_dependencies: _Ranges | None = None
    peer_dependencies_meta: dict[str, _Peer] = field(default_factory=dict)
    workspaces: list[str] | _Workspace | None = None
    packages: Any = None  # no key of npm's

    def tables(self) -> dict[str, _Ranges]:
        tables = {
            "dependencies": self.dependencies or {},
            "optionalDependencies": self.optional_dependencies or {},
            "devDependencies": self.dev_dependencies or {},
        }
        # A peer is installed unless it is optional, or another table says which release to take.
        settled = {name for table in tables.values() for name in table}
        settled |= {name for name, peer in self.peer_dependencies_meta.items() if peer.optional}
        peers = {k: v for k, v in (self.peer_dependencies or {}).items() if k not in settled}
        return tables | {"peerDependencies": peers}


def read(path: Path, project: Project) -> Iterator[Found]:
    file, text = project.read(path)
    package = convert(parse_json(text, file), _Package, file)
    folders = [each for each in project.down_to(path.parent) if project.holds(each)]
    own = {name for folder in folders for name in project.once(_own_names, folder)}
    workspaces = [each for folder in folders[::-1] for each in project.once(_workspaces, folder)]
    # With no lockfile, nothing tells which installer is used.
    registries = [
        project.once(installer.classic_registries, path.parent),
        project.once(installer.berry_registries, path.parent),
        project.once(bunfig.registries, path.parent),
        *(project.once(installer.pnpm_registries, folder) for folder in folders),
    ]
    for key, table in package.tables().items():
        for listed, written in table.items():
            name, written = listed, _from_catalog(listed, written.strip(), workspaces)
            if alias := _ALIAS.fullmatch(written):
                name, written = alias[1], alias[2] or ""
            reason = OWN if name in own and not alias else _origin(written)
            reason = project.first_of("npm", name, reason, _of_index(name, registries, project))
            exact = written.lstrip("=v")
            is_exact = semver(exact) and not exact.lower().endswith(".x")
            add, version = (project.pin, exact) if is_exact else (project.ranged, written)
            place = Place(file, key_line(text, key, listed))
            yield add("npm", name, version, place, reason, development=key == "devDependencies")


def _origin(written: str) -> Reason | None:
    if written.startswith(("workspace:", "catalog:")):
        return OWN if written.startswith("workspace:") else UNRESOLVED
    if _PATH.match(written):
        return FROM_PATH
    if _GIT.match(written):
        return FROM_GIT
    if written.startswith("jsr:"):
        return FROM_ADDRESS
    return from_elsewhere(written) if "://" in written or written.endswith(".tgz") else None


def _of_index(name: str, registries: list[installer.Registries], project: Project) -> Reason | None:
    configured = (each.get(name.partition("/")[0]) or each.get("") for each in registries)
    return first_reason(project.indexes["npm"].skip_reason(*each) for each in configured if each)


def _from_catalog(name: str, written: str, workspaces: list[_Workspace]) -> str:
    protocol, _, catalog = written.partition(":")
    for each in workspaces if protocol == "catalog" else ():
        catalogs = {"default": each.catalog or {}} | (each.catalogs or {})
        if name in (ranges := catalogs.get(catalog or "default", {})):
            return str(ranges[name])
    return written


def _package(path: Path, project: Project) -> _Package:
    """Empty if it cannot be read, which its own reading reports."""
    with suppress(InputError):
        name, text = project.read(path)
        return convert(parse_json(text, name), _Package, name)
    return _Package()


def _workspaces(folder: Path, project: Project) -> list[_Workspace]:
    top = project.once(_package, folder / _FILE)
    given = top.workspaces
    found = [
        given if isinstance(given, _Workspace) else _Workspace(given, top.catalog, top.catalogs)
    ]
    if (path := folder / "lerna.json").is_file():
        name, text = project.read(path)
        found.append(convert(parse_json(text, name), _Workspace, name))
    if (path := folder / "pnpm-workspace.yaml").is_file():
        from fetcher.manifests.syntax.located_yaml import parse_documents  # slow to import

        name, text = project.read(path)
        found += [convert(each, _Workspace, name) for each in parse_documents(text, name)]
    return found


def _own_names(folder: Path, project: Project) -> set[str]:
    """The package in that folder, and the members of its workspace."""
    globs = [glob for each in project.once(_workspaces, folder) for glob in each.packages or ()]
    wanted = [project.name_of(folder / glob / _FILE) for glob in globs if glob[:1] != "!"]
    left_out = [project.name_of(folder / glob[1:] / _FILE) for glob in globs if glob[:1] == "!"]
    members = [
        project.root / name
        for name in (project.files if wanted else ())
        if name.endswith(_FILE) and any(_is_in(name, glob) for glob in wanted)
        if not any(_is_in(name, glob) for glob in left_out)
    ]
    packages = (project.once(_package, path) for path in (folder / _FILE, *members))
    # An example may be named after the public package that it shows.
    return {e.name for e in packages if not any(e.name in table for table in e.tables().values())}


def _is_in(name: str, glob: str) -> bool:
    is_as_deep = "**" in glob or name.count("/") == glob.count("/")
    return is_as_deep and (fnmatchcase(name, glob) or fnmatchcase(name, glob.replace("**/", "")))
