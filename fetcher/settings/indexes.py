"""Which address serves each kind of package."""

import json
import re
from functools import cache, cached_property
from typing import Any, NamedTuple, get_args
from urllib.parse import urlsplit

from fetcher.settings.file import FILE_NAME, IndexType, Settings
from policies.items.coverage import Reason

_PUBLIC = {
    "cargo": "https://index.crates.io",
    "golang": "https://proxy.golang.org",
    "maven": "https://repo1.maven.org/maven2",
    "gem": "https://rubygems.org",
    "nuget": "https://api.nuget.org/v3/index.json",
}
# Other addresses of the same services, and open mirrors that hold nothing else.
_ALIASES = {
    "pypi": (
        "pypi.tuna.tsinghua.edu.cn",
        "mirrors.tuna.tsinghua.edu.cn/pypi/web",
        "mirrors.aliyun.com/pypi",
        "mirrors.cloud.tencent.com/pypi",
        "mirrors.ustc.edu.cn/pypi",
        "pypi.mirrors.ustc.edu.cn",
        "pypi.douban.com",
    ),
    "npm": ("registry.npmmirror.com", "registry.npm.taobao.org", "mirrors.cloud.tencent.com/npm"),
    "golang": ("goproxy.cn", "goproxy.io", "mirrors.aliyun.com/goproxy"),
    "cargo": ("github.com/rust-lang/crates.io-index", "crates.io"),
    "maven": ("repo.maven.apache.org/maven2", "central.maven.org/maven2"),
    "gem": ("www.rubygems.org", "index.rubygems.org", "gems.ruby-china.com"),
    "nuget": ("www.nuget.org/api/v2", "nuget.org/api/v2", "www.nuget.org"),
}
# Anyone can read these, so no name is a secret for standing beside one.
_OPEN_TO_PIP = re.compile(
    r"(?:download\.pytorch\.org|data\.pyg\.org|data\.dgl\.ai|repo\.radeon\.com"
    r"|(?:pypi|pypi\.ngc|developer\.download)\.nvidia\.com"
    r"|pytorch-extension\.intel\.com|storage\.googleapis\.com/(?:jax|libtpu)-[\w-]+|wheels\.vllm\.ai"
    r"|dl\.fbaipublicfiles\.com|download\.openmmlab\.com|flashinfer\.ai|www\.paddlepaddle\.org\.cn"
    r"|(?:www\.)?piwheels\.org|[\w-]+\.github\.io"
    r"|[\w.]+/scientific-python-nightly-wheels)(?:/|$)"
)


class Configured(NamedTuple):
    url: str
    named_by: str
    is_extra: bool = False  # it is asked beside the public index, and not in its place


@cache
def _public(purl_type: IndexType) -> str:
    if purl_type in _PUBLIC:
        return _PUBLIC[purl_type]
    from packageurl.contrib import purl2url

    build: Any = {"pypi": purl2url.get_repo_url, "npm": purl2url.get_download_url}[purl_type]
    return f"https://{urlsplit(build(f'pkg:{purl_type}/name@1')).netloc}"


def _location(url: str) -> str:
    """An index's address without what does not tell two indexes apart, credentials included."""
    host, _, path = url.split("://", 1)[-1].partition("/")
    host = host.rpartition("@")[2].lower().removesuffix(":443")
    return f"{host}/{path}".rstrip("/").removesuffix("/simple")


