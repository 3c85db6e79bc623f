"""From the components of a bill of materials to pins, by their purls."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.manifests.base import (
    FROM_GIT,
    FROM_PATH,
    NO_VERSION,
    NOT_PINNED,
    OWN,
    SNAPSHOT,
    Found,
    Project,
    pin,
    skip,
)
from fetcher.manifests.graph import reachable
from fetcher.manifests.images import image
from fetcher.manifests.installers.go import go_skip_reason
from fetcher.manifests.installers.maven import maven_skip_reason
from fetcher.manifests.installers.npm import npm_proof, npm_registries, npm_skip_reason
from fetcher.manifests.installers.nuget import nuget_skip_reason
from fetcher.manifests.installers.python import default_skip_reason
from fetcher.manifests.repositories import repository
from fetcher.manifests.runtimes import runtime
from fetcher.manifests.sbom_purls import Purl, image_reference, purl_of
from policies.items.coverage import Reason
from policies.items.item import Item, Place

_NO_PURL = Reason("unresolved", "has no valid purl, so its ecosystem is unknown")
_ONE_VERSION = re.compile(r"v?\d[\w.+!-]*(?<!\.x)")
# Programs that scanners find as binaries, and endoflife.date covers. Any other generic name may be
# the project's own, and is not sent.
_RUNTIMES = frozenset(
    {"bun", "coder", "consul", "deno", "dotnet", "elixir", "erlang", "firefox", "go", "golang"}
    | {"haproxy", "httpd", "julia", "mariadb", "memcached", "mongodb", "mysql", "nginx", "node"}
    | {"nodejs", "openssl", "perl", "php", "php-cli", "php-fpm", "postgresql", "python", "redis"}
    | {"ruby", "rust", "sqlite", "terraform", "traefik", "valkey"}
)


class Component(NamedTuple):
    ref: str | None
    name: str
    group: str
    version: str
    purl: str | None
    address: str  # where it was downloaded, if the document says
    is_own: bool
    development: bool


class Bill(NamedTuple):
    components: list[Component]
    edges: dict[str, list[str]]  # by ref


def pins(bill: Bill, lines: Mapping[str, int], path: Path, project: Project) -> Iterator[Found]:
    file = project.name_of(path)
    own = {each.purl for each in bill.components if each.is_own and each.purl}
    project.own_purls |= own
    # Some tools put a node for each lockfile between the subject and its dependencies.
    through = {each.ref for each in bill.components if each.is_own or not each.purl}
    subjects = {each.ref for each in bill.components if each.is_own and each.ref}
    edges = {ref: needs for ref, needs in bill.edges.items() if ref in through}
    direct = reachable(subjects, edges) - through
    for each in bill.components:
        place = Place(file, lines.get(each.purl or ""))
        name = f"{each.group}/{each.name}".lstrip("/")
        if each.is_own or each.purl in own:
            yield skip(each.name, OWN, place)
        elif not (purl := purl_of(each.purl or "", name, each.version)):
            yield skip(each.name, _NO_PURL, place)
        elif isinstance(found := _found(purl, each.address, place, path.parent, project), Item):
            is_direct = not direct or each.ref in direct
            yield replace(found, direct=is_direct, development=each.development)
        else:
            yield found


def _found(purl: Purl, address: str, place: Place, folder: Path, project: Project) -> Found:
    kind, name, version, qualifiers, subpath = purl
    if kind in ("github", "githubactions") and version and "repository_url" not in qualifiers:
        if "*" in version:  # GitHub's export writes `@v4` as `4.*.*`
            return skip(name, NOT_PINNED, place)
        parts = name.split("/")
        url = f"https://github.com/{'/'.join(parts[:2])}"
        return repository(url, version, place, "/".join([*parts[2:], subpath]))
    if kind == "docker" or (kind == "oci" and "repository_url" in qualifiers):
        if not (version or qualifiers["tag"]):
            return skip(name, NO_VERSION, place)
        reference = image_reference(purl)
        return image(reference, reference, place)
    if kind == "golang" and name in ("std", "stdlib"):
        # The version may go on with the build's experiments: `go1.24.2 X:boringcrypto`.
        return runtime("golang", re.sub(r"^(?:go|v)| .*", "", version), place)
    if kind == "generic" and name.lower() in _RUNTIMES:
        return runtime(name.lower(), version, place)
    if kind not in project.indexes:
        reason = Reason("unsupported", f"packages of the type {kind!r} are not looked up")
        return skip(name, reason, place)
    tarball = qualifiers.get("download_url") or address
    proof = npm_proof(name, tarball, project) if kind == "npm" else None
    skip_reason = _skip_reason(purl, address, folder, project)
    return pin(kind, name, version, place, skip_reason, source_url=proof)


def _skip_reason(purl: Purl, address: str, folder: Path, project: Project) -> Reason | None:
    kind, name, version, qualifiers, _ = purl
    index, download = project.indexes[kind], qualifiers.get("download_url", "")
    if version and not _ONE_VERSION.fullmatch(version):
        return NOT_PINNED
    if "repository_url" in qualifiers:
        return index.skip_reason(qualifiers["repository_url"])
    # npm's own tools add a `vcs_url` to public packages too, so there the tarball decides.
    tarball = download or address
    if "vcs_url" in qualifiers and not (kind == "npm" and tarball):
        return FROM_GIT
    if tarball.startswith("file:"):
        return FROM_PATH
    if version.endswith("SNAPSHOT"):
        return SNAPSHOT
    if kind == "npm":
        return npm_skip_reason(
            name, version, tarball, project.once(npm_registries, folder), project
        )
    if download:
        return index.file_skip_reason(download)
    if kind == "pypi" and "/simple/" in address:
        return index.skip_reason(address.rpartition("/simple/")[0])
    return _installers_refusal(kind, name, folder, project)


def _installers_refusal(kind: str, name: str, folder: Path, project: Project) -> Reason | None:
    if kind == "pypi":
        return project.once(default_skip_reason, folder)
    if kind == "maven":
        return maven_skip_reason(name.partition("/")[0], (), project)
    if kind == "nuget":
        return nuget_skip_reason(name, folder, project)
    return go_skip_reason(name, project) if kind == "golang" else None
