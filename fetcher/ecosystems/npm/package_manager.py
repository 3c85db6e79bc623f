"""The `packageManager` of a package.json, which Corepack installs."""

import re
from collections.abc import Iterator
from pathlib import Path

from fetcher.manifests.base import Project, Reader
from fetcher.manifests.found import Found, skip
from fetcher.manifests.pins import runtime
from policies.items.coverage import Reason
from policies.items.item import Place

_FIELD = re.compile(r'"packageManager"\s*:\s*"([^"]*@[^"]*)"')  # tools' own keys have no `@`
_PINNED = re.compile(r"(npm|pnpm|yarn|bun)@(\d+\.\d+\.\d+[\w.-]*)(?:\+.*)?")  # then a digest


def after(dependencies: Reader) -> Reader:
    """No lockfile speaks for this field, so it is read even where the dependencies are not."""
    return lambda path, project: (*dependencies(path, project), *_read(path, project))


def _read(path: Path, project: Project) -> Iterator[Found]:
    for name, text in project.readable([project.name_of(path)]):
        if field := _FIELD.search(text):
            yield _manager(field[1], Place(name, text.count("\n", 0, field.start()) + 1), project)


def _manager(written: str, place: Place, project: Project) -> Found:
    if not (pinned := _PINNED.fullmatch(written)):
        return skip(written, Reason("unresolved", "not `manager@version`"), place)
    if pinned[1] == "npm":  # it has no release cycles, and is a package
        return project.pin("npm", "npm", pinned[2], place, development=True)
    return runtime(pinned[1], pinned[2], place)
