""".gitlab-ci.yml and the files that it includes: each job's images, and the components."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice, product
from pathlib import Path
from typing import Any

from fetcher.base.errors import FileError
from fetcher.manifests.base import Project
from fetcher.manifests.found import NOT_PINNED, UNRESOLVED, Found, shown, skip
from fetcher.manifests.pins import image, repository
from fetcher.manifests.syntax.located_yaml import TaggedList, Text, parse_mappings
from policies.items.coverage import Reason
from policies.items.item import Place

_NO_JOBS = frozenset({"include", "variables", "stages", "workflow", "default", "spec", "cache"})
_MOST_DEPTH = 11  # GitLab's own limit for `extends`
_MOST_JOBS = 200  # and for a matrix
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)}")
_OWN_IMAGE = re.compile(r"\$\{?CI_REGISTRY_IMAGE\b|\$\{?CI_REGISTRY}?/\$\{?CI_PROJECT_")
# The dependency proxy is a cache of Docker Hub.
_PROXY = {
    f"CI_DEPENDENCY_PROXY_{each}_IMAGE_PREFIX": "docker.io" for each in ("GROUP", "DIRECT_GROUP")
}
_COMPONENT = re.compile(r"(?P<host>[^/]+)/(?P<project>.+)/(?P<name>[^/@]+)@(?P<ref>.+)")
_FLOATS = re.compile(r"~latest|\d+(?:\.\d+)?")
_ELSEWHERE = Reason("unresolved", "included from outside the repository, and not read")
_OTHER_SERVER = Reason("private", "a component on a GitLab server other than gitlab.com")

_Table = dict[str, Any]


class _Value(str):
    """Files are merged, so each value keeps its own."""

    place: Place


def read(path: Path, project: Project) -> Iterator[Found]:
    waiting, seen = [(path, dict[str, Any]())], {path}
    for start, inherited in waiting:
        pipeline = _Pipeline(start, inherited, project)
        yield from pipeline.found()
        for child in pipeline.children:
            if child not in seen:
                seen.add(child)
                waiting.append((child, pipeline.variables))


class _Pipeline:
    def __init__(self, path: Path, inherited: _Table, project: Project) -> None:
        self._project, self._seen = project, {path}
        self._tops = project.down_to(path.parent)  # a local include starts at the repository's top
        self._included: list[Found] = []
        self._jobs: dict[str, _Table] = {}
        self._file = self._load(path)
        self.variables = self._table(self._file.get("variables")) | inherited
        self.children: list[Path] = []  # pipelines that a job triggers

    def found(self) -> Iterator[Found]:
        defaults = {"image": self._file.get("image"), "services": self._file.get("services")}
        defaults |= self._table(self._file.get("default"))
        jobs = {name: self._job(name) for name in self._file if name not in _NO_JOBS | {*defaults}}
        for job in jobs.values():
            self.children += self._includes(self._table(job.get("trigger")).get("include"))
        yield from self._included
        used = [defaults | job for name, job in jobs.items() if job and not name.startswith(".")]
        in_use = {(e[0].place, e[0], e[1]): None for job in used for e in self._images(job)}
        # A template counts by itself only if no job here uses it: another project may.
        places = {place for place, _, _ in in_use}
        for job in (defaults, *(job for name, job in jobs.items() if name.startswith("."))):
            for written, reference in self._images(job):
                if written.place not in places:
                    in_use[written.place, written, reference] = None
        for _, written, reference in in_use:
            if reference and _OWN_IMAGE.match(reference):
                yield skip(written, Reason("own", "an image that is built here"), written.place)
            else:
                yield image(str(written), reference, written.place)

    def _load(self, path: Path) -> _Table:
        name, text = self._project.read(path)
        if not re.search(r"(?m)^[ \t]*[^#\s-]", text):
            return {}
        if not (documents := parse_mappings(text, name)):
            raise FileError(name, "holds no YAML mapping (`key: value`)")
        own = _located(documents[-1], name)  # a `spec` may come first
        merged: _Table = {}
        for other in self._includes(own.get("include")):
            if other not in self._seen:
                self._seen.add(other)
                merged = _merged(merged, self._load(other))
        return _merged(merged, own)

    def _includes(self, written: Any) -> Iterator[Path]:
        for entry in _listed(written):
            if isinstance(entry, _Value):
                entry = {"remote" if "://" in entry else "local": entry}
            for kind, value in entry.items() if isinstance(entry, dict) else ():
                if not isinstance(value, _Value):
                    continue
                if kind == "local" and "$" not in value:
                    yield from self._local(value)
                elif kind == "component":
                    self._included.append(_component(value))
                elif kind in ("local", "project", "remote", "template"):
                    reason = UNRESOLVED if kind == "local" else _ELSEWHERE
                    self._included.append(skip(value.partition("?")[0], reason, value.place))

    def _local(self, written: _Value) -> list[Path]:
        project = self._project
        for path in (top / written.lstrip("/") for top in self._tops):
            glob = project.name_of(path)
            if "*" not in written:
                with suppress(FileError):
                    return [project.included(path, written.place)]
            elif names := [name for name in project.files if _fits(name, glob)]:
                return [project.root / name for name in names]
        if "*" not in written:
            project.unread[written.place] = f"{shown(written)} is not at hand, and is not read"
        return []

    def _job(self, name: str, depth: int = 0) -> _Table:
        if name not in self._jobs and depth <= _MOST_DEPTH:
            self._jobs[name] = {}  # for one that extends itself
            own, merged = self._table(self._file.get(name)), dict[str, Any]()
            for base in _listed(own.get("extends")):
                merged = _merged(merged, self._job(str(base), depth + 1))
            self._jobs[name] = _merged(merged, own)
        return self._jobs.get(name, {})

    def _followed(self, value: Any) -> Any:
        """What a `!reference` stands for. One that leads nowhere is left as it is."""
        for _ in range(_MOST_DEPTH):
            if not isinstance(value, tuple):
                break
            target: Any = self._file
            for key in value:
                target = target.get(key) if isinstance(target, dict) else None
            if target is None and len(value) == 2 and self._jobs.get(value[0]) != {}:
                target = self._job(value[0]).get(value[1])
            value = value if target is None else target
        return value

    def _table(self, value: Any) -> _Table:
        return found if isinstance(found := self._followed(value), dict) else {}

    def _images(self, job: _Table) -> Iterator[tuple[_Value, str | None]]:
        services = map(self._followed, _listed(self._followed(job.get("services"))))
        for entry in (self._followed(job.get("image")), *(e for s in services for e in _listed(s))):
            written = self._followed(entry.get("name")) if isinstance(entry, dict) else entry
            if isinstance(written, _Value) and written:
                variables = self.variables | self._table(job.get("variables"))
                for own in islice(self._matrix(job), _MOST_JOBS):
                    yield written, self._filled(written, variables | own)
            elif isinstance(written, tuple) and written:
                yield written[0], None

    def _matrix(self, job: _Table) -> Iterator[_Table]:
        rows = _listed(self._followed(self._table(job.get("parallel")).get("matrix")))
        for row in map(self._table, rows or [{}]):
            axes = (_listed(self._followed(each)) for each in row.values())
            yield from (dict(zip(row, values, strict=True)) for values in product(*axes))

    def _filled(self, text: str, variables: _Table) -> str | None:
        """Fills in the variables that are known. GitLab's own stay, since they show its images."""

        def value_of(match: re.Match[str]) -> str:
            name = match[1] or match[2]
            value = self._followed(variables.get(name, _PROXY.get(name)))
            value = value.get("value") if isinstance(value, dict) else value
            return value if isinstance(value, str) else match[0]

        for _ in range(_MOST_DEPTH):
            if len(text := _VARIABLE.sub(value_of, text)) > 1000:
                return None
        return text if _OWN_IMAGE.match(text) or "$" not in text else None


