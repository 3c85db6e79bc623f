"""How each place of a finding is fixed: by the patch, by a command, or by hand."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items.fix.comments import code_of
from fetcher.items.fix.diff import Edit, TextFile, Unsafe
from fetcher.items.fix.edits import edits_at, is_plain
from fetcher.items.scanned import ScannedItem
from fetcher.items.views import findings
from fetcher.items.views.first import some
from fetcher.manifests.base import Project
from fetcher.manifests.kinds import Kinds
from fetcher.manifests.outlines.languages import CONFIGURATION, DATA, MAX_SOURCE_BYTES, language_of
from fetcher.models.in_source.development import Development
from fetcher.run.context import Context
from fetcher.settings import FILE_NAME
from policies.items.fixes import Fix
from policies.items.item import Item, Place
from policies.versions import ranges

with lazy_imports():
    from fetcher.items.fix import model_tables

# Those that are not read as lockfiles, though a tool keeps them or their checksums.
_KEPT_BY_A_TOOL = re.compile(r"(?i)(?:^|/)go\.mod$|\.lock(?:file)?$")
_GENERATED = re.compile(
    r"(?im)^\W*(?:#|//|/?\*|<!--).*(?:@generated|do not (?:edit|modify)|\bpip-compile\b"
    r"|auto(?:matically)?[ -]?generated|(?:code|file)(?: is| was)? generated)"
)
_HEAD_LINES = 10
_OUTPUT = re.compile(r"(?i)(?<![a-z])output(?:/|(?:[_-]\d[\w-]*)?\.\w+$)")
_OF_SECRETS = re.compile(r"(?i)(?:\.env|(?:^|\.)(?:secrets?|credentials))(?:\.|$)")
_SAMPLE = re.compile(r"(?i)(?<![a-z])(?:example|sample|template|dist|defaults)(?![a-z])")


class Change(Struct, frozen=True):
    item: str
    place: Place
    old: str
    new: str


class Left(Struct, frozen=True):
    item: str
    place: Place | None
    reason: str
    to: str | None = None
    command: str | None = None  # that fixes it


class Draft:
    def __init__(self, context: Context) -> None:
        self._project = Project(context.root, context.settings, ECOSYSTEMS)
        self._kinds = Kinds(ECOSYSTEMS.values())
        self._file = cache(self._editable)
        self._models: dict[str, Change] = {}  # by the id that was replaced
        self._tables: dict[str, model_tables.ModelTables] = {}
        self.edited: dict[str, tuple[TextFile, list[Edit]]] = {}
        self.changes: list[Change] = []
        self.left: list[Left] = []

    def add(self, scanned: ScannedItem) -> None:
        item = scanned.item
        try:
            found = _fix_of(scanned)
        except Unsafe as why:
            self.left.append(Left(item.id, next(iter(item.used_in), None), str(why)))
            return
        for place in item.used_in:
            try:
                self._edit(scanned, found, place)
            except Unsafe as why:
                first = f"; {some(found.held_by)} must move first" if found.held_by else ""
                if item.locks and found.in_range is False and not (first or found.command):
                    first = f"; {findings.change_the_range(scanned)}"
                self.left.append(Left(item.id, place, f"{why}{first}", found.to, found.command))

    def moves(self, scanned: ScannedItem) -> bool:
        """Adds it, and tells whether the patch changes any of its places."""
        before = len(self.changes)
        self.add(scanned)
        return len(self.changes) > before

    def _edit(self, scanned: ScannedItem, found: Fix, place: Place) -> None:
        item, file = scanned.item, self._file(place.path)
        if isinstance(file, str):
            raise Unsafe(file)
        if not place.line or place.path == FILE_NAME:
            raise Unsafe("it is only declared there; change it where it is used, and then there")
        if item.range or item.managed:
            raise Unsafe("a range, a parent or a BOM gives its version")
        if not item.direct:
            raise Unsafe("only other pins need it, and they may not allow the move")
        if found.needs:
            raise Unsafe(f"its successor needs more than a new id: {found.needs}")
        if item.purl_type == "pypi" and _has_hashes(file, place.line):
            raise Unsafe("it has hashes, which are those of the old release")
        if _is_capped(item, place, found.to):
            raise Unsafe(f"the project's own range does not allow {found.to}")
        edits = edits_at(file, place.line, scanned, found.to)
        earlier = self.edited.get(file.path, (file, []))[1]
        if any(_clash(new, old) for new in edits for old in earlier):
            raise Unsafe("the same text stands for another item too, which moves elsewhere")
        if item.kind == "model":
            self._admit(file, place.path, edits[0])
        self.edited[file.path] = file, earlier + edits
        line, start, end, new = edits[0]
        self.changes.append(
            Change(item.id, Place(place.path, line), file.line(line)[start:end], new)
        )
        if item.kind == "model":
            self._models[item.identity] = self.changes[-1]

    def _admit(self, file: TextFile, name: str, edit: Edit) -> None:
        language = language_of(name)
        is_result = Development(self._project).is_result(name)
        if is_result or (language in DATA and _OUTPUT.search(name)):
            raise Unsafe("the file holds generated results, which record the model that was used")
        if file.path not in self._tables:
            self._tables[file.path] = model_tables.ModelTables(file, language or "lines")
        self._tables[file.path].admit(edit)

    def _editable(self, name: str) -> TextFile | str:
        """The file, or why none of it is edited."""
        kind, path = self._kinds.of(name, self._project), PurePosixPath(name)
        if (kind and kind.role == "lockfile") or _KEPT_BY_A_TOOL.search(name):
            return "a package manager writes this file"
        if _may_hold_secrets(path.name):
            return "the file may hold secrets, which a patch would show"
        try:
            file = TextFile.read(self._project.root, name)
        except Unsafe as why:
            return str(why)
        is_compiled = path.suffix == ".txt" and str(path.with_suffix(".in")) in self._project.files
        is_marked = _GENERATED.search("".join(line[:200] for line in file.lines[:_HEAD_LINES]))
        if is_compiled or is_marked or (kind and kind.role == "sbom"):
            return "the file is generated; change its source, and generate it again"
        return file

    def mentions(self, watched: set[Place]) -> Iterator[Change]:
        """A type, a comparison or a table of prices may have to follow the calls."""
        for id_, place in self._in_quotes() if self._models else ():
            if place not in watched:
                yield replace(self._models[id_], place=place)

    def _in_quotes(self) -> Iterator[tuple[str, Place]]:
        quoted = re.compile(rf"""(["'`])({"|".join(map(re.escape, self._models))})\1""")
        project = self._project
        sources = (
            name
            for name in project.files
            if language_of(name) not in (None, "json", "notebook") and not project.excludes(name)
            if (project.root / name).stat().st_size <= MAX_SOURCE_BYTES
        )
        for name, text in project.readable(sources):
            for number, line in enumerate(text.split("\n") if quoted.search(text) else (), 1):
                for id_ in dict.fromkeys(found[2] for found in quoted.finditer(line)):
                    yield id_, Place(name, number)


def _fix_of(scanned: ScannedItem) -> Fix:
    if not scanned.fix:
        if scanned.too_new_until:
            raise Unsafe(findings.too_new(scanned))
        if scanned.facts.is_latest_faulty:
            raise Unsafe(f"the newest release, {scanned.facts.latest}, has an advisory")
        if scanned.facts.is_latest_faulty is None and not scanned.facts.is_faulty_release:
            raise Unsafe(f"the advisories of {scanned.facts.latest} were not read; check again")
        if successor := scanned.successor:
            raise Unsafe(f"its successor, {successor.name}, needs changes to the code that uses it")
        if scanned.facts.is_remedy_unread:
            raise Unsafe("a fix may exist, but was not looked up; `freshness show` says why")
        if set(scanned.verdict.reasons) - {"older_than_max_age", "source_unreachable"}:
            raise Unsafe("no release or successor is known to fix it")
        if scanned.check in ("partial", "source_unreachable"):
            raise Unsafe("its last check was not complete; `freshness show` says why")
        if scanned.is_incomplete or scanned.verdict.reasons:
            raise Unsafe("it has no complete check; run `freshness check`")
        raise Unsafe("the last check found nothing to move it to")
    if scanned.item.kind == "api":
        raise Unsafe("another version of an API may take other fields")
    if not is_plain(scanned.item, scanned.fix.to):
        raise Unsafe("what upstream names in its place is not a plain version or id")
    return scanned.fix


def _may_hold_secrets(name: str) -> bool:
    """Source code that is named so, as `secrets.py` is, only reads them."""
    is_code = language_of(name) not in (None, *CONFIGURATION)
    return bool(_OF_SECRETS.search(name)) and not (is_code or _SAMPLE.search(name))


def _is_capped(item: Item, place: Place, to: str) -> bool:
    written = (n.range for lock in item.locks if lock.path == place.path for n in lock.needs)
    allowed = (ranges.parse(ECOSYSTEMS[item.purl_type or ""].range_syntax, e) for e in written if e)
    return any(each and not each.allows(to) for each in allowed)


def _has_hashes(file: TextFile, line: int) -> bool:
    while "--hash" not in code_of(file, line) and file.line(line).rstrip().endswith("\\"):
        line += 1
    return "--hash" in code_of(file, line)


def _clash(one: Edit, other: Edit) -> bool:
    overlap = one.start < other.end and other.start < one.end
    return one != other and one.line == other.line and overlap
