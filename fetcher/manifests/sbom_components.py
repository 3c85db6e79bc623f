"""From the components of a bill of materials to pins, by their purls."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from fetcher.manifests.base import Project, Purl
from fetcher.manifests.found import (
    FROM_GIT,
    FROM_PATH,
    NO_VERSION,
    NOT_PINNED,
    OWN,
    SNAPSHOT,
    Found,
    skip,
)
from fetcher.manifests.graph import linked, reachable
from fetcher.manifests.pins import image, repository, runtime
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
_NO_VERSION = ("", "noassertion", "none", "unknown")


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
    listed: list[tuple[object, Found]] = []
    for each in bill.components:
        place = Place(file, lines.get(each.purl or ""))
        if each.is_own or each.purl in own:
            yield skip(each.name, OWN, place)
        elif not (purl := _purl_of(each.purl or "", each.version)):
            yield skip(each.name, _NO_PURL, place)
        elif isinstance(found := _found(purl, each, place, path.parent, project), Item):
            is_direct = not direct or each.ref in direct
            pin = replace(found, direct=is_direct, development=each.development)
            listed.append((each.ref or each, pin))
        else:
            listed.append((each.ref or each, found))
    asked = ((ref, need, None) for ref, needs in bill.edges.items() for need in needs)
    yield from linked(listed, asked, None)


def _found(purl: Purl, component: Component, place: Place, folder: Path, project: Project) -> Found:
    address = component.address
    if purl.type in project.package_types:
        own_name = f"{component.group}/{component.name}".lstrip("/")
        purl = project.installer(purl.type).mended(purl, own_name, address)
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
        reference = _image_reference(purl)
        return image(reference, reference, place)
    if kind == "generic" and name.lower() in _RUNTIMES:
        return runtime(name.lower(), version, place)
    if kind not in project.indexes:
        reason = Reason("unsupported", f"packages of the type {kind!r} are not looked up")
        return skip(name, reason, place)
    proof = project.installer(kind).component_proof(purl, address)
    skip_reason = _skip_reason(purl, address, folder, project)
    return project.pin(kind, name, version, place, skip_reason, source_url=proof)


def _skip_reason(purl: Purl, address: str, folder: Path, project: Project) -> Reason | None:
    kind, _, version, qualifiers, _ = purl
    if version and not _ONE_VERSION.fullmatch(version):
        return NOT_PINNED
    if "repository_url" in qualifiers:
        return project.indexes[kind].skip_reason(qualifiers["repository_url"])
    if "vcs_url" in qualifiers:
        return FROM_GIT
    if (qualifiers.get("download_url") or address).startswith("file:"):
        return FROM_PATH
    if version.endswith("SNAPSHOT"):
        return SNAPSHOT
    return project.installer(kind).component_skip_reason(purl, address, folder)


def _purl_of(text: str, version: str) -> Purl | None:
    """Generators leave parts out, or put them elsewhere. `version` is the component's own."""
    from packageurl import PackageURL

    match = re.fullmatch(r"(?i)pkg:/*([\w.+-]+)/(@?)(.+)", text.strip())
    if not match:
        return None
    try:
        # As a generic one, because the library lowers the case of names where case counts.
        parsed = PackageURL.from_string(f"pkg:generic/{'%40' * len(match[2])}{match[3]}")
    except ValueError:
        return None
    kind, name = match[1].lower(), "/".join(filter(None, (parsed.namespace, parsed.name)))
    qualifiers = parsed.qualifiers if isinstance(parsed.qualifiers, dict) else {}
    stated = [e for e in (parsed.version or "", version.strip()) if e.lower() not in _NO_VERSION]
    if kind in ("docker", "oci"):
        tags = (each for each in stated if re.fullmatch(r"\w[\w.-]*", each))
        qualifiers.setdefault("tag", next(tags, ""))
    return Purl(kind, name, stated[0] if stated else "", qualifiers, parsed.subpath or "")


def _image_reference(purl: Purl) -> str:
    location = purl.qualifiers.get("repository_url", "").split("://")[-1].rstrip("/")
    # An `oci` purl has only the last part of the name, and the whole of it in the address.
    is_whole = location.endswith(f"/{purl.name}")
    start = location if purl.type == "oci" else location.partition("/")[0]
    tag, digest = purl.qualifiers["tag"], purl.version if ":" in purl.version else ""
    name = location if is_whole else f"{start}/{purl.name}".lstrip("/")
    return name + (f":{tag}" if tag else "") + (f"@{digest}" if digest else "")
