"""Which format a board is in: by its name, by its media type, and by what it holds."""

import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from fetcher.documents.base import UnexpectedDocument
from fetcher.settings.leaderboard import PAGE_FORMATS, Format
from fetcher.web.messages import Request, Response, decode

NAMES: dict[Format, str] = {
    "json": "JSON",
    "jsonl": "JSON Lines",
    "yaml": "YAML",
    "csv": "CSV",
    "parquet": "Parquet",
    "javascript": "JavaScript",
    "html": "HTML",
    "markdown": "Markdown",
}
_ENDINGS: dict[Format, str] = {
    "json": "json",
    "jsonl": "jsonl ndjson jsonlines",
    "yaml": "yaml yml",
    "csv": "csv tsv tab-separated-values",
    "parquet": "parquet",
    "javascript": "js mjs jsx ts tsx javascript",
    "html": "html htm",
    "markdown": "md mdx markdown",
}
_BY_ENDING = {ending: form for form, endings in _ENDINGS.items() for ending in endings.split()}
_NOT_READ = {
    b"\x1f\x8b": "a gzip file",
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"SQLite format 3": "an SQLite database",
    b"ARROW1": "an Arrow file",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"version https://git-lfs": "a Git LFS pointer",
}
_BYTES_TO_GUESS_FROM = 2**20
_SIGNS: dict[Format, str] = {
    "jsonl": r"\A\s*+\{.*\}[ \t\r]*\n\s*+\{",
    "json": r'\A\s*+(?:\{\s*+["}]|\[\s*+[{"\[])',
    "html": r"(?i)\A\s*+<(?:!doctype html|html)",
    "markdown": r"(?im)<table\b|^[ |:]*+-[- :]*+\|[- |:]*+\r?$",
    "javascript": r"(?m)^(?:(?:export |const |let |var )++[\w$]+|window\.[\w$]+) ?[=:\[{]",
    "yaml": r"\A(?:#.*\n|\s)*+(?:---|- |[\w-]+:\s)",
}


def request_for(url: str, declared: Format | None) -> Request:
    # An address that does not say it is data may be a web page.
    is_page = (declared or of_address(url)) in (None, *PAGE_FORMATS)
    return Request(url, is_page=is_page and not urlsplit(url).path.lower().endswith(".zip"))


def of_name(name: str) -> Format | None:
    return _BY_ENDING.get(PurePosixPath(name).suffix[1:].lower())


def of_address(url: str) -> Format | None:
    return of_name(urlsplit(url).path)


def is_zip(response: Response) -> bool:
    return response.body.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def stated(response: Response) -> Format | None:
    subtype = response.media_type.rpartition("/")[2].rpartition("+")[2].removeprefix("x-")
    said, named = _BY_ENDING.get(subtype), of_address(response.url)
    # A page in the place of a data file is a sign-in or an error, which the file's reader reports.
    form = named if said == "html" and named not in (None, *PAGE_FORMATS) else said or named
    # JSON Lines often goes by the name of JSON, and servers know no type for Parquet.
    if form in (None, "json") and (held := guessed(response)) in ("jsonl", "parquet"):
        return held
    return form


def guessed(response: Response) -> Format | None:
    """CSV has no sign of its own."""
    if response.body.startswith(b"PAR1"):
        return "parquet"
    start = decode(response.body[:_BYTES_TO_GUESS_FROM], "charset=utf-8")
    return next((form for form, sign in _SIGNS.items() if re.search(sign, start)), None)


def refuse_unread(response: Response) -> None:
    for start, kind in _NOT_READ.items():
        if response.body.startswith(start):
            raise UnexpectedDocument(f"this is {kind}, which is not read as a board")
