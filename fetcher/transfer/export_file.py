"""The export: JSON Lines. The first names the format; the last has the digest of the rest."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from fetcher.base.errors import InputError
from fetcher.base.validation import read_text
from fetcher.ledger.store import Histories, History, Row, Stored
from fetcher.transfer.kinds import Kinds, flaws
from policies.base.digests import canonical

_NAME, _FORMAT = "freshness-ledger", 1
_MAX_BYTES = 2**31
_AGAIN = "export it again"

_Count = Annotated[int, Meta(ge=0, lt=2**31)]


class _Start(Struct):
    format: str
    version: int


class _Version(Struct, tag="version"):
    kind: str
    name: str
    version: int
    day: date
    sha256: str
    value: Any


class _Check(Struct, tag="check"):
    kind: str
    name: str
    day: date
    version: _Count
    answered_day: date | None
    failures: _Count
    retrieved: tuple[int, ...]


class _Body(Struct, tag="body"):
    sha256: str
    base64: str


class _End(Struct, tag="end"):
    sha256: str  # of the lines before it


_RECORD = msgspec.json.Decoder(_Version | _Check | _Body | _End)


class Export(NamedTuple):
    name: str
    sha256: str
    histories: Histories
    bodies: list[bytes]


def text_of(histories: Histories, bodies: Iterable[bytes]) -> str:
    lines = [_line(record) for record in _records(histories, bodies)]
    return "\n".join([*lines, _line(_End(_digest_of(lines))), ""])


def _records(histories: Histories, bodies: Iterable[bytes]) -> Iterator[Struct]:
    yield _Start(_NAME, _FORMAT)
    for (kind, name), history in histories.items():
        for number, (day, value) in enumerate(history.versions, 1):
            yield _Version(kind, name, number, day, _sha256(value), json.loads(value))
        yield from (_Check(kind, name, *row) for row in history.checks)
    yield from (_Body(_sha256(body), base64.b64encode(body).decode()) for body in bodies)


def _line(record: Struct) -> str:
    # ASCII, so that no shell's redirection can garble it and no terminal obeys it.
    return json.dumps(msgspec.to_builtins(record), separators=(",", ":"))


def read(path: Path, name: str, kinds: Kinds) -> Export:
    lines = [line.strip() for line in read_text(path, name, limit=_MAX_BYTES).rstrip().split("\n")]
    _require_start(lines[0], name)
    export = Export(name, _digest_of(lines[:-1]), {}, [])
    record = None
    for number, line in enumerate(lines[1:], 2):
        try:
            if isinstance(record, _End):
                raise ValueError("the export ended on the line before")
            _add(record := _RECORD.decode(line), export)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{name}:{number}: cut or changed ({error}); {_AGAIN}") from error
    place = f"{name}:{len(lines)}"
    if not isinstance(record, _End):
        raise InputError(f"{place}: the file is cut short, with no end line; {_AGAIN}")
    if record.sha256 != export.sha256:
        raise InputError(f"{place}: the lines above were changed, added or lost; {_AGAIN}")
    if flaw := next(flaws(export.histories, kinds), None):
        raise InputError(f"{name}: {flaw}; run `freshness ledger verify` where it was made")
    return export


def _require_start(line: str, name: str) -> None:
    try:
        start = msgspec.json.decode(line, type=_Start)
    except (ValueError, msgspec.DecodeError, RecursionError):
        start = None
    if not start or start.format != _NAME:
        raise InputError(f"{name}:1: not a ledger export; make one with `freshness ledger export`")
    if start.version != _FORMAT:
        raise InputError(
            f"{name}:1: its format is {start.version}, and this Freshness reads {_FORMAT}; "
            "upgrade Freshness"
        )


def _add(record: _Version | _Check | _Body | _End, export: Export) -> None:
    if isinstance(record, _Body):
        export.bodies.append(_matching(base64.b64decode(record.base64), record.sha256))
    elif not isinstance(record, _End):
        versions, checks = export.histories.setdefault((record.kind, record.name), History([], []))
        if isinstance(record, _Check):
            if checks and record.day < checks[-1].day:
                raise ValueError("the checks are out of order")
            checks.append(Row(*msgspec.structs.astuple(record)[2:]))
        elif record.version != len(versions) + 1:
            raise ValueError(f"version {len(versions) + 1} of {record.name} should come here")
        else:
            versions.append(Stored(record.day, _matching(canonical(record.value), record.sha256)))


def _matching(content: bytes, sha256: str) -> bytes:
    if _sha256(content) != sha256:
        raise ValueError("it does not match its digest")
    return content


def _digest_of(lines: list[str]) -> str:
    return _sha256("".join(f"{line}\n" for line in lines).encode(errors="replace"))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
