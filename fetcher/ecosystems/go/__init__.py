"""Go: go.mod; the module proxy."""

import re

from fetcher.ecosystems.base import Ecosystem, KnownRelease, ReadPackage
from fetcher.manifests.base import Installer, Kind, Reader
from fetcher.manifests.unsupported import not_read
from fetcher.settings.indexes import Index
from policies.versions import schemes


class _Proxy(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://proxy.golang.org",
            "goproxy.cn",
            "goproxy.io",
            "mirrors.aliyun.com/goproxy",
        )


def _go_mod() -> Reader:
    from fetcher.ecosystems.go.go_mod import read

    return read


def _installer() -> type[Installer]:
    from fetcher.ecosystems.go.installer import GoInstaller

    return GoInstaller


def _proxy() -> ReadPackage:
    from fetcher.ecosystems.go.proxy import read

    return read


ECOSYSTEM = Ecosystem(
    purl_type="golang",
    valid_name=re.compile(r"[\w-]+(?:\.[\w-]+)+(?:/\.?[\w~+-][\w.+~-]*)*"),
    names_start_with_a_host=True,
    kinds=(Kind("go.mod", _go_mod), not_read("gopkg.lock glide.lock")),
    index=_Proxy,
    scheme=schemes.semver,
    version_prefix="v",
    osv_name="Go",
    deps_dev_system="go",
    known_release=KnownRelease("Go proxy", "github.com/go-gorp/gorp/v3", "v3.0.2", "is retracted"),
    can_reuse=False,
    usual_cost=7,
    read=_proxy,
    installer=_installer,
)
