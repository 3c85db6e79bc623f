"""The index that pip or uv would use where a manifest names none."""

import configparser
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import platformdirs
from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.base.errors import InputError
from fetcher.base.validation import MAX_TYPED_BYTES, convert, parse_toml, read_text
from fetcher.manifests import builds
from fetcher.manifests.base import Installer, Project, Purl
from fetcher.manifests.found import first_reason
from fetcher.manifests.privacy import unproven
from fetcher.settings.indexes import Configured
from policies.items.coverage import Reason
from policies.items.item import Item

_IN_ITS_PLACE = ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL")
_BESIDE_IT = (
    "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS",
    "UV_INDEX",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
)
_PIP_FILES = ("pip.conf", "pip.ini")
# A command that names its packages itself says nothing of a manifest's.
_INSTALLS_A_MANIFEST = (
    r"(?m)\bpip3? install\b.{0,500}?\s(?:-r|--requirement|\.(?:\[|\s|$))"
    r"|\bpip[ -](?:sync|compile)\b|\buv (?:sync|lock)\b"
)
_INDEX_OPTIONS = "-i|--index-url|--default-index|--extra-index-url|--index"
_ADDRESS_OR_SECRET = re.compile(r"https?://|\$\{\{\s*(?:secrets|vars)\.")
_PROJECT_NAME = re.compile(r"""(?m)(?:^\s*|setup\(\s*)name\s*=\s*["']?([\w.-]+)""")
_OWN_NAME = re.compile(
    r"""(?m)(?:^\[(?:project|tool\.poetry|metadata)]\n(?:[^\[\n].*\n|\n)*?|setup\(\s*)"""
    r"""name\s*=\s*["']?([\w.-]+)"""
)
_MANIFEST = re.compile(r"requirements.*\.txt$|pyproject\.toml$")

PUBLISHED_HERE = Reason("own", "the project's own package")


class _PyProject(Struct):
    tool: dict[str, Any] = field(default_factory=dict)


class _UvIndex(Struct):
    url: str
    explicit: bool = False  # only for the packages that ask for it
    default: bool = False


class _UvSettings(Struct, rename="kebab"):
    index: tuple[_UvIndex, ...] = ()
    index_url: str | None = None
    extra_index_url: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    pip: "_UvSettings | None" = None

    def indexes(self, file: str) -> list[Configured]:
        extra = (*self.extra_index_url, *self.find_links)
        return [
            *(Configured(url, file) for url in filter(None, [self.index_url])),
            *(Configured(url, file, is_extra=True) for url in extra),
            *(Configured(i.url, file, not i.default) for i in self.index if not i.explicit),
            *(self.pip.indexes(file) if self.pip else []),
        ]


class PythonInstaller(Installer):
    def own_name_reason(self, item: Item) -> Reason | None:
        is_own = item.name in self._marked_private
        return unproven("a project here that is marked private", item.identity) if is_own else None

    @cached_property
    def _marked_private(self) -> set[str]:
        texts = self.project.texts("pyproject.toml", "setup.cfg", "setup.py")
        names = (_PROJECT_NAME.search(text) for _, text in texts if "Private :: " in text)
        return {canonicalize_name(name[1]) for name in names if name}

    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        return self.project.once(default_skip_reason, folder)

    def component_skip_reason(self, purl: Purl, address: str, folder: Path) -> Reason | None:
        if "/simple/" in address and not purl.qualifiers.get("download_url"):
            return self.index.skip_reason(address.rpartition("/simple/")[0])
        return super().component_skip_reason(purl, address, folder)


def default_skip_reason(folder: Path, project: Project) -> Reason | None:
    """Why a requirement in that folder, with no index of its own, is not looked up."""
    indexes = _indexes(project.down_to(folder)[::-1])
    built = (each for scope, each in project.once(_of_builds) if folder.is_relative_to(scope))
    # An open index serves one step of a build, and hides no name.
    built = (each for each in built if project.indexes["pypi"].skip_reason(each.url, is_extra=True))
    # A folder of wheels on this machine says nothing of the project's names.
    asked = (each for each in indexes if not each.is_extra or each.url.startswith("http"))
    return first_reason(project.indexes["pypi"].skip_reason(*index) for index in (*asked, *built))


def is_own(name: str, folder: Path, project: Project) -> bool:
    """Whether a folder above builds that package, as it does for its examples and its docs."""
    return any(name == project.once(_package_in, each) for each in folder.parents)


