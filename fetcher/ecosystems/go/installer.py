"""Which modules `go` keeps from the public proxy, and which are the project's own."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import platformdirs

from fetcher.base.validation import read_text
from fetcher.manifests import builds
from fetcher.manifests.base import Installer, Project, Purl
from fetcher.manifests.found import first_reason
from fetcher.manifests.privacy import domain_of, own_heads, unproven
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason
from policies.items.item import Item

_PRIVATE = ("GOPRIVATE", "GONOPROXY", "GONOSUMDB")
# Forges that anyone may use, and the import paths of open-source foundations' projects.
_PUBLIC_HOSTS = frozenset(
    {"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "git.sr.ht", "gitee.com"}
    | {"gitea.com", "gopkg.in", "golang.org", "google.golang.org", "launchpad.net"}
    | {"k8s.io", "sigs.k8s.io", "go.etcd.io", "go.opentelemetry.io", "istio.io", "knative.dev"}
    | {"helm.sh", "oras.land", "vitess.io", "gonum.org"}
)
_MODULE_HOST = re.compile(r'(?m)^\s*module\s+"?([^/\s"]+)')


class GoInstaller(Installer):
    def own_name_reason(self, item: Item) -> Reason | None:
        if domain_of(host := item.name.partition("/")[0]) in self._domains:
            return unproven("on the host of the project's own Go module", f"pkg:golang/{host}/*")
        return None

    @cached_property
    def _domains(self) -> set[str]:
        modules = (_MODULE_HOST.search(text) for _, text in self.project.texts("go.mod"))
        hosts = {module[1] for module in modules if module} | own_heads("golang", self.project)
        return set(map(domain_of, hosts - _PUBLIC_HOSTS))

    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        return go_skip_reason(name, self.project)

    def mended(self, purl: Purl, name: str, address: str) -> Purl:
        module = _as_a_go_module(purl, name)
        if module.name in ("std", "stdlib"):
            # The version may go on with the build's experiments: `go1.24.2 X:boringcrypto`.
            return Purl("generic", "golang", re.sub(r"^(?:go|v)| .*", "", module.version), {}, "")
        return module


def _as_a_go_module(purl: Purl, own_name: str) -> Purl:
    """A subpath is a package in the module to some generators, and the module's end to others."""
    version = re.sub(r"^(?=\d+\.\d+\.\d)", "v", purl.version)
    major = version.partition(".")[0]
    own_name = own_name.removeprefix("go:").partition("@")[0]
    path, whole = purl.name, f"{purl.name}/{purl.subpath}".rstrip("/")
    is_package = purl.qualifiers.get("type") == "package"
    if own_name.lower() == whole.lower() and not is_package:
        path = whole
    elif re.fullmatch(r"v(?:[2-9]|\d\d+)", major) and not (is_package or path.endswith(major)):
        # From v2 on, a module's path ends in its major.
        spelt = (
            re.match(rf"(?i){re.escape(path)}(?:/.*)?/{major}(?=/|$)", e) for e in (whole, own_name)
        )
        path = next((match[0] for match in spelt if match), path)
    # A purl is in lower case by its specification, but to a Go proxy case counts.
    if path.islower() and own_name.lower().startswith(path):
        path = own_name[: len(path)]
    return purl._replace(name=path, version=version)


def go_skip_reason(module: str, project: Project) -> Reason | None:
    settings, index = project.once(_settings), project.indexes["golang"]
    lists = [(variable, settings.get(variable, "")) for variable in _PRIVATE]
    lists += ((f"{e.name} in {e.file}", e.value) for e in project.once(builds.assigned, _PRIVATE))
    for named_by, patterns in lists:
        if any(_covers(pattern, module) for pattern in patterns.split(",")):
            return Reason("private", f"a private module, by {named_by}")
    # `go` stops at the first proxy that has the module, so that one may hold any name.
    proxy = next(iter(re.findall(r"[^,|\s]+", settings.get("GOPROXY", ""))), None)
    if proxy in ("direct", "off"):
        advice = f"to have it looked up, set golang under [indexes] in {FILE_NAME}"
        setting = f'indexes.golang = "{index.public_url}"'
        reason = Reason("private", f"GOPROXY is {proxy}; {advice}", setting, needs_proof=True)
        return None if index.is_declared else reason
    built = project.once(builds.addresses, r"\b(GOPROXY)(?:[=:] *| +)")
    proxies = [(proxy, "GOPROXY"), *((each.value.partition(",")[0], each.file) for each in built)]
    return first_reason(index.skip_reason(url, named_by) for url, named_by in proxies if url)


def _covers(pattern: str, module: str) -> bool:
    """A pattern is a glob for the first elements of a module's path."""
    wanted, elements = pattern.strip().rstrip("/").split("/"), module.split("/")
    return len(wanted) <= len(elements) and all(map(fnmatchcase, elements, wanted))


def _settings(_: Project) -> dict[str, str]:
    """The environment, over what `go env -w` wrote."""
    folder = platformdirs.user_config_path("go", appauthor=False, roaming=True)
    path = Path(os.environ.get("GOENV") or folder / "env")
    text = read_text(path, "go's settings", errors="replace") if path.is_file() else ""
    in_file = dict(re.findall(r"(?m)^(GO\w+)=([^\r\n]*)", text))
    return in_file | {name: value for name, value in os.environ.items() if value}
