"""Rust: Cargo.lock and Cargo.toml; crates.io."""

import re
from pathlib import Path

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import Kind, Project
from fetcher.manifests.unsupported import names_its_folder, text_of, unless_locked
from fetcher.settings.indexes import Index
from policies.versions import range_syntaxes, schemes

with lazy_imports():
    from fetcher.ecosystems.cargo import cargo_lock, cargo_toml, crates_io


class _Crates(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return ("https://index.crates.io", "github.com/rust-lang/crates.io-index", "crates.io")


def _is_a_member(lock: Path, path: Path, project: Project) -> bool:
    crate = re.search(r'(?m)^name *= *("[^"]+")', text_of(path, project))
    is_listed = crate and f"name = {crate[1]}" in text_of(lock, project)
    return bool(is_listed) or names_its_folder(lock, path, project)


ECOSYSTEM = Ecosystem(
    purl_type="cargo",
    kinds=(
        Kind("cargo.lock", lambda: cargo_lock.read, role="lockfile"),
        unless_locked(
            "cargo.toml", lambda: cargo_toml.read, "cargo.lock", "dependencies", _is_a_member
        ),
    ),
    index=_Crates,
    scheme=schemes.semver,
    range_syntax=range_syntaxes.cargo,
    osv_name="crates.io",
    deps_dev_system="cargo",
    known_release=KnownRelease("crates.io", "autocfg", "0.1.3", "is yanked"),
    usual_cost=4,
    read=lambda: crates_io.read,
)
