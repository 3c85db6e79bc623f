"""A chart's dependencies: Chart.yaml and Chart.lock, or Helm 2's requirements.yaml and its lock."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from fetcher.base.errors import InputError
from fetcher.base.validation import convert
from fetcher.manifests.base import Project
from fetcher.manifests.found import UNRESOLVED, Found, skip
from fetcher.manifests.kubernetes import templates
from fetcher.manifests.kubernetes.charts import chart
from fetcher.manifests.syntax.located_yaml import Text
from policies.items.item import Place
from policies.versions import schemes


class _Dependency(Struct):
    name: Text
    version: str = ""
    repository: str = ""


class _File(Struct):
    dependencies: list[_Dependency] = []


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    if (dependencies := _dependencies(name, text)) is None:
        yield skip(name, UNRESOLVED, Place(name, 1))
        return
    locked: list[_Dependency] = []
    if path.suffix != ".lock" and (lock := path.with_suffix(".lock")).is_file():
        with suppress(InputError):  # it is reported under its own name
            locked = _dependencies(*project.read(lock)) or []
    for each in dependencies:
        # A lock has the address that an alias stood for.
        is_alias = each.repository.startswith(("@", "alias:"))
        same = [
            e
            for e in locked
            if e.name == each.name
            and (is_alias or e.repository.rstrip("/") == each.repository.rstrip("/"))
        ]
        place = Place(name, each.name.line)
        for known in same or [each]:
            version = each.version if schemes.semver(each.version) else known.version
            yield chart(each.name, version, known.repository, place, project)


def _dependencies(name: str, text: str) -> list[_Dependency] | None:
    if (documents := templates.parse_unless_template(text, name)) is None:
        return None
    return [each for file in documents for each in convert(file, _File, name).dependencies]
