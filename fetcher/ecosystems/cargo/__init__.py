"""Rust: Cargo.lock; crates.io."""

import re
from pathlib import Path

from fetcher.ecosystems.base import Ecosystem, KnownRelease, ReadPackage
from fetcher.manifests.base import Kind, Project, Reader
from fetcher.manifests.unsupported import (
    names_its_folder,
    needs_lockfile,
    text_of,
)
from fetcher.settings.indexes import Index
from policies.versions import schemes

_DEPENDENCY = r"(?m)^\[.*dependencies(?:\.|][^\[]*?^[\w-]+ *[=.])"


class _Crates(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return ("https://index.crates.io", "github.com/rust-lang/crates.io-index", "crates.io")


def _is_a_member(lock: Path, path: Path, project: Project) -> bool:
    crate = re.search(r'(?m)^name *= *("[^"]+")', text_of(path, project))
    is_listed = crate and f"name = {crate[1]}" in text_of(lock, project)
    return bool(is_listed) or names_its_folder(lock, path, project)


def _cargo_lock() -> Reader:
    from fetcher.ecosystems.cargo.cargo_lock import read

    return read


def _crates_io() -> ReadPackage:
    from fetcher.ecosystems.cargo.crates_io import read

    return read


ECOSYSTEM = Ecosystem(
    purl_type="cargo",
    kinds=(
        Kind("cargo.lock", _cargo_lock, role="lockfile"),
        needs_lockfile("cargo.toml", "cargo.lock", _DEPENDENCY, _is_a_member),
    ),
    index=_Crates,
    scheme=schemes.semver,
    osv_name="crates.io",
    deps_dev_system="cargo",
    known_release=KnownRelease("crates.io", "autocfg", "0.1.3", "is yanked"),
    usual_cost=4,
    read=_crates_io,
)
