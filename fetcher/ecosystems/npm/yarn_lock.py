"""yarn.lock: yarn 1 wrote a format of its own, and later versions write YAML."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert, limit_lines
from fetcher.ecosystems.npm import package_json
from fetcher.ecosystems.npm.installer import (
    berry_registries,
    classic_registries,
    npm_proof,
    npm_skip_reason,
)
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import OWN, Found, from_elsewhere
from fetcher.manifests.graph import Edge, development_only, linked, reachable
from policies.items.coverage import Reason
from policies.items.item import Manager, Place

_Node = int | str  # an entry, or a name that stands for all of its entries
_DESCRIPTOR = re.compile(r'"([^"]*)"|([^\s,"]+)')
_FIELD = re.compile(r'("[^"]*"|[^\s"]+?)(?::?\s+(.+)|:)')
_PATH_OR_ADDRESS = re.compile(r"[:/]")


class _Entry(NamedTuple):
    descriptors: list[str]  # the `name@range` that it satisfies
    name: str
    version: str
    place: Place
    skip_reason: Reason | None
    needs: dict[str, str]
    address: str  # of its tarball, if the file gives one


def _split_name(descriptor: str) -> tuple[str, str]:
    """`@scope/name@rest` as the name and the rest."""
    name, _, rest = descriptor[1:].partition("@")
    return descriptor[:1] + name, rest


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    limit_lines(text, name, mebibytes=32, most=2_000_000)
    is_berry = re.search(r'(?m)^"?__metadata"?:', text)
    entries_in = _berry_entries if is_berry else _classic_entries
    entries = list(entries_in(text, name, path.parent, project))
    by_range: dict[tuple[str, str], int] = {}
    by_name: dict[_Node, set[_Node]] = {}
    for number, entry in enumerate(entries):
        for asked, wanted in map(_split_name, entry.descriptors):
            by_range[asked, wanted.removeprefix("npm:")] = number
            by_name.setdefault(asked, set()).add(number)

    def resolved(needs: Iterable[tuple[str, str]]) -> set[_Node]:
        # `resolutions` and catalogues put another range in the key, so only the name is known.
        return {by_range.get((name, wanted.removeprefix("npm:")), name) for name, wanted in needs}

    # A workspace's entry mixes its two kinds of dependency, so package.json has to part them.
    own = {number for number, entry in enumerate(entries) if entry.skip_reason == OWN}
    edges = by_name | {number: resolved(each.needs.items()) for number, each in enumerate(entries)}
    of_workspaces = [edges.pop(number) for number in own]
    roots = package_json.roots(path.parent, project)
    needed, for_development = map(resolved, roots)
    asked_for = reachable(needed.union(for_development, *of_workspaces), by_name)
    direct = asked_for.intersection(range(len(entries)))
    development = development_only(needed, for_development, edges)
    pins = []
    for number, entry in enumerate(entries):
        pin = project.pin(
            "npm",
            entry.name,
            entry.version,
            entry.place,
            entry.skip_reason,
            direct=not direct or number in direct,
            development=number in development,
            source_url=npm_proof(entry.name, entry.address, project),
        )
        pins.append((number, pin))

    def edges_of(parent: int | None, needs: Iterable[tuple[str, str]]) -> Iterator[Edge[int]]:
        for name, wanted in needs:
            wanted = wanted.removeprefix("npm:")
            if (name, wanted) in by_range:
                yield parent, by_range[name, wanted], wanted
            else:
                yield from ((parent, int(each), None) for each in by_name.get(name, ()))

    of_entries = (edges_of(number, each.needs.items()) for number, each in enumerate(entries))
    every = chain(edges_of(None, sorted(set().union(*roots))), *of_entries)
    # The first yarn upgrades only the package.json that it is run beside.
    classic: Manager | None = None if package_json.has_members(path.parent, project) else "yarn1"
    yield from linked(pins, every, "yarn" if is_berry else classic)


class _Block(NamedTuple):
    descriptors: list[str]
    place: Place
    fields: dict[str, str]
    needs: dict[str, str]


def _classic_entries(text: str, file: str, folder: Path, project: Project) -> Iterator[_Entry]:
    blocks = _blocks(text, file)
    header = re.search(r"(?m)^# yarn lockfile v(\d+)", text)
    if header or not blocks:
        check_version(file, header and header[1], range(1, 2), "yarn install")
    registries = classic_registries(folder, project)
    for descriptors, place, fields, needs in blocks:
        if "version" not in fields:
            raise FileError(place, "the entry has no version; run `yarn install`")
        version, address = fields["version"], fields.get("resolved", "")
        aliased = [real for each in descriptors if (real := each.partition("@npm:")[2])]
        name, wanted = _split_name([*aliased, *descriptors][0])
        if not address and _PATH_OR_ADDRESS.search(wanted):
            skip_reason: Reason | None = from_elsewhere(wanted)
        else:
            skip_reason = npm_skip_reason(name, version, address, registries, project)
        yield _Entry(descriptors, name, version, place, skip_reason, needs, address)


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
            raise FileError(file, "not a line of a yarn lockfile; run `yarn install`", number)
    return blocks


class _Metadata(Struct):
    version: str | None = None


class _Package(Struct):
    resolution: str
    dependencies: dict[str, str] = field(default_factory=dict)


def _berry_entries(text: str, file: str, folder: Path, project: Project) -> Iterator[_Entry]:
    from fetcher.manifests.syntax.located_yaml import parse_documents  # slow to import

    registries = berry_registries(folder, project)
    for lock in parse_documents(text, file):
        metadata = convert(lock.pop("__metadata", {}), _Metadata, file)
        check_version(file, metadata.version, range(1, 11), "yarn install")
        for key, value in lock.items():
            place = Place(file, lock.key_lines[key])
            package = convert(value, _Package, place)
            name, reference = _split_name(package.resolution)
            if reference.startswith("patch:"):  # wraps the resolution of what it patches
                patched = reference.removeprefix("patch:").partition("#")[0]
                name, reference = _split_name(unquote(patched))
            version, _, parameters = reference.removeprefix("npm:").partition("::")
            address = parse_qs(parameters).get("__archiveUrl", [""])[0]
            if reference.startswith("workspace:"):
                skip_reason: Reason | None = OWN
            else:
                skip_reason = npm_skip_reason(name, version, address, registries, project)
            if not reference.startswith("npm:"):
                skip_reason = skip_reason or from_elsewhere(reference)
            descriptors = [each.strip() for each in key.split(",")]
            yield _Entry(
                descriptors, name, version, place, skip_reason, package.dependencies, address
            )
