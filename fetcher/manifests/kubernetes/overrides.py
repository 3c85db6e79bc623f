"""The values, anywhere in the project, that may move a chart's images to a private registry."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fetcher.base.lazy import lazy_imports
from fetcher.manifests import builds
from fetcher.manifests.base import Project
from fetcher.manifests.kubernetes.charts import folder_of_chart
from fetcher.manifests.kubernetes.images import tables_in, text_at
from fetcher.manifests.kubernetes.layers import (
    documents,
    names_a_private_host,
    nested,
    parsed,
    renderings,
)
from fetcher.manifests.syntax.located_yaml import Table, Text

with lazy_imports():
    from fetcher.manifests.kubernetes import terraform_releases

_VALUES = re.compile(r"\.(?:ya?ml(?:\.(?:tftpl|tm?pl|template|j2|jinja2?))?|gotmpl)$")
# Where Argo CD, Flux, Helmfile, Kustomize and Skaffold hold a release's values.
_WHOLE = ("values", "valuesObject", "valuesInline", "overrides")
_BY_PATH = ("parameters", "set")


class Override(NamedTuple):
    file: str
    values: Table
    chart: Path | None  # in whose folder the file lies
    words: set[str]  # of the file and of the commands that name it; one may be its chart's name
    names_its_chart: bool = False  # then it is for no other
    is_a_stand_in: bool = False  # its private host stands for one that only a run knows


def with_a_private_registry(project: Project) -> list[Override]:
    return [*_in_yaml(project), *_in_commands(project), *_in_terraform(project)]


def _in_yaml(project: Project) -> Iterator[Override]:
    for file, text in project.readable(filter(_VALUES.search, project.files)):
        if private := list(filter(names_a_private_host, renderings(text))):
            chart = folder_of_chart(project.root / file, project)
            commands = (line for _, line in project.once(_helm_commands) if Path(file).name in line)
            words = _words(file, text, *commands)
            for document in (each for rendering in private for each in parsed(rendering, file)):
                for values in (document, *_embedded(document, file)):
                    yield Override(file, values, chart, words)


def _in_commands(project: Project) -> Iterator[Override]:
    for file, command in project.once(_helm_commands):
        if names_a_private_host(command):
            given = re.findall(r"""(?<![\w.-])([\w.-]++)=["']?([^\s,"']+)""", command)
            yield Override(file, nested(dict(given)), None, _words(command))


def _in_terraform(project: Project) -> Iterator[Override]:
    names = (name for name in project.files if name.endswith((".tf", ".tofu")))
    for file in [name for name, text in project.readable(names) if "helm_" in text]:
        for charts, values, is_a_stand_in in terraform_releases.with_a_private_host(file, project):
            yield Override(file, values, None, charts, bool(charts), is_a_stand_in)


def _helm_commands(project: Project) -> list[tuple[str, str]]:
    return [
        (file, line)
        for file, text in project.once(builds.texts)
        for line in text.split("\n")
        if "helm" in line.lower()
    ]


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w-]+", text)}


def _embedded(table: Table, file: str) -> Iterator[Table]:
    for key, value in table.items():
        inner = [value] if isinstance(value, Table) else tables_in(value)
        if key in _WHOLE or key.endswith((".yaml", ".yml")):  # as in a ConfigMap
            yield from documents(value, file) if isinstance(value, Text) else inner
        elif key in _BY_PATH:
            pairs = ((text_at(each, "name"), text_at(each, "value")) for each in inner)
            yield nested({path: text for path, text in pairs if path and text})
        else:
            for each in inner:
                yield from _embedded(each, file)
