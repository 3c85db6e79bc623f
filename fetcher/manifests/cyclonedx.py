"""The components of a CycloneDX document."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from fetcher.base.validation import convert
from fetcher.manifests.base import check_version
from fetcher.manifests.sbom_components import Bill, Component


class _Reference(Struct):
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
    external_references: list[_Reference] | None = None
    properties: list[_Property] | None = None
    components: list["_Component"] | None = None


class _Metadata(Struct):
    component: _Component | None = None


class _Dependency(Struct, rename="camel"):
    ref: str
    depends_on: list[str] | None = None


class _Bom(Struct):
    metadata: _Metadata = field(default_factory=_Metadata)
    components: list[_Component] | None = None
    dependencies: list[_Dependency] | None = None


def components(document: dict[str, Any], name: str) -> Bill:
    check_version(name, document.get("specVersion", "1"), range(1, 2), "its generator")
    bom = convert(document, _Bom, name)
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
