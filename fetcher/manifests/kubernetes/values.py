"""Helm values: their images, with what the chart supplies where they are silent."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from fetcher.base.errors import InputError
from fetcher.base.validation import printable
from fetcher.manifests.base import Project
from fetcher.manifests.found import UNRESOLVED, Found, skip, skipped
from fetcher.manifests.kubernetes import overrides, templates
from fetcher.manifests.kubernetes.charts import chart_folders, folder_of_chart
from fetcher.manifests.kubernetes.images import (
    Defaults,
    Keys,
    images_in,
    node_at,
    tables_in,
    text_at,
)
from fetcher.manifests.kubernetes.layers import merged
from fetcher.manifests.kubernetes.overrides import Override
from fetcher.manifests.privacy import is_private_registry, unproven
from fetcher.manifests.syntax.located_yaml import Table, parse_mappings
from policies.items.item import Item, Place

_WITH_A_V = re.compile(
    r'"v%s"\s+\$?\.Chart\.AppVersion|"v"\s+\$?\.Chart\.AppVersion|v\{\{-?\s*\$?\.Chart\.AppVersion'
)
_PREFIXED = re.compile(
    r"""image: *["']?((?:\{\{[^{}\n]*}}|[\w.:/-]){1,200}?)/"""
    r"\{\{-? *\$?\.Values\.([\w.]+)\.(?:repository|repo|name|image)\b"
)
_A_VALUE = re.compile(r"""\{\{-? *\$?\.Values\.([\w.]+) *(?:\| *default *"([^"]*)" *)?-?}}""")


def claims(path: Path, project: Project) -> bool:
    """Values for somebody else's chart may lie anywhere."""
    name, text = project.read(path, errors="replace")
    if "/templates/" in f"/{name}" or (
        re.search(r"(?m)^kind:", text) and re.search(r"(?m)^apiVersion:", text)
    ):
        return path.name == "values.yaml" and path.parent == folder_of_chart(path, project)
    return bool(re.search(r"(?im)^[ \t-]*\w*images?:", text))


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    # Helm reads a chart's own values as they are.
    parse = (
        parse_mappings
        if path.match("values.yaml") and path.with_name("Chart.yaml").is_file()
        else templates.parse_unless_template
    )
    if (documents := parse(text, name)) is None:
        yield from templates.read(text, name, has_values=False)
        if re.search(r"(?m)^[ \t]*image:[ \t]*$", text):  # its parts are on lines of their own
            yield skip(name, UNRESOLVED, Place(name, 1))
        return
    folder = folder_of_chart(path, project)
    own = folder and folder / "values.yaml"
    base = project.once(_first_mapping, own) if own and own != path else None
    for values in documents:
        found = list(_images(values, base, name, folder, project))
        moved = _moved(values, found, folder, project) if folder and own == path else {}
        for each in found:
            if isinstance(each, Item) and not each.repository_url and each.identity in moved:
                override = moved[each.identity]
                verb = "may move" if override.is_a_stand_in else "moves"
                text = f"{printable(override.file)} {verb} it to a private registry"
                yield skipped(each, unproven(text, each.identity))
            else:
                yield each


def _images(
    values: Table, base: Table | None, file: str, folder: Path | None, project: Project
) -> Iterator[Found]:
    shared = [node_at(each, "global") for each in (values, base)]
    defaults = Defaults(
        _first_text((node_at(each, "image") for each in shared), "registry"),
        _first_text(shared, "imageRegistry"),
        lambda keys: _default_tag(keys, folder, project) if folder else "",
        partial(_prefix, [values, base], project.once(_prefixes, folder) if folder else {}),
    )
    return images_in(values, file, defaults, base)