class Index:
    """The public index of one purl type, or the user's mirror of it."""

    def __init__(self, purl_type: IndexType, settings: Settings) -> None:
        self.purl_type = purl_type
        self._settings = settings

    @property
    def is_declared(self) -> bool:
        return self.purl_type in self._settings.indexes

    @cached_property
    def url(self) -> str:
        declared = self._settings.indexes.get(self.purl_type)
        return (declared or _public(self.purl_type)).rstrip("/").removesuffix("/simple")

    @property
    def public_url(self) -> str:
        return _public(self.purl_type)

    @cached_property
    def _public_locations(self) -> set[str]:
        urls = {self.public_url, *_ALIASES.get(self.purl_type, ())}
        if self.purl_type == "npm":
            # yarn's default registry is the same service under yarn's domain.
            urls.add(self.public_url.partition(".")[0] + ".yarnpkg.com")
        elif self.purl_type == "pypi":
            # Old lockfiles name the index by its former address, under Python's own domain.
            urls.add(self.public_url.partition(".")[0] + ".python.org")
        return set(map(_location, urls))

    @cached_property
    def _aliases(self) -> set[str]:
        return set(map(_location, self._settings.index_aliases.get(self.purl_type, ())))

    @cached_property
    def _locations(self) -> set[str]:
        names = self._public_locations | self._aliases | {_location(self.url)}
        mirrors = self._settings.mirrors.items()
        return names | {_location(right) for left, right in mirrors if _location(left) in names}

    def is_public(self, index_url: str) -> bool:
        return _location(index_url) in self._public_locations

    def proof(self, index_url: str | None) -> str | None:
        """A lockfile's address, if it shows that our index has the package. An alias does not."""
        known = self._public_locations | {_location(self.url)}
        return index_url if index_url and _location(index_url) in known else None

    def skip_reason(
        self, index_url: str, named_by: str = "", is_extra: bool = False
    ) -> Reason | None:
        """Why a pin that comes from that address is not looked up; None if it is."""
        location = _location(index_url)
        if location in self._locations:
            return None
        origin = f"{location}, named by {named_by}" if named_by else location
        is_for_tests = location.removeprefix("test.") in self._public_locations
        if self.purl_type == "pypi" and (is_for_tests or _OPEN_TO_PIP.match(location)):
            return (
                None if is_extra else Reason("unsupported", f"comes from another index ({origin})")
            )
        if is_extra:
            advice = f"list the public ones under `public` in {FILE_NAME}"
            setting = f'public = ["pkg:{self.purl_type}/NAME"], with a NAME for each public one'
            text = f"may come from another index ({origin}); {advice}"
            return Reason("private", text, setting, True, named_by)
        advice = f"if that stands for the public one, list it under [index_aliases] in {FILE_NAME}"
        scheme = "http" if "http://" in index_url else "https"
        setting = f"index_aliases.{self.purl_type} = [{json.dumps(f'{scheme}://{location}')}]"
        return Reason(
            "private", f"comes from another index ({origin}); {advice}", setting, False, named_by
        )

    def file_skip_reason(self, file_url: str) -> Reason | None:
        """The same, where only the address of one of the package's files is known."""
        location = _location(file_url).partition("?")[0]
        if self.purl_type != "pypi":
            under = (known for known in self._locations if location.startswith(f"{known}/"))
            return self.skip_reason(next(under, location.rpartition("/")[0]))
        if any(location.startswith(f"{alias}/") for alias in self._aliases):
            return None
        origin = re.split(r"/packages/|/simple/|/\+f/|/[^/]*$", location)[0]
        if origin.removeprefix("files.") in self._locations or _serves_pypi_files(origin):
            return None
        return self.skip_reason(origin)


@cache
def _serves_pypi_files(origin: str) -> bool:
    """PyPI keeps its files under a domain of their own, which packageurl-python recognises."""
    # The library alone is too lenient: it takes any subdomain, and any path.
    if not re.fullmatch(r"files\.\w+\.org", origin, re.ASCII):
        return False
    from packageurl.contrib import url2purl

    recognise: Any = url2purl.get_purl
    found = recognise(f"https://{origin}/packages/source/n/name/name-1.tar.gz")
    return bool(found and found.type == "pypi")


def index_urls(settings: Settings) -> dict[str, str]:
    return {purl_type: Index(purl_type, settings).url for purl_type in get_args(IndexType)}
