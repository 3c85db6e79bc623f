"""Names beside a private index in files that no reader took: broken, unlocked or left out."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from packaging.utils import canonicalize_name

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project, first_reason
from policies.items.coverage import Reason
from policies.items.item import purl

_ADDRESS = r"""["']?(https?://[^\s"']+)"""
# A purl type, the files, and how they name an index.
_INDEXES = (
    ("pypi", r"(?:requirements|constraints).*\.(?:in|txt)", r"(?:\s-i|index-url)[ =]+"),
    ("pypi", r"pipfile(?:\.lock)?", r"""url"?\s*[=:]\s*"""),
    ("pypi", r"uv\.lock", r"registry = "),
    ("pypi", r"(?:poetry|pdm)\.lock", r'"legacy"\s+url = '),
    ("gem", r"gemfile(?:\.lock)?|gems\.rb", r"(?:source|remote)[ :(]+"),
)
_NPM_LOCK = r"package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lock"
_TARBALL = re.compile(r"(https?://[^\s\"']{1,300}?)/((?:@[\w.-]+/)?[\w.-]+)/-/")
_ANY = re.compile(rf"(?i)(?:{'|'.join(files for _, files, _ in _INDEXES)}|{_NPM_LOCK})$")


def doubts(project: Project, read: Collection[str]) -> dict[str, Reason]:
    """By identity. Such a file cannot tell which of its names is private, so each needs proof."""
    found: dict[str, Reason] = {}
    for name in filter(_ANY.search, project.files):
        if name not in read:
            with suppress(InputError, MemoryError):
                found.update(_in_file(*project.read(project.root / name, "replace"), project))
    return found


def _in_file(name: str, text: str, project: Project) -> Iterator[tuple[str, Reason]]:
    for purl_type, files, before in _INDEXES:
        if re.search(f"(?i)(?:{files})$", name):
            urls = set(re.findall(before + _ADDRESS, f"\n{text}"))
            index = project.indexes[purl_type]
            if reason := first_reason(index.skip_reason(url, name, True) for url in sorted(urls)):
                for word in set(re.findall(r"[A-Za-z][\w.-]*", text)):
                    spelt = canonicalize_name(word) if purl_type == "pypi" else word
                    yield purl(purl_type, spelt), reason
    if re.search(f"(?i)(?:{_NPM_LOCK})$", name):
        for url, package in _TARBALL.findall(text):
            if reason := project.indexes["npm"].skip_reason(url, name, True):
                yield purl("npm", package), reason
