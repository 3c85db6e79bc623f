"""The images that a project's scripts, workflows and build plugins make."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fetcher.manifests import builds
from fetcher.manifests.base import Project
from fetcher.manifests.pins import image
from policies.items.item import Item, Place

_TOOL = r"(?:\b(?:docker|podman|buildah|nerdctl)|\$[({]?\w+[)}]?)(?: buildx| image| manifest)?"
_BUILD = re.compile(rf"{_TOOL} (?:build|bud)\s[^\n;&|]*")
_TAG_OPTION = re.compile(r"\s(?:-t|--tag)[= ]+(\S+)")
_PUSH = re.compile(rf"(?:{_TOOL} push(?: +-\S+)* +|--destination[= ]+)([^\s;&|]+)")
_STEP = re.compile(r"\n *- +(?=[\w-]+:\s)")
# An action or a reusable workflow that builds images.
_ACTION = re.compile(r"uses:(?=.*(?:docker|image|container))(?=.*(?:build|publish|metadata))")
# A key's value, and the lines that are indented under it.
_UNDER = r"(?m)^( *)(?:- +)?(?:{}):(?P<names>.*(?:\n\1(?: +|- ).*)*)"
_INPUTS = re.compile(_UNDER.format("images|tags|image[-_]names?"))
# By the name of a tool's file: where it gives the names that it pushes.
_TOOLS = {
    r"skaffold[\w.-]*\.ya?ml": r"(?m)^ *- +image:(?P<names>.*)",
    r"\.?goreleaser[\w.-]*\.ya?ml": _UNDER.format("image_templates|images|name_template"),
    r"docker-bake[\w.-]*\.hcl": r"\btags\s*=\s*\[(?P<names>[^]]*)",
    r"Tiltfile": r"\b(?:docker|custom)_build\w*\(\s*(?P<names>[^,]*)",
    r"build\.gradle(?:\.kts)?": (
        r"\b(?:to\s*\{\s*image|to\.image|imageName)(?:\.set)?[ =(]+(?P<names>[^\s)]+)"
    ),
    r"pom\.xml": r"(?:<to>\s*<image>|<image>\s*<name>|<imageName>)(?P<names>[^<]*)",
}
_ASSIGNMENT = re.compile(
    r"""(?m)^[ \t]*+(?:- )?(?:export )?(\w+)[ \t]*(?:[:?]?=|: )[ \t]*["']?([^\s"']+)"""
    r"|<([\w.-]+)>([^<\s]+)</"
)
_VARIABLE = re.compile(r"\$(?:\{([\w.-]+)(?::?[-=]([^{}]*))?}|\((\w+)\)|(\w+))")
_EXPRESSION = re.compile(r"\$?\{\{ *(?:env\.(\w+) *|.{0,200}?)}}")
_DEEPEST = 4
_LONGEST = 300


class Builds(NamedTuple):
    built: list[Item]
    pushed: list[Item]
    last_names: set[str]  # of those whose registry or owner the file does not hold


def read(project: Project) -> Builds:
    result = Builds([], [], set())
    of_tools = re.compile(f"(?:^|/)(?:{'|'.join(_TOOLS)})$")
    texts = [*project.once(builds.texts), *project.readable(filter(of_tools.search, project.files))]
    for file, whole in texts:
        text = _EXPRESSION.sub(lambda found: f"${{{found[1] or '_'}}}", whole)
        if not (names := list(_names(file, text))):
            continue
        values = {a or c: b or d for a, b, c, d in reversed(_ASSIGNMENT.findall(text))}
        for written, is_pushed in names:
            reference = re.sub(r":[^/]*\$[^/]*$", "", _filled(written, values))
            if isinstance(found := image(written, reference, Place(file, None)), Item):
                result.built.append(found)
                result.pushed.extend([found] * is_pushed)
            elif "/" in reference:
                result.last_names.add(reference.rpartition("/")[2].partition(":")[0])
    return result


def _names(file: str, text: str) -> Iterator[tuple[str, bool]]:
    """Each as written, and whether it is pushed."""
    for command in _BUILD.findall(text) if "build" in text or "bud" in text else ():
        yield from ((name, "--push" in command) for name in _TAG_OPTION.findall(command))
    yield from ((name, True) for name in _PUSH.findall(text))
    steps = filter(_ACTION.search, _STEP.split(text)) if "uses:" in text else ()
    lists = [found["names"] for step in steps for found in _INPUTS.finditer(step)]
    for files, pattern in _TOOLS.items():
        if re.fullmatch(files, file.rpartition("/")[2]):
            lists += (found["names"] for found in re.finditer(pattern, text))
    for names in lists:
        yield from ((name.removeprefix("name="), True) for name in re.findall(r"[^\s,]+", names))


def _filled(written: str, values: dict[str, str]) -> str:
    """With the variables of the same file. One that it lacks stays."""

    def value_of(found: re.Match[str]) -> str:
        value = values.get(name := found[1] or found[3] or found[4], "")
        if own := _VARIABLE.fullmatch(value):  # IMAGE=${IMAGE:-acme/shop}
            value = own[2] or "" if own[1] == name else value
        return value or found[2] or found[0]

    for _ in range(_DEEPEST):
        written = _VARIABLE.sub(value_of, written[:_LONGEST])
    return re.sub("[\"']", "", written)
