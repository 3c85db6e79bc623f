"""The `packageManager` of a package.json, which Corepack installs."""

import re
from collections.abc import Iterator

from fetcher.manifests.base import Found, Project, skip
from fetcher.manifests.pins import runtime
from policies.items.coverage import Reason
from policies.items.item import Place

_FIELD = re.compile(r'"packageManager"\s*:\s*"([^"]+)"')
_PINNED = re.compile(r"(npm|pnpm|yarn|bun)@(\d+\.\d+\.\d+[\w.-]*)(?:\+.*)?")  # then a digest


def pins(name: str, text: str, project: Project) -> Iterator[Found]:
    if field := _FIELD.search(text):
        place = Place(name, text.count("\n", 0, field.start()) + 1)
        if not (pinned := _PINNED.fullmatch(field[1])):
            yield skip(field[1], Reason("unresolved", "not `manager@version`"), place)
        elif pinned[1] == "npm":  # it has no release cycles, and is a package
            yield project.pin("npm", "npm", pinned[2], place, development=True)
        else:
            yield runtime(pinned[1], pinned[2], place)
