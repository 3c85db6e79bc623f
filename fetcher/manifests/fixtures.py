"""Folders of test data. Their manifests are inputs of tests, often old or broken on purpose."""

import re

from fetcher.manifests.base import Project
from fetcher.manifests.walk import IgnoreFile
from policies.items.coverage import Reason

TEST_DATA = Reason(
    "excluded", "test data", detail='(to check a folder, put "!FOLDER/" in `exclude_paths`)'
)
# A service or a package may itself be called "fixtures".
_FOLDER = re.compile(
    r"(?i)(?:^|(?<=/))(?:test[_-]?(?:data|fixtures?)|__(?:test)?fixtures?__|tests?/data"
    r"|(?<!services/)(?<!packages/)(?<!apps/)fixtures?)/"
)


def folder_of(name: str, project: Project) -> str | None:
    """The folder of test data that holds the file, unless the settings ask for the file."""
    found = _FOLDER.search(name)
    if not found or project.settings.manifests is not None:
        return None
    taken_back = project.once(_taken_back)
    return None if taken_back.covers(name) else name[: found.end()]


def _taken_back(project: Project) -> IgnoreFile:
    patterns = project.settings.exclude_paths
    return IgnoreFile("", "\n".join(each[1:] for each in patterns if each.startswith("!")))
