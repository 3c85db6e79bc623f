"""Well-known files that name dependencies and have no reader. Each is listed as skipped."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests.base import Found, Project, skip
from policies.items.coverage import Reason
from policies.items.item import Place

NO_READER = Reason("unsupported", "this kind of file is not read")
_NO_LOCKFILE = Reason("unsupported", "read only through a lockfile, and none was found")


class _Kind(NamedTuple):
    globs: str
    locked_by: str = ""  # files that speak for it, from its folder or from one above
    declares: str = ""  # where the file has other uses too: what shows a dependency in it


_PYTHON_LOCKS = "uv.lock poetry.lock pdm.lock pipfile.lock pylock.toml"
_READ_THROUGH_A_LOCKFILE = (
    _Kind(
        "package.json",
        "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb",
        r'(?i)dependencies"\s*:\s*\{\s*"',
    ),
    _Kind("cargo.toml", "cargo.lock", r"(?m)^\[.*dependencies(?:\.|][^\[]*?^[\w-]+ *[=.])"),
    _Kind("gemfile gems.rb", "gemfile.lock gems.locked"),
    _Kind("*.gemspec", "gemfile.lock gems.locked", r"_dependency\b"),
    _Kind("pipfile", "pipfile.lock"),
    _Kind("*requirements*.in requirements/*.in", "{stem}.txt requirements.txt"),
    _Kind("setup.py setup.cfg", f"{_PYTHON_LOCKS} requirements.txt", r"install_requires\W+\w"),
    _Kind("*.csproj *.fsproj *.vbproj", "packages.lock.json", r"<PackageReference\b"),
    _Kind("directory.packages.props", "packages.lock.json"),
)
_NOT_READ = (
    # Python and conda
    _Kind("pdm.lock *.py.lock pixi.lock conda-lock.yml conda-lock.yaml"),
    _Kind("pixi.toml", "pixi.lock"),
    _Kind("environment*.yml environment*.yaml conda*.yml conda*.yaml", "", r"(?m)^dependencies:"),
    _Kind("runtime.txt", "", r"(?i)^\W*[a-z]+-\d"),
    # JavaScript
    _Kind("bun.lock bun.lockb deno.lock bower.json"),
    _Kind("deno.json deno.jsonc", "deno.lock", r'"imports"'),
    # The JVM
    _Kind("build.gradle build.gradle.kts", "", r"\b(?:dependencies|plugins)\s*\{|\bapply\b"),
    _Kind("*gradle.lockfile *.versions.toml gradle-wrapper.properties maven-wrapper.properties"),
    _Kind("build.sbt plugins.sbt build.mill ivy.xml deps.edn project.clj maven_install.json"),
    # .NET, PHP, Go, Ruby
    _Kind("paket.lock packages.config dotnet-tools.json composer.lock gopkg.lock glide.lock"),
    _Kind("paket.dependencies", "paket.lock"),
    _Kind("composer.json", "composer.lock", r'"require(?:-dev)?"'),
    _Kind("berksfile.lock puppetfile"),
    # Apple, Dart
    _Kind("podfile.lock package.resolved cartfile.resolved mintfile pubspec.lock"),
    _Kind("podfile", "podfile.lock"),
    _Kind("package.swift", "package.resolved", r"\.package\s*\("),
    _Kind("cartfile", "cartfile.resolved"),
    _Kind("pubspec.yaml", "pubspec.lock"),
    # Erlang and its kin, Haskell, R, Julia, Perl, OCaml, Crystal, Elm, Lua
    _Kind("mix.lock rebar.lock stack.yaml.lock cabal.project.freeze renv.lock cpanfile.snapshot"),
    _Kind("mix.exs", "mix.lock"),
    _Kind("rebar.config", "rebar.lock", r"\{deps\b"),
    _Kind("gleam.toml shard.lock elm.json *.opam *.rockspec *.nimble"),
    _Kind("*.cabal", "cabal.project.freeze stack.yaml.lock"),
    _Kind("description", "renv.lock", r"(?m)^(?:Imports|Depends):"),
    _Kind("manifest.toml", "", r"(?m)^\[\[deps\.|^git-tree-sha1|^packages = \["),
    _Kind("project.toml", "manifest.toml", r"(?m)^\[deps]"),
    _Kind("cpanfile", "cpanfile.snapshot"),
    _Kind("shard.yml", "shard.lock"),
    # C and C++, Zig, Nix, Bazel, git
    _Kind("conan.lock vcpkg.json build.zig.zon flake.lock module.bazel .gitmodules"),
    _Kind("conanfile.txt conanfile.py", "conan.lock"),
    # Infrastructure, CI and tools
    _Kind(".terraform.lock.hcl chart.lock helmfile.yaml"),
    _Kind("*.tf", ".terraform.lock.hcl", r"\brequired_providers\b"),
    _Kind("chart.yaml", "chart.lock requirements.lock", r"(?m)^dependencies:\s*-"),
    _Kind("kustomization.yaml kustomization.yml", "", r"(?m)^(?:images|helmCharts):"),
    _Kind(
        "requirements.yml requirements.yaml", "", r"(?m)^(?:collections|roles|dependencies):|^- "
    ),
    _Kind(
        ".gitlab-ci.yml .circleci/config.yml bitbucket-pipelines.yml azure-pipelines.yml",
        "",
        r"(?m)^[\s-]*(?:image|container|orbs|services):",
    ),
    _Kind("mise.toml .mise.toml", "", r"(?m)^\[tools"),
    _Kind("rust-toolchain.toml rust-toolchain", "", r"\d\.\d|\d{4}-"),
    _Kind("global.json", "", r'"sdk"[^}]*"version"'),
    _Kind("brewfile .sdkmanrc .terraform-version *.cdx.xml *.spdx"),
)
_OF_ONE_PROJECT = frozenset(
    {"package.json", "cargo.toml", "gemfile", "pipfile", "setup.py", "setup.cfg"}
)
_WORKSPACES = re.compile(r'"workspaces"\s*:(?:[^]]*?"packages"\s*:)?\s*\[([^]]*)')
GLOBS = " ".join(kind.globs for kind in (*_READ_THROUGH_A_LOCKFILE, *_NOT_READ))


def read(path: Path, project: Project) -> Iterator[Found]:
    name = project.name_of(path)
    kind = next(each for each in (*_READ_THROUGH_A_LOCKFILE, *_NOT_READ) if _is_of(each, path))
    folders = PurePosixPath(name.lower()).parents
    files = project.once(_by_lower_case)
    lockfiles = [each.format(stem=path.stem.lower()) for each in kind.locked_by.split()]
    locks = (files.get(str(folder / lock)) for folder in folders for lock in lockfiles)
    if any(_speaks_for(project.root / lock, path, project) for lock in locks if lock):
        return
    if not kind.declares or re.search(kind.declares, project.read(path, errors="replace")[1]):
        reason = _NO_LOCKFILE if kind in _READ_THROUGH_A_LOCKFILE else NO_READER
        yield skip(name, reason, Place(name, 1))


def always(path: Path, project: Project) -> Iterator[Found]:
    """For a file that is known by what it holds."""
    name = project.name_of(path)
    yield skip(name, NO_READER, Place(name, 1))


def _is_of(kind: _Kind, path: Path) -> bool:
    parts = path.as_posix().lower().split("/")
    tails = ((glob, "/".join(parts[-1 - glob.count("/") :])) for glob in kind.globs.split())
    return any(fnmatchcase(tail, glob) for glob, tail in tails)


def _speaks_for(lock: Path, path: Path, project: Project) -> bool:
    """A lockfile in a folder above may be another project's. A workspace's names its members."""
    is_of_one = path.name.lower() in _OF_ONE_PROJECT or path.suffix == ".in"
    beside = path.parent.parent if path.parent.name == "requirements" else path.parent
    if lock.parent in (path.parent, beside) or not is_of_one:
        return True
    folder = project.name_of(path.parent).removeprefix(f"{project.name_of(lock.parent)}/")
    try:
        locked = project.once(_text, lock)
        if re.search(rf"""(?:^|[\s"':]|\./){re.escape(folder)}/?["':\[\n]""", locked):
            return True
        if lock.name == "Cargo.lock":
            crate = re.search(r'(?m)^name *= *("[^"]+")', project.once(_text, path))
            return bool(crate and f"name = {crate[1]}" in locked)
        if path.name == "package.json":  # the first yarn's lockfile lists no members
            globs = _WORKSPACES.search(project.once(_text, lock.with_name("package.json")))
            listed = re.findall(r'"(?:\./)?([^"]+?)/?"', globs[1]) if globs else []
            return any(fnmatchcase(folder, glob) for glob in listed)
    except InputError:
        pass
    return False


def _text(path: Path, project: Project) -> str:
    return project.read(path, errors="replace")[1]


def _by_lower_case(project: Project) -> dict[str, str]:
    return {name.lower(): name for name in project.files}