def _moved(
    values: Table, found: list[Found], folder: Path, project: Project
) -> dict[str, Override]:
    """A chart's default images that give way to private ones, and the values that have it so."""
    before = _homes(found)
    on_hub = {identity for registry, identity in before if not registry}
    moved: dict[str, Override] = {}
    for override in project.once(overrides.with_a_private_registry) if on_hub else ():
        for other, is_for_it in _meant_for(folder, override, project):
            after = _homes(_images(merged(values, other), None, override.file, folder, project))
            private = {_last(name) for host, name in after - before if is_private_registry(host)}
            # Values that may be for another chart show this one's image only by its name.
            moved |= {
                identity: override
                for identity in on_hub
                if ("", identity) not in after
                and (private if is_for_it else _last(identity) in private)
            }
    return moved


def _meant_for(folder: Path, override: Override, project: Project) -> Iterator[tuple[Table, bool]]:
    """The values that the chart may take from it, and whether it surely does."""
    name = text_at(project.once(_first_mapping, folder / "Chart.yaml"), "name") or folder.name
    values, parent = override.values, override.chart
    if parent in (folder, None):
        is_only = project.once(chart_folders) == {folder} and not override.names_its_chart
        is_for_it = bool(parent or is_only or {name, folder.name} & override.words)
        if is_for_it or not (override.is_a_stand_in and override.names_its_chart):
            yield values, is_for_it
    keys = {name} & values.keys()
    for each in [parent] if parent else project.once(chart_folders):
        chart = project.once(_first_mapping, each / "Chart.yaml")
        needed = (e for e in tables_in(node_at(chart, "dependencies")) if e.get("name") == name)
        keys.update(text_at(e, "alias") or name for e in needed)
    if parent and folder.parent == parent / "charts":
        keys.add(name)
    # A subchart takes what stands under its name, and its parent's `global`.
    shared = {key: value for key, value in values.items() if key == "global"}
    for key in keys:
        own = values.get(key)
        yield merged(own if isinstance(own, Table) else {}, shared), True


def _last(identity: str) -> str:
    return identity.rpartition("/")[2]


def _homes(found: Iterable[Found]) -> set[tuple[str, str]]:
    """Each image's registry, which is empty for Docker Hub, and its identity."""
    return {(e.repository_url or "", e.identity) for e in found if isinstance(e, Item)}


def _first_text(tables: Iterable[object], key: str) -> str:
    return next(filter(None, (text_at(each, key) for each in tables)), "")


def _default_tag(keys: Keys, folder: Path, project: Project) -> str:
    chart = project.once(_first_mapping, folder / "Chart.yaml")
    version = text_at(chart, "appVersion")
    subcharts = tables_in(node_at(chart, "dependencies"))
    if not version or any(keys[:1] == (text_at(each, "alias", "name"),) for each in subcharts):
        return ""  # a subchart has an `appVersion` of its own
    return project.once(_tag_prefix, folder) * (not version.startswith("v")) + version


def _tag_prefix(folder: Path, project: Project) -> str:
    texts = project.once(_templates, folder)
    return "v" * any("AppVersion" in text and bool(_WITH_A_V.search(text)) for text in texts)


def _templates(folder: Path, project: Project) -> list[str]:
    start = project.name_of(folder / "templates") + "/"
    return [text for _, text in project.readable(e for e in project.files if e.startswith(start))]


def _prefixes(folder: Path, project: Project) -> dict[Keys, str]:
    """What the templates put before the name of the image at those keys."""
    found = (each for text in project.once(_templates, folder) for each in _PREFIXED.findall(text))
    return {tuple(keys.split(".")): prefix for prefix, keys in found}


def _prefix(values: list[Table | None], prefixes: dict[Keys, str], keys: Keys) -> str:
    """A value that the files do not hold stays a placeholder."""

    def filled(written: re.Match[str]) -> str:
        *above, key = written[1].split(".")
        given = _first_text((node_at(each, *above) for each in values), key)
        return given or written[2] or written[0]

    return _A_VALUE.sub(filled, prefixes.get(keys, ""))


def _first_mapping(path: Path, project: Project) -> Table | None:
    with suppress(InputError):  # that file's own reader says what is wrong
        name, text = project.read(path)
        return next(iter(parse_mappings(text, name)), None)
    return None
