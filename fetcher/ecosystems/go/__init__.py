"""Go: go.mod; the module proxy."""

import re

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import Kind
from fetcher.manifests.unsupported import not_read
from fetcher.settings.indexes import Index
from policies.versions import schemes

with lazy_imports():
    from fetcher.ecosystems.go import go_mod, installer, proxy


class _Proxy(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://proxy.golang.org",
            "goproxy.cn",
            "goproxy.io",
            "mirrors.aliyun.com/goproxy",
        )


ECOSYSTEM = Ecosystem(
    purl_type="golang",
    valid_name=re.compile(r"[\w-]+(?:\.[\w-]+)+(?:/\.?[\w~+-][\w.+~-]*)*"),
    names_start_with_a_host=True,
    kinds=(Kind("go.mod", lambda: go_mod.read), not_read("gopkg.lock glide.lock")),
    index=_Proxy,
    scheme=schemes.semver,
    version_prefix="v",
    osv_name="Go",
    deps_dev_system="go",
    known_release=KnownRelease("Go proxy", "github.com/go-gorp/gorp/v3", "v3.0.2", "is retracted"),
    can_reuse=False,
    usual_cost=7,
    read=lambda: proxy.read,
    installer=lambda: installer.GoInstaller,
)