def _package_in(folder: Path, project: Project) -> str | None:
    files = (project.name_of(folder / name) for name in ("pyproject.toml", "setup.cfg", "setup.py"))
    texts = project.readable(name for name in files if not name.startswith("../"))
    names = (_OWN_NAME.search(text) for _, text in texts)
    return next((canonicalize_name(name[1]) for name in names if name), None)


def _of_builds(project: Project) -> list[tuple[Path, Configured]]:
    """Each index that a build names, with the folder whose manifests it may install."""
    variables = builds.assigned((*_IN_ITS_PLACE, *_BESIDE_IT), project)
    folders = {Path(name).parent for name in project.files if _MANIFEST.search(name)}
    files = [name for name in project.files if name.rpartition("/")[2] in _PIP_FILES]
    found = []
    for name, value, file in (
        *variables,
        *(
            builds.BuildValue("--extra-index-url" if each.is_extra else "-i", each.url, path)
            for path in files
            for each in _indexes_in([project.root / path], path)
        ),
        *(
            each._replace(name=f"--{each.name}")
            for each in builds.addresses(r"config set \w+\.((?:extra-)?index-url) +", project)
        ),
        *builds.options(_INSTALLS_A_MANIFEST, _INDEX_OPTIONS, project),
    ):
        url = re.sub(r"^[\w.-]+=", "", value)
        if _ADDRESS_OR_SECRET.match(url) or (name == "--extra-index-url" and url[:1] == "$"):
            scope = next((each for each in Path(file).parents if each in folders), Path())
            # A secret's address cannot be declared, so only `public` can lift what it hides.
            is_extra = name in (*_BESIDE_IT, "--extra-index-url", "--index") or url[0] == "$"
            found.append((project.root / scope, Configured(url, file, is_extra)))
    return found


def _indexes(folders: list[Path]) -> Iterator[Configured]:
    """`folders` are the project's own whose settings apply."""
    for variable in (*_IN_ITS_PLACE, *_BESIDE_IT):
        for url in os.environ.get(variable, "").split():
            yield Configured(re.sub(r"^[\w.-]+=", "", url), variable, variable in _BESIDE_IT)
    of_pip = _indexes_in(_pip_config_files(), "pip's configuration")
    yield from (each for each in of_pip if each.is_extra or not os.environ.get("PIP_INDEX_URL"))
    # pip does not look for one in a project, but a build copies it to where pip does.
    in_project = [folder / name for folder in folders[::-1] for name in _PIP_FILES]
    yield from _indexes_in(in_project, "the project's pip configuration")
    yield from _uv_config_indexes(folders)


def _uv_config_indexes(own_folders: list[Path]) -> Iterator[Configured]:
    of_the_user = (platformdirs.user_config_path("uv"), Path.home() / ".config" / "uv")
    folders = (*own_folders, *of_the_user, platformdirs.site_config_path("uv"), Path("/etc/uv"))
    files = [folder / name for folder in folders for name in ("uv.toml", "pyproject.toml")]
    for path in filter(Path.is_file, [*files, Path(os.environ.get("UV_CONFIG_FILE", ""))]):
        document = parse_toml(read_text(path, path.name), path.name)
        if path.name == "pyproject.toml":
            document = convert(document, _PyProject, path.name).tool.get("uv", {})
        yield from convert(document, _UvSettings, path.name).indexes(path.name)


def _pip_config_files() -> list[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    folders = [
        platformdirs.site_config_path("pip", appauthor=False),
        Path("/etc"),
        Path.home() / ".pip",
        Path.home() / ".config" / "pip",
        platformdirs.user_config_path("pip", appauthor=False, roaming=True),
    ]
    if environment := os.environ.get("VIRTUAL_ENV"):
        folders.append(Path(environment))  # where `pip config --site` writes
    return [*(folder / name for folder in folders for name in _PIP_FILES), Path(chosen)]


def _indexes_in(files: list[Path], named_by: str) -> Iterator[Configured]:
    parser = configparser.RawConfigParser(strict=False)
    parser.optionxform = lambda key: key.lower().replace("_", "-")  # type: ignore[method-assign,assignment]
    try:
        for file in files:
            if file.is_file() and os.access(file, os.R_OK):  # pip passes over any other
                parser.read_file(read_text(file, file.name, limit=MAX_TYPED_BYTES).splitlines())
    except configparser.Error as error:
        # The error's own text quotes the line, which may hold a password.
        raise InputError("pip's configuration cannot be read; see `pip config list`") from error
    for key in ("index-url", "extra-index-url", "find-links"):
        values = (parser.get(section, key, fallback="") for section in ("install", "global"))
        for url in next(filter(None, values), "").split():
            yield Configured(url, named_by, is_extra=key != "index-url")
