"""pip's requirements files."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from packaging.utils import canonicalize_name

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.ecosystems.python import python_requirement
from fetcher.ecosystems.python.installer import PUBLISHED_HERE, default_skip_reason, is_own
from fetcher.ecosystems.python.python_requirement import Required
from fetcher.manifests.base import Project
from fetcher.manifests.found import (
    FROM_PATH,
    UNRESOLVED,
    Found,
    first_reason,
    from_elsewhere,
    shown,
    skip,
)
from fetcher.manifests.graph import Edge, linked
from fetcher.settings.indexes import Configured
from policies.items.coverage import Reason
from policies.items.item import Place

_MOST_INCLUDES_DEEP = 50
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*(.+)")
_INDEX = re.compile(r"(?:^|\s)(?:-i|--index-url)[\s=]*(\S+)")
_EXTRA_INDEX = re.compile(
    r"""(?:^|\s)(?:--extra-index-url|(?:-f|--find-links)(?=[\s=]*["']?(?:http|\$)))[\s=]*(\S+)"""
)
_EDITABLE = re.compile(r"(?:-e|--editable)[\s=]*(.+)")
_OTHER_OPTION = re.compile(
    r"-f|--(?:extra-index-url|no-index|find-links|no-binary|only-binary|prefer-binary|pre"
    r"|(?:no-)?require-hashes|trusted-host|use-feature|all-releases|only-final)\b"
)
_FIND_LINKS = re.compile(r"(?:^|\s)(?:-f|--find-links)[\s=]*(?:file:)?(\S+)")
_ARCHIVE = r"\.(?:whl|zip|tar\.\w+|tgz)"
_PATH_OR_URL = re.compile(rf"(?!-)(?:[.~$]|[^\s@;]*[/\\]|\S+{_ARCHIVE}(?:[\s\[;]|$))")
# pip-compile and uv say under each pin what asked for it: a package, or one of the user's files.
_VIA = re.compile(r"#[ \t]*via\b(.*(?:\n[ \t]*#   .*)*)")
_PARENT = re.compile(r"(?m)(?:^|[#,])[ \t]*(\w[\w.-]*+)[ \t]*(?=,|$)")
_FROM = re.compile(r"(?m)^[ \t]*# from (\w+://\S+)$")  # uv's --emit-index-annotation
_COMPILED_BY = re.compile(r"(?m)^# +(?:uv |pip-compile ).*")
_IN_THE_HEADER = re.compile(r" (?:-i|--[a-z-]*index(?:-url)?)[ =](?:[\w-]+=)?(http\S+)")
_FROM_A_PYTHON = re.compile(r"python(?:_full)?_version [>=]=")
_OWN_FILE = re.compile(r"-r |\(")


def read(
    path: Path, project: Project, section: list[tuple[int, str]] | None = None
) -> Iterator[Found]:
    """`section` holds the numbered lines that are pip's, if the file is of another kind."""
    lines: list[tuple[Place, str]] = []
    try:
        lines.extend(_lines(path, project, set(), section=section))
    finally:
        # Even a file that breaks off keeps what it includes away from the public index.
        options = [(place, line) for place, line in lines if line.startswith("-")]
        if skip_reason := _skip_reason(options, project):
            mixed = {project.name_of(path)} if section else set()
            for name in {place.path for place, _ in lines} - mixed:
                project.withheld[name] = (
                    first_reason([project.withheld.get(name), skip_reason]) or skip_reason
                )
    if not any(_INDEX.search(line) for _, line in options):
        # A compiled file's header repeats the command, whose index its lines may leave out.
        name, text = project.read(path, errors="replace")
        urls = _IN_THE_HEADER.findall(" ".join(_COMPILED_BY.findall(text)))
        compiled = (project.indexes["pypi"].skip_reason(url, name, True) for url in urls)
        skip_reason = first_reason(
            [skip_reason, *compiled, project.once(default_skip_reason, path.parent)]
        )
    written = dict(_with_comments([place for place, _ in lines], project))
    at_hand = set(_in_local_folders(options, project))
    listed: list[tuple[Place, Required]] = []
    for place, line in lines:
        if include := _INCLUDE.fullmatch(line):
            project.unread[place] = f"{shown(include[1])} is on the web, and is not read"
        elif editable := _EDITABLE.fullmatch(line):
            yield skip(editable[1], from_elsewhere(editable[1]), place)
        elif _PATH_OR_URL.match(line):
            yield skip(line, from_elsewhere(line), place)
        elif "${" in line and not line.startswith("-"):
            yield skip(line, UNRESOLVED, place)
        elif not line.startswith("-"):
            without_options = re.split(r"\s--?[A-Za-z]", line, maxsplit=1)[0]
            listed.append((place, python_requirement.parse(without_options, place)))
        elif not (_INDEX.match(line) or _OTHER_OPTION.match(line)):
            project.unread[place] = f"{shown(line)!r} is not an option that is known"
    exported = _exported(listed)
    listed = [(at, e._replace(marker="") if at.path in exported else e) for at, e in listed]
    joint = python_requirement.joint_ranges(required for _, required in listed)
    pins = []
    asked: list[Edge[str]] = []
    for place, as_written in listed:
        required = as_written.narrowed(joint)
        reason = required.reason or (FROM_PATH if required.name in at_hand else None)
        if index := _FROM.search(written[place]):
            reason = reason or project.indexes["pypi"].skip_reason(index[1], place)
        if not (required.version or reason) and is_own(required.name, path.parent, project):
            yield skip(required.name, PUBLISHED_HERE, place)
            continue
        via = _VIA.search(written[place])
        direct = not via or bool(_OWN_FILE.search(via[1]))
        url = project.indexes["pypi"].proof(index[1] if index else None)
        pin = required.found(project, place, reason, skip_reason, direct=direct, source_url=url)
        pins.append((required.name, pin))
        parents = _PARENT.findall(via[1]) if via else []
        asked += ((canonicalize_name(each), required.name, None) for each in parents)
    yield from _without_repeats(linked(pins, asked, None) if asked else (pin for _, pin in pins))


def _exported(listed: list[tuple[Place, Required]]) -> set[str]:
    """The files in which Poetry has marked every pin with the project's own Pythons."""
    names: dict[str, set[str]] = {}
    others = set()
    for place, required in listed:
        if required.version and _FROM_A_PYTHON.search(required.marker):
            names.setdefault(place.path, set()).add(required.name)
        elif not required.reason:
            others.add(place.path)
    return {path for path, each in names.items() if len(each) > 1} - others


def _without_repeats(entries: Iterable[Found]) -> Iterator[Found]:
    """A range is no item beside a pin in the same file, unless that is for another platform."""
    files: dict[str, list[Found]] = {}
    for each in entries:
        files.setdefault(each.used_in[0].path, []).append(each)
    for of_a_file in files.values():
        yield from python_requirement.without_repeats(of_a_file, of_a_file, of_a_file)


def _with_comments(places: list[Place], project: Project) -> Iterator[tuple[Place, str]]:
    """Each line as it is written, with the comments that follow it."""
    starts: dict[str, list[int]] = {}
    for place in places:
        starts.setdefault(place.path, []).append(place.line or 1)
    for name, numbers in starts.items():
        physical = project.read(project.root / name, errors="replace")[1].split("\n")
        for start, end in pairwise([*numbers, len(physical) + 1]):
            yield Place(name, start), "\n".join(physical[start - 1 : end - 1])


def _in_local_folders(options: list[tuple[Place, str]], project: Project) -> Iterator[str]:
    """The packages that `--find-links` takes from the project's own folders."""
    for place, line in options:
        for written in _FIND_LINKS.findall(line):
            for base in ((project.root / place.path).parent, project.root):
                folder = base / written.strip("\"'")
                if os.path.isdir(folder) and project.holds(folder):  # noqa: PTH112 (a long name)
                    names = (re.match(rf"(.+?)-\d.*{_ARCHIVE}$", f.name) for f in folder.iterdir())
                    yield from (canonicalize_name(name[1]) for name in names if name)


def _skip_reason(options: list[tuple[Place, str]], project: Project) -> Reason | None:
    """Options hold for the whole install, wherever they stand."""
    if any("--no-index" in line.split() for _, line in options):
        return Reason("private", "comes from no index", needs_proof=True, detail="(--no-index)")

    def named_by(option: re.Pattern[str], is_extra: bool) -> list[Configured]:
        urls = ((url, place) for place, line in options for url in option.findall(line))
        return [Configured(url.strip("\"'"), place, is_extra) for url, place in urls]

    indexes = [*named_by(_INDEX, False)[-1:], *named_by(_EXTRA_INDEX, True)]
    return first_reason(project.indexes["pypi"].skip_reason(*index) for index in indexes)


def _lines(
    path: Path,
    project: Project,
    seen: set[Path],
    depth: int = 0,
    section: list[tuple[int, str]] | None = None,
) -> Iterator[tuple[Place, str]]:
    """Logical lines, with included files in their place."""
    seen.add(path.resolve())
    # Names and versions are ASCII, so a stray byte can only be in a comment, or be an error.
    name, content = project.read(path, errors="replace")
    limit_lines(content, name)
    pieces: list[str] = []
    for number, text in enumerate([*content.split("\n"), ""], 1) if section is None else section:
        text = re.sub(r"(^|\s)#.*", "", text).rstrip()
        pieces.append(text.removesuffix("\\"))
        if text.endswith("\\"):
            continue
        place, line = Place(name, number - len(pieces) + 1), " ".join("".join(pieces).split())
        pieces = []
        include = _INCLUDE.fullmatch(line)
        if include and "://" not in line:
            target = project.included(path.parent / include[1].strip("\"'"), place)
            if depth >= _MOST_INCLUDES_DEEP:
                raise FileError(place, f"includes nest deeper than {_MOST_INCLUDES_DEEP}")
            if target not in seen:
                yield from _lines(target, project, seen, depth + 1)
        elif line:
            yield place, line
