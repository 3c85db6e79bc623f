"""What a manifest's reader is given, and how a kind of manifest is declared."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, cast

from msgspec.structs import replace

from fetcher.base.errors import FileError, InputError, UnknownFormat
from fetcher.base.validation import MAX_GENERATED_BYTES, read_text
from fetcher.manifests.found import NO_VERSION, Found, skip, skipped
from fetcher.manifests.walk import IgnoreFile, Tree, repository_of, walk
from fetcher.settings import FILE_NAME, Settings
from fetcher.settings.indexes import Index
from policies.items.coverage import Reason, Skipped
from policies.items.id_patterns import covers
from policies.items.item import Item, Place, purl
from policies.versions import ranges

T = TypeVar("T")

_INVALID_RANGE = Reason("unresolved", "not a version or a range that can be read")
_INVALID_NAME = Reason("unresolved", "not a valid package name")

WORD = r"\w[\w.+~-]*"


Reader = Callable[[Path, "Project"], Iterable[Found]]
Claims = Callable[[Path, "Project"], bool]


class Kind(NamedTuple):
    """A kind of manifest. Its `role` says which file wins where several give the same name."""

    globs: str  # parted by spaces; matched against the end of a file's path, in lower case
    load: Callable[[], Reader]  # imports the reader: all of them together would slow every start
    claims: Claims | None = None  # where the name is not enough
    role: Literal["lockfile", "requirements", "ranges", "sbom", "unsupported"] | None = None
    only_if_named: bool = False  # under `manifests` in the settings
    purl_type: str = ""  # filled in from the ecosystem that declares it


def has_key(key: str) -> Claims:
    """For YAML files whose names other tools use too."""
    at_top = re.compile(rf"(?m)^['\"]?{key}['\"]? *:")
    return lambda path, project: bool(at_top.search(project.read(path, errors="replace")[1]))


class Purl(NamedTuple):
    """A package URL in a bill of materials."""

    type: str
    name: str
    version: str
    qualifiers: dict[str, str]
    subpath: str


class Installer:
    """Where a project's packages of one type come from, as far as no lockfile says."""

    def __init__(self, project: "Project", index: Index) -> None:
        self.project, self.index = project, index

    def own_name_reason(self, item: Item) -> Reason | None:
        """Why the name may be one of the project's own, and so needs proof that it is public."""
        return None

    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        """Why the installer's settings in that folder keep the name from the public index."""
        return None

    def mended(self, purl: Purl, name: str, address: str) -> Purl:
        """The purl that an SBOM means by a component of that name and download address."""
        return purl

    def component_skip_reason(self, purl: Purl, address: str, folder: Path) -> Reason | None:
        if download := purl.qualifiers.get("download_url"):
            return self.index.file_skip_reason(download)
        return self.default_skip_reason(purl.name, folder)

    def component_proof(self, purl: Purl, address: str) -> str | None:
        """The index that the component's address shows it to come from, if that is ours."""
        return None


class IndexMention(NamedTuple):
    """How to spot an index in a file that no reader took. Both are regular expressions."""

    files: str
    pattern: str  # with the group `url`, and `name` if it tells which package comes from there


ADDRESS = r"""["']?(?P<url>https?://[^\s"']+)"""


@dataclass(frozen=True, kw_only=True, eq=False)
class PackageType:
    """What finding a project's pins needs to know of an ecosystem."""

    purl_type: str
    index: type[Index]
    kinds: tuple[Kind, ...] = ()
    installer: Callable[[], type[Installer]] = lambda: Installer
    index_mentions: tuple[IndexMention, ...] = ()
    valid_name: re.Pattern[str] = re.compile(WORD)
    normal_name: Callable[[str], str] = str
    names_start_with_a_host: bool = False
    has_groups: bool = False  # files write the two parts of `group/name` apart
    range_syntax: ranges.RangeSyntax | None = None  # if its manifests yield ranges


