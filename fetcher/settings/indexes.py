"""Which address serves each kind of package."""

import re
from functools import cache, cached_property
from typing import Any, NamedTuple, get_args
from urllib.parse import urlsplit

from fetcher.settings.file import FILE_NAME, IndexType, Settings

OTHER_INDEX = "comes from another index"

_PUBLIC = {
    "cargo": "https://index.crates.io",
    "golang": "https://proxy.golang.org",
    "maven": "https://repo1.maven.org/maven2",
    "gem": "https://rubygems.org",
    "nuget": "https://api.nuget.org/v3/index.json",
}
# Other addresses of the same services, as lockfiles and settings spell them.
_ALIASES = {
    "cargo": ("github.com/rust-lang/crates.io-index", "crates.io"),
    "maven": ("repo.maven.apache.org/maven2", "central.maven.org/maven2"),
    "gem": ("www.rubygems.org", "index.rubygems.org"),
    "nuget": ("www.nuget.org/api/v2", "nuget.org/api/v2", "www.nuget.org"),
}


class Configured(NamedTuple):
    url: str
    named_by: str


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

    @cached_property
    def _locations(self) -> set[str]:
        urls = {self.url, _public(self.purl_type), *_ALIASES.get(self.purl_type, ())}
        if self.purl_type == "npm":
            # yarn's default registry is the same service under yarn's domain.
            urls.add(_public("npm").partition(".")[0] + ".yarnpkg.com")
        elif self.purl_type == "pypi":
            # Old lockfiles name the index by its former address, under Python's own domain.
            urls.add(_public("pypi").partition(".")[0] + ".python.org")
        names = set(map(_location, urls))
        mirrors = self._settings.mirrors.items()
        return names | {_location(right) for left, right in mirrors if _location(left) in names}

    def refusal(self, index_url: str, named_by: str = "") -> str | None:
        """Why a pin that comes from that address is not looked up; None if it is."""
        location = _location(index_url)
        if location in self._locations:
            return None
        origin = f"{location}, named by {named_by}" if named_by else location
        return (
            f"{OTHER_INDEX} ({origin}); if that mirrors the public one, "
            f"set it as {self.purl_type} under [indexes] in {FILE_NAME}"
        )

    def file_refusal(self, file_url: str) -> str | None:
        """The same, where only the address of one of the package's files is known."""
        location = _location(file_url).partition("?")[0]
        if self.purl_type != "pypi":
            under = (known for known in self._locations if location.startswith(f"{known}/"))
            return self.refusal(next(under, location.rpartition("/")[0]))
        origin = re.split(r"/packages/|/\+f/|/[^/]*$", location)[0]
        if origin.removeprefix("files.") in self._locations or _serves_pypi_files(origin):
            return None
        return self.refusal(origin)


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
