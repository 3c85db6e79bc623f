"""The members of a zip file, unpacked in memory and under limits."""

import io
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from fetcher.documents.base import UnexpectedDocument, refuse_too_many

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 32 * 2**20
_DIRECTORY_ENTRY = b"PK\x01\x02"
_OPENS_A_CELL = b",;|\t\r\n[{"


def member_names(body: bytes) -> list[str]:
    with _opened(body) as archive:
        return [name for name in archive.namelist() if not name.startswith("__MACOSX/")]


def unpacked(body: bytes, names: Sequence[str]) -> list[bytes]:
    """The limits hold for these members together."""
    with _opened(body) as archive:
        entries = [archive.getinfo(name) for name in names]
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES >> 20} MiB"
            raise UnexpectedDocument(f"the zip unpacks to more than the limit of {limit}")
        members = []
        for entry in entries:
            # Python unpacks the other methods without a bound.
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or entry.flag_bits & 1:
                problem = "is encrypted, or packed by another method than deflate"
                raise UnexpectedDocument(f"{entry.filename!r} {problem}")
            with archive.open(entry) as member:
                members.append(member.read(entry.file_size + 1))
    # Parsed, a cell takes a hundred times its size.
    refuse_too_many(sum(member.count(mark) for member in members for mark in _OPENS_A_CELL))
    return members


@contextmanager
def _opened(body: bytes) -> Iterator[ZipFile]:
    if body.count(_DIRECTORY_ENTRY) > MAX_MEMBERS:
        raise UnexpectedDocument(f"the zip has more than the limit of {MAX_MEMBERS:,} members")
    try:
        with ZipFile(io.BytesIO(body)) as archive:
            yield archive
    except UnexpectedDocument:
        raise
    except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error) as error:
        raise UnexpectedDocument(f"the zip is cut short or damaged: {error}") from error