class Project:
    """A project's folder, and what its manifests' readers share."""

    def __init__(
        self, root: Path, settings: Settings, package_types: Mapping[str, PackageType]
    ) -> None:
        self.root = root.resolve()
        self._prefix = os.path.join(self.root, "")  # noqa: PTH118 (it ends in a separator)
        self.settings = settings
        self.package_types = package_types
        self.indexes = {name: each.index(name, settings) for name, each in package_types.items()}
        # Files that another one includes under a private index -> why their pins are skipped.
        self.withheld: dict[str, Reason] = {}
        # Names that are skipped for another reason, and come from a private index too.
        self.private_names: dict[str, Reason] = {}
        # What may hold pins and was not read, though the rest was: its place -> why.
        self.unread: dict[Place, str] = {}
        # What was read and deserves a warning: its place -> the warning.
        self.remarks: dict[str, str] = {}
        # The files that the current reader has opened, but for those that all readers share.
        self.opened: set[str] = set()
        # The purls that SBOMs give for their own subjects.
        self.own_purls: set[str] = set()
        # Several kinds of manifest look into a file in turn.
        self._last_read: dict[tuple[Path, str], str] = {}
        self._installers: dict[str, Installer] = {}
        self._remembered: dict[Hashable, Any] = {}

    @cached_property
    def tree(self) -> Tree:
        return walk(self.root)

    @property
    def files(self) -> list[str]:
        """The project's own files, relative to its root: neither ignored nor vendored."""
        return self.tree.files

    def lists_as_public(self, item: Item) -> bool:
        return any(covers(pattern, item) for pattern in self.settings.public)

    def excludes(self, name: str) -> bool:
        return bool(self.settings.exclude_paths) and self._excluded_paths.covers(name)

    @cached_property
    def _excluded_paths(self) -> IgnoreFile:
        return IgnoreFile("", "\n".join(self.settings.exclude_paths))

    def name_of(self, path: Path) -> str:
        whole = str(path)
        is_plain = whole.startswith(self._prefix) and ".." not in whole
        name = whole[len(self._prefix) :] if is_plain else os.path.relpath(path, self.root)
        return name.replace(os.sep, "/")

    def holds(self, path: Path) -> bool:
        """Resolving every path in full is slow, so a folder's answer serves its plain entries."""
        folder, name = os.path.split(path)
        is_plain = name != ".." and not os.path.islink(path)  # noqa: PTH114 (it never raises)
        return (is_plain and self.once(_is_inside, folder)) or _is_inside(str(path), self)

    def read(self, path: Path, errors: str = "strict") -> tuple[str, str]:
        """A file's name in the project, and its text with every line ending in `\\n`."""
        name = self.name_of(path)
        if (path, errors) not in self._last_read:
            self._last_read.clear()
            # Only the user's own `manifests` can name a path above the root.
            if not name.startswith("../") and not self.holds(path):
                raise FileError(name, "a link that leads out of the project, and is not followed")
            self.opened.add(name)
            text = read_text(path, name, errors, MAX_GENERATED_BYTES)
            self._last_read[path, errors] = text.replace("\r\n", "\n").replace("\r", "\n")
        self.opened.add(name)
        return name, self._last_read[path, errors]

    def texts(self, *names: str) -> Iterator[tuple[str, str]]:
        """The path and the text of each readable file with one of those names."""
        return self.readable(path for path in self.files if path.rpartition("/")[2] in names)

    def readable(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for path in paths:
            with suppress(InputError):
                yield self.read(self.root / path, errors="replace")

    def installer(self, purl_type: str) -> Installer:
        if purl_type not in self._installers:
            load = self.package_types[purl_type].installer
            self._installers[purl_type] = load()(self, self.indexes[purl_type])
        return self._installers[purl_type]

    def included(self, path: Path, place: Place) -> Path:
        """A file that the manifest includes at that place, if it is the project's."""
        if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises on a name that is too long)
            raise FileError(place, f"the included file {self.name_of(path)!r} is not there")
        if not self.holds(path):
            problem = "the included file is outside the project; run from above both"
            raise FileError(place, problem)
        return path.resolve()

    def pin(
        self,
        purl_type: str,
        name: str,
        version: str | None,
        place: Place,
        skip_reason: Reason | None = None,
        *,
        direct: bool = True,
        development: bool = False,
        source_url: str | None = None,
    ) -> Found:
        """A package, unless there is a reason not to look it up."""
        package_type = self.package_types[purl_type]
        name = package_type.normal_name(name)
        if not package_type.valid_name.fullmatch(name):
            return skip(name, skip_reason or _INVALID_NAME, place)
        item = Item(
            kind="package",
            identity=purl(purl_type, name),
            pinned_version=version or None,
            used_in=(place,),
            direct=direct,
            development=development,
            from_manifest=True,
            source_url=source_url,
        )
        return skipped(item, skip_reason or NO_VERSION) if skip_reason or not version else item

    def ranged(
        self,
        purl_type: str,
        name: str,
        written: str,
        place: Place,
        skip_reason: Reason | None = None,
        *,
        development: bool = False,
        source_url: str | None = None,
    ) -> Found:
        """As `pin`, for a range in the ecosystem's `range_syntax`. An empty one allows any release.

        In a kind of manifest whose role is "ranges", it gives way to a lockfile that has the name.
        """
        written = " ".join(written.split()) or ranges.ANY
        if not ranges.parse(self.package_types[purl_type].range_syntax, written):
            return self.pin(purl_type, name, None, place, skip_reason or _INVALID_RANGE)
        found = self.pin(
            purl_type, name, written, place, development=development, source_url=source_url
        )
        if isinstance(found, Skipped):
            return skip(name, skip_reason or found.why, place)
        item = replace(found, pinned_version=None, range=written)
        return skipped(item, skip_reason) if skip_reason else item

    def first_of(
        self, purl_type: str, name: str, own: Reason | None, of_index: Reason | None
    ) -> Reason | None:
        """A range is skipped as a range, but its index still shows its name to be private."""
        if own and of_index and of_index.kind == "private":
            self.private_names[purl(purl_type, name)] = of_index
        return own or of_index

    def down_to(self, folder: Path) -> list[Path]:
        """The folders whose settings apply in that one, from the repository's top down."""
        above = [each for each in folder.parents if each.is_relative_to(self._top)]
        return [*reversed(above), folder]

    @cached_property
    def _top(self) -> Path:
        return repository_of(self.root) or self.root

    def once(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(*arguments, project)`, shared between the manifests that need it."""
        key = (compute, arguments)
        if key not in self._remembered:
            opened, self.opened = self.opened, set()
            try:
                self._remembered[key] = compute(*arguments, self)
            finally:
                self.opened = opened
        return cast("T", self._remembered[key])


def _is_inside(path: str, project: Project) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(project.root)


def check_version(name: str, found: object, known: range, rewrite: str) -> int:
    """The major version of a lockfile's format. `rewrite` is the command that writes the file."""
    if found is None:
        raise FileError(name, f"gives no format version; write it again with `{rewrite}`")
    major = str(found).partition(".")[0]
    if major not in map(str, known):
        only = f"{known[0]} to {known[-1]} are" if known[1:] else f"{known[0]} is"
        raise UnknownFormat(
            name,
            f"lockfile version {found!r} is not known (only {only}); "
            f"upgrade Freshness, or add the file to `exclude_paths` in {FILE_NAME}",
        )
    return int(major)
