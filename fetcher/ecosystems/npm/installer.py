"""The registries of npm, pnpm and yarn, and whether a package of theirs is a public one."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, field

from fetcher.base.errors import InputError
from fetcher.base.validation import MAX_TYPED_BYTES, convert, parse_json, read_text
from fetcher.manifests import builds
from fetcher.manifests.base import Installer, Project, Purl
from fetcher.manifests.found import FROM_GIT, NO_VERSION, from_elsewhere
from fetcher.manifests.privacy import own_heads, unproven
from fetcher.settings.indexes import Configured
from policies.items.coverage import Reason
from policies.items.item import Item
from policies.versions.schemes import semver

# By scope (`@corp`), with the default registry under the empty text.
Registries = dict[str, Configured]

# `.npmrc` puts `=` between the two, and `.yarnrc` a space.
_SETTING = re.compile(r"""(?m)^[ \t]*["']?(?:-*(@[^:\s]+):|--)?registry["']?[ \t=]+(\S+)""")
_IN_A_BUILD = (
    r"""(@[\w.-]+):registry["']?[ =]+""",
    r"(?:config set registry|(?i:npm_config_registry))()[ :=]+",
    # setup-node's inputs, in either order. With no scope, the step is one that publishes.
    r"""\bscope: *["']?(@?[\w.-]+)["']?\s+(?:[\w-]+:.*\s+){0,3}?registry-url: *""",
    r"""registry-url: *(?=.*\s+(?:[\w-]+:.*\s+){0,3}?scope: *["']?(@?[\w.-]+))""",
)
_SAMPLE = re.compile(r"(?i)(?:^|/)_*(?:tests?|testdata|fixtures?|examples?|templates?)_*/")
_OF_A_REGISTRY = re.compile(r"^https://[^/]+/download/@")
_GIT = re.compile(
    r"git[+:@]|ssh:|github:|gitlab:|bitbucket:|https://codeload\.github\.com/|.*(?:\.git#|#commit=)"
)


class _Berry(Struct, rename="camel"):
    npm_registry_server: str | None = None
    npm_scopes: dict[str, "_Berry"] = field(default_factory=dict)


class _Routes(Struct):
    scopes: tuple[str, ...] = ()


class _Pnpm(Struct):
    registry: str | None = None
    registries: dict[str, str | _Routes] = field(default_factory=dict)


class NpmInstaller(Installer):
    def own_name_reason(self, item: Item) -> Reason | None:
        if (scope := item.name.partition("/")[0]) in self._scopes:
            return unproven("in the project's own npm scope", f"pkg:npm/{scope}/*")
        is_own = item.name in self._marked_private
        return unproven("a project here that is marked private", item.identity) if is_own else None

    @cached_property
    def _packages(self) -> list[tuple[str, str, dict[str, object]]]:
        """Each package.json's path, its package's name, and the rest."""
        packages = []
        for path, text in self.project.texts("package.json"):
            with suppress(InputError):
                document = parse_json(text, path)
                if isinstance(document, dict) and isinstance(name := document.get("name"), str):
                    packages.append((path, name, document))
        return packages

    @cached_property
    def _scopes(self) -> set[str]:
        names = (name for path, name, _ in self._packages if not _SAMPLE.search(path))
        heads = {name.partition("/")[0] for name in names} | own_heads("npm", self.project)
        return {head for head in heads if head.startswith("@")} - {"@types"}

    @cached_property
    def _marked_private(self) -> set[str]:
        # An example may be named after the public package that it shows.
        return {
            name
            for _, name, document in self._packages
            if document.get("private") and f'"{name}": ' not in json.dumps(document)
        }

    def mended(self, purl: Purl, name: str, address: str) -> Purl:
        # npm's own tools add a `vcs_url` to public packages too, so the tarball decides.
        kept = {key: value for key, value in purl.qualifiers.items() if key != "vcs_url"}
        return purl._replace(qualifiers=kept) if _tarball(purl, address) else purl

    def component_skip_reason(self, purl: Purl, address: str, folder: Path) -> Reason | None:
        registries, tarball = self.project.once(npm_registries, folder), _tarball(purl, address)
        return npm_skip_reason(purl.name, purl.version, tarball, registries, self.project)

    def component_proof(self, purl: Purl, address: str) -> str | None:
        return npm_proof(purl.name, _tarball(purl, address), self.project)


def _tarball(purl: Purl, address: str) -> str:
    return purl.qualifiers.get("download_url") or address


def npm_skip_reason(
    name: str, version: str, address: str, registries: Registries, project: Project
) -> Reason | None:
    """`address` is where the lockfile says the package was downloaded, if it says."""
    index = project.indexes["npm"]
    if _GIT.match(address or version):
        return FROM_GIT
    if not version:
        return NO_VERSION
    if not semver(version):
        return from_elsewhere(version)
    if address:
        if registry := _registry_of(name, address):
            return index.skip_reason(registry)
        # GitHub Packages and some other private registries lay their files out otherwise.
        if _OF_A_REGISTRY.search(address):
            return index.skip_reason(address.partition(f"/{name}")[0].removesuffix("/download"))
        return from_elsewhere(address)
    configured = registries.get(name.partition("/")[0]) or registries.get("")
    return index.skip_reason(*configured) if configured else None


def npm_proof(name: str, address: str, project: Project) -> str | None:
    return project.indexes["npm"].proof(_registry_of(name, address))


def _registry_of(name: str, tarball: str) -> str:
    return unquote(tarball).rpartition(f"/{name}/-/")[0]


def npm_registries(folder: Path, project: Project) -> Registries:
    environment = {name.lower(): value for name, value in os.environ.items()}
    files = [Path(environment.get("npm_config_userconfig") or Path.home() / ".npmrc")]
    files += [each / ".npmrc" for each in project.down_to(folder)]
    return project.once(_elsewhere) | _in_rc_files(files) | _in_environment("npm_config_")


def _elsewhere(project: Project) -> Registries:
    """The scopes that another folder's `.npmrc` routes, and what the project's builds set."""
    files = [project.root / name for name in project.files if name.rpartition("/")[2] == ".npmrc"]
    found = {scope: each for scope, each in _in_rc_files(files).items() if scope}
    for before in _IN_A_BUILD:
        for scope, url, file in builds.addresses(before, project):
            if project.indexes["npm"].skip_reason(url):
                found[scope and f"@{scope.lstrip('@')}"] = Configured(url, file)
    return found


def classic_registries(folder: Path, project: Project) -> Registries:
    files = [each / ".yarnrc" for each in (Path.home(), *project.down_to(folder))]
    return _in_rc_files(files) | npm_registries(folder, project) | _in_environment("yarn_")


def berry_registries(folder: Path, project: Project) -> Registries:
    # This yarn does not read `.npmrc`, but a scope that is private there is private.
    found = {scope: each for scope, each in npm_registries(folder, project).items() if scope}
    file = ".yarnrc.yml"
    for document in _documents([each / file for each in (Path.home(), *project.down_to(folder))]):
        settings = convert(document, _Berry, file)
        scopes = {f"@{scope.lstrip('@')}": each for scope, each in settings.npm_scopes.items()}
        for scope, each in {"": settings, **scopes}.items():
            if each.npm_registry_server:
                found[scope] = Configured(each.npm_registry_server, file)
    if url := os.environ.get(variable := "YARN_NPM_REGISTRY_SERVER"):
        found[""] = Configured(url, variable)
    return found


def pnpm_registries(folder: Path, project: Project) -> Registries:
    found = npm_registries(folder, project)
    for path in (Path.home() / ".config/pnpm/config.yaml", folder / "pnpm-workspace.yaml"):
        for document in _documents([path]):
            settings = convert(document, _Pnpm, path.name)
            for key, value in {"@": settings.registry or _Routes(), **settings.registries}.items():
                # An entry is `scope: address`, or `address: {scopes: [...]}`.
                scopes, url = ((key,), value) if isinstance(value, str) else (value.scopes, key)
                for scope in scopes:
                    found["" if scope in ("@", "default") else scope] = Configured(url, path.name)
    return found | _in_environment("pnpm_config_")


def _documents(paths: list[Path]) -> Iterator[dict[str, Any]]:
    for path in filter(Path.is_file, paths):
        text = read_text(path, path.name)
        if re.search(r"(?im)^[^#\n]*registr", text):
            from fetcher.manifests.syntax.located_yaml import parse_documents  # slow to import

            yield from parse_documents(text, path.name)


def _in_rc_files(paths: list[Path]) -> Registries:
    return {
        scope: Configured(url.strip("\"'"), path.name)
        for path in filter(Path.is_file, paths)
        for scope, url in _SETTING.findall(read_text(path, path.name, "replace", MAX_TYPED_BYTES))
    }


def _in_environment(prefix: str) -> Registries:
    return {
        match[1] or "": Configured(url, name.upper())
        for name, url in os.environ.items()
        if url and (match := re.fullmatch(rf"{prefix}(?:(@[^:]+):)?registry", name.lower()))
    }
