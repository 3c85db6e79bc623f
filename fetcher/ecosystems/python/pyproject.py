"""pyproject.toml: the standard tables, and those of uv, Poetry and PDM."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from posixpath import normpath
from typing import Any, NamedTuple

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.base.errors import InputError
from fetcher.base.validation import TomlLines, convert, parse_toml
from fetcher.ecosystems.python import pdm_sources, python_requirement
from fetcher.ecosystems.python.installer import PUBLISHED_HERE, default_skip_reason, is_own
from fetcher.ecosystems.python.python_requirement import Required
from fetcher.manifests.base import Project
from fetcher.manifests.found import (
    FROM_ADDRESS,
    FROM_GIT,
    FROM_PATH,
    OWN,
    Found,
    first_reason,
    from_elsewhere,
    shown,
    skip,
)
from fetcher.manifests.overlaps import unless
from fetcher.manifests.walk import IgnoreFile
from policies.items.coverage import Reason, Skipped
from policies.items.item import Place

FILE = "pyproject.toml"

_NO_INDEX = (FROM_GIT, FROM_ADDRESS, FROM_PATH)
_BESIDE = ("supplemental", "secondary")
_POETRY_EXACT = re.compile(r"={0,3}\s*(v?\d[\w.+!-]*)(?<!\.[xX])")
# What PDM and Hatch allow beside PEP 508.
_LOCAL = re.compile(r"-e |.*(?:\$\{PROJECT_ROOT}|\{root:)")


class _Table(Struct, rename="kebab"):
    pass


class _Source(_Table):
    """One dependency's origin, for uv and for Poetry, which gives its version here too."""

    version: str = ""
    git: str | None = None
    path: str | None = None
    file: str | None = None
    url: str | None = None
    workspace: bool | str = False
    index: str | None = None
    source: str | None = None
    markers: str = ""
    platform: str = ""


_Sources = dict[str, str | _Source | list[_Source]]


class _NamedIndex(_Table):
    name: str = ""
    url: str | None = None  # Poetry names the public index without one
    priority: str = ""


class _Metadata(_Table):
    name: str = ""
    dependencies: list[str] = field(default_factory=list)
    optional_dependencies: dict[str, list[str]] = field(default_factory=dict)


class _BuildSystem(_Table):
    requires: list[str] = field(default_factory=list)


class _Workspace(_Table):
    members: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)


class _Uv(_Table):
    workspace: _Workspace = field(default_factory=_Workspace)
    dev_dependencies: list[str] = field(default_factory=list)
    constraint_dependencies: list[str] = field(default_factory=list)
    override_dependencies: list[Any] = field(default_factory=list)
    sources: _Sources = field(default_factory=dict)
    index: list[_NamedIndex] = field(default_factory=list)


class _PoetryGroup(_Table):
    dependencies: _Sources = field(default_factory=dict)


class _Poetry(_PoetryGroup):
    name: str = ""
    dev_dependencies: _Sources = field(default_factory=dict)
    group: dict[str, _PoetryGroup] = field(default_factory=dict)
    source: list[_NamedIndex] = field(default_factory=list)


class _Pdm(_Table):
    dev_dependencies: dict[str, list[str]] = field(default_factory=dict)
    source: tuple[pdm_sources.Source, ...] = ()


class _Tools(_Table):
    uv: _Uv = field(default_factory=_Uv)
    poetry: _Poetry = field(default_factory=_Poetry)
    pdm: _Pdm = field(default_factory=_Pdm)


# The keys that lead to some dependencies, those dependencies, and whether they are for development.
_Listed = tuple[tuple[str, ...], list[Any], bool]
_Tabled = tuple[tuple[str, ...], _Sources, bool]


