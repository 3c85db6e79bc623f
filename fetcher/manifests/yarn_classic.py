"""The entries of a yarn 1 lockfile."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project, check_version, from_elsewhere
from fetcher.manifests.installers.npm import classic_registries, npm_skip_reason
from fetcher.manifests.yarn_entry import Entry, split_name
from policies.items.coverage import Reason
from policies.items.item import Place

_DESCRIPTOR = re.compile(r'"([^"]*)"|([^\s,"]+)')
_FIELD = re.compile(r'("[^"]*"|[^\s"]+?)(?::?\s+(.+)|:)')
_PATH_OR_ADDRESS = re.compile(r"[:/]")


class _Block(NamedTuple):
    descriptors: list[str]
    place: Place
    fields: dict[str, str]
    needs: dict[str, str]


def entries(text: str, file: str, folder: Path, project: Project) -> Iterator[Entry]:
    blocks = _blocks(text, file)
    header = re.search(r"(?m)^# yarn lockfile v(\d+)", text)
    if header or not blocks:
        check_version(file, header and header[1], range(1, 2), "yarn install")
    registries = classic_registries(folder, project)
    for descriptors, place, fields, needs in blocks:
        if "version" not in fields:
            raise InputError(f"{place}: the entry has no version; run `yarn install`")
        version, address = fields["version"], fields.get("resolved", "")
        aliased = [real for each in descriptors if (real := each.partition("@npm:")[2])]
        name, wanted = split_name([*aliased, *descriptors][0])
        if not address and _PATH_OR_ADDRESS.search(wanted):
            skip_reason: Reason | None = from_elsewhere(wanted)
        else:
            skip_reason = npm_skip_reason(name, version, address, registries, project)
        yield Entry(descriptors, name, version, place, skip_reason, needs, address)


def _blocks(text: str, file: str) -> list[_Block]:
    blocks: list[_Block] = []
    field_indent = 0
    for number, line in enumerate(text.split("\n"), 1):
        content = line.strip()
        if not content or content.startswith("#"):
            continue
        indent = len(line) - len(line.lstrip())
        if not indent and content.endswith(":") and _DESCRIPTOR.search(content[:-1]):
            descriptors = ["".join(each) for each in _DESCRIPTOR.findall(content[:-1])]
            blocks.append(_Block(descriptors, Place(file, number), {}, {}))
            field_indent = 0
        elif indent and blocks and (pair := _FIELD.fullmatch(content)):
            field_indent = field_indent or indent
            table = blocks[-1].needs if indent > field_indent else blocks[-1].fields
            table[pair[1].strip('"')] = (pair[2] or "").strip('"')
        else:
            raise InputError(f"{file}:{number}: not a line of a yarn lockfile; run `yarn install`")
    return blocks
