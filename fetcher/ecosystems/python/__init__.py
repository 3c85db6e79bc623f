"""Python: requirements files, pyproject.toml, setup.cfg, setup.py and four lockfiles; PyPI."""

import re
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import ADDRESS, IndexMention, Kind, Project
from fetcher.manifests.unsupported import names_its_folder, needs_lockfile, not_read, unless_locked
from fetcher.settings.indexes import Index, location_of
from fetcher.sources.base import Get, Question
from policies.items.coverage import Reason
from policies.versions import range_syntaxes, schemes

with lazy_imports():
    from fetcher.ecosystems.python import (
        installer,
        pdm_lock,
        pipfile_lock,
        poetry_lock,
        pylock,
        pypi,
        pyproject,
        requirements,
        setup_cfg,
        setup_py,
        uv_lock,
    )

# Anyone can read these, so no name is a secret for standing beside one.
_OPEN_TO_PIP = re.compile(
    r"(?:download\.pytorch\.org|data\.pyg\.org|data\.dgl\.ai|repo\.radeon\.com"
    r"|(?:pypi|pypi\.ngc|developer\.download)\.nvidia\.com"
    r"|pytorch-extension\.intel\.com|storage\.googleapis\.com/(?:jax|libtpu)-[\w-]+|wheels\.vllm\.ai"
    r"|dl\.fbaipublicfiles\.com|download\.openmmlab\.com|flashinfer\.ai|www\.paddlepaddle\.org\.cn"
    r"|(?:www\.)?piwheels\.org|[\w-]+\.github\.io"
    r"|[\w.]+/scientific-python-nightly-wheels)(?:/|$)"
)
_LOCKS = "uv.lock poetry.lock pdm.lock pipfile.lock pylock.toml requirements.txt"
_MIRRORS = (
    "pypi.tuna.tsinghua.edu.cn",
    "mirrors.tuna.tsinghua.edu.cn/pypi/web",
    "mirrors.aliyun.com/pypi",
    "mirrors.cloud.tencent.com/pypi",
    "mirrors.ustc.edu.cn/pypi",
    "pypi.mirrors.ustc.edu.cn",
    "pypi.douban.com",
)


class _PyPI(Index):
    def public_addresses(self) -> tuple[str, ...]:
        from packageurl.contrib import purl2url  # slow to import

        page_of: Any = purl2url.get_repo_url
        url = f"https://{urlsplit(page_of('pkg:pypi/name@1')).netloc}"
        # Old lockfiles name the index by its former address, under Python's own domain.
        return (url, url.partition(".")[0] + ".python.org", *_MIRRORS)

    def is_open(self, location: str) -> bool:
        return self.is_public(location.removeprefix("test.")) or bool(_OPEN_TO_PIP.match(location))

    def file_skip_reason(self, file_url: str) -> Reason | None:
        location = location_of(file_url).partition("?")[0]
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


def _has_options(path: Path, project: Project) -> bool:
    """Many a setup.cfg holds only a linter's settings."""
    return "[options" in project.read(path, errors="replace")[1]


async def _has_advisories(get: Get) -> object:
    return (await pypi.read_release("pyyaml", "3.13", get)).vulnerabilities


ECOSYSTEM = Ecosystem(
    purl_type="pypi",
    normal_name=canonicalize_name,
    kinds=(
        Kind(
            "*requirements*.txt *constraints*.txt", lambda: requirements.read, role="requirements"
        ),
        Kind(
            "requirements/*.txt requirements/*/*.txt",
            lambda: requirements.read,
            role="requirements",
        ),
        Kind(
            "*requirements*.pip requirements*.lock", lambda: requirements.read, role="requirements"
        ),
        Kind("*.txt *.in", lambda: requirements.read, role="requirements", only_if_named=True),
        Kind("pyproject.toml", lambda: pyproject.read, role="ranges"),
        Kind("uv.lock", lambda: uv_lock.read, role="lockfile"),
        Kind("poetry.lock", lambda: poetry_lock.read, role="lockfile"),
        Kind("pylock.toml pylock.*.toml", lambda: pylock.read, role="lockfile"),
        Kind("pipfile.lock", lambda: pipfile_lock.read, role="lockfile"),
        needs_lockfile("pipfile", "pipfile.lock", covers=names_its_folder),
        unless_locked(
            "*requirements*.in requirements/*.in",
            lambda: requirements.read,
            "{stem}.txt requirements.txt",
            covers=names_its_folder,
        ),
        Kind("setup.cfg", lambda: setup_cfg.read, _has_options, role="ranges"),
        unless_locked(
            "setup.py", lambda: setup_py.read, _LOCKS, r"install_requires\W+\w", names_its_folder
        ),
        Kind("pdm.lock pdm.*.lock", lambda: pdm_lock.read, role="lockfile"),
        not_read("*.py.lock"),
    ),
    index=_PyPI,
    index_mentions=(
        IndexMention(
            r"(?:requirements|constraints).*\.(?:in|txt)|(?:environment|conda)[^/]*\.ya?ml",
            rf"(?:\s-i|index-url)[ =]+{ADDRESS}",
        ),
        IndexMention(r"pipfile(?:\.lock)?", rf'url"?\s*[=:]\s*{ADDRESS}'),
        IndexMention(r"uv\.lock", f"registry = {ADDRESS}"),
        IndexMention(r"(?:poetry|pdm)\.lock", rf'"legacy"\s+url = {ADDRESS}'),
    ),
    scheme=schemes.pep440,
    range_syntax=range_syntaxes.python,
    osv_name="PyPI",
    known_release=KnownRelease("PyPI", "requests", "2.32.0", "is yanked"),
    more_questions=(
        Question("PyPI advisories", "pyyaml 3.13 has some", (_has_advisories,), 1, "pypi"),
    ),
    other_hosts=("https://api.osv.dev",),
    gives_severity=False,
    usual_cost=3,
    read=lambda: pypi.read,
    installer=lambda: installer.PythonInstaller,
)
