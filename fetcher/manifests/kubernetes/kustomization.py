"""Kustomizations: the images that they set, and the charts that they inflate."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fetcher.base.errors import FileError
from fetcher.manifests.base import Project
from fetcher.manifests.found import UNRESOLVED, Found, skip
from fetcher.manifests.kubernetes import templates
from fetcher.manifests.kubernetes.charts import chart
from fetcher.manifests.kubernetes.images import (
    NO_TAG,
    PLACEHOLDER,
    Defaults,
    has_version,
    images_in,
    pinned,
    tables_in,
    text_at,
)
from fetcher.manifests.syntax.located_yaml import Table, parse_mappings
from policies.items.item import Place


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    if (documents := templates.parse_unless_template(text, name)) is None:
        yield skip(name, UNRESOLVED, Place(name, 1))
        return
    for document in documents:
        yield from overrides(document, name)
        for each in tables_in(document.get("helmCharts")):
            if named := text_at(each, "name"):
                version, repository = (text_at(each, key) or "" for key in ("version", "repo"))
                yield chart(named, version, repository, Place(name, named.line), project)
            yield from images_in(each.get("valuesInline"), name, Defaults())


def overrides(table: Table, file: str) -> Iterator[Found]:
    for each in tables_in(table.get("images")):
        name = text_at(each, "newName", "name")
        tag, digest = text_at(each, "newTag"), text_at(each, "digest")
        if name and (given := tag or digest or text_at(each, "newName")):
            place = Place(file, given.line)
            if tag or digest:
                bare = name.partition("@")[0]
                bare = bare.rpartition(":")[0] if has_version(bare) else bare
                yield pinned(bare + f":{tag}" * bool(tag) + f"@{digest}" * bool(digest), place)
            else:
                yield pinned(name, place) if has_version(name) else skip(name, NO_TAG, place)


def replaced_names(project: Project) -> dict[str, bool]:
    """The images that any kustomization sets, and whether one gives that image another name.

    A manifest may hold a mere stand-in for one.
    """
    names: dict[str, bool] = {}
    for file, text in project.texts("kustomization.yaml", "kustomization.yml", "Kustomization"):
        with suppress(FileError):
            documents = parse_mappings(text, file) if "images" in text else []
            for each in (e for document in documents for e in tables_in(document.get("images"))):
                if name := text_at(each, "name"):
                    new = text_at(each, "newName") or name
                    names[name] = names.get(name) or (new != name and not PLACEHOLDER.search(new))
    return names
