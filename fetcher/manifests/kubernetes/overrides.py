"""The values, anywhere in the project, that may move a chart's images to a private registry."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.base.lazy import lazy_imports
from fetcher.manifests import builds
from fetcher.manifests.base import Project
from fetcher.manifests.kubernetes.charts import folder_of_chart
from fetcher.manifests.kubernetes.images import tables_in, text_at
from fetcher.manifests.privacy import is_private_registry
from fetcher.manifests.syntax.located_yaml import Table, Text, parse_mappings

with lazy_imports():
    from fetcher.manifests.kubernetes import terraform_releases

# A value that starts with an address, a name with a domain or a port, or `localhost`.
_HOST = re.compile(
    r"""[:=] *+["']?((?:\d+(?:\.\d+){3}|[\w-]++(?:\.[\w-]++)++(?<!\d)|localhost)(?::\d+)?"""
    r"|[\w-]++:\d+)"
)
# Where Argo CD, Flux, Helmfile, Kustomize and Skaffold hold a release's values.
_WHOLE = ("values", "valuesObject", "valuesInline", "overrides")
_BY_PATH = ("parameters", "set")


class Override(NamedTuple):
    file: str
    values: Table
    chart: Path | None  # in whose folder the file lies
    words: set[str]  # of the file and of the commands that name it; one may be its chart's name
    names_its_chart: bool = False  # then it is for no other


def with_a_private_registry(project: Project) -> list[Override]:
    return [*_in_yaml(project), *_in_commands(project), *_in_terraform(project)]


def _in_yaml(project: Project) -> Iterator[Override]:
    names = (name for name in project.files if name.endswith((".yaml", ".yml")))
    for file, text in project.readable(names):
        if _names_a_private_host(text):
            chart = folder_of_chart(project.root / file, project)
            commands = (line for _, line in project.once(_helm_commands) if Path(file).name in line)
            words = _words(file, text, *commands)
            for document in _parsed(text, file):
                for values in (document, *_embedded(document, file)):
                    yield Override(file, values, chart, words)


def _in_commands(project: Project) -> Iterator[Override]:
    for file, command in project.once(_helm_commands):
        if _names_a_private_host(command):
            given = re.findall(r"""(?<![\w.-])([\w.-]++)=["']?([^\s,"']+)""", command)
            yield Override(file, _nested(dict(given)), None, _words(command))


def _in_terraform(project: Project) -> Iterator[Override]:
    names = (name for name in project.files if name.endswith((".tf", ".tofu")))
    for file in [name for name, text in project.readable(names) if "helm_release" in text]:
        for release in terraform_releases.releases(file, project):
            given = (f"={value}" for value in release.by_path.values())
            if any(map(_names_a_private_host, (*release.documents, *given))):
                layers = (
                    each for text in release.documents for each in _parsed(dedent(text), file)
                )
                values = merged(*layers, _nested(release.by_path))
                name = release.chart.rstrip("/").rpartition("/")[2]
                yield Override(file, values, None, {name}, names_its_chart=bool(name))


def _helm_commands(project: Project) -> list[tuple[str, str]]:
    return [
        (file, line)
        for file, text in project.once(builds.texts)
        for line in text.split("\n")
        if "helm" in line.lower()
    ]


def _names_a_private_host(text: str) -> bool:
    return any(map(is_private_registry, set(_HOST.findall(text))))


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w-]+", text)}


def _embedded(table: Table, file: str) -> Iterator[Table]:
    for key, value in table.items():
        inner = [value] if isinstance(value, Table) else tables_in(value)
        if key in _WHOLE or key.endswith((".yaml", ".yml")):  # as in a ConfigMap
            yield from _parsed(value, file) if isinstance(value, Text) else inner
        elif key in _BY_PATH:
            pairs = ((text_at(each, "name"), text_at(each, "value")) for each in inner)
            yield _nested({path: text for path, text in pairs if path and text})
        else:
            for each in inner:
                yield from _embedded(each, file)


def _parsed(text: str, file: str) -> list[Table]:
    with suppress(InputError):  # a template, or a file whose own reader says what is wrong
        return parse_mappings(re.sub(r"\{\{[^{}\n]*}}", "$", text), file)
    return []


def _nested(by_path: dict[str, str]) -> Table:
    """The values that `--set a.b=c` gives."""
    whole = merged()
    for path, written in by_path.items():
        value = Text(written)
        value.line = 1
        *above, last = path.split(".")[:20]
        table = merged({last: value})
        for key in reversed(above):
            table = merged({key: table})
        whole = merged(whole, table)
    return whole


def merged(*layers: dict[str, object]) -> Table:
    """As Helm merges values: a later layer wins, key by key."""
    result = Table()
    result.key_lines = {}
    for layer in layers:
        result.key_lines |= layer.key_lines if isinstance(layer, Table) else {}
        for key, value in layer.items():
            if isinstance(value, Table) and isinstance(below := result.get(key), Table):
                result[key] = merged(below, value)
            else:
                result[key] = value
    return result
