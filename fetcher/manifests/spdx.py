"""The packages of an SPDX 2 document."""

from typing import Any

from msgspec import Struct, field

from fetcher.base.validation import convert
from fetcher.manifests.base import check_version
from fetcher.manifests.sbom_components import Bill, Component

_FOR_DEVELOPMENT = ("DEV_DEPENDENCY_OF", "TEST_DEPENDENCY_OF", "BUILD_DEPENDENCY_OF")


class _Reference(Struct, rename="camel"):
    reference_locator: str = ""


class _Package(Struct, rename="camel"):
    name: str = ""
    ref: str | None = field(name="SPDXID", default=None)
    version_info: str | None = None
    download_location: str = ""
    external_refs: list[_Reference] | None = None


class _Relationship(Struct):
    subject: str = field(name="spdxElementId")
    verb: str = field(name="relationshipType")
    target: str = field(name="relatedSpdxElement")


class _Document(Struct, rename="camel"):
    packages: list[_Package] | None = None
    document_describes: list[str] | None = None
    relationships: list[_Relationship] | None = None


def components(document: dict[str, Any], name: str) -> Bill:
    version = str(document["spdxVersion"]).removeprefix("SPDX-")
    check_version(name, version, range(2, 3), "its generator")
    bom = convert(document, _Document, name)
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


def _purl(package: _Package) -> str | None:
    locators = (reference.reference_locator for reference in package.external_refs or ())
    return next((locator for locator in locators if locator.startswith("pkg:")), None)
