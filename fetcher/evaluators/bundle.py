"""A release's source bundle and its fixtures: read from disk, and frozen in the ledger."""

import hashlib
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote, urlsplit

from fetcher.base.errors import Blocked, InputError, LedgerError
from fetcher.base.validation import MAX_FILE_BYTES, decode
from fetcher.evaluators.files import parse, result_in, summary_in
from fetcher.evaluators.state import BUNDLE, ReleaseVersion
from fetcher.ledger import Ledger
from policies.base.digests import digest
from policies.evaluators.records import Release, Summary
from policies.evaluators.rules import row_for, title

_IGNORED_NAMES = {".git", ".freshness", "__pycache__", ".DS_Store", "__MACOSX"}
_BAD_ARCHIVE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
)
_INPUT = re.compile(r"(.+)\.input(\.\w+)*")
_EXPECTED = ".expected.json"


class Bundle(NamedTuple):
    sha256: str
    files: dict[str, bytes]


class Fixture(NamedTuple):
    name: str  # of the input file
    input: bytes
    expected: Summary | None  # None if the input has to be refused


def read(path: Path) -> Bundle:
    if path.is_dir():
        # A folder is a checkout, and Git on Windows rewrites the line ends of its text files.
        files = {
            name: body if b"\0" in body else body.replace(b"\r\n", b"\n")
            for name, body in _gather(_in_folder(path), path).items()
        }
        return Bundle(digest(_listing(files)), files)
    with path.open("rb") as file:
        (packed,) = _gather([("archive", file)], path).values()
    try:
        return Bundle(hashlib.sha256(packed).hexdigest(), _gather(_in_file(packed, path), path))
    except _BAD_ARCHIVE as error:
        raise InputError(f"{path}: the archive cannot be read ({error}); pack it again") from error


def keep(ledger: Ledger, bundle: Bundle, day: date) -> None:
    if not ledger.head(BUNDLE, bundle.sha256):
        for body in bundle.files.values():
            ledger.keep_body(body)
        ledger.append(BUNDLE, bundle.sha256, _listing(bundle.files), day, expected=0)


def frozen_files(ledger: Ledger, frozen: ReleaseVersion) -> dict[str, bytes]:
    ref = frozen.release.ref
    if not ledger.head(BUNDLE, frozen.bundle_sha256):
        raise Blocked(
            f"{ref} has only its bundle's digest; run `scores evaluator add FILE --bundle PATH`"
        )
    listing = ledger.version(BUNDLE, frozen.bundle_sha256, 1, dict[str, str]).value
    files = {}
    for name, sha256 in listing.items():
        if (body := ledger.body(sha256)) is None:
            raise LedgerError(f"the ledger has lost {name} of {ref}; restore a copy")
        files[name] = body
    return files


def documents_in(ledger: Ledger, frozen: ReleaseVersion) -> dict[str, bytes]:
    """By URL, the bundle's copies of the release's documents, told by how their paths end."""
    files = frozen_files(ledger, frozen) if ledger.head(BUNDLE, frozen.bundle_sha256) else {}
    paths = {url: unquote(urlsplit(url).path) for url in frozen.release.urls}
    copies = {}
    for url, path in paths.items():
        parts = path.split("/")
        for ending in ("/" + "/".join(parts[start:]) for start in range(1, len(parts))):
            if found := [name for name in files if f"/{name}".endswith(ending)]:
                # A wrong copy would raise a false alarm, so both sides must be unambiguous.
                if len(found) == len({p for p in paths.values() if p.endswith(ending)}) == 1:
                    copies[url] = files[found[0]]
                break
    return copies


def _listing(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(body).hexdigest() for name, body in files.items()}


def _gather(members: Iterable[tuple[str, IO[bytes]]], path: Path) -> dict[str, bytes]:
    files, room = {}, MAX_FILE_BYTES
    for name, file in members:
        if not name.isprintable() or name in files:
            raise InputError(f"{path}: the file name {name!r} is repeated or not text; rename it")
        if _IGNORED_NAMES.isdisjoint(name.split("/")):
            files[name] = file.read(room + 1)
            room -= len(files[name])
        if room < 0:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    if not any(files.values()):
        raise InputError(f"{path}: the bundle is empty; it needs the source and its fixtures")
    return files


def _in_folder(folder: Path, prefix: str = "") -> Iterator[tuple[str, IO[bytes]]]:
    for path in sorted(each for each in folder.iterdir() if each.name not in _IGNORED_NAMES):
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            raise _not_a_file(str(path))
        if path.is_dir():
            yield from _in_folder(path, f"{prefix}{path.name}/")
        else:
            with path.open("rb") as file:
                yield prefix + path.name, file


def _in_file(packed: bytes, path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(io.BytesIO(packed)) as zipped:
            yield from ((e.filename, zipped.open(e)) for e in zipped.infolist() if not e.is_dir())
    elif {".tar", ".tgz"} & set(path.suffixes):
        with tarfile.open(fileobj=io.BytesIO(packed)) as tarred:
            for member in tarred:
                if member.isfile() and (file := tarred.extractfile(member)):
                    yield member.name.removeprefix("./"), file
                elif not member.isdir():
                    raise _not_a_file(f"{path}: {member.name}")
            # A compressed stream's checksum comes after the last member.
            if tarred.fileobj:
                tarred.fileobj.read(MAX_FILE_BYTES)
    else:
        raise InputError(f"{path}: a bundle is a folder, or ends in .zip, .tar, .tar.gz or .tgz")


def _not_a_file(place: str) -> InputError:
    return InputError(f"{place}: a link or a device cannot be frozen; put the file in its place")


def fixtures_in(files: dict[str, bytes], release: Release) -> list[Fixture]:
    """Raises unless passing all of them would say something about every score."""
    pairs = {name: found[1] + _EXPECTED for name in files if (found := _INPUT.fullmatch(name))}
    for name in files:
        if name in pairs and pairs[name] not in files:
            raise InputError(f"the bundle's {name} has no {pairs[name]}")
        if name.endswith(_EXPECTED) and name not in pairs.values():
            raise InputError(f"the bundle's {name} has no {name.removesuffix(_EXPECTED)}.input.*")
    if not pairs:
        raise InputError("the bundle has no fixtures (NAME.input.* with NAME.expected.json)")
    fixtures = [
        Fixture(name, files[name], _expected(files[answer], f"the bundle's {answer}", release))
        for name, answer in sorted(pairs.items())
    ]
    for definition in release.score_definitions:
        if not any(each.expected and row_for(definition, each.expected) for each in fixtures):
            raise InputError(f"no fixture of the bundle expects a value of {title(definition)}")
    return fixtures


def _expected(body: bytes, name: str, release: Release) -> Summary | None:
    data = parse(decode(body, name), name)
    return None if data == {"refused": True} else result_in(summary_in(data, name), release, name)
