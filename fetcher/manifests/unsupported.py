"""Well-known files that name dependencies and have no reader. Each is listed as skipped."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests.base import Kind, Project, Reader
from fetcher.manifests.found import Found, skip
from policies.items.coverage import Reason
from policies.items.item import Place

_NO_READER = Reason("unsupported", "this kind of file is not read")
_NO_LOCKFILE = Reason("unsupported", "read only through a lockfile, and none was found")

# Whether a lockfile in a folder above speaks for a manifest; both are paths.
Covers = Callable[[Path, Path, Project], bool]


class _Unread(NamedTuple):
    reason: Reason
    locked_by: str  # files that speak for it, from its folder or from one above
    declares: str  # where the file has other uses too: what shows a dependency in it
    covers: Covers | None = None  # without one, any lockfile above does

    def read(self, path: Path, project: Project) -> Iterator[Found]:
        if self.applies(path, project):
            name = project.name_of(path)
            yield skip(name, self.reason, Place(name, 1))

    def applies(self, path: Path, project: Project) -> bool:
        """Whether the file declares dependencies, and no lockfile speaks for it."""
        folders = PurePosixPath(project.name_of(path).lower()).parents
        files = project.once(_by_lower_case)
        lockfiles = [each.format(stem=path.stem.lower()) for each in self.locked_by.split()]
        locks = (files.get(str(folder / lock)) for folder in folders for lock in lockfiles)
        if any(self._speaks_for(project.root / lock, path, project) for lock in locks if lock):
            return False
        return not self.declares or bool(re.search(self.declares, project.read(path, "replace")[1]))

    def _speaks_for(self, lock: Path, path: Path, project: Project) -> bool:
        beside = path.parent.parent if path.parent.name == "requirements" else path.parent
        try:
            is_beside = lock.parent in (path.parent, beside)
            return is_beside or not self.covers or self.covers(lock, path, project)
        except InputError:
            return False


def not_read(globs: str, locked_by: str = "", declares: str = "") -> Kind:
    """A kind of file that has no reader. Any kind that has one goes before it."""
    return Kind(globs, lambda: _Unread(_NO_READER, locked_by, declares).read, role="unsupported")


def needs_lockfile(
    globs: str, locked_by: str, declares: str = "", covers: Covers | None = None
) -> Kind:
    """A kind of file that is read only through its lockfile."""
    unread = _Unread(_NO_LOCKFILE, locked_by, declares, covers)
    return Kind(globs, lambda: unread.read, role="unsupported")


def unless_locked(
    globs: str,
    load: Callable[[], Reader],
    locked_by: str,
    declares: str = "",
    covers: Covers | None = None,
) -> Kind:
    """A kind of file with ranges, which is read only where no lockfile speaks for it."""
    unlocked = _Unread(_NO_LOCKFILE, locked_by, declares, covers)

    def read(path: Path, project: Project) -> Iterable[Found]:
        return load()(path, project) if unlocked.applies(path, project) else ()

    return Kind(globs, lambda: read, role="ranges")


def names_its_folder(lock: Path, path: Path, project: Project) -> bool:
    """A lockfile in a folder above may be another project's. A workspace's names its members."""
    folder = re.escape(folder_under(lock, path))
    return bool(re.search(rf"""(?:^|[\s"':]|\./){folder}/?["':\[\n]""", text_of(lock, project)))


def folder_under(lock: Path, path: Path) -> str:
    """The manifest's folder, from the lockfile's."""
    return Path(os.path.relpath(path.parent, lock.parent)).as_posix()


def text_of(path: Path, project: Project) -> str:
    return project.once(_text, path)


def _text(path: Path, project: Project) -> str:
    return project.read(path, errors="replace")[1]


def _by_lower_case(project: Project) -> dict[str, str]:
    return {name.lower(): name for name in project.files}


KINDS = (
    # conda
    not_read("pixi.lock conda-lock.yml conda-lock.yaml"),
    not_read("pixi.toml", "pixi.lock"),
    # JavaScript
    not_read("deno.lock bower.json"),
    not_read("deno.json deno.jsonc", "deno.lock", r'"imports"'),
    # The JVM
    not_read("build.sbt plugins.sbt build.mill ivy.xml deps.edn project.clj maven_install.json"),
    # Chef, Puppet
    not_read("berksfile.lock puppetfile"),
    # Apple
    not_read("podfile.lock package.resolved cartfile.resolved mintfile"),
    not_read("podfile", "podfile.lock"),
    not_read("package.swift", "package.resolved", r"\.package\s*\("),
    not_read("cartfile", "cartfile.resolved"),
    # Erlang and its kin, Haskell, R, Julia, Perl, OCaml, Crystal, Elm, Lua
    not_read(
        "mix.lock rebar.lock stack.yaml.lock cabal.project.freeze renv.lock cpanfile.snapshot"
    ),
    not_read("mix.exs", "mix.lock"),
    not_read("rebar.config", "rebar.lock", r"\{deps\b"),
    not_read("gleam.toml shard.lock elm.json *.opam *.rockspec *.nimble"),
    not_read("*.cabal", "cabal.project.freeze stack.yaml.lock"),
    not_read("description", "renv.lock", r"(?m)^(?:Imports|Depends):"),
    not_read("manifest.toml", "", r"(?m)^\[\[deps\.|^git-tree-sha1|^packages = \["),
    not_read("project.toml", "manifest.toml", r"(?m)^\[deps]"),
    not_read("cpanfile", "cpanfile.snapshot"),
    not_read("shard.yml", "shard.lock"),
    # C and C++, Zig, Nix, Bazel, git
    not_read("conan.lock vcpkg.json build.zig.zon flake.lock module.bazel .gitmodules"),
    not_read("conanfile.txt conanfile.py", "conan.lock"),
    # Infrastructure, CI and tools
    not_read("helmfile.yaml helmfile.yaml.gotmpl"),
    not_read(
        "requirements.yml requirements.yaml", "", r"(?m)^(?:collections|roles|dependencies):|^- "
    ),
    not_read(
        ".circleci/config.yml bitbucket-pipelines.yml azure-pipelines.yml",
        "",
        r"(?m)^[\s-]*(?:image|container|orbs|services):",
    ),
    not_read("rust-toolchain.toml rust-toolchain", "", r"\d\.\d|\d{4}-"),
    not_read("brewfile .sdkmanrc *.cdx.xml *.spdx"),
)
