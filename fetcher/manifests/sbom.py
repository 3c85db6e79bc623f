"""Bills of materials in JSON. They go by any name, so they are known by what they hold."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fetcher.base.errors import InputError
from fetcher.base.validation import parse_json
from fetcher.manifests import cyclonedx, spdx
from fetcher.manifests.base import Found, Project, skip
from fetcher.manifests.sbom_components import pins
from policies.items.coverage import Reason
from policies.items.item import Place

_FORMATS = {"bomFormat": cyclonedx.components, "spdxVersion": spdx.components}
_OWN_KEYS = frozenset({*_FORMATS, "specVersion", "SPDXID"})
_USUAL_NAMES = ("bom.json", "sbom.json")
_MARK = re.compile(rb'"(?:bomFormat|bom-ref|spdxVersion|SPDXID|spdxId)"\s*:\s*"')
_PEEK_BYTES = 4096
_PURL = re.compile(r'"(?:purl|referenceLocator)"\s*:\s*("(?:[^"\\]|\\.)*+")')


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
    components = next((_FORMATS[key] for key in _FORMATS if key in document), None)
    if components:
        yield from pins(components(document, name), _purl_lines(text), path, project)
    elif _OWN_KEYS.isdisjoint(document) and not name.lower().endswith((".cdx.json", ".spdx.json")):
        reason = "a bill of materials in a form that is not read; give it as CycloneDX or SPDX 2"
        yield skip(name, Reason("unsupported", reason), Place(name, 1))
    else:
        raise InputError(f"{name}: has no `bomFormat` (CycloneDX) or `spdxVersion` (SPDX 2)")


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
