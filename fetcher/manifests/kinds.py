"""The kinds of manifest that belong to no one ecosystem, and which kind a file is of."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from pathlib import Path
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.base.lazy import lazy_imports
from fetcher.manifests import unsupported, version_files
from fetcher.manifests.base import Claims, Kind, PackageType, Project, has_key

with lazy_imports():
    from fetcher.manifests import (
        compose,
        devcontainer,
        dockerfile,
        gitlab_ci,
        lambda_templates,
        mise,
        pre_commit,
        sbom,
        workflow,
    )
    from fetcher.manifests.kubernetes import kustomization, objects, patches, values


def _is_a_dockerfile(path: Path, project: Project) -> bool:
    return dockerfile.claims(path, project)


def _has_a_lambda_function(path: Path, project: Project) -> bool:
    return lambda_templates.is_a_template(path, project)


def _is_an_sbom(path: Path, project: Project) -> bool:
    return sbom.claims(path, project)


def _has_a_mark_of_an_sbom(path: Path, project: Project) -> bool:
    return sbom.is_marked_anywhere(path, project)


def _is_helm_values(path: Path, project: Project) -> bool:
    return values.claims(path, project)


def _is_a_patch(path: Path, project: Project) -> bool:
    return patches.claims(path, project)


def _is_a_kubernetes_manifest(path: Path, project: Project) -> bool:
    text = "\n" + project.read(path, errors="replace")[1]
    return "\napiVersion:" in text and "\nkind:" in text


# The first that fits wins: these, the ecosystems' kinds, and then the rest.
_FIRST = (
    Kind(".github/workflows/*.yml .github/workflows/*.yaml", lambda: workflow.read),
    Kind("action.yml action.yaml", lambda: workflow.read, has_key("runs")),
)
_REST = (
    Kind(".pre-commit-config.yaml .pre-commit-config.yml", lambda: pre_commit.read),
    Kind(".tool-versions", lambda: version_files.read_tool_versions),
    Kind(" ".join(version_files.RUNTIME_OF), lambda: version_files.read_one_runtime),
    Kind("runtime.txt", lambda: version_files.read_runtime_txt, version_files.names_a_runtime),
    Kind("mise.toml .mise.toml mise.*.toml .mise.*.toml mise/config.toml", lambda: mise.read),
    Kind(".gitlab-ci.yml .gitlab-ci.yaml", lambda: gitlab_ci.read),
    Kind(
        "serverless*.yml serverless*.yaml",
        lambda: lambda_templates.read_serverless,
        has_key("provider"),
    ),
    Kind(
        "serverless.ts serverless.js serverless.json", lambda: lambda_templates.read_serverless_code
    ),
    Kind("docker-compose*.yml docker-compose*.yaml compose.yml compose.yaml", lambda: compose.read),
    Kind("compose.*.yml compose.*.yaml", lambda: compose.read),
    Kind("*compose*.yml *compose*.yaml", lambda: compose.read, has_key("services")),
    Kind("devcontainer.json .devcontainer.json", lambda: devcontainer.read),
    Kind("dockerfile containerfile *.dockerfile *.containerfile", lambda: dockerfile.read),
    Kind("dockerfile[._-]* containerfile[._-]*", lambda: dockerfile.read, _is_a_dockerfile),
    Kind(
        "*.yml *.yaml *.json *.template",
        lambda: lambda_templates.read_template,
        _has_a_lambda_function,
    ),
    Kind("*.yml *.yaml", lambda: workflow.read, has_key("jobs"), only_if_named=True),
    Kind("*.yml *.yaml", lambda: compose.read, has_key("services"), only_if_named=True),
    Kind("kustomization.yaml kustomization.yml", lambda: kustomization.read),
    Kind("*values*.yaml *values*.yml values/*.yaml", lambda: values.read, _is_helm_values),
    Kind("*.yaml *.yml", lambda: objects.read, _is_a_kubernetes_manifest),
    Kind("*patch*.yaml *patch*.yml patches/*.yaml", lambda: patches.read, _is_a_patch),
    *unsupported.KINDS,
)
_SBOMS = (
    Kind("*.cdx.json *.spdx.json", lambda: sbom.read, role="sbom"),
    Kind("bom.json sbom.json *.json", lambda: sbom.read, _is_an_sbom, "sbom"),
    Kind("*.json", lambda: sbom.read, _has_a_mark_of_an_sbom, "sbom", only_if_named=True),
)


class _Glob(NamedTuple):
    text: str
    depth: int  # how many parts of a path it spans
    pattern: re.Pattern[str]
    kind: Kind


class Kinds:
    """Every kind of manifest, in the order in which they are tried."""

    def __init__(self, package_types: Iterable[PackageType]) -> None:
        own = (kind._replace(purl_type=e.purl_type) for e in package_types for kind in e.kinds)
        by_name = sorted((*own, *_REST), key=lambda kind: kind.role == "unsupported")
        self._kinds = (*_FIRST, *by_name, *_SBOMS)
        self._by_ending: dict[str, tuple[re.Pattern[str], list[_Glob]]] = {}

    def of(self, name: str, project: Project, by_content: bool = True) -> Kind | None:
        """`name` is a path from the project's root."""
        path = None
        for glob, kind in self._matching(f"{project.root.name}/{name}"):
            path = path or project.root / name
            if not kind.claims or (
                _holds(kind.claims, path, project) if by_content else "*" not in glob
            ):
                return kind
        return None

    def of_named(self, name: str, project: Project) -> Kind | None:
        """The user says that this is a manifest, so it need not have a usual name."""
        usual, path = self.of(name, project), project.root / name
        if usual and usual.role != "unsupported":
            return usual
        kinds = (kind for _, kind in self._matching(name, only_if_named=True))
        return next((e for e in kinds if not e.claims or _holds(e.claims, path, project)), usual)

    def may_be_one(self, name: str) -> bool:
        """By the file's own name, without its folder or its content."""
        return any(glob != "*.json" for glob, _ in self._matching(name.rpartition("/")[2]))

    def _matching(self, path: str, only_if_named: bool = False) -> Iterator[tuple[str, Kind]]:
        parts = path.lower().split("/")
        any_name, globs = self._globs_for(parts[-1].rpartition(".")[2])
        for glob, depth, pattern, kind in globs if any_name.match(parts[-1]) else ():
            if kind.only_if_named == only_if_named and pattern.match("/".join(parts[-depth:])):
                yield glob, kind

    def _globs_for(self, ending: str) -> tuple[re.Pattern[str], list[_Glob]]:
        """Trying every glob on every file would take longer than finding the files."""
        if ending not in self._by_ending:
            globs = [
                _Glob(glob, glob.count("/") + 1, re.compile(translate(glob)), kind)
                for kind in self._kinds
                for glob in kind.globs.split()
                if glob.endswith(("*", ending))
            ]
            names = "|".join(translate(each.text.rpartition("/")[2]) for each in globs)
            self._by_ending[ending] = re.compile(names), globs
        return self._by_ending[ending]


def _holds(claims: Claims, path: Path, project: Project) -> bool:
    try:
        return claims(path, project)
    except InputError:
        return True  # its reader says what is wrong
