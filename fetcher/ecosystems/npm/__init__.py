"""JavaScript: the lockfiles of npm, pnpm and yarn; the npm registry."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests import unsupported
from fetcher.manifests.base import IndexMention, Kind, Project
from fetcher.manifests.unsupported import not_read, unless_locked
from fetcher.settings.indexes import Index
from policies.versions import range_syntaxes, schemes

with lazy_imports():
    from fetcher.ecosystems.npm import (
        bun_lock,
        installer,
        package_lock,
        package_manager,
        pnpm_lock,
        registry,
        unlocked,
        yarn_lock,
    )

_LOCKS = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb"
_MIRRORS = ("registry.npmmirror.com", "registry.npm.taobao.org", "mirrors.cloud.tencent.com/npm")
_WORKSPACES = re.compile(r'"workspaces"\s*:(?:[^]]*?"packages"\s*:)?\s*\[([^]]*)')


class _Registry(Index):
    def public_addresses(self) -> tuple[str, ...]:
        from packageurl.contrib import purl2url  # slow to import

        tarball_of: Any = purl2url.get_download_url
        url = f"https://{urlsplit(tarball_of('pkg:npm/name@1')).netloc}"
        # yarn's default registry is the same service under yarn's domain.
        return (url, url.partition(".")[0] + ".yarnpkg.com", *_MIRRORS)


def _is_a_member(lock: Path, path: Path, project: Project) -> bool:
    # A folder may be called after a package that the lockfile has, as an example's is.
    folder = re.escape(unsupported.folder_under(lock, path))
    is_a_package = re.search(
        rf'(?m)node_modules/{folder}"|^[ "]*{folder}@\W?\d', unsupported.text_of(lock, project)
    )
    if not is_a_package and unsupported.names_its_folder(lock, path, project):
        return True
    # The first yarn's lockfile lists no members.
    globs = _WORKSPACES.search(unsupported.text_of(lock.with_name("package.json"), project))
    listed = re.findall(r'"(?:\./)?([^"]+?)/?"', globs[1]) if globs else []
    return any(fnmatchcase(unsupported.folder_under(lock, path), glob) for glob in listed)


_PACKAGE_JSON = unless_locked(
    "package.json",
    lambda: unlocked.read,
    _LOCKS,
    r'(?i)dependencies"\s*:\s*\{\s*"',
    _is_a_member,
)

ECOSYSTEM = Ecosystem(
    purl_type="npm",
    valid_name=re.compile(r"(?:@[^/@\s]+/)?[^./@\s][^/@\s]*"),
    private_prefixes=("@",),
    kinds=(
        Kind("package-lock.json npm-shrinkwrap.json", lambda: package_lock.read, role="lockfile"),
        Kind("pnpm-lock.yaml", lambda: pnpm_lock.read, role="lockfile"),
        Kind("yarn.lock", lambda: yarn_lock.read, role="lockfile"),
        _PACKAGE_JSON._replace(load=lambda: package_manager.after(_PACKAGE_JSON.load())),
        Kind("bun.lock", lambda: bun_lock.read, role="lockfile"),
        not_read("bun.lockb", "bun.lock"),
    ),
    index=_Registry,
    index_mentions=(
        IndexMention(
            r"package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lock",
            r"(?P<url>https?://[^\s\"']{1,300}?)/(?P<name>(?:@[\w.-]+/)?[\w.-]+)/-/",
        ),
    ),
    scheme=schemes.semver,
    range_syntax=range_syntaxes.npm,
    osv_name="npm",
    deps_dev_system="npm",
    known_release=KnownRelease("npm", "jade", "1.11.0", "is deprecated"),
    usual_cost=3,
    read=lambda: registry.read,
    installer=lambda: installer.NpmInstaller,
)