class _PyProject(_Table):
    project: _Metadata = field(default_factory=_Metadata)
    build_system: _BuildSystem = field(default_factory=_BuildSystem)
    dependency_groups: dict[str, list[str | dict[str, Any]]] = field(default_factory=dict)
    tool: _Tools = field(default_factory=_Tools)

    def requirement_lists(self) -> list[_Listed]:
        uv = self.tool.uv
        lists: list[_Listed] = [
            (("project", "dependencies"), self.project.dependencies, False),
            (("build-system", "requires"), self.build_system.requires, True),
            (("tool", "uv", "dev-dependencies"), uv.dev_dependencies, True),
            (("tool", "uv", "constraint-dependencies"), uv.constraint_dependencies, False),
            (("tool", "uv", "override-dependencies"), uv.override_dependencies, False),
        ]
        for keys, groups, development in (
            (("project", "optional-dependencies"), self.project.optional_dependencies, False),
            (("dependency-groups",), self.dependency_groups, True),
            (("tool", "pdm", "dev-dependencies"), self.tool.pdm.dev_dependencies, True),
        ):
            lists += [((*keys, name), group, development) for name, group in groups.items()]
        return lists

    def poetry_tables(self) -> list[_Tabled]:
        poetry, keys = self.tool.poetry, ("tool", "poetry")
        return [
            ((*keys, "dependencies"), poetry.dependencies, False),
            ((*keys, "dev-dependencies"), poetry.dev_dependencies, True),
            *(
                ((*keys, "group", name, "dependencies"), group.dependencies, name != "main")
                for name, group in poetry.group.items()
            ),
        ]


class Declared(NamedTuple):
    required: Required
    place: Place
    development: bool
    is_constraint: bool = False


def read(path: Path, project: Project) -> Iterator[Found]:
    """An exact constraint of uv's takes the place of the ranges of its name, in members too."""
    own = project.once(_entries, path)
    root = _workspace_root(path, project)
    of_root = project.once(_entries, root) if root else own
    of_members = list(_of_members(path, project))
    # A constraint asks for nothing itself, so its name comes from where a member takes it.
    origins = {e.name: e.why for e in of_members if isinstance(e, Skipped) and e.why in _NO_INDEX}
    entries = [unless(origins.get(e.name), e) if is_constraint else e for e, is_constraint in own]
    constraints = [each for each, is_constraint in of_root if is_constraint]
    limits = [*entries, *constraints, *of_members]
    return python_requirement.without_repeats(entries, constraints, limits)


def _entries(path: Path, project: Project) -> list[tuple[Found, bool]]:
    """Each with whether it is a constraint."""
    tables, _ = project.once(_load, path)
    own = canonicalize_name(tables.project.name or tables.tool.poetry.name)
    origins, otherwise = _origins(path, project), _unsourced_skip_reason(path, project)
    of_pdm = pdm_sources.with_configured(tables.tool.pdm.source, path.parent)
    entries: list[tuple[Found, bool]] = []
    for required, place, development, is_constraint in _constrained(path, project):
        name = required.name
        if not (required.version or name in origins) and is_own(name, path.parent, project):
            entries.append((skip(name, PUBLISHED_HERE, place), is_constraint))
            continue
        origin = OWN if name == own else origins.get(name)
        unsourced = first_reason([pdm_sources.skip_reason(name, of_pdm, project), otherwise])
        of_index = None if origin or name in origins else unsourced
        found = required.found(project, place, origin, of_index, development=development)
        entries.append((found, is_constraint))
    return entries


def _constrained(path: Path, project: Project) -> Iterator[Declared]:
    """uv's constraints narrow the ranges of the same name, and are then no items of their own."""
    every = list(declared(path, project))
    root = _workspace_root(path, project)
    given = declared(root, project) if root else every
    joint = python_requirement.joint_ranges(each.required for each in given if each.is_constraint)
    ranged = {e.required.name for e in every if e.required.is_range and not e.is_constraint}
    for each in every:
        required = each.required
        is_merged = required.is_range and not required.marker and required.name in ranged
        if not (each.is_constraint and is_merged):
            yield each._replace(required=required.narrowed(joint))


def _of_members(root: Path, project: Project) -> Iterator[Found]:
    """What the members of a uv workspace ask for, if it has constraints."""
    uv = project.once(_load, root)[0].tool.uv
    if uv.workspace.members and uv.constraint_dependencies:
        for path in (project.root / e for e in project.files if e.endswith(f"/{FILE}")):
            with suppress(InputError):  # its own reading says what is wrong
                if _workspace_root(path, project) == root:
                    entries = project.once(_entries, path)
                    yield from (each for each, is_constraint in entries if not is_constraint)


