"""The release of Gradle or Maven that a wrapper downloads."""

import re
from collections.abc import Iterator
from pathlib import Path

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.ecosystems.maven import properties
from fetcher.manifests import pins
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, skip
from policies.items.coverage import Reason
from policies.items.item import Place

_ARCHIVE = re.compile(
    r"(?:^|/)(?:apache-)?(gradle|maven)-(\d[\w.+-]*)-(?:bin|all)\.(?:zip|tar\.gz)(?:$|\?)"
)
_NO_RELEASE = Reason("unresolved", "its distributionUrl names no release of Gradle or Maven")


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path, errors="replace")
    limit_lines(text, name, mebibytes=1)
    settings = {key: (value, line) for key, value, line in properties.entries(text)}
    if "distributionUrl" not in settings:
        raise FileError(name, "has no distributionUrl; write the wrapper again")
    url, line = settings["distributionUrl"]
    if archive := _ARCHIVE.search(url):
        yield pins.runtime(archive[1], archive[2], Place(name, line))
    else:
        yield skip(path.name, _NO_RELEASE, Place(name, line))
