"""What the project's own builds tell an installer: in a Dockerfile, a CI job or a script."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fetcher.manifests.base import Project

_BUILD_FILE = re.compile(
    r"(?i)[\w.-]*(?:docker|container)file[\w.-]*|makefile|justfile|jenkinsfile|tox\.ini|\.envrc"
    r"|[\w.-]*(?:compose|-ci|pipelines?|travis|drone|cloudbuild|buildspec|taskfile)[\w.-]*\.ya?ml"
    r"|[\w.-]+\.(?:sh|mk|props|csproj)"
)
_OF_CI = re.compile(r"(?i)/\.(?:github|gitlab|circleci|buildkite|ci)/.*\.ya?ml$")
_VALUE = r"""["']?((?:\$\{\{.*?}}|[^\s"';&|<])+)"""
_COMMENT = re.compile(r"(?m)(?:^|\s)#.*")


class BuildValue(NamedTuple):
    name: str  # of a variable or an option
    value: str
    file: str


def assigned(names: tuple[str, ...], project: Project) -> list[BuildValue]:
    """Each value that a build gives one of these environment variables."""
    either = "|".join(names)
    given = re.compile(
        rf"(?<![\w{{$.])({either})(?:[ \t]*[:?]?=[ \t]*|:[ \t]+){_VALUE}"
        rf"|(?m:^ENV[ \t]+({either})[ \t]+{_VALUE})"
    )
    return [
        BuildValue(found[1] or found[3], found[2] or found[4], file)
        for file, text in project.once(texts)
        if any(name in text for name in names)
        for found in given.finditer(text)
    ]


def options(command: str, names: str, project: Project) -> Iterator[BuildValue]:
    """The values of some options, in each command that matches. Both are regular expressions."""
    for file, text in project.once(texts):
        for line in re.split(r"\n|&&|;", text) if re.search(command, text) else ():
            if re.search(command, line):
                for name, value in re.findall(rf"\s({names})(?:=|\s+){_VALUE}", line):
                    yield BuildValue(name, _filled(value, text), file)


def _filled(value: str, text: str) -> str:
    """A variable of the same file stands for its value."""
    variable = re.fullmatch(r"\$[{(]?(\w+)[})]?", value)
    given = variable and re.search(rf"\b{variable[1]}[ \t]*[:?]?[=:][ \t]*{_VALUE}", text)
    return given[1] if given else value


def addresses(before: str, project: Project) -> list[BuildValue]:
    """Each address that follows those words. Their one group, which may be empty, is the name."""
    given = re.compile(rf"{before}{_VALUE}")
    return [
        BuildValue(name, value, file)
        for file, text in project.once(texts)
        for name, value in given.findall(text)
        if value.startswith("http")
    ]


def texts(project: Project) -> list[tuple[str, str]]:
    found = project.readable(filter(_is_a_build_file, project.files))
    return [(name, _COMMENT.sub("", text).replace("\\\n", " ")) for name, text in found]


def _is_a_build_file(path: str) -> bool:
    return bool(_BUILD_FILE.fullmatch(path.rpartition("/")[2]) or _OF_CI.search(f"/{path}"))
