"""Keeps private names at home. What one file shows of a name holds for it in every file."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from fetcher.base.errors import InputError
from fetcher.manifests.base import Found, Project, skipped
from fetcher.settings import FILE_NAME, Settings
from fetcher.settings.indexes import Index
from policies.items.coverage import Reason, Skipped
from policies.items.fail_rules import covers
from policies.items.item import Item, purl

_INTERNAL_HOST = re.compile(
    r"(?i)(?:https://)?[\w.-]+\.(?:internal|local|localhost|localdomain|corp|lan|home|home\.arpa"
    r"|intra|intranet|private|(?:internal|corp|intranet)\.[\w-]+\.[\w.]+)(?::\d+)?(?:/|$)"
)
# Forges that anyone may use, and the import paths of open-source foundations' projects.
_PUBLIC_GO_HOSTS = frozenset(
    {"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "git.sr.ht", "gitee.com"}
    | {"gitea.com", "gopkg.in", "golang.org", "google.golang.org", "launchpad.net"}
    | {"k8s.io", "sigs.k8s.io", "go.etcd.io", "go.opentelemetry.io", "istio.io", "knative.dev"}
    | {"helm.sh", "oras.land", "vitess.io", "gonum.org"}
)
_SHARED_DOMAINS = ("co", "com", "org", "net", "ac", "gov", "edu", "github", "gitlab")
_SAMPLE = re.compile(r"(?i)(?:^|/)_*(?:tests?|testdata|fixtures?|examples?|templates?)_*/")
_PYTHON_NAME = re.compile(r"""(?m)(?:^\s*|setup\(\s*)name\s*=\s*["']?([\w.-]+)""")
_GRADLE_GROUP = re.compile(r"""(?m)^[ \t]*group[ =]+["']?(\w+\.[\w.-]+)""")
_GO_MODULE = re.compile(r'(?m)^\s*module\s+"?([^/\s"]+)')

_ON_AN_INTERNAL_HOST = Reason("private", "on an internal host")


def _unproven(text: str, pattern: str) -> Reason:
    advice = f"if it is public, list it under `public` in {FILE_NAME}"
    return Reason("private", f"{text} ({advice})", f"public = [{json.dumps(pattern)}]", True)


class Privacy:
    def __init__(self, project: Project, found: Iterable[Found], doubts: dict[str, Reason]) -> None:
        self._project = project
        self._shown_private = doubts | project.private_names
        self._locked: set[str] = set()  # a lockfile gives its address at an index that we ask
        self._proven: set[str] = set()  # that address is the public index's
        for each in found:
            item = each if isinstance(each, Item) else each.item
            if item and item.source_url:
                self._locked.add(item.identity)
                if project.indexes[item.purl_type or ""].is_public(item.source_url):
                    self._proven.add(item.identity)
            if isinstance(each, Skipped) and each.item and each.kind in ("private", "own"):
                known = self._shown_private.get(each.item.identity)
                if not (known and _is_certain(known)):
                    self._shown_private[each.item.identity] = each.why

    def settled(self, found: Found) -> Found:
        """The pin with how far its name may go, or why it may go nowhere."""
        if isinstance(found, Item):
            item = found
        elif found.item and found.item.pinned_version and found.why.needs_proof:
            item = found.item
        else:
            return found
        if _INTERNAL_HOST.match(item.name) and (item.purl_type == "golang" or item.url):
            return skipped(item, _ON_AN_INTERNAL_HOST)
        if item.kind != "package":
            return item
        shown = self._shown_private.get(item.identity)
        if item.identity not in self._proven:
            if shown and _is_certain(shown):
                return skipped(item, shown)
            if not any(covers(pattern, item) for pattern in self._project.settings.public):
                own = found.why if isinstance(found, Skipped) else None
                return self._without_proof(item, own or shown or self._as_our_own(item))
        return replace(item, reach="anywhere")

    def _without_proof(self, item: Item, doubt: Reason | None) -> Found:
        if doubt is None:
            return item
        is_locked = item.identity in self._locked
        return replace(item, reach="index") if is_locked else skipped(item, doubt)

    def _as_our_own(self, item: Item) -> Reason | None:
        head = item.name.partition("/")[0]
        if item.purl_type == "npm" and head in self._npm_scopes:
            return _unproven("in the project's own npm scope", f"pkg:npm/{head}/*")
        if item.purl_type == "golang" and _domain(head) in self._go_domains:
            return _unproven("on the host of the project's own Go module", f"pkg:golang/{head}/*")
        if item.purl_type == "maven" and f"{head}.".startswith(self._maven_groups):
            return _unproven("in the project's own Maven group", f"pkg:maven/{head}/*")
        if (item.purl_type == "pypi" and item.identity in self._unpublished_in_python) or (
            item.purl_type == "npm" and item.identity in self._unpublished_in_npm
        ):
            return _unproven("a project here that is marked private", item.identity)
        return None

    @cached_property
    def _npm_packages(self) -> list[tuple[str, str, dict[str, object]]]:
        """Each package.json's path, its package's name, and the rest."""
        packages = []
        for path, text in self._texts("package.json"):
            with suppress(ValueError, RecursionError):
                document = json.loads(text)
                if isinstance(document, dict) and isinstance(name := document.get("name"), str):
                    packages.append((path, name, document))
        return packages

    @cached_property
    def _npm_scopes(self) -> set[str]:
        names = (name for path, name, _ in self._npm_packages if not _SAMPLE.search(path))
        heads = {name.partition("/")[0] for name in names} | self._of_sboms("npm")
        return {head for head in heads if head.startswith("@")} - {"@types"}

    @cached_property
    def _unpublished_in_npm(self) -> set[str]:
        # An example may be named after the public package that it shows.
        return {
            purl("npm", name)
            for _, name, document in self._npm_packages
            if document.get("private") and f'"{name}": ' not in json.dumps(document)
        }

    @cached_property
    def _unpublished_in_python(self) -> set[str]:
        texts = self._texts("pyproject.toml", "setup.cfg", "setup.py")
        names = (_PYTHON_NAME.search(text) for _, text in texts if "Private :: " in text)
        return {purl("pypi", canonicalize_name(name[1])) for name in names if name}

    @cached_property
    def _go_domains(self) -> set[str]:
        modules = (_GO_MODULE.search(text) for _, text in self._texts("go.mod"))
        hosts = {module[1] for module in modules if module} | self._of_sboms("golang")
        return set(map(_domain, hosts - _PUBLIC_GO_HOSTS))

    @cached_property
    def _maven_groups(self) -> tuple[str, ...]:
        from fetcher.manifests import pom_model  # only a Maven project pays for it

        modules = self._project.once(pom_model.own_modules)
        groups = {module.partition("/")[0] for module in modules} | self._of_sboms("maven")
        scripts = self._texts("build.gradle", "build.gradle.kts", "gradle.properties")
        groups.update(group for _, text in scripts for group in _GRADLE_GROUP.findall(text))
        return tuple(f"{_organisation(group)}." for group in groups)

    def _of_sboms(self, purl_type: str) -> set[str]:
        """The scopes, hosts or groups of their own subjects."""
        found = (re.match(f"pkg:{purl_type}/([^/]+)/", each) for each in self._project.own_purls)
        return {unquote(each[1]) for each in found if each}

    def _texts(self, *names: str) -> Iterator[tuple[str, str]]:
        for path in self._project.files:
            if path.rpartition("/")[2] in names:
                with suppress(InputError):
                    yield self._project.read(self._project.root / path, errors="replace")


def _domain(host: str) -> str:
    labels = host.split(".")
    return ".".join(labels[-3 if labels[1:] and labels[-2] in _SHARED_DOMAINS else -2 :])


def _organisation(group: str) -> str:
    """com.acme.shop shares its secrets with all of com.acme. Open projects share their names."""
    if group.startswith(("org.", "io.", "dev.")):
        return group
    return ".".join(_domain(".".join(group.split(".")[::-1])).split(".")[::-1])


def _is_certain(reason: Reason) -> bool:
    return reason.kind == "private" and not reason.needs_proof


def stays_on_its_index(item: Item, settings: Settings) -> bool:
    """Whether third parties may not be told of it. A declared index may serve private scopes."""
    if item.reach or item.purl_type != "npm" or not item.name.startswith("@"):
        return item.reach == "index"
    index = Index("npm", settings)
    return not (index.is_public(index.url) or any(covers(each, item) for each in settings.public))
