"""conda: environment files; the public channels."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import Kind, Project, has_key
from fetcher.settings.indexes import Index
from policies.versions import conda

with lazy_imports():
    from fetcher.ecosystems.conda import api, channels, environment

_MIRRORS = (
    "repo.continuum.io",
    "mirrors.tuna.tsinghua.edu.cn/anaconda",
    "mirrors.bfsu.edu.cn/anaconda",
    "mirrors.ustc.edu.cn/anaconda",
    "mirrors.aliyun.com/anaconda",
)
_LIKELY = ("*env*", "*conda*", "*requirements*", "env*/*", "*conda*/*", "ci/*", "ci/*/*")
_ONLY_IN_CONDA = re.compile(r"(?m)^channels *:|^ *- *(?:python|pip)(?![\w-])")
_has_dependencies = has_key("dependencies")


class _Channels(Index):
    def public_addresses(self) -> tuple[str, ...]:
        """The API, then the hosts that serve the channels' files."""
        from packageurl.contrib import purl2url  # slow to import

        file_of: Any = purl2url.get_download_url
        community, defaults = (
            urlsplit(file_of(f"pkg:conda/name@1?channel={channel}")).netloc
            for channel in ("conda-forge", "main")
        )
        return (f"https://api.{community.partition('.')[2]}", community, defaults, *_MIRRORS)


def _is_an_environment(path: Path, project: Project) -> bool:
    text = project.read(path, errors="replace")[1]
    return bool(_ONLY_IN_CONDA.search(text)) and _has_dependencies(path, project)


def _yaml(*stems: str) -> str:
    return " ".join(f"{stem}.yml {stem}.yaml" for stem in stems)


ECOSYSTEM = Ecosystem(
    purl_type="conda",
    normal_name=str.lower,
    kinds=(
        Kind(_yaml("environment*", "conda*"), lambda: environment.read, _has_dependencies),
        Kind(_yaml(*_LIKELY), lambda: environment.read, _is_an_environment),
        Kind(_yaml("*"), lambda: environment.read, _is_an_environment, only_if_named=True),
    ),
    index=_Channels,
    installer=lambda: channels.CondaInstaller,
    scheme=conda.version,
    range_syntax=conda.range_of,
    known_release=KnownRelease(
        "conda channels", "six", "1.16.0", "is old", lambda facts: facts.listed and facts.newer
    ),
    other_hosts=(),
    usual_cost=2,
    can_reuse=False,  # a channel that lacks the package may gain it
    read=lambda: api.read,
)
