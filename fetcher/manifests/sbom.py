"""Bills of materials in CycloneDX or SPDX 2. They go by any name, so their content tells."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from fetcher.base.errors import FileError
from fetcher.base.validation import convert, parse_json
from fetcher.manifests.base import Project, check_version
from fetcher.manifests.found import Found, skip
from fetcher.manifests.sbom_components import Bill, Component, pins
from policies.items.coverage import Reason
from policies.items.item import Place

_FOR_DEVELOPMENT = ("DEV_DEPENDENCY_OF", "TEST_DEPENDENCY_OF", "BUILD_DEPENDENCY_OF")
_OWN_KEYS = frozenset({"bomFormat", "spdxVersion", "specVersion", "SPDXID"})
_USUAL_NAMES = ("bom.json", "sbom.json")
_MARK = re.compile(rb'"(?:bomFormat|bom-ref|spdxVersion|SPDXID|spdxId)"\s*:\s*"')
_PEEK_BYTES = 4096
_PURL = re.compile(r'"(?:purl|referenceLocator)"\s*:\s*("(?:[^"\\]|\\.)*+")')


class _SpdxReference(Struct, rename="camel"):
    reference_locator: str = ""


class _SpdxPackage(Struct, rename="camel"):
    name: str = ""
    ref: str | None = field(name="SPDXID", default=None)
    version_info: str | None = None
    download_location: str = ""
    external_refs: list[_SpdxReference] | None = None


class _Relationship(Struct):
    subject: str = field(name="spdxElementId")
    verb: str = field(name="relationshipType")
    target: str = field(name="relatedSpdxElement")


class _Spdx(Struct, rename="camel"):
    packages: list[_SpdxPackage] | None = None
    document_describes: list[str] | None = None
    relationships: list[_Relationship] | None = None


def _spdx(document: dict[str, Any], name: str) -> Bill:
    version = str(document["spdxVersion"]).removeprefix("SPDX-")
    check_version(name, version, range(2, 3), "its generator")
    bom = convert(document, _Spdx, name)
    own = set(bom.document_describes or ())
    edges: dict[str, list[str]] = {}
    development: dict[str | None, bool] = {}
    for each in bom.relationships or ():
        if each.verb in ("DESCRIBES", "DESCRIBED_BY"):
            own.add(each.target if each.verb == "DESCRIBES" else each.subject)
        elif each.verb == "DEPENDS_ON" or each.verb.endswith("DEPENDENCY_OF"):
            ends = each.subject, each.target
            user, used = ends if each.verb == "DEPENDS_ON" else ends[::-1]
            edges.setdefault(user, []).append(used)
            development[used] = development.get(used, True) and each.verb in _FOR_DEVELOPMENT
    found = [
        Component(
            ref=package.ref,
            name=package.name,
            group="",
            version=package.version_info or "",
            purl=_purl(package),
            address=package.download_location if "/" in package.download_location else "",
            is_own=package.ref in own,
            development=development.get(package.ref, False),
        )
        for package in bom.packages or ()
    ]
    return Bill(found, edges)


def _purl(package: _SpdxPackage) -> str | None:
    locators = (reference.reference_locator for reference in package.external_refs or ())
    return next((locator for locator in locators if locator.startswith("pkg:")), None)


class _ExternalReference(Struct):
    type: str = ""
    url: str = ""


class _Property(Struct):
    name: str = ""
    value: str | None = None


class _Component(Struct, rename="camel"):
    name: str = ""
    group: str | None = None
    version: str | None = None
    type: str = ""
    purl: str | None = None
    scope: str | None = None
    ref: str | None = field(name="bom-ref", default=None)
    external_references: list[_ExternalReference] | None = None
    properties: list[_Property] | None = None
    components: list["_Component"] | None = None


class _Metadata(Struct):
    component: _Component | None = None


class _Dependency(Struct, rename="camel"):
    ref: str
    depends_on: list[str] | None = None


class _CycloneDx(Struct):
    metadata: _Metadata = field(default_factory=_Metadata)
    components: list[_Component] | None = None
    dependencies: list[_Dependency] | None = None


def _cyclonedx(document: dict[str, Any], name: str) -> Bill:
    check_version(name, document.get("specVersion", "1"), range(1, 2), "its generator")
    bom = convert(document, _CycloneDx, name)
    subject = [bom.metadata.component] if bom.metadata.component else []
    found = [*_flat(subject, is_own=True), *_flat(bom.components, is_own=False)]
    return Bill(found, {each.ref: each.depends_on or [] for each in bom.dependencies or ()})


def _flat(nested: list[_Component] | None, is_own: bool) -> Iterator[Component]:
    for each in nested or ():
        marks = {mark.name for mark in each.properties or () if mark.value == "true"}
        references = each.external_references or ()
        if each.purl or each.type != "file":
            yield Component(
                ref=each.ref,
                name=each.name,
                group=each.group or "",
                version=each.version or "",
                purl=each.purl,
                address=next((r.url for r in references if r.type == "distribution"), ""),
                is_own=is_own or "cdx:npm:package:private" in marks,
                development=each.scope == "excluded" or "cdx:npm:package:development" in marks,
            )
        yield from _flat(each.components, is_own)


def claims(path: Path, project: Project) -> bool:
    if path.name.lower() not in _USUAL_NAMES and not _is_marked(path):
        return False
    name, text = project.read(path)
    return '"pkg:' in text or not _OWN_KEYS.isdisjoint(_document(text, name))


def is_marked_anywhere(path: Path, project: Project) -> bool:
    return bool(_MARK.search(project.read(path, errors="replace")[1].encode()))


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    document = _document(text, name)
    if "bomFormat" in document or "spdxVersion" in document:
        components = _cyclonedx if "bomFormat" in document else _spdx
        yield from pins(components(document, name), _purl_lines(text), path, project)
    elif _OWN_KEYS.isdisjoint(document) and not name.lower().endswith((".cdx.json", ".spdx.json")):
        reason = "a bill of materials in a form that is not read; give it as CycloneDX or SPDX 2"
        yield skip(name, Reason("unsupported", reason), Place(name, 1))
    else:
        raise FileError(name, "has no `bomFormat` (CycloneDX) or `spdxVersion` (SPDX 2)")


def _is_marked(path: Path) -> bool:
    """Looks at the two ends of the file only, because a project may hold much JSON."""
    try:
        with path.open("rb", buffering=0) as file:
            ends = file.read(_PEEK_BYTES)
            if len(ends) == _PEEK_BYTES:
                file.seek(-_PEEK_BYTES, os.SEEK_END)
                ends += file.read()
    except OSError:
        return True  # it may be one, and the reader says why it cannot tell
    return bool(_MARK.search(ends.replace(b"\0", b"")))  # UTF-16 too


def _document(text: str, name: str) -> dict[str, Any]:
    document = parse_json(text, name)
    # GitHub's API wraps the one that it exports.
    document = document.get("sbom", document) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def _purl_lines(text: str) -> dict[str, int]:
    lines: dict[str, int] = {}
    line, position = 1, 0
    for match in _PURL.finditer(text):
        line += text.count("\n", position, match.start(1))
        position = match.start(1)
        lines.setdefault(json.loads(match[1]), line)
    return lines
