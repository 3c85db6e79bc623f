"""The index that the user's own pip or uv would use where a manifest names none."""

import configparser
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs
from msgspec import Struct, field

from fetcher.errors import InputError
from fetcher.manifests.base import Project, first_reason
from fetcher.settings.indexes import Configured
from fetcher.validation import convert, parse_toml, read_text

# uv asks its extra indexes first and stops at a match, so they may hold any name. pip asks the
# public index about every name in any case, so its extra indexes hide none.
_PYTHON_VARIABLES = (
    "PIP_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "UV_INDEX",
    "UV_EXTRA_INDEX_URL",
)
_PIP_FILES = ("pip.conf", "pip.ini")


class _PyProject(Struct):
    tool: dict[str, Any] = field(default_factory=dict)


class _UvIndex(Struct):
    url: str
    explicit: bool = False  # only for the packages that ask for it


class _UvSettings(Struct, rename="kebab"):
    index: tuple[_UvIndex, ...] = ()
    index_url: str | None = None
    extra_index_url: tuple[str, ...] = ()
    pip: "_UvSettings | None" = None

    def urls(self) -> list[str]:
        own = [
            self.index_url,
            *self.extra_index_url,
            *(i.url for i in self.index if not i.explicit),
        ]
        return [*filter(None, own), *(self.pip.urls() if self.pip else [])]


def default_refusal(folder: Path, project: Project) -> str | None:
    """Why a requirement in that folder, with no index of its own, is not looked up."""
    indexes = _indexes(project.down_to(folder)[::-1])
    return first_reason(project.indexes["pypi"].refusal(*index) for index in indexes)


def _indexes(folders: list[Path]) -> Iterator[Configured]:
    """`folders` are the project's own whose settings apply."""
    for variable in _PYTHON_VARIABLES:
        for url in os.environ.get(variable, "").split():
            yield Configured(re.sub(r"^[\w.-]+=", "", url), variable)
    if not os.environ.get("PIP_INDEX_URL") and (in_file := _pip_config_index()):
        yield Configured(in_file, "pip's configuration")
    # pip does not look for one in a project, but a build copies it to where pip does.
    if in_project := _index_in([folder / name for folder in folders[::-1] for name in _PIP_FILES]):
        yield Configured(in_project, "the project's pip configuration")
    yield from _uv_config_indexes(folders)


def _uv_config_indexes(own_folders: list[Path]) -> Iterator[Configured]:
    folders = (*own_folders, platformdirs.user_config_path("uv"), Path.home() / ".config" / "uv")
    files = [folder / name for folder in folders for name in ("uv.toml", "pyproject.toml")]
    for path in filter(Path.is_file, [*files, Path(os.environ.get("UV_CONFIG_FILE", ""))]):
        document = parse_toml(read_text(path, path.name), path.name)
        if path.name == "pyproject.toml":
            document = convert(document, _PyProject, path.name).tool.get("uv", {})
        for url in convert(document, _UvSettings, path.name).urls():
            yield Configured(url, path.name)


def _pip_config_index() -> str | None:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return None
    folders = [
        platformdirs.site_config_path("pip", appauthor=False),
        Path("/etc"),
        Path.home() / ".pip",
        Path.home() / ".config" / "pip",
        platformdirs.user_config_path("pip", appauthor=False, roaming=True),
    ]
    if environment := os.environ.get("VIRTUAL_ENV"):
        folders.append(Path(environment))  # where `pip config --site` writes
    return _index_in([*(folder / name for folder in folders for name in _PIP_FILES), Path(chosen)])


def _index_in(files: list[Path]) -> str | None:
    parser = configparser.RawConfigParser(strict=False)
    parser.optionxform = lambda key: key.lower().replace("_", "-")  # type: ignore[method-assign,assignment]
    try:
        for file in files:
            if file.is_file() and os.access(file, os.R_OK):  # pip passes over any other
                parser.read_file(read_text(file, file.name).splitlines())
    except configparser.Error as error:
        # The error's own text quotes the line, which may hold a password.
        raise InputError("pip's configuration cannot be read; see `pip config list`") from error
    sections = ("install", "global")
    return next(filter(None, (parser.get(s, "index-url", fallback=None) for s in sections)), None)
