"""Kubernetes manifests: each object's `apiVersion`, its images, and the chart that it installs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fetcher.base.errors import FileError
from fetcher.manifests.base import Project
from fetcher.manifests.found import Found, full_name, skip
from fetcher.manifests.kubernetes import apis, kustomization, templates
from fetcher.manifests.kubernetes.charts import chart, folder_of_chart
from fetcher.manifests.kubernetes.images import Defaults, images_in, node_at, tables_in, text_at
from fetcher.manifests.syntax.located_yaml import Table, parse_mappings
from policies.items.coverage import Reason
from policies.items.item import Item, Place

_DEFINITION = re.compile(r"(?m)^kind: *CustomResourceDefinition *$")
_INDENTED = re.compile(r"(?m)^(?:[ \t]|- ).*")
_ONLY_DATA = ("ConfigMap", "Secret", "CustomResourceDefinition")
STAND_IN = Reason("unresolved", "a kustomization sets this image")
_NO_SOURCE = Reason("unresolved", "no one HelmRepository of the project gives its address")


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    folder = folder_of_chart(path, project)
    is_a_charts = bool(folder and path.is_relative_to(folder / "templates"))
    if is_a_charts and "{{" in text:
        yield from templates.read(text, name, has_values=True)
        return
    if (documents := templates.parse_unless_template(_without_schemas(text), name)) is None:
        yield from templates.read(text, name, has_values=False)
        return
    for document in documents:
        yield from _of_object(document, name, project)


def _without_schemas(text: str) -> str:
    """A custom resource's definition can run to megabytes, and only its first level matters."""
    if "CustomResourceDefinition" not in text:
        return text
    documents = re.split(r"(?m)^(?=---)", text)
    return "".join(_INDENTED.sub("", e) if _DEFINITION.search(e) else e for e in documents)


def _of_object(table: Table, file: str, project: Project) -> Iterator[Found]:
    version, kind = text_at(table, "apiVersion"), text_at(table, "kind")
    if not (version and kind) or version.startswith("skaffold/"):
        return  # Skaffold's images are those that it builds
    if members := tables_in(table.get("items" if kind.endswith("List") else "objects")):
        for each in members:
            yield from _of_object(each, file, project)
        return
    yield from apis.built_in(version, kind, Place(file, version.line))
    spec = table.get("spec")
    if kind == "Kustomization" and isinstance(spec, Table):
        yield from kustomization.overrides(spec, file)
    elif kind not in _ONLY_DATA:
        for found in images_in(table, file, Defaults()):
            yield _unless_a_stand_in(found, project)
    if version.startswith("argoproj.io/"):
        yield from _of_argo(node_at(spec, "template", "spec") or spec, file, project)
    elif version.startswith("helm.toolkit.fluxcd.io/"):
        yield from _of_flux(node_at(spec, "chart", "spec"), file, project)
    elif kind == "OCIRepository":
        yield from _of_flux_artifact(spec, file, project)


def _unless_a_stand_in(found: Found, project: Project) -> Found:
    """For an image that gets its tag, or its real name, before it is deployed."""
    if isinstance(found, Item):
        name = full_name(found).removeprefix("library/")
        is_renamed = project.once(kustomization.replaced_names).get(name)
        has_no_tag = found.pinned_version == "latest" and not found.digest
        if (is_renamed and not found.repository_url) or (has_no_tag and is_renamed is not None):
            return skip(name, STAND_IN, found.used_in[0])
    return found


def _of_argo(spec: object, file: str, project: Project) -> Iterator[Found]:
    for source in (node_at(spec, "source"), *tables_in(node_at(spec, "sources"))):
        if (name := text_at(source, "chart")) and (url := text_at(source, "repoURL")):
            repository = url if "://" in url else f"oci://{url}"
            version = text_at(source, "targetRevision") or ""
            yield chart(name, version, repository, Place(file, name.line), project)


def _of_flux(spec: object, file: str, project: Project) -> Iterator[Found]:
    name, source = text_at(spec, "chart"), node_at(spec, "sourceRef")
    if name and text_at(source, "kind") == "HelmRepository":
        place = Place(file, name.line)
        urls = project.once(_flux_repositories).get(text_at(source, "name") or "", set())
        if len(urls) == 1:
            yield chart(name, text_at(spec, "version") or "", min(urls), place, project)
        else:
            yield skip(name, _NO_SOURCE, place)


def _of_flux_artifact(spec: object, file: str, project: Project) -> Iterator[Found]:
    media_type = text_at(node_at(spec, "layerSelector"), "mediaType") or ""
    if "helm" in media_type and (url := text_at(spec, "url")):
        repository, _, name = url.rpartition("/")
        wanted = text_at(node_at(spec, "ref"), "semver", "tag") or ""
        yield chart(name, wanted.replace("_", "+"), repository, Place(file, url.line), project)


def _flux_repositories(project: Project) -> dict[str, set[str]]:
    urls: dict[str, set[str]] = {}
    for file, text in project.readable(e for e in project.files if e.endswith((".yaml", ".yml"))):
        with suppress(FileError):
            for each in (
                parse_mappings(text, file) if "\nkind: HelmRepository" in f"\n{text}" else ()
            ):
                name, url = text_at(each.get("metadata"), "name"), text_at(each.get("spec"), "url")
                if name and url and each.get("kind") == "HelmRepository":
                    urls.setdefault(name, set()).add(url.rstrip("/"))
    return urls
