"""The two documents of a Maven repository: an artifact's metadata, and a release's POM."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from fetcher.base.errors import InputError
from fetcher.documents.base import UnexpectedDocument
from fetcher.manifests.syntax.located_xml import parse_xml, text_of
from fetcher.web.messages import Response
from policies.licences import licences


class Metadata(NamedTuple):
    versions: list[str]
    last_year: int | None  # of the last upload


class Relocation(NamedTuple):
    coordinates: str  # group:artifact; the same as before if only the version is sent elsewhere
    message: str


class Pom(NamedTuple):
    relocation: Relocation | None
    licence: str | None


def parse_metadata(artifact: str, response: Response) -> Metadata:
    root = _root(response, "metadata", "an artifact's metadata")
    listed = _texts(root, "versioning/versions/version")
    if not listed or text_of(root, "artifactId") not in ("", artifact):
        raise UnexpectedDocument("the answer lists no version of this artifact")
    year = re.match("[0-9]{4}", text_of(root, "versioning/lastUpdated"))
    return Metadata(listed, int(year[0]) if year else None)


def parse_pom(group: str, artifact: str, response: Response) -> Pom:
    root = _root(response, "project", "a POM")
    licence = licences.stated_in_list(_texts(root, "licenses/license/name"))
    # The whole path matters: the shade plugin has `relocation` elements too.
    moved = root.find("distributionManagement/relocation")
    if moved is None:
        return Pom(None, licence)
    coordinates = f"{text_of(moved, 'groupId') or group}:{text_of(moved, 'artifactId') or artifact}"
    properties = {"project.groupId": group, "project.artifactId": artifact} | {
        each.tag: text_of(each, ".") for each in root.iterfind("properties/*")
    }
    coordinates = re.sub(r"\$\{([^${}]+)}", lambda m: properties.get(m[1], m[0]), coordinates)
    return Pom(Relocation(coordinates, text_of(moved, "message")), licence)


def _root(response: Response, tag: str, expected: str) -> Element:
    try:
        return parse_xml(response.text().lstrip(), response.url, tag)
    except InputError as error:
        raise UnexpectedDocument(f"the answer is not {expected}") from error


def _texts(element: Element, path: str) -> list[str]:
    return [text for each in element.iterfind(path) if (text := text_of(each, "."))]
