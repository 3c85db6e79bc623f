"""Keeps private names at home. What one file shows of a name holds for it in every file."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.manifests.base import PackageType, Project
from fetcher.manifests.found import Found, first_reason, item_of, skipped
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason, Skipped
from policies.items.id_patterns import covers
from policies.items.item import Item, purl

INTERNAL_HOST = re.compile(
    r"(?i)(?:https://)?[\w.-]+\.(?:internal|local|localhost|localdomain|corp|lan|home|home\.arpa"
    r"|intra|intranet|private|(?:internal|corp|intranet)\.[\w-]+\.[\w.]+)(?::\d+)?(?:/|$)"
)
# An address, a name with no domain, a cluster's service, or a private registry of Amazon's.
_PRIVATE_REGISTRY = re.compile(
    r"(?:[\d.]+|[^.]+|.+\.svc|.+\.dkr[.-]ecr[\w.-]*\.(?:amazonaws\.com(?:\.cn)?|on\.aws))(?::\d+)?"
)
_WORD = re.compile(r"[A-Za-z][\w.-]*")
_SHARED_DOMAINS = ("co", "com", "org", "net", "ac", "gov", "edu", "github", "gitlab")

_ON_AN_INTERNAL_HOST = Reason("private", "on an internal host")
_MANAGED_IN_PRIVATE = Reason(
    "unresolved", "version unknown: it is left to a parent or a BOM that is not looked up"
)


def is_private_registry(host: str) -> bool:
    """Of images or of charts."""
    return bool(INTERNAL_HOST.match(host) or _PRIVATE_REGISTRY.fullmatch(host))


def unproven(text: str, pattern: str) -> Reason:
    """For a name that may be private, until the user lists `pattern` as public."""
    advice = f"if it is public, list it under `public` in {FILE_NAME}"
    return Reason("private", text, f"public = [{json.dumps(pattern)}]", True, detail=f"({advice})")


def needs_a_login(repository: Item) -> Reason:
    return unproven("the project also reaches it by ssh or with a login", repository.identity)


class Privacy:
    """What all the files together show of each name."""

    def __init__(self, project: Project, found: Iterable[Found], doubts: dict[str, Reason]) -> None:
        self._project = project
        # By identity in lower case, since NuGet's files spell a name in any.
        self._shown_private = {k.lower(): v for k, v in (doubts | project.private_names).items()}
        self._locked: set[str] = set()  # a lockfile gives its address at an index that we ask
        self._proven: set[str] = set()  # that address is the public index's
        for each in found:
            item = item_of(each)
            if item and item.source_url:
                self._locked.add(item.identity)
                if project.indexes[item.purl_type or ""].is_public(item.source_url):
                    self._proven.add(item.identity)
            # A chart's name means something only at its own repository.
            is_shared = item and not item.repository_url
            if item and is_shared and isinstance(each, Skipped) and each.kind in ("private", "own"):
                known = self._shown_private.get(item.identity.lower())
                if not (known and _is_certain(known)):
                    self._shown_private[item.identity.lower()] = each.why

    def settled(self, found: Found) -> Found:
        """The pin with how far its name may go, or why it may go nowhere."""
        if isinstance(found, Item):
            item = found
        elif (
            found.item
            and (found.item.pinned_version or found.item.range or found.item.managed)
            and found.why.needs_proof
        ):
            item = found.item
        else:
            return found
        package_type = self._project.package_types.get(item.purl_type or "")
        has_host = item.url or (package_type and package_type.names_start_with_a_host)
        if has_host and INTERNAL_HOST.match(item.name):
            return skipped(item, _ON_AN_INTERNAL_HOST)
        if item.kind != "package":
            doubt = found.why if isinstance(found, Skipped) else self._doubt_elsewhere(item)
            return (
                skipped(item, doubt) if doubt and not self._project.lists_as_public(item) else item
            )
        shown = self._shown_private.get(item.identity.lower())
        if item.managed and not all(map(self._may_be_read, item.managed.poms)):
            return skipped(item, _MANAGED_IN_PRIVATE)
        if item.identity not in self._proven:
            if shown and _is_certain(shown):
                return skipped(item, shown)
            if not self._project.lists_as_public(item):
                own = found.why if isinstance(found, Skipped) else None
                return self._without_proof(item, own or shown)
        return replace(item, reach="anywhere")

    def _doubt_elsewhere(self, item: Item) -> Reason | None:
        """What another file shows of a git repository, or of an image on Docker Hub."""
        # A file that pulls an image with no owner from Docker Hub means an official one.
        is_on_hub = item.purl_type == "docker" and not item.repository_url
        if item.kind != "repository" and (not is_on_hub or item.name.startswith("library/")):
            return None
        bare = item.identity.lower().removesuffix(".git")
        shown = self._shown_private.get(bare) or self._shown_private.get(f"{bare}.git")
        if not shown or shown.kind != "private":
            return None
        return needs_a_login(item) if item.kind == "repository" else shown

    def _may_be_read(self, pom: str) -> bool:
        name, _, version = pom.partition("@")
        item = Item(kind="package", identity=purl("maven", name), pinned_version=version)
        is_excluded = any(covers(pattern, item) for pattern in self._project.settings.exclude)
        return not is_excluded and isinstance(self.settled(item), Item)

    def _without_proof(self, item: Item, doubt: Reason | None) -> Found:
        doubt = doubt or self._project.installer(item.purl_type or "").own_name_reason(item)
        if doubt is None:
            return item
        is_locked = item.identity in self._locked
        return replace(item, reach="index") if is_locked else skipped(item, doubt)


def own_heads(purl_type: str, project: Project) -> set[str]:
    """The scopes, hosts or groups of the subjects of the project's SBOMs."""
    found = (re.match(f"pkg:{purl_type}/([^/]+)/", each) for each in project.own_purls)
    return {unquote(each[1]) for each in found if each}


def domain_of(host: str) -> str:
    """The part of a host's name that its owner registered."""
    labels = host.split(".")
    return ".".join(labels[-3 if labels[1:] and labels[-2] in _SHARED_DOMAINS else -2 :])


def _is_certain(reason: Reason) -> bool:
    return reason.kind == "private" and not reason.needs_proof


def doubts(project: Project, read: Collection[str]) -> dict[str, Reason]:
    """By identity: names beside a private index in files that are broken, unlocked or left out."""
    found: dict[str, Reason] = {}
    for package_type in project.package_types.values():
        for files, pattern in package_type.index_mentions:
            for name in filter(re.compile(f"(?i)(?:{files})$").search, project.files):
                if name not in read:
                    with suppress(InputError, MemoryError):
                        found.update(_mentioned(re.compile(pattern), name, package_type, project))
    return found


def _mentioned(
    pattern: re.Pattern[str], file: str, package_type: PackageType, project: Project
) -> Iterator[tuple[str, Reason]]:
    text = project.read(project.root / file, "replace")[1]
    index = project.indexes[package_type.purl_type]
    mentions = list(pattern.finditer(f"\n{text}"))
    if "name" in pattern.groupindex:
        reasons = [(each["name"], index.skip_reason(each["url"], file, True)) for each in mentions]
    else:  # the file cannot tell which of its names is private, so each needs proof
        urls = sorted({each["url"] for each in mentions})
        reason = first_reason(index.skip_reason(url, file, True) for url in urls)
        reasons = [(word, reason) for word in set(_WORD.findall(text))] if reason else []
    for name, reason in reasons:
        if reason:
            yield purl(index.purl_type, package_type.normal_name(name)), reason
