"""A Helm chart that a file relies on, and the project's own charts."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from fetcher.base.lazy import lazy_imports
from fetcher.base.validation import printable
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_PATH, UNRESOLVED, Found, shown, skip, skipped
from fetcher.manifests.kubernetes.images import PLACEHOLDER
from fetcher.manifests.privacy import is_private_registry, unproven
from policies.items.coverage import Reason
from policies.items.item import Item, Place
from policies.versions import schemes

with lazy_imports():
    from fetcher.manifests.kubernetes import terraform_logins

_ADDRESS = re.compile(r"(?:https?|oci)://[\w.-]+(?::\d{1,5})?(?:/\.?[\w~%+-][\w.~%+-]*)*", re.ASCII)
ALIAS = Reason("unresolved", "its repository is a name that only `helm repo add` defines")


def chart(name: str, version: str, repository: str, place: Place, project: Project) -> Found:
    """Its name goes only to its own repository, so it needs proof only where that has a login."""
    repository = repository.strip().rstrip("/")
    if PLACEHOLDER.search(f"{name} {version.replace('<', '')}"):
        return skip(name, UNRESOLVED, place)
    reason = _skip_reason(repository, project)
    if reason and reason.kind != "private":
        return skip(name, reason, place)
    version = version.strip().removeprefix("=").strip()
    make = project.pin if schemes.semver(version) else project.ranged
    found = make("helm", str(name), version, place)
    if not isinstance(found, Item):
        return skip(name, reason, place) if reason else found
    item = replace(found, repository_url=origin(repository))
    reason = reason or _login_reason(item, repository, project)
    return skipped(item, reason) if reason else item  # a tombstone holds for a private one too


def origin(repository: str) -> str:
    """Without credentials."""
    return re.split("[?#]", shown(repository))[0]


def _skip_reason(repository: str, project: Project) -> Reason | None:
    if not repository or repository.startswith("file:"):
        return FROM_PATH
    if repository.startswith(("@", "alias:")):
        return ALIAS
    if re.search(r"[${]", repository):
        return UNRESOLVED
    private = Reason("private", "comes from a private repository", detail=f"({origin(repository)})")
    if not _ADDRESS.fullmatch(repository):
        return private  # it has credentials, or is a bucket that a plugin reads
    if _is_mirrored(repository, project):
        return None
    host = urlsplit(repository).hostname or ""
    if repository.startswith("http:") or is_private_registry(host):
        is_a_registry = repository.startswith("oci:")
        address = f"https://{urlsplit(repository).netloc}" if is_a_registry else repository
        return private._replace(setting=f'mirrors."{address}" = "{address}"')
    return None


def _login_reason(item: Item, repository: str, project: Project) -> Reason | None:
    """A login may be only for a rate limit, so the user's word that it is public counts."""
    if not project.once(_has_terraform) or _is_mirrored(repository, project):
        return None
    file = terraform_logins.file_that_logs_in(repository, project)
    return unproven(f"{printable(file)} logs in to its repository", item.identity) if file else None


def _has_terraform(project: Project) -> bool:
    return any(name.endswith((".tf", ".tofu")) for name in project.files)


def _is_mirrored(repository: str, project: Project) -> bool:
    asked = f"{repository.replace('oci://', 'https://')}/"
    return any(asked.startswith(f"{each.rstrip('/')}/") for each in project.settings.mirrors)


def folder_of_chart(path: Path, project: Project) -> Path | None:
    """That of the nearest chart that holds the file."""
    folders = project.once(chart_folders)
    return next((each for each in path.parents if each in folders), None)


def chart_folders(project: Project) -> set[Path]:
    named = (name for name in project.files if name.rpartition("/")[2] == "Chart.yaml")
    return {(project.root / name).parent for name in named}
