"""Which modules `go` keeps from the public proxy."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

import platformdirs

from fetcher.base.validation import read_text
from fetcher.manifests.base import Project, first_reason
from fetcher.manifests.installers import builds
from fetcher.settings import FILE_NAME
from policies.items.coverage import Reason

_PRIVATE = ("GOPRIVATE", "GONOPROXY", "GONOSUMDB")


def go_skip_reason(module: str, project: Project) -> Reason | None:
    settings, index = project.once(_settings), project.indexes["golang"]
    lists = [(variable, settings.get(variable, "")) for variable in _PRIVATE]
    lists += ((f"{e.name} in {e.file}", e.value) for e in project.once(builds.assigned, _PRIVATE))
    for named_by, patterns in lists:
        if any(_covers(pattern, module) for pattern in patterns.split(",")):
            return Reason("private", f"a private module, by {named_by}")
    # `go` stops at the first proxy that has the module, so that one may hold any name.
    proxy = next(iter(re.findall(r"[^,|\s]+", settings.get("GOPROXY", ""))), None)
    if proxy in ("direct", "off"):
        advice = f"to have it looked up, set golang under [indexes] in {FILE_NAME}"
        setting = f'indexes.golang = "{index.public_url}"'
        reason = Reason("private", f"GOPROXY is {proxy}; {advice}", setting, needs_proof=True)
        return None if index.is_declared else reason
    built = project.once(builds.addresses, r"\b(GOPROXY)(?:[=:] *| +)")
    proxies = [(proxy, "GOPROXY"), *((each.value.partition(",")[0], each.file) for each in built)]
    return first_reason(index.skip_reason(url, named_by) for url, named_by in proxies if url)


def _covers(pattern: str, module: str) -> bool:
    """A pattern is a glob for the first elements of a module's path."""
    wanted, elements = pattern.strip().rstrip("/").split("/"), module.split("/")
    return len(wanted) <= len(elements) and all(map(fnmatchcase, elements, wanted))


def _settings(_: Project) -> dict[str, str]:
    """The environment, over what `go env -w` wrote."""
    folder = platformdirs.user_config_path("go", appauthor=False, roaming=True)
    path = Path(os.environ.get("GOENV") or folder / "env")
    text = read_text(path, "go's settings", errors="replace") if path.is_file() else ""
    in_file = dict(re.findall(r"(?m)^(GO\w+)=([^\r\n]*)", text))
    return in_file | {name: value for name, value in os.environ.items() if value}