def _workspace_root(path: Path, project: Project) -> Path | None:
    """The file of the uv workspace that has this one as a member."""
    for folder in reversed(project.down_to(path.parent)[:-1]):
        if project.holds(root := folder / FILE) and root.is_file():
            workspace = project.once(_load, root)[0].tool.uv.workspace
            name = path.parent.relative_to(folder).as_posix()
            # In uv, a star crosses a slash only under `exclude`.
            is_left_out = any(fnmatchcase(name, normpath(each)) for each in workspace.exclude)
            is_member = project.once(_member_globs, root).verdict(name)
            return root if is_member and not is_left_out else None
    return None


def _member_globs(root: Path, project: Project) -> IgnoreFile:
    members = project.once(_load, root)[0].tool.uv.workspace.members
    return IgnoreFile("", "\n".join(f"/{normpath(each)}" for each in members))


def declared(path: Path, project: Project) -> Iterator[Declared]:
    tables, lines = project.once(_load, path)
    file, listed = project.name_of(path), set()
    for keys, texts, development in tables.requirement_lists():
        for text in (each for each in texts if isinstance(each, str)):
            place = Place(file, lines.of(*keys, text))
            if _LOCAL.match(text):
                yield Declared(Required(shown(text), None, FROM_PATH), place, development)
            else:
                required = python_requirement.parse(text, place)
                if keys[0] == "project":
                    listed.add(required.name)
                is_constraint = keys == ("tool", "uv", "constraint-dependencies")
                yield Declared(required, place, development, is_constraint)
    for keys, table, development in tables.poetry_tables():
        for name, source in _each(table):
            written = source.version.strip()
            exact = _POETRY_EXACT.fullmatch(written)
            version, wanted = (exact[1], "") if exact else (None, written)
            marker = source.markers or (source.platform and f'sys_platform == "{source.platform}"')
            required = Required(canonicalize_name(name), version, range=wanted, marker=marker)
            # For a dependency of `[project]`, Poetry's own table only adds details.
            is_listed = keys[2] == "dependencies" and required.name in listed and not exact
            if name != "python" and not is_listed:
                yield Declared(required, Place(file, lines.of(*keys, name)), development)


def _load(path: Path, project: Project) -> tuple[_PyProject, TomlLines]:
    name, text = project.read(path)
    return convert(parse_toml(text, name), _PyProject, name, toml=text), TomlLines(text)


def _each(table: _Sources) -> Iterator[tuple[str, _Source]]:
    for name, given in table.items():
        for source in given if isinstance(given, list) else [given]:
            yield name, _Source(version=source) if isinstance(source, str) else source


def _origins(path: Path, project: Project) -> dict[str, Reason | None]:
    """For each name that has a source of its own, why it is not looked up; None if it is."""
    # The members of a uv workspace inherit the sources of its root.
    files = [folder / FILE for folder in project.down_to(path.parent)[:-1]]
    above = [project.once(_load, file)[0].tool.uv for file in filter(Path.is_file, files)]
    tables, _ = project.once(_load, path)
    uvs = [*above, tables.tool.uv]
    indexes = [*(index for uv in uvs for index in uv.index), *tables.tool.poetry.source]
    urls = {"pypi": None} | {index.name.lower(): index.url for index in indexes}
    origins: dict[str, Reason | None] = {}
    for table in (*(uv.sources for uv in uvs), *(each for _, each, _ in tables.poetry_tables())):
        for name, source in _each(table):
            name, index = canonicalize_name(name), source.index or source.source
            if source.workspace:
                origins[name] = OWN
            elif source.git or source.path or source.file or source.url:
                origins[name] = FROM_GIT if source.git else from_elsewhere(source.url or "")
            elif index and not origins.get(name):
                url = urls.get(index.lower(), index)
                origins[name] = project.indexes["pypi"].skip_reason(url, FILE) if url else None
    return origins


def _unsourced_skip_reason(path: Path, project: Project) -> Reason | None:
    tool = project.once(_load, path)[0].tool
    # A source takes the public index's place unless its priority says not.
    has_public = any(not index.url for index in tool.poetry.source)
    sources = [(i, has_public or i.priority in _BESIDE) for i in tool.poetry.source]
    reasons = [
        project.indexes["pypi"].skip_reason(index.url, FILE, is_extra)
        for index, is_extra in sources
        if index.url and index.priority != "explicit"
    ]
    return first_reason([*reasons, project.once(default_skip_reason, path.parent)])
