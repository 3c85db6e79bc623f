"""JSON patches in YAML, as kustomizations use them: the images that they set."""

import re
from collections.abc import Iterator
from pathlib import Path

from fetcher.manifests.base import Project
from fetcher.manifests.found import Found
from fetcher.manifests.kubernetes.images import Defaults, images_in, text_at
from fetcher.manifests.syntax.located_yaml import Table, parse_list


def claims(path: Path, project: Project) -> bool:
    """A list of operations that speaks of an image, and is no template."""
    text = project.read(path, errors="replace")[1]
    is_a_patch = re.match(r"(?:(?:\s*#.*|---)?\s*\n)*+- +(?:op|path):", text)
    return bool(is_a_patch and re.search(r"\bop:", text)) and "image" in text and "{{" not in text


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    for operation in parse_list(text, name):
        if text_at(operation, "op") in ("add", "replace") and (at := text_at(operation, "path")):
            # The path's last key says what the value is.
            key = re.sub(r"/(?:\d+|-)$", "", at).rpartition("/")[2]
            table = Table({key: operation.get("value")})
            table.key_lines = {}
            yield from images_in(table, name, Defaults())
