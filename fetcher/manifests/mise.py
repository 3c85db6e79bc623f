"""mise.toml: the tools that it installs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fetcher.base.errors import FileError
from fetcher.base.validation import parse_toml
from fetcher.manifests.base import Project, Purl
from fetcher.manifests.found import NOT_PINNED, UNRESOLVED, Found, skip
from fetcher.manifests.pins import runtime
from policies.items.coverage import Reason
from policies.items.item import Place

_AS_IN_ASDF = {"node": "nodejs", "go": "golang"}
_PURL_TYPES = {"npm": "npm", "pipx": "pypi", "cargo": "cargo", "gem": "gem"}
# mise takes fewer numbers for the newest release that starts with them.
_WHOLE_VERSION = re.compile(r"\d+\.\d+\.\d+[\w.+-]*")
_REDEFINED = Reason("unresolved", "comes from a plugin or an alias of the file's own")
_OTHER_BACKEND = Reason("unresolved", "the file does not say which release its backend installs")


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    file = parse_toml(text, name)
    tools = file.get("tools", {})
    if not isinstance(tools, dict):
        raise FileError(name, "`tools` must be a table")
    start = found.start() if (found := re.search(r"(?m)^[ \t]*\[?[ \t]*tools\b", text)) else 0
    for tool, wanted in tools.items():
        key = re.compile(rf"""(?m)^[ \t]*(?:\[*tools\.)?["']?{re.escape(tool)}["']?[ \t]*[=.\]]""")
        at = key.search(text, start)
        place = Place(name, text.count("\n", 0, at.start() if at else start) + 1)
        if _is_redefined(tool, file):
            yield skip(tool, _REDEFINED, place)
            continue
        for each in wanted if isinstance(wanted, list) else [wanted]:
            version = each.get("version") if isinstance(each, dict) else each
            yield _tool(tool.removeprefix("core:"), version, place, path.parent, project)


def _is_redefined(tool: str, file: dict[str, Any]) -> bool:
    """Its name may then be private, or mean another product than it usually does."""
    tables = (file.get(key) for key in ("plugins", "alias", "tool_alias"))
    return any(isinstance(each, dict) and isinstance(each.get(tool), str) for each in tables)


def _tool(tool: str, version: Any, place: Place, folder: Path, project: Project) -> Found:
    if not isinstance(version, str) or "{{" in version:
        return skip(tool, UNRESOLVED, place)
    backend, _, name = tool.rpartition(":")
    if not backend:
        return runtime(_AS_IN_ASDF.get(tool, tool), version.removeprefix("prefix:"), place)
    purl_type = _PURL_TYPES.get(backend)
    if not purl_type or (purl_type == "pypi" and "/" in name):  # pipx's `owner/repository`
        return skip(tool, _OTHER_BACKEND, place)
    wanted = Purl(purl_type, name, version, {}, "")
    of_index = project.installer(purl_type).component_skip_reason(wanted, "", folder)
    own = None if _WHOLE_VERSION.fullmatch(version) else NOT_PINNED
    reason = project.first_of(purl_type, name, own, of_index)
    return project.pin(purl_type, name, version, place, reason, development=True)
