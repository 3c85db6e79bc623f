"""setuptools' setup.cfg."""

import configparser
import re
from collections.abc import Iterator
from pathlib import Path

from packaging.utils import canonicalize_name

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.ecosystems.python import python_requirement, requirements
from fetcher.ecosystems.python.installer import default_skip_reason
from fetcher.manifests.base import Project
from fetcher.manifests.found import OWN, UNRESOLVED, Found, first_reason, skip
from policies.items.item import Place

# Whether they are for development.
OPTIONS = {"install_requires": False, "setup_requires": True, "tests_require": True}
_LONG_GAP = re.compile(r"(?<=\S)[^\S\n]{64,}")  # configparser is quadratic in one
_EXTRAS = "options.extras_require"


def read(path: Path, project: Project) -> Iterator[Found]:
    file, text = project.read(path)
    limit_lines(text, file, mebibytes=1)
    parser = _parsed(text, file)
    own = canonicalize_name(parser.get("metadata", "name", fallback=""))
    links = parser.get("options", "dependency_links", fallback="").split()
    of_links = (project.indexes["pypi"].skip_reason(url, file, True) for url in links)
    of_index = first_reason([*of_links, project.once(default_skip_reason, path.parent)])
    lists = [("options", key, development) for key, development in OPTIONS.items()]
    lists += [(_EXTRAS, key, False) for key in parser[_EXTRAS]] if _EXTRAS in parser else []
    for section, key, development in lists:
        value = parser.get(section, key, fallback="")
        for entry, place in _entries(section, key, value, text, file):
            if entry.startswith("file:"):
                for name in entry.removeprefix("file:").split(","):
                    included = project.included(path.parent / name.strip(), place)
                    yield from requirements.read(included, project)
            elif "%(" in entry:
                yield skip(entry, UNRESOLVED, place)
            else:
                required = python_requirement.parse(entry, place)
                reason = OWN if required.name == own else None
                yield required.found(project, place, reason, of_index, development=development)


def _parsed(text: str, file: str) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    parser.optionxform = lambda key: key.lower().replace("-", "_")  # type: ignore[method-assign,assignment]
    try:
        parser.read_string(_LONG_GAP.sub(" ", text))
    except configparser.Error as error:
        # The error's own text quotes the line, which may hold a password.
        line = getattr(error, "lineno", None) or next(iter(getattr(error, "errors", ())), [None])[0]
        raise FileError(Place(file, line), "not a section, a key or an indented value") from error
    return parser


def _entries(
    section: str, key: str, value: str, text: str, file: str
) -> Iterator[tuple[str, Place]]:
    """Those of a value: one a line or, if it has one line, parted by semicolons."""
    start = max(0, text.find(f"[{section}]"))
    key_at = re.compile(rf"(?im)^{re.escape(key).replace('_', '[-_]')}\s*[=:]").search(text, start)
    at = key_at.end() if key_at else start
    is_no_marker = r";(?![\s(]*\w+\s*(?:[<>=!~]+|in|not in)\s*['\"])"
    entries = value.split("\n") if "\n" in value else re.split(is_no_marker, value)
    for entry in filter(None, map(str.strip, entries)):
        at = max(at, text.find(entry, at))
        yield entry, Place(file, text.count("\n", 0, at) + 1)
        at += len(entry)
