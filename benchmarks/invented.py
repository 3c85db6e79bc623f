"""What a healthy upstream would answer about a project's items, in each source's own format.

Every pin exists and has no notice. Every package also has a later release, and every BOM imports
many others, because that is what costs the most requests.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

LATEST = "9999.0.0"
IMPORTED_BOMS = 40
_INVENTED_GROUP = "example.boms"
_COMMIT = re.compile(r"[0-9a-f]{40}")
_NUMBERS = re.compile(r"\d+(?:\.\d+)*")
_PLUTO = """deprecated-versions:
- {version: extensions/v1beta1, kind: Ingress, removed-in: v1.22.0, component: k8s}
"""


def _versions_of(item: Json) -> set[str]:
    """The pin, or releases at and just above each bound of the range."""
    if item["pinned_version"]:
        return {item["pinned_version"]}
    found = {"0.0.1", "1.0.0"}
    for bound in _NUMBERS.findall(item["range"] or ""):
        major, minor, patch = map(int, [*bound.split("."), "0", "0"][:3])
        found |= {f"{major}.{minor}.{patch}", f"{major}.{minor}.{patch + 1}"}
    return found | {*re.findall(r"\d+(?:\.\d+)+[-.]?[a-zA-Z][\w.-]*\w", item["range"] or "")}


def _xml(tag: str, *inside: str, **texts: str) -> str:
    children = (_xml(name, text) for name, text in texts.items())
    return f"<{tag}>{''.join((*children, *inside))}</{tag}>"


class Invented:
    def __init__(self, items: Iterable[Json]) -> None:
        """`items` are those of `freshness list --format json`."""
        self._versions: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._apis: set[tuple[str, str]] = set()
        self._tools: set[str] = set()
        self._managed: set[str] = set()
        for item in items:
            purl_type, _, name = unquote(item["identity"]).removeprefix("pkg:").partition("/")
            if item["kind"] == "repository":
                purl_type, name = "git", name.rpartition("/")[2].removesuffix(".git")
            self._versions[purl_type.replace("opentofu", "terraform"), name.lower()] |= (
                _versions_of(item)
            )
            if item["kind"] == "api":
                self._apis.add((item["pinned_version"], item["identity"]))
            if item["kind"] == "tool":
                self._tools.add(item["pinned_version"] or "")
            if "?managed=" in item["id"]:
                self._managed.add(name)
        # By the end of an address, so that no index's host is spelt out. The first that fits wins.
        self._routes: dict[str, Callable[..., object]] = {
            r"/robots\.txt": lambda: "",
            r"//api\.deps\.dev/.*": lambda: {"advisoryKeys": [], "licenses": ["MIT"]},
            r"//api\.github\.com/repos/(.+)": lambda name: {"full_name": name, "archived": False},
            r"//endoflife\.date/.*/identifiers/purl": lambda: {"result": []},
            r"//endoflife\.date/.*/products/(.+)": self._cycles,
            r"//huggingface\.co/api/\w+/(.+?)(?:/revision/.+|/refs)?": self._on_the_hub,
            r"//hub\.docker\.com/v2/.*": lambda: {"digest": f"sha256:{'0' * 64}"},
            r"/pluto/master/versions\.yaml": lambda: _PLUTO,
            r"/api/discovery/.*": self._discovery,
            r"/([^/]+?)(?:\.git)?/info/refs": self._refs,
            r"/v2/(.+)/tags/list": self._tags,
            r"/v2/.+/manifests/.+": lambda: {"schemaVersion": 2},
            r"/simple/([^/]+)/": self._simple_page,
            r"/pypi/[^/]+/([^/]+)/json": lambda version: {
                "info": {"version": version, "license_expression": "MIT"},
                "vulnerabilities": [],
            },
            r"//[^/]+/(.+)/@v/list": self._go_versions,
            r"//[^/]+/(.+)/@v/.+\.mod": lambda module: f"module {module}\n",
            r"//[^/]+/(.+)/maven-metadata\.xml": self._maven_metadata,
            r"//[^/]+/(.+)/[^/]+/[^/]+\.pom": self._pom,
            r"/api/v1/versions/(.+)\.json": lambda name: [
                {"number": each, "licenses": ["MIT"]} for each in self._releases("gem", name)
            ],
            r"/p2/(.+)\.json": lambda name: {"packages": {name: self._listed("composer", name)}},
            r"/api/security-advisories/\?packages\[]=(.+)": lambda name: {"advisories": {name: []}},
            r"/v1/(?:providers|modules)/(.+)/versions": lambda name: {
                "versions": self._listed("terraform", name)
            },
            r"/api/packages/[^/]+/advisories": lambda: {"advisories": []},
            r"/api/packages/([^/]+)": lambda name: {
                "name": name,
                "versions": self._listed("pub", name),
            },
            r"//api\.[^/]+/package/[^/]+/([^/]+)": lambda name: {
                "versions": self._releases("conda", name)
            },
            r"(//[^/]+)/v3/index\.json": lambda host: {
                "resources": [{"@id": f"https:{host}/v3/hive/", "@type": "RegistrationsBaseUrl"}]
            },
            r"/v3/hive/([^/]+)/index\.json": self._registration,
            r"/index\.yaml": self._charts,
            r"//index\.crates\.io/.+/([^/]+)": lambda name: "\n".join(
                json.dumps({"name": name, "vers": each}) for each in self._releases("cargo", name)
            ),
            r"//registry\.[^/]+/((?:@[^/]+/)?[^/]+)": self._packument,
        }

    def answer(self, url: str) -> bytes | None:
        """None where there is no such document."""
        address = unquote(re.sub(r"\?(?!packages).*", "", url))  # only one query names a package
        for pattern, write in self._routes.items():
            if found := re.search(f"{pattern}$", address):
                document = write(*found.groups())
                if document is None:
                    return None
                return (document if isinstance(document, str) else json.dumps(document)).encode()
        return None

    def _pins(self, purl_type: str, name: str) -> list[str]:
        return sorted(self._versions.get((purl_type, name.lower()), ()))

    def _releases(self, purl_type: str, name: str) -> list[str]:
        return [*self._pins(purl_type, name), LATEST]

    def _listed(self, purl_type: str, name: str) -> list[Json]:
        return [{"version": each, "license": "MIT"} for each in self._releases(purl_type, name)]

    def _simple_page(self, name: str) -> Json:
        versions = self._releases("pypi", name)
        files = [{"filename": f"{name}-{each}.tar.gz"} for each in versions]
        return {"name": name, "versions": versions, "files": files}

    def _packument(self, name: str) -> Json:
        signed = {"dist": {"signatures": [{"sig": "invented"}]}}
        versions = {each["version"]: each | signed for each in self._listed("npm", name)}
        return {"name": name, "dist-tags": {"latest": LATEST}, "versions": versions}

    def _registration(self, name: str) -> Json:
        leaves = [{"catalogEntry": each} for each in self._listed("nuget", name)]
        return {"items": [{"items": leaves}]}

    def _charts(self) -> Json:
        names = (name for purl_type, name in self._versions if purl_type == "helm")
        return {"entries": {name: self._listed("helm", name) for name in names}}

    def _go_versions(self, module: str) -> str | None:
        """A later major is another module, and there is none."""
        pins = self._pins("golang", module.replace("!", ""))
        return "\n".join([*pins, f"{pins[-1].partition('.')[0]}.9999.0"]) if pins else None

    def _maven_metadata(self, path: str) -> str:
        names = (name for purl_type, name in self._versions if purl_type == "maven")
        ending = path.lower().replace(".", "/")
        ours = (name for name in names if f"/{ending}".endswith(f"/{name.replace('.', '/')}"))
        releases = self._releases("maven", max(ours, key=len, default=""))
        listed = (_xml("version", each) for each in releases)
        return _xml("metadata", _xml("versioning", _xml("versions", *listed)))

    def _pom(self, path: str) -> str:
        """Any POM may be a BOM. The versions are spread over those that it imports."""
        if _INVENTED_GROUP.replace(".", "/") in path:
            share = int(path.rpartition("-")[2])
            names = (e for e in self._managed if zlib.crc32(e.encode()) % IMPORTED_BOMS == share)
            scope = "compile"
        else:
            names = (f"{_INVENTED_GROUP}/bom-{number}" for number in range(IMPORTED_BOMS))
            scope = "import"
        entries = (
            _xml("dependency", groupId=group, artifactId=artifact, version="1.0.0", scope=scope)
            for group, artifact in (name.split("/") for name in sorted(names))
        )
        return _xml("project", _xml("dependencyManagement", _xml("dependencies", *entries)))

    def _tags(self, name: str) -> Json:
        charts = self._pins("helm", name.rpartition("/")[2])
        return {"tags": [*self._pins("docker", name), *charts, LATEST]}

    def _refs(self, name: str) -> str:
        pins = self._pins("git", name)
        refs = {f"{'0' * 40}\tHEAD", f"{'0' * 40}\trefs/heads/main"}
        for number, pin in enumerate(pins, 1):
            if _COMMIT.fullmatch(pin):
                refs.add(f"{pin}\trefs/tags/v0.0.{number}")
            else:
                refs.add(f"{number:040}\trefs/{'tags' if _NUMBERS.search(pin) else 'heads'}/{pin}")
        return "".join(f"{each}\n" for each in sorted(refs))

    def _on_the_hub(self, name: str) -> Json:
        return {"id": name, "sha": "0" * 40, "cardData": {"license": "mit"}, "branches": []}

    def _cycles(self, product: str) -> Json:
        """Hosted runtimes have names for cycles. Others have only numbers."""
        if product in ("aws-lambda", "github-actions-runner-images"):
            names = self._tools
        else:
            numbers = (found[0] for pin in self._tools if (found := _NUMBERS.search(pin)))
            names = {".".join(each.split(".")[:2]) for each in numbers} | {"9999"}
        releases = [{"name": name, "isEol": False} for name in sorted(names)]
        return {"result": {"name": product, "releases": releases}}

    def _discovery(self) -> Json:
        """One document in the shapes of both the core's list and the groups'."""
        groups = [
            {
                "metadata": {"name": group},
                "versions": [{"version": version, "resources": [{"responseKind": {"kind": kind}}]}],
            }
            for api, kind in sorted(self._apis)
            for group, _, version in [api.rpartition("/")]
        ]
        return {"resources": [{"kind": kind} for _, kind in sorted(self._apis)], "items": groups}
