"""Bundler's Gemfile.lock."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from fetcher.base.errors import FileError, InputError
from fetcher.base.validation import limit_lines
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_GIT, FROM_PATH, Found, first_reason
from fetcher.manifests.graph import Edge, linked
from policies.items.coverage import Reason
from policies.items.item import Place
from policies.versions.ranges import ANY

_SOURCES = ("GEM", "GIT", "PATH", "PLUGIN SOURCE")
_HEADING = re.compile(r"[A-Z][A-Z ]*")
_OPTION = re.compile(r"  (\w+):\s*(.*)")
# A version holds no hyphen: what follows one is the platform.
_SPEC = re.compile(r" {4}(\S+) \(([^\s-]+)(?:-\S+)?\)")
_NEED = re.compile(r" *([^\s!]*)(?: \((.*)\))?")  # the name, and the range
_NEED_OF_SPEC = " " * 6

_Section = tuple[str, list[tuple[Place, str]]]


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    limit_lines(text, name)
    sections = _sections(text, name)
    asked_for = dict(sections).get("DEPENDENCIES")
    direct = {line.split()[0].rstrip("!") for _, line in asked_for or ()}
    # A gem's own Gemfile asks for the gem, whose needs are then the project's.
    direct |= _needs(section for section in sections if section[0] == "PATH")
    pins = []
    asked = [_edge(None, line) for _, line in asked_for or ()]
    for heading, lines in sections:
        if heading not in _SOURCES and all(line != "  specs:" for _, line in lines):
            continue
        options = [option.groups() for _, line in lines if (option := _OPTION.fullmatch(line))]
        remotes = [value for key, value in options if key == "remote"]
        skip_reason = _skip_reason(heading, remotes, project)
        url = project.indexes["gem"].proof(remotes[0]) if remotes and not skip_reason else None
        for place, line in lines:
            if spec := _SPEC.fullmatch(line):
                is_direct = asked_for is None or spec[1] in direct
                pin = project.pin(
                    "gem", spec[1], spec[2], place, skip_reason, direct=is_direct, source_url=url
                )
                pins.append((spec[1], pin))
            elif line.startswith(_NEED_OF_SPEC):
                asked += [_edge(parent, line) for parent, _ in pins[-1:]]
            elif not _OPTION.fullmatch(line):
                raise _malformed(place)
    yield from linked(pins, asked, "bundler")
    locked = {name for name, _ in pins}
    if asked_for is None and (not locked or _needs(sections) - locked - {"bundler"}):
        raise FileError(name, "breaks off before DEPENDENCIES; run `bundle lock`")


def _edge(parent: str | None, line: str) -> Edge[str]:
    name, wanted = _NEED.findall(line)[0]
    return parent, name, wanted or ANY


def _needs(sections: Iterable[_Section]) -> set[str]:
    lines = (line for _, section in sections for _, line in section)
    return {line.split()[0] for line in lines if line.startswith(_NEED_OF_SPEC)}


def _sections(text: str, name: str) -> list[_Section]:
    sections: list[_Section] = []
    for number, line in enumerate(map(str.rstrip, text.split("\n")), 1):
        if _HEADING.fullmatch(line):
            sections.append((line, []))
        elif line.startswith(" ") and sections:
            sections[-1][1].append((Place(name, number), line))
        elif line and not line.startswith("#"):
            raise _malformed(Place(name, number))
    return sections


def _malformed(place: Place) -> InputError:
    return FileError(place, "not a line as Bundler writes and indents it; run `bundle lock`")


def _skip_reason(heading: str, remotes: list[str], project: Project) -> Reason | None:
    if heading != "GEM" or not remotes:
        return FROM_GIT if heading == "GIT" else FROM_PATH
    # Old files list several remotes in one block, and do not say which gem is whose.
    index = project.indexes["gem"]
    has_public = any(index.skip_reason(remote) is None for remote in remotes)
    return first_reason(index.skip_reason(remote, is_extra=has_public) for remote in remotes)
