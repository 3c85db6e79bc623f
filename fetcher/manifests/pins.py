"""Pins that are not packages: container images, git repositories and runtimes."""

import re

from msgspec.structs import replace

from fetcher.manifests.found import UNRESOLVED, Found, skip
from policies.items.coverage import Reason
from policies.items.item import DOCKER_HUB, Item, Place, Use, purl

_REFERENCE = re.compile(
    r"(?:(?P<registry>localhost(?::\d+)?|[\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)/)?"
    r"(?P<name>[a-z0-9][a-z0-9._-]*(?:/[a-z0-9][a-z0-9._-]*)*)"
    r"(?::(?P<tag>\w[\w.-]*))?(?:@(?P<digest>\w+:[0-9a-fA-F]+))?",
    re.ASCII,
)
_FORGES = {"github.com": "github", "gitlab.com": "gitlab", "bitbucket.org": "bitbucket"}
_SSH = re.compile(r"(?:ssh://)?git@([\w.-]+)[:/](\S+)")
_HTTPS = re.compile(r"(?i)https://(?:[^/]*@)?([\w.-]+(?::\d+)?)((?:/\.?[\w~%+-][\w.~%+-]*)+)/*")
# Such as 3.12, v20.1.0, 3.14t, 3.13.0-rc.1, 21.0.2+13 and 8.0.x.
_VERSION = re.compile(r"v?(?P<numbers>\d+(?:\.\d+)*+)(?:(?:\.[xX*])+|[a-z+_.-][\w.+-]*)?")
_JAVA_VENDOR = re.compile(r"^(?:[a-z][a-z0-9_]*-)+")
# Their release lines have two numbers, so `3` and `3.x` move from one line to the next.
_TWO_NUMBERS = frozenset(
    {"python", "golang", "go", "ruby", "php", "rust", "elixir", "terraform", "deno", "bun"}
    | {"opentofu"}
)


def image(written: str, reference: str | None, place: Place) -> Found:
    """`reference` is what was `written` with its variables filled in, or None if they cannot be."""
    if reference is None:
        return skip(written, UNRESOLVED, place)
    match = _REFERENCE.fullmatch(reference.strip())
    if not match:
        return skip(written, Reason("unresolved", "not a valid image reference"), place)
    registry, name = (match["registry"] or "docker.io").lower(), match["name"]
    on_hub = registry in DOCKER_HUB
    return Item(
        kind="tool",
        identity=purl("docker", f"library/{name}" if on_hub and "/" not in name else name),
        pinned_version=match["tag"] or match["digest"] or "latest",
        repository_url=None if on_hub else registry,
        digest=match["digest"],
        uses=(Use(digest=match["digest"] or ""),),
        used_in=(place,),
        from_manifest=True,
    )


def repository(url: str, ref: str, place: Place, inside: str = "", line: str = "") -> Found:
    """`inside` is the path of what is used, and `line` the pin's own, with its comment."""
    match = _HTTPS.fullmatch(url.strip())
    if not match:
        reason = Reason("private", "not the https address of a repository, so it may be private")
        ssh = _SSH.fullmatch(url.strip())
        same = repository(f"https://{ssh[1]}/{ssh[2]}", ref, place) if ssh else None
        return replace(skip(url, reason, place), item=same if isinstance(same, Item) else None)
    host, path = match[1].lower().removesuffix(":443"), match[2]
    forge = _FORGES.get(host.removeprefix("www."))
    name = path[1:].lower().removesuffix(".git")
    return Item(
        kind="repository",
        identity=purl(forge, name) if forge else f"https://{host}{path}",
        pinned_version=str(ref),
        uses=(Use(inside.strip("/"), line.partition("#")[2].strip()),),
        used_in=(place,),
        from_manifest=True,
    )


def runtime(name: str, version: str, place: Place) -> Found:
    match = _VERSION.fullmatch(_JAVA_VENDOR.sub("", version) if name == "java" else version)
    if not match or (name in _TWO_NUMBERS and "." not in match["numbers"]):
        reason = Reason("unresolved", f"names no one version or release line of {name}")
        return skip(f"{name} {version}", reason, place)
    return Item(
        kind="tool",
        identity=purl("generic", name),
        pinned_version=version,
        used_in=(place,),
        from_manifest=True,
    )
