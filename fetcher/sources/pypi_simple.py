"""A project's page in the Simple API, as JSON (PEP 691) or HTML (PEP 503)."""

import html
import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from fetcher.documents.base import UnexpectedDocument
from fetcher.sources.base import decode_json
from fetcher.web.messages import Response
from policies.versions.schemes import pep440

ACCEPT = (
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, "
    "text/html;q=0.1"
)
_EXPECTED = "this project's page in the index"
_AFTER_THE_NAME = r"(?:([^-]++)-.*\.(?i:whl|egg)|(.+?)\.(?i:tar(?:\.\w+)?|zip|tgz))"
# The page is a flat list of links, so no tree is built: a hostile one costs linear time.
_TAG = re.compile(
    r"""<(a|meta)\s((?:"[^"<]*+"|"[^"]{0,200}+"|'[^']{0,400}+'|[^'"<>])*+)>([^<]*)""", re.I
)
_MUST_CLOSE = (("<html", "</html>"), ("<a ", "</a>"), ("<", ">"))
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")


class _File(Struct, rename="kebab", gc=False):
    filename: str
    yanked: bool | str | None = False
    upload_time: str | None = None


class _Status(Struct):
    status: str = "active"
    reason: str | None = None


class _Meta(Struct, rename="kebab"):
    project_status: _Status | str | None = None
    project_status_reason: str | None = None


class _Page(Struct, rename="kebab"):
    files: list[_File]
    name: str | None = None
    versions: list[str] = field(default_factory=list)
    project_status: _Status | None = None
    meta: _Meta = field(default_factory=_Meta)


class Listing(NamedTuple):
    versions: list[str]
    installable: set[str]  # with at least one file that is not yanked
    yanked: dict[str, str]  # with every file yanked -> the reason, if any
    uploaded: dict[str, str | None]  # the time of each version's first file
    status: str
    status_reason: str


def parse(name: str, response: Response) -> Listing:
    is_json = re.match(r"\s*{", text := response.text())
    page = decode_json(response, _Page, _EXPECTED) if is_json else _from_html(text)
    status = page.project_status or page.meta.project_status or _Status()
    if isinstance(status, str):
        status = _Status(status, page.meta.project_status_reason)
    by_version = _files_by_version(name, page)
    if canonicalize_name(page.name or name) != name or not (
        by_version or page.versions or status.status != "active"
    ):
        raise UnexpectedDocument(f"the answer is not {_EXPECTED}, or lists no release")
    yanked = {
        version: max(file.yanked if isinstance(file.yanked, str) else "" for file in files)
        for version, files in by_version.items()
        if files[0].yanked is not False and all(file.yanked not in (False, None) for file in files)
    }
    return Listing(
        versions=list(dict.fromkeys([*page.versions, *by_version])),
        installable=by_version.keys() - yanked,
        yanked=yanked,
        uploaded={
            v: min([file.upload_time or "" for file in files]) for v, files in by_version.items()
        },
        status=status.status,
        status_reason=status.reason or "",
    )


def _files_by_version(name: str, page: _Page) -> dict[str, list[_File]]:
    # The expression depends only on the number of words in the name, so it is seldom compiled.
    project = "[-_.]++".join(["[^-_.]++"] * len(name.split("-")))
    parts = re.compile(rf"({project})-{_AFTER_THE_NAME}").fullmatch
    as_spelt: dict[str, list[_File]] = defaultdict(list)
    start, files = "", list[_File]()
    for file in page.files:
        filename = file.filename
        # A release's files are many, and follow each other.
        if start and filename.startswith(start) and filename.endswith(".whl"):
            files.append(file)
        elif (match := parts(filename)) and (
            match[1] == name or canonicalize_name(match[1]) == name
        ):
            files = as_spelt[text := match[2] or match[3]]
            files.append(file)
            start = "" if "-" in text else f"{match[1]}-{text}-"
    listed = dict.fromkeys(page.versions).keys()
    return as_spelt if as_spelt.keys() <= listed else _joined(as_spelt, listed)


def _joined(as_spelt: dict[str, list[_File]], listed: Collection[str]) -> dict[str, list[_File]]:
    """Under one spelling of each version: the page's own, if it has one."""
    spellings = {pep440(text): text for text in listed}
    by_version: dict[str, list[_File]] = defaultdict(list)
    for text, files in as_spelt.items():
        if version := pep440(text):
            by_version[text if text in listed else spellings.setdefault(version, text)] += files
    return by_version


def _from_html(text: str) -> _Page:
    lower = text.lower()
    if any(lower.rfind(start) > lower.rfind(end) for start, end in _MUST_CLOSE):
        raise UnexpectedDocument("the page is cut short")
    files, meta = [], {}
    for tag, attributes_text, content in _TAG.findall(text):
        attributes = {
            key.lower(): html.unescape("".join(values))
            for key, *values in _ATTRIBUTE.findall(attributes_text)
        }
        if tag.lower() == "a":
            files.append(_File(html.unescape(content).strip(), attributes.get("data-yanked")))
        else:
            meta[attributes.get("name")] = attributes.get("content")
    status = meta.get("pypi:project-status") or "active"
    return _Page(files, project_status=_Status(status, meta.get("pypi:project-status-reason")))
