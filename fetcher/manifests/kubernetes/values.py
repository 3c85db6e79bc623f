"""Helm values: their images, with what the chart supplies where they are silent."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from fetcher.base.errors import InputError
from fetcher.manifests.base import UNRESOLVED, Found, Project, skip
from fetcher.manifests.kubernetes import templates
from fetcher.manifests.kubernetes.charts import folder_of_chart
from fetcher.manifests.kubernetes.images import (
    Defaults,
    Keys,
    images_in,
    node_at,
    tables_in,
    text_at,
)
from fetcher.manifests.syntax.located_yaml import Table, parse_mappings
from policies.items.item import Place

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
        shared = [node_at(each, "global") for each in (values, base)]
        defaults = Defaults(
            _first_text((node_at(each, "image") for each in shared), "registry"),
            _first_text(shared, "imageRegistry"),
            lambda keys: _default_tag(keys, folder, project) if folder else "",
            partial(_prefix, [values, base], project.once(_prefixes, folder) if folder else {}),
        )
        yield from images_in(values, name, defaults, base)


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
