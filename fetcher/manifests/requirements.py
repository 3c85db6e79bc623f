"""pip's requirements files."""

import re
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from fetcher.errors import InputError
from fetcher.manifests.base import Project, Skipped, pin
from fetcher.manifests.installers import Configured, python_indexes
from fetcher.validation import read_text
from policies.items import Item, Place

_MOST_INCLUDES_DEEP = 50
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*(.+)")
_INDEX = re.compile(r"(?:^|\s)(?:-i|--index-url)[\s=]*(\S+)")
_EDITABLE = re.compile(r"(?:-e|--editable)[\s=]*(.+)")
_OTHER_OPTION = re.compile(
    r"-f|--(?:extra-index-url|no-index|find-links|no-binary|only-binary|prefer-binary|pre"
    r"|(?:no-)?require-hashes|trusted-host|use-feature|all-releases|only-final)\b"
)
_PATH_OR_URL = re.compile(r"[.~$]|[^\s@;]*[/\\]|\S+\.(?:whl|zip|tar\.\w+|tgz)(?:[\s\[;]|$)")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def read(path: Path, project: Project) -> Iterator[Item | Skipped]:
    lines: list[tuple[Place, str]] = []
    try:
        lines.extend(_lines(path, project, (), set()))
    finally:
        # Even a file that breaks off keeps what it includes away from the public index.
        options = [(place, line) for place, line in lines if line.startswith("-")]
        if refusal := _refusal(options, project):
            project.withheld.update({place.path: refusal for place, _ in lines})
    if not any(_INDEX.search(line) for _, line in options):
        refusals = (
            project.pypi.refusal(*index) for index in python_indexes([path.parent, project.root])
        )
        refusal = refusal or next(filter(None, refusals), None)
    for place, line in lines:
        if include := _INCLUDE.fullmatch(line):
            project.unread[str(place)] = f"{_shown(include[1])} is on the web, and is not read"
        elif editable := _EDITABLE.fullmatch(line):
            yield Skipped(_shown(editable[1]), "an editable install", (place,))
        elif _PATH_OR_URL.match(line):
            yield Skipped(_shown(line), "comes from a path or an address", (place,))
        elif "${" in line and not line.startswith("-"):
            yield Skipped(_shown(line), "depends on an environment variable", (place,))
        elif not line.startswith("-"):
            yield _requirement(line, place, refusal)
        elif not (_INDEX.match(line) or _OTHER_OPTION.match(line)):
            project.unread[str(place)] = f"{_shown(line)!r} is not an option that is known"


def _requirement(line: str, place: Place, refusal: str | None) -> Item | Skipped:
    try:
        requirement = Requirement(re.split(r"\s--?[A-Za-z]", line, maxsplit=1)[0])
    except (InvalidRequirement, RecursionError) as error:
        problem = f"{_shown(line)!r} is not a requirement; write it as name==version"
        raise InputError(f"{place}: {problem}") from error
    name = canonicalize_name(requirement.name)
    exact = sorted(
        each.version
        for each in requirement.specifier
        if each.operator in ("==", "===") and not each.version.endswith("*")
    )
    if requirement.url:
        return Skipped(name, "comes from a path or an address", (place,))
    if not exact:
        return Skipped(name, "not pinned to one version", (place,))
    return Skipped(name, refusal, (place,)) if refusal else pin("pypi", name, exact[0], place)


def _refusal(options: list[tuple[Place, str]], project: Project) -> str | None:
    """Options hold for the whole install, wherever they stand."""
    if any("--no-index" in line.split() for _, line in options):
        return "comes from no index (--no-index)"
    named = [
        Configured(url.strip("\"'"), str(place))
        for place, line in options
        for url in _INDEX.findall(line)
    ]
    return project.pypi.refusal(*named[-1]) if named else None


def _lines(
    path: Path, project: Project, parents: tuple[Path, ...], seen: set[Path]
) -> Iterator[tuple[Place, str]]:
    """Logical lines, with included files in their place."""
    name = project.name_of(path)
    seen.add(path.resolve())
    # Names and versions are ASCII, so a stray byte can only be in a comment, or be an error.
    physical = re.split(r"\r\n|\r|\n", read_text(path, name, errors="replace"))
    pieces: list[str] = []
    for number, text in enumerate([*physical, ""], 1):
        text = re.sub(r"(^|\s)#.*", "", text).rstrip()
        pieces.append(text.removesuffix("\\"))
        if text.endswith("\\"):
            continue
        place, line = Place(name, number - len(pieces) + 1), " ".join("".join(pieces).split())
        pieces = []
        include = _INCLUDE.fullmatch(line)
        if include and "://" not in line:
            target = _included_file(path.parent / include[1].strip("\"'"), place, project)
            if len(parents) >= _MOST_INCLUDES_DEEP:
                raise InputError(f"{place}: includes nest deeper than {_MOST_INCLUDES_DEEP}")
            if target not in seen:
                yield from _lines(target, project, (*parents, path), seen)
        elif line:
            yield place, line


def _included_file(path: Path, place: Place, project: Project) -> Path:
    if not path.is_file():
        raise InputError(f"{place}: the included file {project.name_of(path)!r} is not there")
    if not path.resolve().is_relative_to(project.root):
        raise InputError(f"{place}: the included file is outside the project; run from above both")
    return path.resolve()


def _shown(text: str) -> str:
    return _CREDENTIALS.sub("", text)[:120]
