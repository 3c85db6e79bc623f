"""Terraform and OpenTofu: providers, modules and their lock file; the two public registries."""

import re
from dataclasses import replace

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import Kind
from fetcher.manifests.unsupported import not_read
from fetcher.settings.indexes import Index
from policies.versions import schemes

with lazy_imports():
    from fetcher.ecosystems.terraform import configuration, constraints, installer, registry

_OPEN_MIRRORS = ("terraform-mirror.yandexcloud.net/", "mirrors.aliyun.com/", "mirrors.tencent.com/")


class _Terraform(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return ("https://registry.terraform.io",)

    def is_open(self, location: str) -> bool:
        return f"{location}/".startswith(_OPEN_MIRRORS)


class _OpenTofu(_Terraform):
    def public_addresses(self) -> tuple[str, ...]:
        return ("https://registry.opentofu.org",)


_OLD_PROVIDER = KnownRelease(
    "Terraform Registry", "hashicorp/random", "3.1.0", "is old", lambda facts: facts.newer
)

ECOSYSTEM = Ecosystem(
    purl_type="terraform",
    # A provider has two parts, and a module three.
    valid_name=re.compile(r"\w[\w-]*(?:/\w[\w-]*){1,2}", re.ASCII),
    normal_name=str.lower,
    kinds=(
        Kind(".terraform.lock.hcl", lambda: configuration.read_lock, role="lockfile"),
        Kind("*.tf *.tofu", lambda: configuration.read, role="ranges"),
        Kind("terragrunt.hcl", lambda: configuration.read_terragrunt),
        not_read(
            "*.tf.json *.tofu.json", ".terraform.lock.hcl", r'"(?:required_providers|module)"'
        ),
    ),
    index=_Terraform,
    installer=lambda: installer.TerraformInstaller,
    scheme=schemes.semver,
    range_syntax=lambda text: constraints.parse(text),
    known_release=_OLD_PROVIDER,
    other_hosts=(),
    usual_cost=1,
    read=lambda: registry.read,
)
# The same files and protocol, but each registry has releases that the other lacks.
OPENTOFU = replace(
    ECOSYSTEM,
    purl_type="opentofu",
    kinds=(),
    index=_OpenTofu,
    known_release=_OLD_PROVIDER._replace(source="OpenTofu Registry"),
)
