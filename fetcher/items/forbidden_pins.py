"""Tombstoned versions in places that give no watched item. A tombstone holds there too."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import Manifest
from fetcher.manifests.found import FROM_GIT
from policies.items.coverage import Skipped
from policies.items.item import KIND_OF_PURL, Item, Place
from policies.items.records import Tombstone
from policies.items.tombstones import TombstoneIndex

_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//).*")
_STARTS = r"(?:(?<![\w.@/-])|(?<=node_modules/)|(?<=\.com/)|(?<=library/)|(?<=\s/))"
_VERSION = r"""["']?(v?\d[\w.+!-]*)"""
# The version stands beside the name, as no range's does, or under a key of the same entry.
_BESIDE = r"""(?:\[[\w,]*]|/[\w./-]+(?=@))?["']?[ \t]*(?:={1,3}|[@:( ])[ \t]*(?:["']==)?"""
_KEYED = (
    r"""(?![ \t]*[<>!~=][=\d ])(?:(?!\n\n|</dependency>)[^}]){0,200}?"""
    r"""\b(?:version|rev)["']?[ \t]*[:=> ][ \t]*(?:["']==)?"""
)
_NEAR = 200  # characters from a Maven group to its artifact


def forbidden_pins(
    project: Project, manifests: Iterable[Manifest], tombstones: list[Tombstone], as_of: date
) -> Iterator[Item]:
    """They are judged offline, and their names are sent nowhere."""
    tombstone_index = TombstoneIndex(tombstones)
    for manifest in manifests if tombstones else ():
        skips = [each for each in manifest.found if isinstance(each, Skipped)]
        items = [
            each.item
            for each in (*skips, *manifest.private)
            # A fork in git may be the fix for that version.
            if each.item and each.kind in ("private", "unsupported") and each.why != FROM_GIT
        ]
        has_no_reader = any(e.kind == "unsupported" and e.name == manifest.path for e in skips)
        if manifest.problem or has_no_reader:
            for name in sorted({manifest.path, *manifest.opened}):
                with suppress(InputError, MemoryError):
                    items += _in_text(*project.read(project.root / name, "replace"), tombstones)
        for item in items:
            if item.pinned_version and tombstone_index.covering(item, as_of):
                yield replace(item, reach="nowhere")


def _in_text(path: str, text: str, tombstones: list[Tombstone]) -> Iterator[Item]:
    """The pins of those packages in a file that could not be parsed."""
    text = _COMMENT.sub("", text)
    properties = dict(re.findall(r"<([\w.-]+)>(\d[\w.-]*)</", text))
    text = re.sub(r"\$\{([\w.-]+)}", lambda found: properties.get(found[1], found[0]), text)
    for subject in {each.subject for each in tombstones if each.subject.startswith("pkg:")}:
        bare = Item(kind="package", identity=subject, from_manifest=True)
        group, _, last = bare.name.rpartition("/")
        ecosystem = ECOSYSTEMS.get(bare.purl_type or "")
        has_group = ecosystem and ecosystem.has_groups
        name = last if has_group or group == "library" else bare.name
        spelling = "[-_.]+".join(map(re.escape, re.split("[-_.]+", name)))
        pinned = rf"(?i){_STARTS}{spelling}(?![\w.-])(?:{_BESIDE}|(?!/){_KEYED}){_VERSION}"
        for found in re.finditer(pinned, text):
            around = text[max(0, found.start() - _NEAR) : found.end()]
            if not has_group or re.search(rf"{re.escape(group)}(?![\w.-])", around):
                yield replace(
                    bare,
                    kind=KIND_OF_PURL.get(bare.purl_type or "", "package"),
                    pinned_version=found[1],
                    used_in=(Place(path, text.count("\n", 0, found.start()) + 1),),
                )
