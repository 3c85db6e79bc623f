"""asdf's .tool-versions, and the files that hold one runtime's version."""

import re
from collections.abc import Iterator
from pathlib import Path

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.manifests import builds
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found
from fetcher.manifests.pins import runtime
from policies.items.item import Place

RUNTIME_OF = {
    ".python-version": "python",
    ".python-versions": "python",
    ".nvmrc": "nodejs",
    ".node-version": "nodejs",
    ".ruby-version": "ruby",
    ".go-version": "golang",
    ".java-version": "java",
    ".terraform-version": "terraform",
    ".opentofu-version": "opentofu",
}
_TOOL = re.compile(r"\w[\w.:/@+-]*")
_SETTING = re.compile(r"\w+\s*=")  # nvm reserves `key=value` lines
_GO_VERSION_FILE = re.compile(
    r"""go-version-file: *["']?(?:\./|\$\{\{ *github\.workspace *}}/)?([\w./-]+)"""
)

# Heroku's and Binder's `python-3.13.1`, or Netlify's bare version of Python.
_RUNTIME_TXT = re.compile(
    r"(?i)(?:(python|pypy|ruby|php|nodejs|r)-|(?=[23]\.\d+(?:\.\d+)?$))(\d\S*)"
)
_LONGEST_RUNTIME_TXT = 2**16


def names_a_runtime(path: Path, project: Project) -> bool:
    if len(project.read(path, errors="replace")[1]) > _LONGEST_RUNTIME_TXT:
        return False  # timings go by that name too
    return any(_RUNTIME_TXT.fullmatch(line) for _, line in _lines(path, project))


def read_runtime_txt(path: Path, project: Project) -> Iterator[Found]:
    for place, line in _lines(path, project):
        if not (match := _RUNTIME_TXT.fullmatch(line)):
            raise FileError(place, "cannot be read; write it as `python-3.13.1`")
        yield runtime((match[1] or "python").lower(), match[2], place)


def read_tool_versions(path: Path, project: Project) -> Iterator[Found]:
    for place, line in _lines(path, project):
        tool, *versions = line.split()
        if not (versions and _TOOL.fullmatch(tool)):
            raise FileError(place, "cannot be read; write it as `tool version`")
        for version in versions:
            yield runtime(tool, version, place)


def read_one_runtime(path: Path, project: Project) -> Iterator[Found]:
    name = RUNTIME_OF[path.name.lower()]
    lines = [(place, line) for place, line in _lines(path, project) if not _SETTING.match(line)]
    if not lines:
        raise FileError(project.name_of(path), "names no version; add one, or remove the file")
    for place, line in lines:
        if line.startswith(("<<<<<<<", "=======")):
            raise FileError(place, "a merge conflict is not resolved")
        # pyenv takes several versions on a line; the others take a range there.
        for version in line.split() if name == "python" else [line]:
            yield runtime(name, re.sub(rf"^c?{name}[-@]?(?=\d)", "", version), place)


def sets_up_go(path: Path, project: Project) -> bool:
    """Whether CI installs the Go that this go.mod names, as setup-go can."""
    return project.name_of(path) in project.once(_go_version_files)


def _go_version_files(project: Project) -> set[str]:
    texts = (text for _, text in project.once(builds.texts))
    return {name for text in texts for name in _GO_VERSION_FILE.findall(text)}


def _lines(path: Path, project: Project) -> Iterator[tuple[Place, str]]:
    name, text = project.read(path, errors="replace")
    limit_lines(text, name, mebibytes=1)
    for number, line in enumerate(text.split("\n"), 1):
        if content := line.partition("#")[0].strip():
            yield Place(name, number), content