def _component(written: _Value) -> Found:
    match = _COMPONENT.fullmatch(written)
    if "CI_PROJECT_PATH" in written:
        return skip(written, Reason("own", "a component of this repository"), written.place)
    if not match or "$" in written:
        return skip(written, UNRESOLVED, written.place)
    if match["host"] != "gitlab.com":
        return skip(written, _OTHER_SERVER, written.place)
    if _FLOATS.fullmatch(match["ref"]):
        return skip(written, NOT_PINNED, written.place)
    return repository(f"https://gitlab.com/{match['project']}", match["ref"], written.place)


def _located(value: Any, file: str) -> Any:
    """A `!reference` becomes a tuple of its keys."""
    if isinstance(value, Text):
        located = _Value(value)
        located.place = Place(file, value.line)
        return located
    if isinstance(value, TaggedList):
        return tuple(_located(key, file) for key in value if isinstance(key, Text))
    if isinstance(value, list):
        return [_located(each, file) for each in value]
    return value and {key: _located(each, file) for key, each in value.items()}


def _merged(base: _Table, over: _Table) -> _Table:
    both = (key for key in over if isinstance(over[key], dict) and isinstance(base.get(key), dict))
    return base | over | {key: _merged(base[key], over[key]) for key in both}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _fits(name: str, glob: str) -> bool:
    """Only `**` reaches into folders."""
    return fnmatchcase(name, glob) and ("**" in glob or name.count("/") == glob.count("/"))
