"""The mirrors of providers that a CLI configuration in the repository names."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import urlsplit

from fetcher.manifests.base import Project, first_reason
from policies.items.coverage import Reason

_FILES = (".terraformrc", "terraform.rc", ".tofurc", "tofu.rc", ".tfrc")
_PUBLIC_NAMESPACES = ("hashicorp/", "opentofu/")  # the registries' own
# These files are in HCL's first version, whose quoted keys our parser refuses.
_COMMENT = re.compile(r'("[^"\n]*")|(?:#|//)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_MIRROR = re.compile(r'(?:network|filesystem)_mirror[\s"=]*+\{((?:"[^"\n]*+"|[^{}])*+)')


class _Mirror(NamedTuple):
    url: str
    file: str
    include: list[str]
    exclude: list[str]

    def may_serve(self, host: str, name: str) -> bool:
        def matches(pattern: str) -> bool:
            return fnmatchcase(f"{host}/{name}" if pattern.count("/") > 1 else name, pattern)

        return any(map(matches, self.include or ["*"])) and not any(map(matches, self.exclude))


def skip_reason(tool: str, provider: str, project: Project) -> Reason | None:
    """A mirror may hold a private provider under the public registry's address."""
    if provider.lower().startswith(_PUBLIC_NAMESPACES):
        return None
    index = project.indexes[tool]
    return first_reason(
        index.skip_reason(each.url, each.file, True)
        for each in project.once(_mirrors)
        if each.may_serve(urlsplit(index.public_url).netloc, provider.lower())
    )


def _mirrors(project: Project) -> list[_Mirror]:
    return [
        _Mirror(
            next(iter(_strings("url", body)), "a folder"),
            file,
            _strings("include", body.lower()),
            _strings("exclude", body.lower()),
        )
        for file, text in project.readable(e for e in project.files if e.endswith(_FILES))
        for body in _MIRROR.findall(_COMMENT.sub(r"\1", text))
    ]


def _strings(key: str, body: str) -> list[str]:
    value = re.search(rf'\b{key}"?\s*=\s*(\[[^]]*|"[^"]*")', body)
    return re.findall(r'"([^"]*)"', value[1]) if value else []
