"""Which reader a file goes to."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests import unsupported, version_files
from fetcher.manifests.base import Project

_Claims = Callable[[Path, Project], bool]
_UNSUPPORTED = "unsupported.read"


class Kind(NamedTuple):
    reader: str  # `module.function` in this package
    globs: str  # parted by spaces; matched against the end of a file's path, in lower case
    claims: _Claims | None = None  # where the name is not enough


def load(function: str) -> Any:
    """A reader is imported only for a file of its kind: together they would slow every start."""
    module, _, name = function.partition(".")
    return getattr(import_module(f"{__package__}.{module}"), name)


def _asks(function: str) -> _Claims:
    return lambda path, project: bool(load(function)(path, project))


def _has_key(key: str) -> _Claims:
    """For YAML files whose names other tools use too."""
    at_top = re.compile(rf"(?m)^['\"]?{key}['\"]? *:")
    return lambda path, project: bool(at_top.search(project.read(path, errors="replace")[1]))


# The first that fits wins.
_KINDS = (
    Kind("workflow.read", ".github/workflows/*.yml .github/workflows/*.yaml"),
    Kind("workflow.read", "action.yml action.yaml", _has_key("runs")),
    Kind("requirements.read", "*requirements*.txt *constraints*.txt requirements/*.txt"),
    Kind("requirements.read", "*requirements*.pip requirements/*/*.txt"),
    # Rye writes these. Helm's file of the same name is YAML.
    Kind("unsupported.always", "requirements.lock", _has_key("dependencies")),
    Kind("requirements.read", "requirements*.lock"),
    Kind("pyproject.read", "pyproject.toml"),
    Kind("uv_lock.read", "uv.lock"),
    Kind("poetry_lock.read", "poetry.lock"),
    Kind("pylock.read", "pylock.toml pylock.*.toml"),
    Kind("pipfile_lock.read", "pipfile.lock"),
    Kind("package_lock.read", "package-lock.json npm-shrinkwrap.json"),
    Kind("pnpm_lock.read", "pnpm-lock.yaml"),
    Kind("yarn_lock.read", "yarn.lock"),
    Kind("cargo_lock.read", "cargo.lock"),
    Kind("go_mod.read", "go.mod"),
    Kind("gemfile_lock.read", "gemfile*.lock *.gemfile.lock gems.locked"),
    Kind("pom.read", "pom.xml"),
    Kind("nuget_lock.read", "packages.lock.json packages.*.lock.json"),
    Kind("pre_commit.read", ".pre-commit-config.yaml .pre-commit-config.yml"),
    Kind("version_files.read_tool_versions", ".tool-versions"),
    Kind("version_files.read_one_runtime", " ".join(version_files.RUNTIME_OF)),
    Kind("compose.read", "docker-compose*.yml docker-compose*.yaml compose.yml compose.yaml"),
    Kind("compose.read", "compose.*.yml compose.*.yaml"),
    Kind("compose.read", "*compose*.yml *compose*.yaml", _has_key("services")),
    Kind("devcontainer.read", "devcontainer.json .devcontainer.json"),
    Kind("dockerfile.read", "dockerfile containerfile *.dockerfile *.containerfile"),
    Kind("dockerfile.read", "dockerfile[._-]* containerfile[._-]*", _asks("dockerfile.claims")),
    Kind(_UNSUPPORTED, unsupported.GLOBS),
    Kind("sbom.read", "*.cdx.json *.spdx.json"),
    Kind("sbom.read", "bom.json sbom.json *.json", _asks("sbom.claims")),
)
_YAML_READERS = {"jobs": "workflow.read", "services": "compose.read"}


def reader_for(name: str, project: Project, by_content: bool = True) -> str | None:
    """`name` is a path from the project's root."""
    parts = f"{project.root.name}/{name}".lower().split("/")
    for glob, depth, kind in _candidates(parts[-1].rpartition(".")[2]):
        if not fnmatchcase("/".join(parts[-depth:]), glob):
            continue
        if not kind.claims or (
            _holds(kind.claims, name, project) if by_content else "*" not in glob
        ):
            return kind.reader
    return None


def has_a_manifests_name(name: str) -> bool:
    last = name.lower().rpartition("/")[2]
    globs = (glob for glob, _, _ in _candidates(last.rpartition(".")[2]) if glob != "*.json")
    return any(fnmatchcase(last, glob) for glob in globs)


@cache
def _candidates(ending: str) -> list[tuple[str, int, Kind]]:
    """Trying every glob on every file would take longer than finding the files."""
    return [
        (glob, glob.count("/") + 1, kind)
        for kind in _KINDS
        for glob in kind.globs.split()
        if glob.endswith(("*", ending))
    ]


def reader_for_named(name: str, project: Project) -> str | None:
    """The user says that this is a manifest, so it need not have a usual name."""
    if (reader := reader_for(name, project)) not in (None, _UNSUPPORTED):
        return reader
    if name.lower().endswith((".yml", ".yaml")):
        keys = (key for key in _YAML_READERS if _holds(_has_key(key), name, project))
        return next(map(_YAML_READERS.get, keys), None)
    if name.lower().endswith(".json") and _holds(_asks("sbom.is_marked_anywhere"), name, project):
        return "sbom.read"
    return "requirements.read" if name.lower().endswith((".txt", ".in")) else None


def _holds(claims: _Claims, name: str, project: Project) -> bool:
    try:
        return claims(project.root / name, project)
    except InputError:
        return True  # its reader says what is wrong
