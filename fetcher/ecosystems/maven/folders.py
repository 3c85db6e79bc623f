"""Whether a repository in a folder may hold an artifact."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from fetcher.manifests.base import Project

_ARTIFACT = re.compile(r"(.+?)(?:-v?\d.*)?\.(?:jar|aar|war|zip|pom|module)")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:")


def may_hold(
    paths: Iterable[str], name: str, bases: Iterable[PurePosixPath], project: Project
) -> bool:
    """`bases` are the project's folders that a relative path may start from."""
    group, _, artifact = name.partition("/")
    stem = _stem(f"{artifact}.jar")
    if stem in project.once(_committed):  # also where the folder's path is computed
        return True
    starts = {project.root / base for base in bases}
    for path in paths:
        folders = {Path(os.path.normpath(start / path)) for start in starts}
        present = list(filter(os.path.isdir, folders))
        for folder in present:
            in_layout = folder / group.replace(".", "/") / artifact
            if os.path.isdir(in_layout) or stem in project.once(_listed, folder):  # noqa: PTH112
                return True
        is_outside = _ABSOLUTE.match(path) or not any(map(project.holds, folders))
        # What another machine keeps there is unknown, unless npm put it there.
        if is_outside and not present and "node_modules" not in path:
            return True
    return False


def _stem(file: str) -> str | None:
    """An artifact's file name without its version."""
    match = _ARTIFACT.fullmatch(file)
    return match[1] if match else None


def _committed(project: Project) -> set[str]:
    return set(filter(None, (_stem(name.rpartition("/")[2]) for name in project.files)))


def _listed(folder: Path, project: Project) -> set[str]:
    """With the files that git ignores, as it often does jars."""
    with suppress(OSError):
        return set(filter(None, (_stem(each.name) for each in folder.iterdir())))
    return set()
